"""The engine's pointer, layout and frames, without a browser. Messages are those that the canvas would send."""

import gc
import io
import re
import weakref
from pathlib import Path

import numpy as np
import pytest
from lab_checks import faults
from PIL import Image

import splinelab as sl
from splinelab import datasets, labs

X, Y, _ = datasets.bent_line()


def pixels(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"), float)


def send(lab, kind, **content):
    serial = str(lab.panel.canvas.answered) + "."
    lab.panel.canvas._handle_custom_msg({"kind": kind, "serial": serial, **content}, [])
    assert lab.panel.canvas.answered == serial


def places(lab, *points, panel=0):
    ax = lab.screen.axes[panel]
    return ax.figure.transFigure.inverted().transform(ax.transData.transform(points)).tolist()


def recording_lab(**options):
    """Two panels, of which the second is logarithmic and takes every gesture."""
    screen, seen, solves = labs.Screen(1, 1), [], []
    ax = screen.axes[1]
    ax.set(xlim=(0, 10), ylim=(1, 1e4), yscale="log")
    handlers = {"drag": seen.append, "click": seen.append, "hover": seen.append, **options}

    def steps(previous):
        solves.append(previous)
        yield len(solves)

    lab = labs.Lab("recorder", {}, steps, screen, str, touches=[labs.Touch(ax, hint="Try it.", **handlers)])
    return lab, seen, solves


@pytest.mark.parametrize(("width", "density"), [(900, 1), (330, 3), (1600, 2)])
def test_a_drag_arrives_in_data_coordinates_at_any_size(width, density):
    lab, seen, solves = recording_lab()
    send(lab, "size", width=width, density=density)
    send(lab, "drag", places=places(lab, (2, 10), (3, 100), panel=1), first=True, last=False, finger=False)
    send(lab, "drag", places=places(lab, (5, 1e3), (15, 1e5), panel=1), first=False, last=True, finger=False)
    start, end = seen
    assert (start.first, start.last, end.first, end.last) == (True, False, False, True)
    assert np.allclose(end.path, [(2, 10), (3, 100), (5, 1e3), (10, 1e4)], rtol=1e-3)
    assert np.array_equal(end.fresh, end.path[2:]) and np.allclose(end.travel, [1.3, 1], rtol=1e-3)
    assert end.nearest([(9, 10), (2.4, 10), (2.1, 10)]) == 2 and end.nearest([(4, 10)]) is end.nearest([]) is None
    assert len(solves) == 3
    assert pixels(lab.png).shape[1] == pytest.approx(width * density, abs=2 * density)


def test_a_drag_belongs_to_the_panel_where_it_began():
    lab, seen, _ = recording_lab()
    send(lab, "drag", places=places(lab, (0.5, 0.5), (0.6, 0.5)), first=True, last=False, finger=False)
    send(lab, "drag", places=places(lab, (5, 100), panel=1), first=False, last=True, finger=False)
    assert seen == []


def test_a_hover_only_redraws_and_ends_with_none():
    lab, seen, solves = recording_lab()
    for where in places(lab, (5, 100), panel=1), places(lab, (0.5, 0.5)), []:
        send(lab, "hover", places=where)
    assert [each and round(each.x) for each in seen] == [5, None] and len(solves) == 1


@pytest.mark.parametrize("options", [{"solves": False}, {"click": lambda pointer: False}])
def test_a_gesture_that_needs_no_solve_starts_none(options):
    lab, _, solves = recording_lab(**options)
    lab.click(5, 100)
    assert len(solves) == 1


def test_a_refusal_is_a_remark_in_the_browser_and_an_error_in_code():
    lab = labs.tv2([0, 1], [0, 1])
    send(lab, "click", places=places(lab, (1, 1)), finger=True)
    assert lab.state == "settled" and "needs samples at 2 different places" in lab.panel.canvas.tip
    with pytest.raises(ValueError, match="2 different places"):
        lab.click(1, 1)
    send(lab, "click", places=places(lab, (0.5, 1)), finger=True)
    assert len(lab.fit.fitted) == 3 and lab.panel.canvas.tip.startswith("Drag")


@pytest.mark.parametrize(
    ("gesture", "message"),
    [
        (lambda lab: lab.drag((1, 1)), "^places must be two or more"),
        (lambda lab: lab.drag(1, 2), "^a place must be a pair"),
        (lambda lab: lab.click(np.nan, 2), "^a place must be a pair"),
        (lambda lab: lab.click("left", 2), "^a place must be a pair"),
        (lambda lab: lab.click(1, 2, panel=0), "^panel must be one that takes a click: 1"),
        (lambda lab: lab.hover(1, 2), "takes no hover"),
    ],
)
def test_a_gesture_that_makes_no_sense_is_refused(gesture, message):
    lab, seen, _ = recording_lab(hover=None)
    with pytest.raises(ValueError, match=message):
        gesture(lab)
    assert seen == []


def test_frames_are_coarse_in_motion_and_sharp_at_rest():
    lab = labs.sparse_spline()
    canvas = lab.panel.canvas
    send(lab, "size", width=800, density=2)
    coarse = pixels(lab.set(lam=0.1).panel.canvas.frame)
    send(lab, "rest", held=False)
    sharp = Image.open(io.BytesIO(canvas.frame)).convert("RGB")
    assert (coarse.shape[1], sharp.width) == pytest.approx((800, 1600), abs=1)
    assert np.abs(np.array(sharp.resize(coarse.shape[1::-1], Image.Resampling.BOX)) - coarse).mean() < 2


def test_axes_stay_put_while_held_then_grow_and_go_back():
    lab = labs.gtv(order=4, lam=1).wait()
    ax = lab.screen.axes[0]
    usual = ax.get_ylim()
    lab.set(lam=1e-14).wait()
    assert lab.fit(np.linspace(0, 1, 400)).min() < usual[0]
    send(lab, "rest", held=True)
    assert ax.get_ylim() == usual
    assert faults(lab) == [] and ax.get_ylim() != usual
    assert lab.set(lam=1).wait().png and ax.get_ylim() == usual


def test_panels_stack_in_a_narrow_window():
    lab = labs.gtv()
    send(lab, "size", width=332, density=1)
    boxes = [ax.bbox for ax in lab.screen.axes]
    assert all(box.width > 240 and box.height > 150 for box in boxes)
    assert all(upper.y0 > lower.y1 for upper, lower in zip(boxes, boxes[1:]))


PROBLEMS = {
    "tv2": lambda: sl.TV2Problem(X, Y),
    "dates": lambda: sl.GTVProblem(np.datetime64("2020-01-01") + np.arange(40), Y),
    "hybrid": lambda: sl.HybridProblem(X, Y),
    "lasso": lambda: sl.LassoProblem(datasets.cosines(X), Y),
    "multikernel": lambda: sl.MultikernelProblem(X, Y),
    "svm": lambda: sl.SVMProblem(*datasets.moons()[:2], kernel="gaussian"),
    "map with a colour bar": lambda: sl.KernelRidgeProblem(*datasets.planes(60)[:2]),
    "surface": lambda: sl.HTVProblem(*datasets.planes(60)[:2]),
    "curve": lambda: sl.CurveProblem(datasets.glyph("J", 40)),
    "image": lambda: sl.ImageProblem(np.random.default_rng(0).random((16, 16))),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_explore_takes_any_problem_and_leaves_nothing_behind(name):
    lab = labs.explore(PROBLEMS[name]()).wait()
    control, start = next(iter(lab.values.items()))
    first = pixels(lab.png)
    for factor in 300, 0.01:
        moved = pixels(lab.set(**{control: factor * start}).wait().png)
        assert moved.shape != first.shape or (moved != first).any()
        assert faults(lab) == []
    lab.set(**{control: start})
    assert np.abs(pixels(lab.restart().wait().png) - first).mean() < 0.1


@pytest.mark.parametrize("clears", [False, True])
def test_a_draw_that_simply_plots_shows_what_a_fresh_lab_would(clears):
    def build(lam):
        screen = labs.Screen(1)
        (ax,) = screen.axes

        def draw(fit):
            if clears:
                ax.clear()
            ax.set(xlim=(0, 1), ylim=(-1, 2), facecolor="white" if fit.lam < 1 else "yellow")
            ax.plot(X, Y - fit(X))
            return fit.plot(ax)

        steps = lambda previous, lam: sl.TV2Problem(X, Y).steps(lam)  # noqa: E731
        return labs.Lab("mine", {"lam": labs.log_slider("λ", 1e-3, 10, lam)}, steps, screen, draw)

    lab = build(1e-3)
    in_motion = pixels(lab.set(lam=0.1).wait().panel.canvas.frame)
    assert np.abs(in_motion - pixels(build(0.1).wait().png)).mean() < 0.01
    assert np.abs(pixels(lab.set(lam=2).wait().png) - pixels(build(2).wait().png)).mean() < 0.01
    assert lab.status == "settled · cpu"


def test_an_artist_that_was_not_declared_moving_is_redrawn_even_so():
    screen = labs.Screen(1)
    (line,) = screen.axes[0].plot([0, 1], [0, 1])
    controls = {"top": labs.slider("top", 0, 1, 0.5)}
    lab = labs.Lab("mine", controls, lambda previous, top: [top], screen, lambda top: line.set_ydata([0, top]))
    assert lab.set(top=0.2).panel.canvas.frame != lab.set(top=0.9).panel.canvas.frame


@pytest.mark.parametrize("name", ["frame.png", "frame.jpg", "frame.pdf"])
def test_a_lab_saves_its_frame(tmp_path, name):
    lab = labs.sparse_spline().wait()
    before = lab.png
    lab.save(tmp_path / name)
    assert lab.png == before
    if name.endswith("pdf"):
        assert (tmp_path / name).read_bytes().startswith(b"%PDF")
    else:
        saved = Image.open(tmp_path / name).convert("RGB")
        assert saved.width == 1800
        assert np.corrcoef(np.array(saved.reduce(2))[25:].ravel(), pixels(before)[25:].ravel())[0, 1] > 0.7


def test_the_picture_is_described_in_the_callers_words():
    lab = labs.sparse_spline(X, Y, xlabel="time", ylabel="<b>depth</b>")
    assert "<b>depth</b> against time; showing samples, fit, knots" in lab.panel.canvas.alt


def test_a_closed_lab_frees_its_figure():
    lab = labs.gtv().drag((X[5], Y[5]), (0.2, 0)).wait()
    figure = weakref.ref(lab.screen.figure)
    lab.close()
    for _ in range(2):  # the first only makes matplotlib's caches let go
        gc.collect()
    assert figure() is None and lab.status == "closed"


def test_the_teachers_example_runs():
    text = (Path(__file__).parents[1] / "docs/teaching.md").read_text("utf-8").split("## A lab of your own")[1]
    scope = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, scope)
    lab = scope["lab"]
    assert lab.click(0.5, 1).wait().fit(0.5) > lab.reset().wait().fit(0.5) + 0.2
