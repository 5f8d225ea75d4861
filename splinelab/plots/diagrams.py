"""Drawings of ideas, which show no fit."""

import numpy as np
from matplotlib.axes import Axes

from ..inputs import Array
from .style import BLUE, GREY, ORANGE, panels


def draw_inversion(A: Array, x: Array, noise: float) -> Axes:
    """For a 2 × 2 matrix: the data that noise can make of Ax, and what the inverse makes of those."""
    axes = signals, data, estimates = panels(3, height=3.7, sharex=True, sharey=True)
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
    circle = np.array([circle.real, circle.imag])
    U, s, Vt = np.linalg.svd(A)
    upwards = np.sign(Vt[:, 1])
    measured = (A @ x)[:, None] + noise * circle

    signals.plot(*circle, color=GREY)
    data.plot(*A @ circle, color=GREY)
    estimates.plot(*circle, color=GREY)
    for k, index in enumerate("₁₂"):
        _arrow(signals, upwards[k] * Vt[k], f"v{index}")
        _arrow(data, upwards[k] * s[k] * U[:, k], f"s{index}u{index}")
    data.fill(*measured, color=ORANGE, alpha=0.4)
    estimates.fill(*np.linalg.solve(A, measured), color=ORANGE, alpha=0.4)
    for ax, point in zip(axes, (x, A @ x, x)):
        ax.plot(*point, "ko", markersize=4)
        ax.set(aspect="equal", xticks=[-1, 0, 1], yticks=[-1, 0, 1], xlabel="first pixel")
    signals.set(title="a signal x (dot)", ylabel="second pixel")
    data.set_title("A squashes; noise is added (disc)")
    estimates.set_title("A⁻¹ stretches, and the noise too")
    return signals


def _arrow(ax: Axes, tip: Array, label: str) -> None:
    ax.arrow(0, 0, *tip, color=BLUE, head_width=0.07, length_includes_head=True)
    x, y = tip + 0.25 * tip / np.linalg.norm(tip)
    ax.text(x, y, label, color=BLUE, ha="center", va="center")
