"""How stiff ADMM's spring should be. Any ρ gets there in the end, but a poor one takes thousands of times as long."""

import numpy as np

from .objective import Objective
from .penalties import Norm

RHO_PER_LAM = 30.0  # a good ρ/λ for a norm, when y has size 1 and so has an entry of Lc
SMALLEST_COST = 1e-9  # of a typical jump. With a smaller λ, and so a smaller ρ, the linear system is singular
STIFFEST = 1e4  # for other penalties, in the same units. Their multipliers stop growing with λ
REBALANCE_EVERY = 50  # iterations. A new ρ costs a factorisation
REBALANCE_UNTIL = 5000  # ADMM is only known to converge once ρ stays put
LOPSIDED = 10  # one residual this many times the other shows a poor ρ


def _slope(objective: Objective, jump: float) -> float:
    if isinstance(objective.penalty, Norm):
        return 1.0
    return objective.penalty.slope(np.full((objective.L.shape[0], *objective.y.shape[1:]), jump))


def solvable_lam(objective: Objective, lam: float) -> float:
    """A column of H in small units needs a large coefficient, so the floor must be too low to hold even that back."""
    sizes = objective.column_sizes
    largest_jump = objective.jump_size * np.max(sizes) / np.min(sizes)
    slope = _slope(objective, largest_jump)
    return max(lam, SMALLEST_COST / (slope * largest_jump)) if slope else lam or 1.0


def typical_force(objective: Objective, lam: float) -> float:
    """The size of a multiplier. For the ℓ1 norm that is λ, and for a constraint it is the pull of one sample."""
    jump = objective.jump_size
    force = solvable_lam(objective, lam) * _slope(objective, jump) or 1 / (RHO_PER_LAM * jump)
    return force if isinstance(objective.penalty, Norm) else min(force, STIFFEST / jump)


def default_rho(objective: Objective, lam: float) -> float:
    """That force over the size that we expect of a jump."""
    return RHO_PER_LAM * typical_force(objective, lam) / objective.jump_size


def rebalancing(count: int, primal: float, dual: float) -> float:
    """The factor for ρ after this iteration. A larger ρ lowers the primal residual, and raises the dual one."""
    if count % REBALANCE_EVERY or count > REBALANCE_UNTIL:
        return 1.0
    if primal > LOPSIDED * dual:
        return 2.0
    return 0.5 if dual > LOPSIDED * primal else 1.0
