"""A sparse solution without the simplex: tilt the prices until the minimiser is unique.

When the solution set is a polytope, slightly unequal prices single out one of its vertices. Charging a little
more for small folds than for large ones makes that vertex a sparse one.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .base import Solver
from .interior_point import SMALLEST_LAM, Point, folds_of, follow_path, start_point
from .iterate import Iterate
from .objective import Objective


@dataclass(frozen=True)
class Tilted(Solver):
    """Starts from a solution. If a tilt costs more than `tol`, it tries a gentler one."""

    seed: int = 0

    finds_vertex = True

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        assert start is not None
        lam = max(lam, SMALLEST_LAM)
        jitter = 0.1 * np.random.default_rng(self.seed).random(objective.L.shape[0])  # for symmetric data
        restart = start.memory if isinstance(start.memory, Point) else start_point(objective, lam)
        tilt = np.sqrt(tol)  # the objective rises with the square of the tilt
        c = start.c
        for last in False, True, True, True:
            size = np.abs(objective.L @ c)
            small = 0.03 * size.mean() + 1e-300
            prices = lam * (1 + tilt * (small / (small + size) + jitter))
            for point in follow_path(objective, prices, restart, 1e-11 if last else 1e-6):
                c = point.c
                jumps = folds_of(objective, point)
                yield Iterate(method="sparsifying", c=c, jumps=jumps, dual=point.p, ready=False)
            if last:
                yield Iterate(method="interior point, sparsified", c=c, jumps=jumps, dual=point.p, steps=0)
                tilt /= 4
