"""A penalty with no conjugate is certified on its prox's word. So try the prox against the value first."""

import numpy as np

from ..inputs import Array
from .objective import Objective, norm
from .penalties import Penalty, blocks_of

SIZES = (0.01, 1.0, 100.0)  # of the trial points, in typical jumps
SLIP = 1e-9  # a rival that is better by this fraction shows a mistake, and not rounding


def check_prox(objective: Objective) -> None:
    shape = objective.L.shape[0], *objective.y.shape[1:]
    for block in blocks_of(objective.penalty):
        if not block.penalty.has_conjugate:
            direction = np.random.default_rng(0).normal(size=shape)[block.rows]
            for size in SIZES:
                _check_at(block.penalty, size * objective.jump_size * direction)


def _check_at(penalty: Penalty, v: Array) -> None:
    """prox(v, τ) must beat its neighbours, and what the prox gives for other τ."""
    tau = 0.3 * float(np.abs(v).mean()) / (penalty.slope(v) or 1.0)

    def cost(u: Array) -> float:
        return norm(u - v) ** 2 / 2 + tau * penalty.value(u)

    u = penalty.prox(v, tau)
    if np.shape(u) != v.shape:
        raise ValueError(f"penalty must have a prox that keeps the shape {v.shape}, got {np.shape(u)}")
    rivals = [v, 0.99 * u, 1.01 * u, *(penalty.prox(v, factor * tau) for factor in (0.5, 0.9, 1.1, 2))]
    # Rounding can put the prox of a constraint just outside it, which makes its cost infinite.
    if np.inf > cost(u) > (1 + SLIP) * min(map(cost, rivals)):
        raise ValueError("penalty must have a prox(v, tau) that minimises ½‖u − v‖² + tau·value(u), but it does not")
