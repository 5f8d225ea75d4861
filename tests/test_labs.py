import asyncio
import io
from functools import partial

import ipywidgets
import numpy as np
import pytest
from PIL import Image

import splinelab as sl
from splinelab import datasets, labs
from splinelab.labs import _engine
from splinelab.labs._controls import limits

X, Y, _ = datasets.bent_line(25, seed=3)
POINTS, VALUES, _ = datasets.planes(60, seed=3)


@pytest.mark.parametrize("name", labs.ALL)
def test_both_ends_of_every_control(name):
    lab = labs.ALL[name]().wait()
    for control_name, control in lab.controls.items():
        default, pictures = control.value, []
        for end in limits(control):
            pictures.append(lab.set(**{control_name: end}).wait().png)
            assert lab.state == "settled" and "nan" not in lab.status
        if control_name == "seed":  # two seeds can tie, but not all of them
            others = (lab.set(seed=seed).wait().png for seed in range(control.max))
            pictures.append(next((each for each in others if each != pictures[0]), pictures[0]))
        assert len(set(pictures)) > 1, control_name
        control.value = default
    assert Image.open(io.BytesIO(lab.png)).size == (900, 340)
    assert lab._repr_mimebundle_().keys() == {"text/plain", "image/png", "application/vnd.jupyter.widget-view+json"}
    lab.close()


OWN_DATA = [
    (labs.sparse_spline, sl.fit_gtv, X, Y),
    (labs.gtv, sl.fit_gtv, X, Y),
    (labs.gtv, sl.fit_gtv, np.datetime64("2020-01-01") + np.arange(25), Y),
    (labs.lipschitz, sl.fit_lipschitz, X, Y),
    (labs.tv2, sl.fit_tv2, np.datetime64("2020-01-01") + np.arange(25), Y),
    (labs.multikernel, sl.fit_multikernel, np.datetime64("2020-01-01") + np.arange(25), Y),
    (labs.sparsify, sl.fit_htv, POINTS, VALUES),
    (labs.adaptive, partial(sl.fit_adaptive_htv, max_vertices=400), POINTS, VALUES),
    (labs.htv, sl.fit_htv, POINTS, VALUES),
    (labs.htv, sl.fit_htv, 1e4 * POINTS + [5e5, 4.2e6], VALUES),
]


@pytest.mark.parametrize(("build", "fit", "x", "y"), OWN_DATA)
def test_settles_on_what_fit_returns_for_its_own_copy_of_the_data(build, fit, x, y):
    mine = y.copy()
    lab = build(x, mine)
    mine[:] = 0
    for lam in 0.1, 1e-3, 0.1:
        assert np.allclose(lab.set(lam=lam).wait().fit(x), fit(x, y, lam)(x), atol=1e-9)
    assert np.allclose(build(x, np.full(len(y), 2)).wait().fit(x), 2)


def test_linear_labs_take_data():
    fits = labs.ridge_lasso(POINTS, VALUES, 1e-3).wait().fit
    assert np.allclose(fits.lasso.coef, sl.fit_lasso(POINTS, VALUES, 1e-3).coef)
    assert len(labs.ridge_lasso(X.tolist(), Y).wait().fit.ridge.coef) == 16
    assert np.allclose(labs.gradient_descent(POINTS, VALUES, 1e-3).wait().fit.coef, fits.ridge.coef, atol=0.01)
    with pytest.raises(ValueError, match="y is missing"):
        labs.ridge_lasso(X)


