"""The held-out error against λ."""

from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from ..inputs import Array
from .style import BLUE, GREEN, ORANGE, panels

WIDE = 10  # errors that span more than this factor get a logarithmic scale
Lam = float | tuple[float, ...]


class Validated(Protocol):
    @property
    def lams(self) -> Array: ...
    @property
    def errors(self) -> Array: ...
    @property
    def standard_errors(self) -> Array: ...
    @property
    def best(self) -> Lam: ...
    @property
    def one_standard_error(self) -> Lam: ...


def plot_validation(validation: Validated, ax: Axes | None = None) -> Axes:
    ax = ax or panels()
    lams = validation.lams
    errors = validation.errors
    is_wide = errors.max() > WIDE * errors.min() > 0
    marks = ("best", validation.best, ORANGE), ("one standard error", validation.one_standard_error, GREEN)
    if lams.ndim == 1:
        ax.errorbar(lams, errors, validation.standard_errors, fmt="o-", color=BLUE, markersize=3, elinewidth=0.8)
        for (label, lam, color), style in zip(marks, ("-", "--")):
            ax.axvline(float(np.squeeze(lam)), color=color, linestyle=style, label=label)
        ax.set(xscale="log", yscale="log" if is_wide else "linear", xlabel="λ", ylabel="held-out error")
    else:
        dots = ax.scatter(lams[:, 0], lams[:, 1], c=errors, s=30, cmap="cividis", norm=LogNorm() if is_wide else None)
        ax.figure.colorbar(dots, ax=ax, label="held-out error")
        for (label, lam, color), marker in zip(marks, "os"):
            ax.plot(*np.ravel(lam)[:2], marker, color=color, markersize=12, fillstyle="none", mew=2, label=label)
        ax.set(xscale="log", yscale="log", xlabel="λ₁", ylabel="λ₂")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax
