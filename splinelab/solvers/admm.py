"""ADMM: split u = Lc, then alternate a linear solve, a prox and a running sum of the mismatch.

    c ← the minimiser of ‖Hc − y‖² + (ρ/2)·‖Lc − u + w‖²  =  (2HᵀH + ρLᵀL)⁻¹·(2Hᵀy + ρLᵀ(u − w))
    u ← prox(Lc + w, λ/ρ)
    w ← w + Lc − u

At the optimum, ρw is the multiplier p of the constraint u = Lc.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..inputs import as_number
from .base import Solver
from .iterate import Iterate
from .objective import Objective, norm
from .operators import Leading
from .prox_check import check_prox
from .rho import REBALANCE_EVERY, default_rho, rebalancing, solvable_lam, typical_force

RELAXATION = 1.8  # overshooting Lc by this factor nearly halves the number of iterations


@dataclass(frozen=True)
class ADMM(Solver):
    """For any penalty with a prox. One factorisation serves every iteration.

    Args:
        rho: The weight ρ > 0 that holds Lc to its copy u, in your units. Left out, it adapts its own.
    """

    rho: float | None = None

    options = ("rho",)

    def __post_init__(self) -> None:
        if self.rho is not None:
            as_number("rho", self.rho, positive=True)

    def check(self, objective: Objective) -> None:
        objective.require("ADMM")
        check_prox(objective)

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("ADMM")
        L, Lt, penalty = objective.L, objective.Lt, objective.penalty
        rho = default_rho(objective, lam) if self.rho is None else self.rho / objective.weight_unit
        force = typical_force(objective, lam)
        has_proof = penalty.has_conjugate and lam == solvable_lam(objective, lam)
        lam = solvable_lam(objective, lam)

        u = w = np.zeros((L.shape[0], *objective.y.shape[1:]))
        if start is not None:
            u = start.jumps
            w = penalty.shrink(start.dual, lam) * start.dual / rho
        data = 2 * (objective.Ht @ objective.weighted(objective.y))
        rhos = np.full(len(u), rho)  # one for each row of L

        for count in itertools.count(1):
            target = u - w
            c = objective.normal.solve(rhos, data + rho * (Lt @ target))
            Lc = L @ c
            v = RELAXATION * Lc + (1 - RELAXATION) * u + w
            u = penalty.prox(v, lam / rho)
            w = v - u

            # Two estimates of p: one balances the samples' pull, and one suits the penalty at u.
            from_solve = rho * (Lc - target)
            from_prox = rho * w
            primal = norm(Lc - u) / max(norm(Lc), norm(u), force / rho)
            dual = norm(from_solve - from_prox) / max(norm(from_solve), force)

            # The first gives a proof at any time, if the penalty has a conjugate. Otherwise the two must agree.
            near = max(primal, dual) < tol
            worth_trying = max(primal, dual) ** 2 < tol or count % REBALANCE_EVERY == 0
            ready = near or (has_proof and worth_trying)
            iterate = Iterate(
                method="ADMM",
                c=c,
                jumps=u,
                dual=from_solve if penalty.has_conjugate else from_prox,
                ready=ready,
                near=near,
                residuals=(primal, dual),
            )
            yield _with_exact_zeros(objective, iterate) if ready and isinstance(L, Leading) else iterate

            factor = rebalancing(count, primal, dual) if self.rho is None else 1
            if factor != 1:
                rho *= factor
                w = w / factor
                rhos = np.full(len(u), rho)


def _with_exact_zeros(objective: Objective, iterate: Iterate) -> Iterate:
    """If the penalty is on c itself, c takes the zeros that the prox has made in u. The dual point stays."""
    c = iterate.c.copy()
    c[: len(iterate.jumps)][iterate.jumps == 0] = 0
    return replace(iterate, c=c, pull=objective.loss.pull(objective.H @ iterate.c, objective.y))
