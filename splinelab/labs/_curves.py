"""The labs of chapter 12: closed curves."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import datasets
from ..core.ranges import spline_range
from ..inputs import Array
from ..models import CurveFit, CurveProblem
from ..plots.curves import closed_curve
from ..plots.labels import label_plane, relabel
from ..plots.style import BLUE, GREEN, GREY, ORANGE
from ._controls import lam_pair, log_slider, slider
from ._engine import Lab
from ._screen import Screen
from ._status import describe, lam_is

VISIBLE_WIGGLE = 12  # cells. Below the λ that fits such wiggles, a slider would change little that the eye can see


class BothNorms(NamedTuple):
    invariant: CurveFit
    separate: CurveFit


class CurvePanel:
    def __init__(
        self, screen: Screen, ax: Axes, problem: CurveProblem, title: str, labels: tuple[str | None, str | None]
    ) -> None:
        points = problem.points
        centre = points.mean(axis=0)
        reach = 1.08 * np.linalg.norm(points - centre, axis=1).max() * np.array([-1, 1])  # room to turn
        ax.set(xlim=centre[0] + reach, ylim=centre[1] + reach, aspect="equal", title=title)
        label_plane(ax, problem.names)
        relabel(ax, *labels)
        self.points, self.curve = screen.line(ax, ".", color=GREY, markersize=3), screen.line(ax, color=BLUE)
        self.knots = screen.line(ax, "D", color=ORANGE, markersize=4), screen.line(ax, "o", color=GREEN, markersize=5)

    def draw(self, fit: CurveFit) -> None:
        self.points.set_data(*fit.points.T)
        self.curve.set_data(*closed_curve(fit))
        for line, part in zip(self.knots, fit.components):
            line.set_data(*fit(part.knots).T)


def _side_by_side(invariant: Iterator[CurveFit], separate: Iterator[CurveFit]) -> Iterator[BothNorms]:
    """Advance both solvers together. One that has finished keeps its last fit."""
    both = BothNorms(next(invariant), next(separate))
    yield both
    for left, right in zip_longest(invariant, separate):
        both = BothNorms(left or both.invariant, right or both.separate)
        yield both


def _turned(points: Array, degrees: float) -> Array:
    """Anticlockwise, about their centroid."""
    cos = np.cos(np.radians(degrees))
    sin = np.sin(np.radians(degrees))
    centroid = points.mean(axis=0)
    return centroid + (points - centroid) @ [[cos, sin], [-sin, cos]]


def _slider_ranges(problem: CurveProblem) -> list[tuple[float, float]]:
    wiggles = math.ceil(problem.grids[0].cells / VISIBLE_WIGGLE) + 1
    return [spline_range(flat, wiggles, grid.order) for flat, grid in zip(problem.flat_lams, problem.grids)]


def curve(
    points: ArrayLike | None = None,
    lam: float | None = None,
    *,
    order: int = 2,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[BothNorms]:
    """fit_curve with norm=2 and norm=1 side by side, while the points turn about their centroid."""
    first = CurveProblem(datasets.glyph("M", noise=0.4) if points is None else points, order=order)
    controls = {
        "lam": log_slider("λ", *_slider_ranges(first)[0], lam),
        "angle": slider("rotation (°)", 0, 90, 0, 1.0, width=400),
    }
    screen, titles = Screen(1, 1), ("TV-ℓ2: rotation-invariant", "TV-ℓ1: each coordinate alone")
    panels = [CurvePanel(screen, ax, first, title, (xlabel, ylabel)) for ax, title in zip(screen.axes, titles)]

    def steps(previous: BothNorms | None, lam: float, angle: float) -> Iterator[BothNorms]:
        turned = _turned(first.points, angle)
        return _side_by_side(*(CurveProblem(turned, order=order, norm=p).steps(lam) for p in (2, 1)))

    def draw(fits: BothNorms) -> str:
        for panel, fit in zip(panels, fits):
            panel.draw(fit)
        parts = [
            f"ℓ{p}: {fit.complexity}, objective {fit.objective:.5g}, error {fit.error:.3g}"
            for p, fit in zip("21", fits)
        ]
        return " · ".join([lam_is(fits.invariant.lam), *parts])

    return Lab("curve", controls, steps, screen, draw, blocking=blocking)


def hybrid_curve(
    points: ArrayLike | None = None,
    lam: tuple[float, float] | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[CurveFit]:
    """fit_curve(points, (lam1, lam2), order=(2, 4)): corners and arcs."""
    problem = CurveProblem(datasets.glyph("G", noise=0.2) if points is None else points, order=(2, 4))
    controls, screen = lam_pair(_slider_ranges(problem), lam), Screen(1)
    panel = CurvePanel(screen, screen.axes[0], problem, "", (xlabel, ylabel))
    screen.axes[0].legend(
        panel.knots, ["knot of the polygon", "knot of the arcs"], loc="center left", bbox_to_anchor=(1, 0.5)
    )

    def draw(fit: CurveFit) -> str:
        panel.draw(fit)
        return f"{describe(fit)} · error {fit.error:.3g}"

    return Lab(
        "hybrid_curve",
        controls,
        lambda previous, lam1, lam2: problem.steps((lam1, lam2)),
        screen,
        draw,
        blocking=blocking,
    )
