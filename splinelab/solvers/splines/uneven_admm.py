"""ADMM on a grid whose cells differ in width. Jumps are large where cells are narrow, so no one ρ suits them all.

Row k of L is multiplied by sₖ, and its price divided by sₖ. The problem is the same, but that row's ρ is now ρ·sₖ².
Even so, narrow cells cost its linear solve many digits at orders 3 and 4. If it stalls, an exact solver takes over.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from ...inputs import Array
from ..admm import ADMM
from ..base import Solver
from ..iterate import Iterate
from ..objective import Objective
from ..operators import as_sparse
from ..penalties import L1

PATIENCE = 3000  # iterations. Where it converges at all, it seldom needs more


@dataclass(frozen=True)
class UnevenADMM(ADMM):
    exact: Solver = field(kw_only=True)

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        scaled, s = objective.remember("evened", lambda: _evened(objective))
        start = start and replace(start, jumps=start.jumps * s, dual=start.dual / s)
        for iterate in islice(super().iterates(scaled, lam, start, tol), PATIENCE):
            yield replace(iterate, jumps=iterate.jumps / s, dual=iterate.dual * s)
        yield from self.exact.iterates(objective, lam, None, tol)


def _evened(objective: Objective) -> tuple[Objective, Array]:
    """A good ρ is the price over the size of a jump, and that size goes with the size of its row."""
    L = as_sparse(objective.L)
    sizes = abs(L).sum(axis=1)
    s = np.sqrt(np.median(sizes) / sizes)
    penalty = _PricedL1(1 / s)
    scaled = Objective(
        objective.H, objective.y, L * s[:, None], penalty, weights=objective.weights, jump_size=objective.jump_size
    )
    scaled.weight_unit = objective.weight_unit
    return scaled, s


class _PricedL1(L1):
    """Σ price·|u|."""

    def __init__(self, prices: Array) -> None:
        self.prices = prices

    def value(self, u: Array) -> float:
        return super().value(self.prices * u)

    def dual_norm(self, p: Array) -> float:
        return super().dual_norm(p / self.prices)

    def project(self, p: Array, radius: float) -> Array:
        return p.clip(-radius * self.prices, radius * self.prices)