def test_the_other_labs_take_data():
    days, outline, labels = np.datetime64("2020-01-01") + np.arange(25), datasets.glyph("J", 30), VALUES > 0.3
    pairs = [
        (labs.hybrid(days, Y, (0.1, 1)), sl.fit_hybrid(days, Y, (0.1, 1), order=(1, 4))),
        (labs.sparse_smooth(days, Y, (0.1, 1)), sl.fit_sparse_smooth(days, Y, (0.1, 1))),
        (labs.kernel_ridge(days, Y).set(width=3), sl.fit_kernel_ridge(days, Y, 0.01, width=3)),
        (labs.classifier(POINTS, labels, model="linear SVM"), sl.fit_svm(POINTS, labels, 1)),
        (labs.hybrid_curve(outline, (5, 9)), sl.fit_curve(outline, (5, 9), order=(2, 4))),
        (labs.curve(outline, 5), sl.fit_curve(outline, 5)),
        (labs.complexity(POINTS, VALUES).set(width=0.1), sl.fit_kernel_ridge(POINTS, VALUES, 0.01, width=0.1)),
    ]
    for lab, fit in pairs:
        shown = lab.wait().fit
        assert (shown[0] if isinstance(shown, tuple) else shown).objective == pytest.approx(fit.objective)
    assert labs.box_spline(POINTS, labels).wait().fit.predict(POINTS).tolist() == labels.tolist()
    assert labs.image_network(np.eye(8)).wait().fit.samples[1].sum() == 8


def counting_lab(fail=lambda count: None, **options):
    def steps(previous, stop):
        for count in range(stop):
            fail(count)
            yield count

    controls = {"stop": labs.slider("stop", 1, 50, 5)}
    return labs.Lab("count", controls, steps, labs.Screen(1), lambda count: f"<b>{count}", playback=True, **options)


def test_pause_step_and_restart():
    lab = counting_lab().pause().restart()
    assert [lab.fit, lab.step().fit, lab.step().fit] == [0, 1, 2] and lab.status.startswith("paused")
    lab.buttons["step"].click()
    assert lab.fit == 3 and lab.set(stop=9).fit == 0
    lab.buttons["pause"].value = False
    assert (lab.fit, lab.state) == (8, "settled")


def test_newest_value_wins_on_an_event_loop(monkeypatch):
    monkeypatch.setattr(_engine, "SLICE", 0)

    async def drag():
        lab = counting_lab()
        for stop in 50, 40, 7:
            lab.controls["stop"].value = stop
            await asyncio.sleep(0)
        assert lab.state == "running" and counting_lab(blocking=True).state == "settled"
        await lab._task
        return lab

    assert asyncio.run(drag()).fit == 6


def test_errors_are_shown_as_text_and_raised():
    def fail(count):
        if count == 7:
            raise ArithmeticError("<script>")

    lab = counting_lab(fail).set(stop=20)
    assert "ArithmeticError: &lt;script&gt;" in lab._status.value
    with pytest.raises(ArithmeticError):
        lab.wait()
    assert lab.set(stop=3).wait().fit == 2 and "&lt;b&gt;2" in lab._status.value


def test_an_interrupt_leaves_the_lab_stopped():
    interrupts = [KeyboardInterrupt]

    def fail(count):
        if count == 7 and interrupts:
            raise interrupts.pop()

    lab = counting_lab(fail)
    with pytest.raises(KeyboardInterrupt):
        lab.set(stop=20)
    assert lab.status.startswith("stopped") and lab.wait().fit == 19


def test_values_are_never_clipped():
    lab = labs.gtv()
    assert lab.set(lam=1e14).wait().fit.lam == pytest.approx(1e14)
    for values, message in ({"lam": -1}, "lam must be"), ({"order": 9}, "order must be"), ({"mu": 1}, "not a control"):
        with pytest.raises(ValueError, match=message):
            lab.set(**values)


def test_running_a_cell_again_frees_its_labs(monkeypatch):
    def build(cell, run):
        monkeypatch.setattr(_engine, "_running_cell", lambda: (cell, run))
        return counting_lab()

    other, first, twin = build("b", 1), build("a", 2), build("a", 2)
    assert first.state == "settled"
    registered = len(ipywidgets.widget._instances)
    build("a", 3), build("a", 3)
    assert (other.state, first.state, twin.state) == ("settled", "closed", "closed")
    assert len(ipywidgets.widget._instances) == registered
    with pytest.raises(RuntimeError, match="closed"):
        first.wait()
