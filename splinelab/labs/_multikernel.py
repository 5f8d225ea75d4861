"""The lab of chapter 09: kernels that choose their own widths and places."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..models import MultikernelFit, MultikernelProblem
from ..plots.curves import frame_samples
from ..plots.labels import label_graph, relabel
from ..plots.style import BLUE, ORANGE
from ._controls import choice, log_slider, rounded
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import describe

SINGLE = {"wide": 1 / 9, "middle": 4 / 9, "narrow": 7 / 9}  # how far down the list of widths each is


def multikernel(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[MultikernelFit]:
    """fit_multikernel with its default widths, or with only one of them."""
    x, y = own_data(x, y) or datasets.cliff(gap=True)[:2]
    full = MultikernelProblem(x, y)
    offered = full.widths
    every = "all ten" if len(offered) == 10 else "all"
    problems = {every: full}
    for name, fraction in SINGLE.items():
        problems[name] = MultikernelProblem(x, y, widths=offered[round(fraction * (len(offered) - 1))])
    low, high = full.lam_range
    controls = {
        "lam": log_slider("λ", low, high, rounded(high / 100, 1) if lam is None else lam, width=550),
        "widths": choice("widths", tuple(problems), every),
    }
    screen = Screen(1.5, 1)
    offsets = np.union1d(np.linspace(0, full.x.max(), 1000), full.x)
    ax, terms = screen.axes
    frame_samples(ax, full.axis.drawn(full.x), full.y)
    label_graph(ax, full.axis, full.names)
    relabel(ax, xlabel, ylabel)
    terms.sharex(ax)
    terms.set(xlabel="centre", ylabel="width", yscale="log", title="kernels in use")
    terms.set_ylim(offered.min() / 1.5, offered.max() * 1.5)
    curve = screen.line(ax, color=BLUE, linewidth=2)
    dots = screen.moving(terms.scatter([], [], color=ORANGE, alpha=0.7))

    def steps(previous: MultikernelFit | None, lam: float, widths: str) -> Iterator[MultikernelFit]:
        return problems[widths].steps(lam)

    def draw(fit: MultikernelFit) -> str:
        curve.set_data(fit.axis.drawn(offsets), fit.at_offsets(offsets))
        dots.set_offsets(np.column_stack([fit.axis.drawn(fit.kernels.centres), fit.widths]))
        dots.set_sizes(4 + 150 * np.abs(fit.coef) / np.abs(fit.coef).max(initial=1e-300))
        return describe(fit)

    return Lab("multikernel", controls, steps, screen, draw, blocking=blocking)
