"""ADMM: split u = Lc, then alternate a linear solve, a prox and a running sum of the mismatch.

c ← the minimiser of misfit(c) + (ρ/2)·‖Lc − u + w‖²
u ← prox(Lc + w, λ/ρ)
w ← w + Lc − u
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..inputs import as_number
from .base import Solver
from .iterate import Iterate
from .objective import Objective, norm
from .penalties import Norm

RELAXATION = 1.8  # overshooting Lc by this factor nearly halves the number of iterations
RHO_PER_LAM = 30.0  # a good ρ/λ when y has size 1, and so has an entry of Lc
SMALLEST_LAM = 1e-9  # in the same units. With a smaller λ, and so a smaller ρ, the linear system is singular
REBALANCE_EVERY = 50  # iterations. A new ρ costs a factorisation
REBALANCE_UNTIL = 5000  # ADMM is only known to converge once ρ stays put
LOPSIDED = 10  # one residual this many times the other shows a poor ρ


def default_rho(objective: Objective, lam: float) -> float:
    """λ over the size that we expect of a jump."""
    return RHO_PER_LAM * _solvable(objective, lam) / objective.jump_size


def _solvable(objective: Objective, lam: float) -> float:
    return max(lam, SMALLEST_LAM / objective.jump_size)


@dataclass(frozen=True)
class ADMM(Solver):
    """For any penalty with a prox. One factorisation serves every iteration. With no `rho`, it adapts its own."""

    rho: float | None = None

    options = ("rho",)

    def __post_init__(self) -> None:
        if self.rho is not None:
            as_number("rho", self.rho, positive=True)

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("ADMM")
        L, Lt, penalty = objective.L, objective.Lt, objective.penalty
        rho = default_rho(objective, lam) if self.rho is None else self.rho / objective.weight_unit
        lam = _solvable(objective, lam)
        u = w = np.zeros((L.shape[0], *objective.y.shape[1:]))
        if start is not None:
            u = start.jumps
            w = penalty.shrink(start.dual, lam) * start.dual / rho
        data = 2 * (objective.Ht @ objective.weighted(objective.y))
        stiffness = np.full(len(u), rho)

        for count in itertools.count(1):
            target = u - w
            c = objective.normal.solve(stiffness, data + rho * (Lt @ target))
            Lc = L @ c
            v = RELAXATION * Lc + (1 - RELAXATION) * u + w
            u = penalty.prox(v, lam / rho)
            w = v - u

            # Two estimates of the multiplier: one balances the samples' pull, and one suits the penalty at u.
            from_solve = rho * (Lc - target)
            from_prox = rho * w
            primal = norm(Lc - u) / max(norm(Lc), norm(u), lam / rho)
            dual = norm(from_solve - from_prox) / max(norm(from_solve), lam)
            p = from_solve if isinstance(penalty, Norm) else from_prox
            ready = max(primal, dual) ** 2 < tol or count % REBALANCE_EVERY == 0  # worth the time of a proof
            yield Iterate(method="ADMM", c=c, jumps=u, dual=p, ready=ready, residuals=(primal, dual))

            if self.rho is None and count % REBALANCE_EVERY == 0 and count <= REBALANCE_UNTIL:
                factor = _rebalancing(primal, dual)
                if factor != 1:
                    rho *= factor
                    w = w / factor
                    stiffness = np.full(len(u), rho)


def _rebalancing(primal: float, dual: float) -> float:
    """The factor for ρ: a larger ρ lowers the primal residual, and raises the dual one."""
    if primal > LOPSIDED * dual:
        return 2.0
    return 0.5 if dual > LOPSIDED * primal else 1.0
