"""A sparse solution without the simplex: tilt the prices until the minimiser is unique.

When the solution set is a polytope, slightly unequal prices single out one of its vertices. Charging a little
more for small folds than for large ones makes that vertex a sparse one.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .interior_point import Point, folds_of, follow_path, start_point
from .objective import Iterate, Objective, within


def sparsify(objective: Objective, lam: float, exact: Iterate, tol: float = 1e-6, seed: int = 0) -> Iterator[Iterate]:
    """From a converged iterate. Ends unconverged if no tilt stays within `tol`."""
    jitter = 0.1 * np.random.default_rng(seed).random(objective.L.shape[0])  # breaks the ties of symmetric data
    state = replace(exact, converged=False, method="sparsifying")
    restart = exact.restart if isinstance(exact.restart, Point) else start_point(objective, lam)
    tilt = np.sqrt(tol)  # the objective rises with the square of the tilt
    for last in False, True, True, True:
        size = np.abs(objective.L @ state.c)
        small = 0.03 * size.mean() + 1e-300
        prices = lam * (1 + tilt * (small / (small + size) + jitter))
        for point in follow_path(objective, prices, restart, 1e-11 if last else 1e-6):
            jumps, value = folds_of(objective, point), objective(point.c, lam)
            state = replace(state, c=point.c, jumps=jumps, objective=value, iteration=state.iteration + 1)
            yield state
        if last and within(state.objective, state.bound, tol, objective.y):
            yield replace(state, converged=True, method="interior point, sparsified")
            return
        tilt /= 4 if last else 1
