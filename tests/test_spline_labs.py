"""Samples, edges and paths that are dragged in the 1-D labs."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from lab_checks import faults
from scipy.special import factorial

import splinelab as sl
from splinelab import datasets, labs

X, Y, _ = datasets.bent_line(25, seed=3)
PAIR = 0.1, 1e-4
LABS = {
    "sparse_spline": (labs.sparse_spline, sl.fit_gtv, 0.01),
    "gtv": (labs.gtv, sl.fit_gtv, 0.01),
    "tv2": (labs.tv2, sl.fit_tv2, 0.05),
    "lipschitz": (labs.lipschitz, sl.fit_lipschitz, 0.1),
    "multikernel": (labs.multikernel, sl.fit_multikernel, 0.1),
    "hybrid": (labs.hybrid, partial(sl.fit_hybrid, order=(1, 4)), PAIR),
    "sparse_smooth": (labs.sparse_smooth, sl.fit_sparse_smooth, PAIR),
}


@pytest.mark.parametrize("name", LABS)
def test_the_lab_fits_the_samples_as_they_were_left(name):
    build, fit, lam = LABS[name]
    x, y = X.copy(), Y.copy()
    lab = build(x, y, lam).drag((X[0], Y[0]), (0.3, 0.2), (0.4, 1)).click(X[9], Y[9]).click(0.7, 1.1).wait()
    edited = np.r_[0.4, np.delete(X, [0, 9]), 0.7], np.r_[1, np.delete(Y, [0, 9]), 1.1]
    assert lab.fit.objective == pytest.approx(fit(*edited, lam).objective, rel=1e-5)
    assert faults(lab) == [] and np.array_equal(x, X) and np.array_equal(y, Y)
    assert lab.drag((0.1, 1.2), (0.2, 0)).wait().fit.objective == pytest.approx(fit(*edited, lam).objective, rel=1e-5)
    assert lab.reset().wait().fit.objective == pytest.approx(fit(X, Y, lam).objective)


TIMES = {
    "dates": pd.date_range("2024-03-01", periods=25),
    "zoned": pd.date_range("2024-03-30", periods=25, freq="6h", tz="Europe/Zurich"),
    "durations that span just three days": pd.to_timedelta(np.arange(25) * 3, unit="h"),
    "timestamps": pd.Index(1_700_000_000 + 60 * np.arange(25)),
}


@pytest.mark.parametrize("kind", TIMES)
@pytest.mark.parametrize("name", ["gtv", "tv2", "multikernel", "hybrid"])
def test_a_table_of_times_can_be_edited(name, kind):
    build, fit, lam = LABS[name]
    table = pd.DataFrame({"when": TIMES[kind], "level": Y})
    lab = build(table["when"], table["level"], lam)
    (dots,) = (line for line in lab.screen.axes[0].lines if line.get_label() == "samples")
    first, *_, last = dots.get_xydata()
    lab.click(*last).drag(first, (first[0], 1)).wait()
    table.loc[0, "level"] = 1
    expected = fit(table["when"][:-1], table["level"][:-1], lam)
    assert lab.fit.objective == pytest.approx(expected.objective, rel=1e-3)
    assert (lab.fit.names.inputs, lab.fit.names.output) == (("when",), "level") and faults(lab) == []


def test_gestures_from_code_take_dates():
    days = TIMES["dates"].to_numpy()
    lab = labs.tv2(days, Y, 1e-3).click(np.datetime64("2024-03-10T12"), 1.1).wait()
    assert lab.fit(np.datetime64("2024-03-10T12")) == pytest.approx(1.1, abs=0.3) and len(lab.fit.fitted) == 26


def test_edits_keep_the_weights_and_stay_in_the_domain():
    weights = np.arange(25) % 3
    lab = labs.sparse_spline(X, Y, 0.01, weights=weights, domain=(0, 1), cells=50).drag((X[2], Y[2]), (7, 1)).wait()
    moved = np.r_[X[:2], 1, X[3:]], np.r_[Y[:2], 1, Y[3:]]
    assert lab.fit.objective == pytest.approx(
        sl.fit_gtv(*moved, 0.01, weights=weights, domain=(0, 1), cells=50).objective
    )


def test_samples_can_be_piled_up_and_thinned_out_until_too_few_are_left():
    lab = labs.gtv(X[:6], Y[:6], 1e-3).set(order=4)
    lab.drag((X[1], Y[1]), (X[2], Y[1])).click(X[5], Y[5]).wait()
    with pytest.raises(ValueError, match="4 different places"):
        lab.click(X[0], Y[0])
    assert lab.wait().state == "settled" and len(lab.fit.fitted) == 5


def test_other_measurements_have_no_samples_to_touch():
    probes = sl.FourierSamples(np.arange(9.0))
    for lab in labs.gtv(probes, Y[:9]), labs.sparse_smooth(probes, Y[:9]):
        assert faults(lab.wait()) == [] and lab.panel.reset.layout.display == "none"
        with pytest.raises(ValueError, match="takes no click"):
            lab.click(0.5, 0)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_the_certificate_is_the_pull_of_the_residuals(order):
    weights = 1e3 * (1 + np.arange(25) % 3)
    fit = sl.fit_gtv(X, 50 * Y + 7, 10.0 ** (5 - order), order=order, cells=64, weights=weights)
    beyond = X[:, None] - (X.min() + fit.grid.nodes[1:-1])
    greens = np.where(beyond > 0, beyond ** (order - 1), 0) / factorial(order - 1)
    assert len(fit.knots)
    assert np.allclose(fit.certificate, 2 * (weights * (50 * Y + 7 - fit(X))) @ greens, atol=1e-5 * fit.lam)


@pytest.mark.parametrize("build", [labs.sparse_spline, labs.gtv, labs.tv2])
@pytest.mark.parametrize("lam", [1e-5, 1e-2, 0.3])
def test_the_certificate_on_screen_touches_its_limits_at_the_knots(build, lam):
    lab = build(X, Y, lam).click(0.6, 1).wait()
    lines = {line.get_label(): line for line in lab.screen.figure.axes[-1].lines}
    assert np.abs(lines["certificate"].get_ydata()).max() == pytest.approx(1)
    assert np.allclose(lines["at the knots"].get_xydata().T, [lab.fit.knots, np.sign(lab.fit.jumps)])


def test_edges_are_recovered_until_they_are_half_a_wave_apart():
    for highest in 8, 16:
        lab = labs.edges().set(highest=highest)
        for waves, recovered in (0.7, True), (0.35, False):
            shown = lab.reset().drag((0.5, 0), (0.375 + waves / highest, 0)).wait().fit
            assert (np.abs(shown.fit.jumps).sum() > 3.79) == recovered == lab.status.startswith("settled · recovered")
    assert np.all(np.diff(lab.drag((0.125, 1), (2, 1)).wait().fit.edges) > 0)


def test_a_path_is_a_solution_exactly_inside_the_region():
    random = np.random.default_rng(0)
    lab = labs.solution_set()
    (region,) = lab.screen.axes[0].patches
    verdicts = []
    for _ in range(60):
        middle = random.choice([1.5, 2.5, 3.5, 4.5])
        across = middle + random.uniform(-0.4, 0.4)
        target = across, lab.fit.fit(across) + random.uniform(-0.4, 0.4)
        path = lab.reset().drag((middle, 1.5), target).wait().fit
        x, z, _ = path.corners
        bend = np.column_stack([x, z])[x != np.round(x)][0]
        bending = np.abs(np.diff(np.diff(z) / np.diff(x))).sum()
        verdicts.append(np.isclose(bending, np.abs(path.fit.jumps).sum(), rtol=1e-9))
        assert verdicts[-1] == (path.excess == 0)
        assert verdicts[-1] == any(region.get_path().contains_point(bend + [0, shift]) for shift in (-1e-9, 1e-9))
    assert 10 < sum(verdicts) < 50


def test_the_tips_of_the_triangles_give_the_sparsest_solution():
    lab = labs.solution_set().wait()
    best = lab.fit.fit
    for knot in best.knots[best.knots != np.round(best.knots)]:
        lab.drag((np.floor(knot) + 0.5, 1.5), (knot + 0.02, best(knot) + 0.01))
    x, _, a = lab.wait().fit.corners
    assert np.allclose(x[a != 0], best.knots) and lab.fit.excess == 0
    assert len(lab.set(lam=0.05).wait().fit.corners.x) == 10
