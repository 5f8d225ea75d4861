"""The labs of chapter 11: two components, with a λ each."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..models import HybridProblem, SparseSmoothProblem, SumFit
from ..plots.curves import component_curves, frame_samples
from ..plots.labels import label_graph, relabel
from ..plots.style import BLUE, GREEN, ORANGE, padded
from ..spaces.sampling import Where
from ._controls import lam_pair
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import describe


def _lab(
    name: str,
    kind: type[HybridProblem | SparseSmoothProblem],
    x: Where | None,
    y: ArrayLike | None,
    lam: tuple[float, float] | None,
    labels: tuple[str | None, str | None],
    blocking: bool,
    options: dict[str, Any],
) -> Lab[SumFit]:
    problem = kind(*(own_data(x, y) or datasets.steps_on_a_wave()[:2]), **options)
    controls, screen = lam_pair(problem.lam_ranges, lam), Screen(1.3, 1, 1)
    first = problem.solve(tuple(control.value for control in controls.values()))
    grid, one, two = component_curves(first)
    drawn = problem.sampling.drawn
    values = one + two if drawn is None else drawn[1]
    for ax, title, shown in zip(screen.axes, ("s₁ + s₂", "s₁", "s₂"), (values, values - values.mean(), values)):
        frame_samples(ax, grid[[0, -1]], shown, dots=False).set(title=title, ylim=padded(shown, 0.4))
        label_graph(ax, problem.sampling.axis, problem.names)
        relabel(ax, *labels)
        ax.locator_params(axis="y", nbins=5)
    if drawn is not None:
        screen.axes[0].plot(problem.sampling.axis.drawn(drawn[0]), values, ".", color="black", markersize=3)
    lines = [screen.line(ax, color=colour, linewidth=1.8) for ax, colour in zip(screen.axes, (BLUE, ORANGE, GREEN))]

    def draw(fit: SumFit) -> str:
        grid, one, two = component_curves(fit)
        for line, part in zip(lines, np.array([one + two, one, two])):
            line.set_data(grid, part)
        return describe(fit)

    return Lab(
        name, controls, lambda previous, lam1, lam2: problem.steps((lam1, lam2)), screen, draw, blocking=blocking
    )


def hybrid(
    x: Where | None = None,
    y: ArrayLike | None = None,
    lam: tuple[float, float] | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
    **options: Any,
) -> Lab[SumFit]:
    """fit_hybrid(x, y, (lam1, lam2), **options), by default with steps and a cubic spline."""
    return _lab("hybrid", HybridProblem, x, y, lam, (xlabel, ylabel), blocking, {"order": (1, 4), **options})


def sparse_smooth(
    x: Where | None = None,
    y: ArrayLike | None = None,
    lam: tuple[float, float] | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
    **options: Any,
) -> Lab[SumFit]:
    """fit_sparse_smooth(x, y, (lam1, lam2), **options)."""
    return _lab("sparse_smooth", SparseSmoothProblem, x, y, lam, (xlabel, ylabel), blocking, options)
