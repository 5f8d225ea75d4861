"""The lab of chapter 10: how complex is a kernel fit?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..complexity import htv
from ..core.options import TO_PREDICT_HEIGHTS
from ..models import HTVProblem, KernelFit, KernelRidgeProblem, SurfaceFit
from ..plots.raster import facet_colours, typical_slope
from ..plots.style import BLUE, GREY, padded
from ..quadrature import quadrature
from ._controls import log_slider, rounded
from ._engine import Lab
from ._own_data import own_data
from ._relief import ReliefPanel
from ._screen import Screen
from ._status import exactly, lam_is


class Measured(NamedTuple):
    fit: KernelFit
    htv: float


def complexity(
    points: ArrayLike | None = None, values: ArrayLike | None = None, lam: float = 0.01, *, blocking: bool = False
) -> Lab[Measured]:
    """fit_kernel_ridge in the plane, with its HTV and training error against those of the HTV fits."""
    points, values = own_data(points, values, ("points", "values")) or datasets.planes()[:2]
    problem = HTVProblem(points, values)
    points = problem.points
    values = problem.y
    mesh = problem.mesh
    box = np.transpose([points.min(axis=0), points.max(axis=0)])
    side = np.ptp(points, axis=0).max()
    controls = {
        "lam": log_slider("λ", 1e-5, 30, lam),
        "width": log_slider("kernel width", side / 25, side, rounded(side / 7, 1)),
    }
    floor = 1e-3 * (values.std() or 1.0)

    def error_of(fit: KernelFit | SurfaceFit) -> float:
        return np.sqrt(np.mean((fit(points) - values) ** 2))

    def place(fit: KernelFit | SurfaceFit, measured: float) -> tuple[float, float]:
        return max(error_of(fit), 5 * floor), max(measured, 1000 * floor)

    frontier = problem.path(np.geomspace(*problem.lam_range, 10), **TO_PREDICT_HEIGHTS)
    screen = Screen(1, 1.2)
    slope = typical_slope(mesh, frontier[4].coefficients, points)
    relief = ReliefPanel(screen, screen.axes[0], mesh, points, padded(values))
    ax = screen.axes[1]
    ax.loglog(*np.transpose([place(fit, htv(fit, box)) for fit in frontier]), color=GREY, label="HTV fits")
    ax.set(xlim=(5 * floor, 1500 * floor), ylim=(900 * floor, 3e6 * floor), xlabel="rms training error", ylabel="HTV")
    dot = screen.line(ax, "o", color=BLUE, markersize=9, label="this kernel fit")
    ax.legend(loc="upper right", frameon=False)

    def steps(previous: Measured | None, lam: float, width: float) -> Iterator[Measured]:
        fit = KernelRidgeProblem(problem.names.table(points), values, width=width).solve(lam)
        return (Measured(fit, estimate) for estimate in quadrature(fit, box, 1, detail=width))

    def draw(shown: Measured) -> str:
        z = shown.fit(mesh.vertices)
        error, height = place(*shown)
        relief.draw(z, facet_colours(mesh.gradients(z), slope))
        dot.set_data([error], [height])
        settings = f"{lam_is(shown.fit.lam)}, width {exactly(shown.fit.kernel.width)}"
        results = f"training error {error_of(shown.fit):.3g} · HTV {shown.htv:.3g}"
        return f"{settings} · objective {shown.fit.objective:.4g} · {results}"

    return Lab("complexity", controls, steps, screen, draw, blocking=blocking)
