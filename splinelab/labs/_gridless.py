"""The labs of chapter 08: the sparsest broken line, and limits on its slope."""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..models import BrokenLineFit, LipschitzProblem, TV2Problem
from ..plots.curves import spline_curve
from ..plots.style import GREEN
from ._controls import Slider, log_slider, rounded
from ._engine import Lab
from ._gtv import SplinePanel
from ._own_data import own_data
from ._screen import Screen
from ._status import describe


def _lab(
    name: str,
    first: BrokenLineFit,
    controls: dict[str, Slider],
    steps: Callable[..., Iterator[BrokenLineFit]],
    labels: tuple[str | None, str | None],
    blocking: bool,
) -> Lab[BrokenLineFit]:
    screen = Screen(1)
    joined = screen.line(screen.axes[0], "--", color=GREEN, linewidth=1.5, label="fitted values, joined")
    panel = SplinePanel(screen, screen.axes[0], first, *labels)

    def draw(fit: BrokenLineFit) -> str:
        panel.draw(fit)
        joined.set_data(*spline_curve(fit.joined))
        return f"{describe(fit)} ({len(fit.joined.jumps):,} if joined) · steepest slope {fit.lipschitz:.3g}"

    return Lab(name, controls, steps, screen, draw, blocking=blocking)


def tv2(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[BrokenLineFit]:
    """fit_tv2, with a limit on the slope that starts too high to matter."""
    x, y = own_data(x, y) or datasets.bent_line(outliers=2)[:2]
    problem = TV2Problem(x, y)
    loosest = problem.solve(problem.lam_range[0])
    steepest = 1.1 * loosest.lipschitz or 1.0
    gentle = 0.1 * (np.ptp(problem.y) or 1.0) / problem.space.span
    controls = {
        "lam": log_slider("λ", *problem.lam_range, problem.typical_lam if lam is None else lam),
        "max_slope": log_slider("slope limit", gentle, steepest, rounded(steepest)),
    }
    limited = lru_cache(maxsize=1)(problem.limited)  # moving λ then costs no set-up

    def steps(previous: BrokenLineFit | None, lam: float, max_slope: float) -> Iterator[BrokenLineFit]:
        return limited(max_slope).steps(lam, previous)

    return _lab("tv2", loosest, controls, steps, (xlabel, ylabel), blocking)


def lipschitz(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[BrokenLineFit]:
    """fit_lipschitz under one slider."""
    problem = LipschitzProblem(*(own_data(x, y) or datasets.bent_line(outliers=2)[:2]))
    controls = {"lam": log_slider("λ", *problem.lam_range, problem.typical_lam if lam is None else lam, width=600)}

    def steps(previous: BrokenLineFit | None, lam: float) -> Iterator[BrokenLineFit]:
        return problem.steps(lam, previous)

    return _lab("lipschitz", problem.solve(0), controls, steps, (xlabel, ylabel), blocking)
