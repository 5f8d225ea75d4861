"""The lab of chapter 09: kernels that choose their own widths and places."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..models import MultikernelFit, MultikernelProblem
from ..plots.curves import frame_samples
from ..plots.style import BLUE, ORANGE
from ._controls import choice, log_slider
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import describe

CHOICES = {"all ten": slice(None), "wide": slice(1, 2), "middle": slice(4, 5), "narrow": slice(7, 8)}


def multikernel(
    x: ArrayLike | None = None, y: ArrayLike | None = None, lam: float | None = None, *, blocking: bool = False
) -> Lab[MultikernelFit]:
    """fit_multikernel with its ten default widths, or with only one of them."""
    x, y = own_data(x, y) or datasets.cliff(gap=True)[:2]
    full = MultikernelProblem(x, y)
    problems = {name: MultikernelProblem(x, y, widths=full.widths[part]) for name, part in list(CHOICES.items())[1:]}
    controls = {
        "lam": log_slider("λ", *full.lam_range, full.typical_lam if lam is None else lam, width=550),
        "widths": choice("widths", tuple(CHOICES), "all ten"),
    }
    screen = Screen(1.5, 1)
    offsets = np.linspace(0, full.centres[-1], 1000)
    ax, terms = screen.axes
    frame_samples(ax, full.axis.positions(full.x), full.y)
    terms.sharex(ax)
    terms.set(xlabel="centre", ylabel="width", yscale="log", title="kernels in use")
    terms.set_ylim(full.widths.min() / 1.5, full.widths.max() * 1.5)
    curve = screen.line(ax, color=BLUE, linewidth=2)
    dots = screen.moving(terms.scatter([], [], color=ORANGE, alpha=0.7))

    def steps(previous: MultikernelFit | None, lam: float, widths: str) -> Iterator[MultikernelFit]:
        return problems.get(widths, full).steps(lam)

    def draw(fit: MultikernelFit) -> str:
        curve.set_data(fit.axis.positions(offsets), fit.at_offsets(offsets))
        dots.set_offsets(np.column_stack([fit.centre_offsets + fit.axis.shift, fit.widths]))
        dots.set_sizes(4 + 150 * np.abs(fit.coef) / np.abs(fit.coef).max(initial=1e-300))
        return describe(fit)

    return Lab("multikernel", controls, steps, screen, draw, blocking=blocking)
