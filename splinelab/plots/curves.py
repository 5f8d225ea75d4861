"""Linear models and 1-D splines."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..inputs import Array
from .style import BLUE, GREY, ORANGE, panels


def plot_coefficients(fit: Any, ax: Any = None) -> Any:
    ax = ax or panels()
    ax.bar(np.arange(1, len(fit.coef) + 1), fit.coef, color=BLUE)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.set(xlabel="feature", ylabel="coefficient", title=f"λ = {fit.lam:.3g}")
    return ax


def plot_path(fits: Sequence[Any], ax: Any = None, color: str = BLUE) -> Any:
    """Each coefficient of a linear model against λ."""
    ax = ax or panels()
    ax.semilogx([fit.lam for fit in fits], [fit.coef for fit in fits], color=color, linewidth=1)
    ax.set(xlabel="λ", ylabel="coefficient")
    return ax


def plot_scores(scores: dict[str, float], ax: Any = None, label: str = "", digits: str = "{:.3g}") -> Any:
    """One labelled bar for each method."""
    ax = ax or panels(height=0.8 + 0.35 * len(scores))
    ax.bar_label(ax.barh(list(scores), list(scores.values()), color=BLUE), fmt=digits, padding=3)
    ax.margins(x=0.22)
    ax.set(xlabel=label, ylim=(len(scores) - 0.4, -0.6))
    return ax


def spline_curve(fit: Any) -> tuple[Array, Array]:
    """Points along a spline, including both sides of every knot, so that corners and jumps are drawn true."""
    start, end = fit.domain_offsets
    knots, nudge = fit.knot_offsets, 1e-7 * (end - start)
    offsets = np.sort(np.concatenate([np.linspace(start, end, 400), knots - nudge, knots]))
    return fit.axis.positions(offsets), fit.at_offsets(offsets)


def plot_samples(ax: Any, x: Array, y: Array) -> None:
    ax.plot(x, y, "o", color="black", markersize=float(np.clip(30 / np.sqrt(len(y)), 1, 4)), label="samples")


def plot_spline(fit: Any, ax: Any = None) -> Any:
    ax = ax or panels()
    if fit.samples is not None:
        plot_samples(ax, fit.axis.positions(fit.samples[0]), fit.samples[1])
    ax.plot(*spline_curve(fit), color=BLUE, linewidth=2, label="fit")
    ax.plot(fit.knots, fit.at_offsets(fit.knot_offsets), "D", color=ORANGE, markersize=5, label="knots")
    ax.set(xlabel="x", ylabel="y", title=f"λ = {fit.lam:.3g}: {fit.complexity}")
    if fit.axis.dated:
        label_dates(ax)
    return ax


def label_dates(ax: Any) -> None:
    from matplotlib.dates import ConciseDateFormatter

    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
