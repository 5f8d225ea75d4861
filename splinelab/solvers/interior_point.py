"""The interior-point method, for Σ weights·(Hc − y)² + λ‖Lc‖₁ with any H and L.

It replaces the corner of each |·| by a smooth bend, and sharpens the bends a little with each Newton step:
central_path.py has the equations. Ten or twenty steps are enough at any size, and each is one sparse factorisation.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .base import Solver
from .central_path import CentralPath
from .iterate import Certified, Iterate
from .objective import Objective, norm
from .operators import as_sparse
from .penalties import L1, SquaredNorm, blocks_of

SMALLEST_COST = 1e-10  # of one jump, for y of size 1. With a smaller λ the linear systems are singular
NEARLY_FLAT = 0.02  # of the samples' total pull. No smaller λ has been seen to leave a surface flat
READY = 30  # times tol: at this relative gap, the jumps that are going to 0 can be told from the others
RESTART_GAP = 1e-4  # a point at this gap is still far enough from the limits to head for a nearby problem's optimum
SMALLEST_GAP = 1e-14  # rounding leaves nothing to gain below this


@dataclass(frozen=True)
class InteriorPoint(Solver):
    """It converges to the centre of the solution set, which is its least sparse member.

    The penalty is L1, or Blocks of L1 that may be followed by blocks of SquaredNorm.
    """

    warm_up: int = 16  # iterations of ADMM. On a surface they cost as much as two Newton steps, and save four

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        path = central_path(objective, lam)
        if not path.springs.size:
            yield from _flat_solution(path, tol)
        restart = path.start(self.warm_up)
        for point in path.follow(restart, SMALLEST_GAP):
            gap = path.relative_gap(point)
            if gap > RESTART_GAP:
                restart = point
            yield Iterate(
                method="interior point",
                c=point.c,
                jumps=path.jumps(point),
                dual=point.p,
                ready=gap <= READY * tol,
                memory=restart,
            )


def interior_point(objective: Objective, lam: float, tol: float = 1e-6) -> Iterator[Certified]:
    """Each iterate of InteriorPoint, until one is proved to be within `tol` of the optimum."""
    return InteriorPoint().run(objective, lam, None, tol)


def central_path(objective: Objective, lam: float) -> CentralPath:
    """Give each row of L its price, or its stiffness."""
    y_size, jump_size = objective.remember("sizes", lambda: _sizes(objective))
    prices = np.empty(0)
    springs = np.empty(0)
    for block in blocks_of(objective.penalty):
        rows = len(range(objective.L.shape[0])[block.rows])
        if isinstance(block.penalty, L1) and not springs.size:
            price = max(lam * block.price, SMALLEST_COST * y_size**2 / jump_size)
            prices = np.append(prices, np.full(rows, price))
        elif isinstance(block.penalty, SquaredNorm) and prices.size:
            L = as_sparse(objective.L)
            largest = np.abs(L.data[L.indptr[block.rows.start] :]).max()
            factor = max(lam * block.price * block.penalty.factor, SMALLEST_COST / largest**2)
            springs = np.append(springs, np.full(rows, 2 * factor))
        else:
            objective.require("the interior-point method", L1)
    objective.require("the interior-point method")
    return CentralPath(objective=objective, prices=prices, springs=springs, jump_size=jump_size)


def _sizes(objective: Objective) -> tuple[float, float]:
    """How large the part of y is that jumps must explain, and how large such a jump is. Units are the caller's."""
    if objective.knows_jump_size:
        y_size = np.sqrt(objective.sum_of_squares / objective.weights.sum()) or 1.0
        return y_size, y_size * objective.jump_size
    c, p = objective.flat
    unexplained = objective.total((objective.y - objective.H @ c) ** 2) or 1.0
    y_size = np.sqrt(unexplained / objective.weights.sum())
    # A jump of size u lowers the misfit by at most max|p|·u. With high differences, that is by far the better guess.
    return y_size, 1 / max(1 / (y_size * objective.jump_size), np.abs(p).max() / unexplained)


def _flat_solution(path: CentralPath, tol: float) -> Iterator[Iterate]:
    """c = 0, if λ is so large that no jump pays and the free functions are already taken out of y."""
    objective = path.objective
    total_pull = np.abs(objective.Ht @ objective.weighted(objective.y)).sum()
    if path.prices.min() * objective.jump_size < NEARLY_FLAT * total_pull:
        return  # the test would cost a factorisation
    c, p = objective.flat
    if np.all(np.abs(p) <= path.prices) and norm(objective.H @ c) ** 2 <= tol * objective.sum_of_squares:
        yield Iterate(method="interior point", c=0 * c, jumps=0 * p, dual=p, balanced=True, steps=0)
