"""A lab of chapter 01: ridge beside LASSO, with their paths."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import datasets
from ..inputs import Array, Names
from ..inputs.positions import Axis
from ..models import LassoProblem, LinearFit, RidgeProblem
from ..plots.curves import plot_path, plot_samples
from ..plots.labels import as_text, label_graph, relabel
from ..plots.style import BLUE, GREY, ORANGE, padded
from ._controls import log_slider
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import lam_is

NAMES = "ridge", "LASSO"


class Pair(NamedTuple):
    ridge: LinearFit
    lasso: LinearFit


class View(NamedTuple):
    """How a linear fit is drawn: as fit(features) against the abscissa."""

    features: Array
    abscissa: Array
    styles: tuple[str, str]  # for ridge, and for LASSO


def _as_curves(
    ax: Axes, axis: Axis, span: float, x: ArrayLike, y: ArrayLike
) -> tuple[RidgeProblem, LassoProblem, View]:
    """For one input, whose cosines are the features."""
    offsets = axis.offsets(x, "X")
    features = datasets.cosines(offsets / span)
    ridge = RidgeProblem(features, y)
    grid = np.linspace(0, 1, 300)
    view = View(features=datasets.cosines(grid), abscissa=axis.drawn(span * grid), styles=("--", "-"))
    ax.set_xlim(*view.abscissa[[0, -1]])
    plot_samples(ax, axis.drawn(offsets), ridge.y)
    label_graph(ax, axis, Names.of(X=x, y=y))
    return ridge, LassoProblem(features, y), view


def _as_scatter(ax: Axes, X: ArrayLike, y: ArrayLike) -> tuple[RidgeProblem, LassoProblem, View]:
    """For several inputs: the fitted values against the observed ones."""
    ridge = RidgeProblem(X, y)
    view = View(features=ridge.features.restore(ridge.X), abscissa=ridge.y, styles=("o", "x"))
    ax.axline((view.abscissa[0], view.abscissa[0]), slope=1, color=GREY, linewidth=0.8)
    output = as_text(ridge.names.output_text or "y")
    ax.set(xlim=padded(view.abscissa), xlabel=f"observed {output}", ylabel=f"fitted {output}")
    return ridge, LassoProblem(X, y), view


def _set_up(ax: Axes, data: tuple[ArrayLike, ArrayLike] | None) -> tuple[RidgeProblem, LassoProblem, View]:
    if data is None:
        return _as_curves(ax, Axis([0.0]), 1.0, *datasets.three_waves()[:2])
    X, y = data
    if np.ndim(X) != 1:
        return _as_scatter(ax, X, y)
    axis = Axis(X, "X")
    return _as_curves(ax, axis, axis.offsets(X, "X").max() or 1.0, X, y)


def ridge_lasso(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[Pair]:
    """Both fits and both paths under one λ. A one-dimensional X is expanded into 16 cosines over its range."""
    screen = Screen(1.5, 1, 1)
    ax = screen.axes[0]
    ridge, lasso, view = _set_up(ax, own_data(X, y, ("X", "y")))
    relabel(ax, xlabel, ylabel)
    ax.set_ylim(padded(ridge.y, 0.3))

    # The slider must span both paths, and ridge's λ has other units than LASSO's: those of a feature's variance.
    variance = np.var(ridge.X, axis=0).mean() or 1.0
    low, high = lasso.lam_range
    low = min(low, 1e-4 * variance)
    high = max(2 * high, 30 * variance)
    controls = {"lam": log_slider("λ", low, high, lam, width=600)}
    curves = []
    markers = []
    for problem, panel, name, colour, style in zip((ridge, lasso), screen.axes[1:], NAMES, (BLUE, ORANGE), view.styles):
        curves.append(screen.line(ax, style, color=colour, label=name))
        plot_path(problem.path(np.geomspace(high, low, 60)), panel, GREY).set(title=f"{name} path", xlim=(low, high))
        markers.append(screen.line(panel, "o", color=colour, markersize=5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=3, frameon=False, columnspacing=1)

    def steps(previous: Pair | None, lam: float) -> Iterator[Pair]:
        yield Pair(ridge.solve(lam), lasso.solve(lam))

    def draw(fits: Pair) -> str:
        for fit, curve, marker in zip(fits, curves, markers):
            curve.set_data(view.abscissa, fit(view.features))
            marker.set_data(np.full(np.count_nonzero(fit.coef), fit.lam), fit.coef[fit.coef != 0])
        parts = [f"{name}: objective {fit.objective:.4g}, {fit.complexity}" for name, fit in zip(NAMES, fits)]
        return " · ".join([lam_is(fits.ridge.lam), *parts])

    return Lab("ridge_lasso", controls, steps, screen, draw, blocking=blocking)
