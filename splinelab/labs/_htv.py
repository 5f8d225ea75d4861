"""A lab of chapter 06: ADMM reshapes a surface."""

from collections.abc import Iterator
from typing import Any

from numpy.typing import ArrayLike

from .. import datasets
from ..core.options import TO_PREDICT_HEIGHTS
from ..models import HTVProblem, SurfaceFit
from ..plots.facets import Facets, typical_slope
from ..plots.marks import Lines, sample_dots
from ..plots.style import ORANGE, padded
from ..plots.surfaces import plan_of
from ._admm import ADMMRun, rho_slider
from ._controls import log_slider
from ._engine import Lab
from ._overhead import Overhead
from ._own_data import own_data
from ._relief import ReliefPanel, axis_names, for_new_fits, height_name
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
    plan = plan_of(mesh, problem.points, axis_names(problem.names, xlabel, ylabel))
    first = problem.solve(controls["lam"].value, **TO_PREDICT_HEIGHTS)
    slope = typical_slope(plan, mesh, first.coefficients, problem.points)  # fixed, so that colours keep their meaning
    surface = Facets(plan, mesh, slope)
    samples = sample_dots(problem.points, problem.y)

    screen = Screen(1.65, 1, 1, 0.6)
    relief = ReliefPanel(screen, screen.axes[0], plan, padded(problem.y, 0.05), height_name(problem.names))
    above = Overhead(screen, screen.axes[1], plan, "facets from above")
    creases = Overhead(screen, screen.axes[2], plan, "folds", ticks=False)
    screen.axes[2].plot([], [], color=ORANGE, linewidth=2, label="removed by sparsifying")
    screen.axes[2].legend(loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, handlelength=0.8, borderpad=0)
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

    @for_new_fits
    def draw(fit: SurfaceFit) -> str:
        surface.z = fit.coefficients
        relief.show(surface, [samples])
        above.show(surface, [samples._replace(size=0.7 * samples.size)])
        before = unsparsified[0] if unsparsified else fit
        removed = mesh.vertices[mesh.edges[(before.edge_jumps != 0) & (fit.edge_jumps == 0)]]
        creases.show(marks=[Lines(removed, 2, ORANGE), Lines(fit.folds, 0.6)])
        admm.draw()
        return admm.describe(fit) + ("" if before is fit else f" ({len(before.jumps):,} before sparsifying)")

    return Lab(
        "htv",
        controls,
        steps,
        screen,
        draw,
        touches=[relief.touch],
        reset=relief.reset,
        playback=True,
        blocking=blocking,
    )
