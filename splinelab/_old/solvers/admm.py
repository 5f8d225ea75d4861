"""ADMM: split u = Lc, then alternate a linear solve, a prox and a running sum of the mismatch."""

from collections.abc import Iterator

import numpy as np

from ...inputs import Array
from .objective import Iterate, Objective, norm, within

RELAXATION = 1.8  # overshooting Lc by this factor nearly halves the number of iterations
RHO_PER_LAM = 30.0  # a good ρ/λ when y has unit size and L has entries near 1


def admm_updates(
    objective: Objective, lam: float, rho: float, start: Iterate | None = None
) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Yield c, u, the scaled multiplier w, and the p that satisfies 2Hᵀ(y − Hc) = Lᵀp."""
    u = w = np.zeros(objective.L.shape[0])
    if start is not None and start.dual.size:  # the multipliers must not exceed the new λ
        u, w = start.jumps, start.dual * lam / rho / max(objective.penalty.dual_norm(start.dual), lam)
    data, rhos = 2 * (objective.Ht @ objective.y), np.full(len(u), rho)
    while True:
        target = u - w
        c = objective.normal.solve(rhos, data + rho * (objective.Lt @ target))
        Lc = objective.L @ c
        v = RELAXATION * Lc + (1 - RELAXATION) * u + w
        u = objective.penalty.prox(v, lam / rho)
        w = v - u
        yield c, u, w, rho * (Lc - target)


def admm(
    objective: Objective, lam: float, rho: float, tol: float = 1e-6, start: Iterate | None = None
) -> Iterator[Iterate]:
    """Iterate until the duality gap is within `tol`. One factorisation serves every iteration."""
    for count, (c, u, w, p) in enumerate(admm_updates(objective, lam, rho, start), 1):
        Lc = objective.L @ c
        primal = norm(Lc - u) / max(norm(Lc), norm(u), lam / rho)
        dual = norm(p - rho * w) / max(norm(p), lam)
        value, bound = objective(c, lam), objective.bound(c, p, lam)
        converged = within(value, bound, tol, objective.y)
        yield Iterate(c, u, p, value, bound, converged, count, "ADMM", (primal, dual))
        if converged:
            return
