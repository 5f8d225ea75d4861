"""The lab of chapter 10: how complex is a kernel fit?"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .. import datasets
from ..complexity import htv
from ..models import HTVProblem, KernelFit, KernelRidgeProblem
from ..plots.raster import facet_colours, typical_slope
from ..plots.style import BLUE, GREY, padded
from ..quadrature import quadrature
from ._controls import log_slider, rounded
from ._engine import Lab
from ._own_data import given
from ._relief import ReliefPanel
from ._screen import Screen
from ._status import exactly, lam_is


class Measured(NamedTuple):
    fit: KernelFit
    htv: float


def complexity(points: Any = None, values: Any = None, lam: float = 0.01, *, blocking: bool = False) -> Lab:
    """fit_kernel_ridge in the plane, with its HTV and training error against those of the HTV fits."""
    problem = HTVProblem(*((points, values) if given(points=points, values=values) else datasets.planes()[:2]))
    points, values, mesh = problem.points, problem.y, problem.mesh
    box, side = np.transpose([points.min(axis=0), points.max(axis=0)]), np.ptp(points, axis=0).max()
    controls = {
        "lam": log_slider("λ", 1e-5, 30, lam),
        "width": log_slider("kernel width", side / 25, side, rounded(side / 7, 1)),
    }
    floor = 1e-3 * (values.std() or 1.0)

    def error_of(fit: Any) -> float:
        return np.sqrt(np.mean((fit(points) - values) ** 2))

    def place(fit: Any, measured: float) -> tuple[float, float]:
        return max(error_of(fit), 5 * floor), max(measured, 1000 * floor)

    frontier = problem.path(np.geomspace(*problem.lam_range, 10), **problem.quick)
    screen, slope = Screen(1, 1.2), typical_slope(mesh, frontier[4].coefficients, points)
    relief, ax = ReliefPanel(screen, screen.axes[0], mesh, points, padded(values)), screen.axes[1]
    ax.loglog(*np.transpose([place(fit, htv(fit, box)) for fit in frontier]), color=GREY, label="HTV fits")
    ax.set(xlim=(5 * floor, 1500 * floor), ylim=(900 * floor, 3e6 * floor), xlabel="rms training error", ylabel="HTV")
    dot = screen.line(ax, "o", color=BLUE, markersize=9, label="this kernel fit")
    ax.legend(loc="upper right", frameon=False)

    def steps(previous: Measured | None, lam: float, width: float) -> Iterator[Measured]:
        fit = KernelRidgeProblem(points, values, width=width).solve(lam)
        return (Measured(fit, estimate) for estimate in quadrature(fit, box, 1, detail=width))

    def draw(shown: Measured) -> str:
        z, (error, height) = shown.fit(mesh.vertices), place(*shown)
        relief.draw(z, facet_colours(mesh.gradients(z), slope))
        dot.set_data([error], [height])
        settings = f"{lam_is(shown.fit.lam)}, width {exactly(shown.fit.kernel.width)}"
        results = f"training error {error_of(shown.fit):.3g} · HTV {shown.htv:.3g}"
        return f"{settings} · objective {shown.fit.objective:.4g} · {results}"

    return Lab("complexity", controls, steps, screen, draw, blocking=blocking)
