"""The lab of chapter 06: ADMM reshapes a surface."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..core.options import TO_PREDICT_HEIGHTS
from ..models import HTVProblem, SurfaceFit
from ..plots.labels import label_plane, relabel
from ..plots.raster import TopView, facet_colours, typical_slope
from ..plots.style import ORANGE, padded
from ..plots.surfaces import fold_strokes
from ..spaces.stretch import aspect_for
from ._admm import ADMMRun, rho_slider
from ._controls import log_slider
from ._engine import Lab
from ._own_data import own_data
from ._relief import ReliefPanel
from ._screen import Screen


def htv(
    points: ArrayLike | None = None,
    values: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
    **options: Any,
) -> Lab[SurfaceFit]:
    """ADMM on the problem of fit_htv(points, values, lam, **options), then its exact, sparsified solution."""
    points, values = own_data(points, values, ("points", "values")) or datasets.planes()[:2]
    problem = HTVProblem(points, values, **options)
    mesh = problem.mesh
    lam = problem.typical_lam if lam is None else lam
    controls = {"lam": log_slider("λ", *problem.lam_range, lam, width=500), "rho": rho_slider()}
    over = problem.points if mesh.boundary == "free" else mesh.vertices
    sample = problem.solve(controls["lam"].value, **TO_PREDICT_HEIGHTS)
    slope = typical_slope(mesh, sample.coefficients, problem.points)  # fixed, so that colours keep their meaning

    screen = Screen(1.35, 1, 1, 0.7)
    relief = ReliefPanel(screen, screen.axes[0], mesh.squeezed, mesh.squeeze(over), padded(problem.y))
    aspect = aspect_for(mesh, over)
    top = TopView(mesh, over, 190)
    above, creases = screen.axes[1:3]
    facets = screen.moving(
        above.imshow(np.zeros((2, 2, 3)), origin="lower", extent=top.extent, aspect=aspect, interpolation="nearest")
    )
    if len(problem.y) <= 500:
        screen.line(above, ".", color="black", markersize=2).set_data(*problem.points.T)
    above.set_title("facets from above")
    label_plane(above, problem.names)
    relabel(above, xlabel, ylabel)
    above.locator_params(nbins=3)
    creases.set(xlim=top.extent[:2], ylim=top.extent[2:], aspect=aspect, xticks=[], yticks=[], title="folds")
    removed = screen.line(creases, color=ORANGE, linewidth=2, label="removed by sparsifying")
    folds = screen.line(creases, color="black", linewidth=0.6)
    creases.legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, handlelength=1)
    admm = ADMMRun[SurfaceFit](screen, screen.axes[3], 100)
    unsparsified: list[SurfaceFit] = []

    def steps(previous: SurfaceFit | None, lam: float, rho: float) -> Iterator[SurfaceFit]:
        unsparsified.clear()
        yield from admm.steps(problem, lam, rho, previous)
        for fit in problem.steps(lam):
            if fit.converged:
                unsparsified.append(fit)
            yield fit if unsparsified else admm.last  # early interior-point iterates would be a step backwards
        yield fit

    def draw(fit: SurfaceFit) -> str:
        colours = facet_colours(mesh.gradients(fit.coefficients), slope)
        relief.draw(fit.coefficients, colours)
        facets.set_data(top(colours))
        admm.draw()
        before = unsparsified[0] if unsparsified else fit
        removed.set_data(*fold_strokes(before.folds[fit.edge_jumps[before.edge_jumps != 0] == 0]))
        folds.set_data(*fold_strokes(fit.folds))
        return admm.describe(fit) + ("" if before is fit else f" ({len(before.jumps):,} before sparsifying)")

    return Lab("htv", controls, steps, screen, draw, playback=True, blocking=blocking)
