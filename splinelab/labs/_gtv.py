"""The labs of chapters 00 and 03: sparse splines in 1-D."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import datasets
from ..models import GridFit, GTVProblem, SplineFit
from ..plots.curves import frame_samples, spline_curve, spline_knots
from ..plots.labels import label_graph, relabel
from ..plots.protocols import SplineGraph
from ..plots.style import BLUE, GREY, ORANGE, segments
from ..spaces.sampling import Where
from ._admm import ADMMRun, rho_slider
from ._controls import choice, log_slider
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import describe


class SplinePanel:
    """The samples, a spline and its knots."""

    def __init__(self, screen: Screen, ax: Axes, fit: SplineFit, xlabel: str | None, ylabel: str | None) -> None:
        x, y = spline_curve(fit)
        samples = (x, y) if fit.samples is None else (fit.axis.drawn(fit.samples[0]), fit.samples[1])
        frame_samples(ax, samples[0], samples[1], dots=fit.samples is not None).set_xlim(x[0], x[-1])
        label_graph(ax, fit.axis, fit.names)
        relabel(ax, xlabel, ylabel)
        self.curve = screen.line(ax, color=BLUE, linewidth=2, label="fit")
        self.knots = screen.line(ax, "D", color=ORANGE, markersize=5, label="knots")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=4, frameon=False, columnspacing=1)

    def draw(self, fit: SplineGraph) -> None:
        self.curve.set_data(*spline_curve(fit))
        self.knots.set_data(*spline_knots(fit))


def _problem(x: Where | None, y: ArrayLike | None, options: dict[str, Any]) -> GTVProblem:
    if own := own_data(x, y):
        return GTVProblem(*own, **options)
    return GTVProblem(*datasets.bent_line()[:2], **{"cells": 128, "domain": (0, 1), **options})


def sparse_spline(
    x: Where | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
    **options: Any,
) -> Lab[GridFit]:
    """One slider, and the spline that fit_gtv(x, y, lam, **options) returns."""
    problem = _problem(x, y, options)
    controls = {"lam": log_slider("λ", *problem.lam_range, problem.typical_lam if lam is None else lam, width=600)}
    screen = Screen(1)
    panel = SplinePanel(screen, screen.axes[0], problem.solve(controls["lam"].value), xlabel, ylabel)

    def draw(fit: GridFit) -> str:
        panel.draw(fit)
        return describe(fit)

    return Lab("sparse_spline", controls, lambda previous, lam: problem.steps(lam), screen, draw, blocking=blocking)


def gtv(
    x: Where | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    order: int = 2,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
    **options: Any,
) -> Lab[GridFit]:
    """ADMM on the problem of fit_gtv(x, y, lam, order=order, **options), then its exact, sparse solution."""
    first = _problem(x, y, {"order": order, **options})
    problem = cache(first.with_order)
    orders = range(1, min(4, len(np.unique(first.sites(), axis=0))) + 1)
    highs = [problem(each).lam_range[1] for each in orders]
    low = min(first.lam_range[0], 1e-4 * min(highs))
    controls = {
        "lam": log_slider("λ", low, max(highs), first.typical_lam if lam is None else lam),
        "rho": rho_slider(),
        "order": choice("order", orders, order, width=110),
    }
    screen = Screen(2, 1.6, 1.1)
    panel = SplinePanel(screen, screen.axes[0], first.solve(controls["lam"].value), xlabel, ylabel)
    admm = ADMMRun[GridFit](screen, screen.axes[2], 150)
    jumps = screen.axes[1]
    jumps.sharex(screen.axes[0])
    jumps.set(ylim=(-1.1, 1.1), ylabel="jump / largest jump", xlabel=screen.axes[0].get_xlabel())
    jumps.axhline(0, color=GREY, linewidth=0.8)
    before = screen.line(jumps, color=BLUE, linewidth=2, label="ADMM")
    after = screen.line(jumps, "-D", color=ORANGE, linewidth=1, markersize=5, markevery=(1, 3), label="exact")
    jumps.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, frameon=False)

    def steps(previous: GridFit | None, lam: float, rho: float, order: int) -> Iterator[GridFit]:
        warm = previous if previous and previous.grid.order == order else None
        yield from admm.steps(problem(order), lam, rho, warm)
        yield from problem(order).steps(lam)

    def draw(fit: GridFit) -> str:
        panel.draw(fit)
        admm.draw()
        largest = np.abs(np.concatenate([fit.jumps, admm.last.jumps])).max(initial=0) or 1.0
        for line, shown in (before, admm.last), (after, fit):
            knots = shown.axis.drawn(shown.knot_offsets)
            sizes = shown.jumps / largest
            line.set_data(segments(knots, knots), segments(0 * sizes, sizes))
        after.set_visible(fit is not admm.last)
        return admm.describe(fit) + ("" if fit is admm.last else f" (ADMM stopped at {len(admm.last.jumps):,})")

    return Lab("gtv", controls, steps, screen, draw, playback=True, blocking=blocking)
