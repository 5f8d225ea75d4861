"""Between the caller's units and the solver's.

A solver sees weights with a mean of 1. With a squared loss it also sees only what the free functions leave of y,
divided by its size. So offsets and units cannot upset it.
"""

from dataclasses import dataclass

import numpy as np

from ..inputs import Array, unwrap
from ..solvers import Objective
from ..solvers.losses import Squared

RESOLVED = 1e-14  # of the largest |y|. What the free functions leave below this is rounding, and counts as 0


@dataclass(frozen=True, kw_only=True, eq=False)
class Scaling:
    weight: float  # the caller's weights are this many times the solver's
    scale: float  # and so are the residuals
    offset: Array  # the coefficients of the best free function
    baseline: Array  # and its measurements

    @property
    def lam_unit(self) -> float:
        """The caller's λ for the solver's 1."""
        return self.weight * self.scale

    def objective(self, value: float) -> float:
        return self.weight * self.scale**2 * value

    def coefficients(self, c: Array) -> Array:
        return self.offset + self.jumps(c)

    def fitted(self, Hc: Array) -> Array:
        return self.baseline + self.jumps(Hc)

    def jumps(self, u: Array) -> Array:
        return self.scale * unwrap("jumps", u)


def normalise(objective: Objective) -> Scaling:
    """Bring a new objective into the solver's units, in place."""
    used = objective.weights > 0
    objective.weight_unit = float(objective.weights[used].mean())
    objective.weights = objective.weights / objective.weight_unit

    trend = np.zeros((objective.free.shape[1], *objective.y.shape[1:]))
    scale = 1.0
    if isinstance(objective.loss, Squared):
        largest = np.abs(objective.y[used]).max() or 1.0
        rest = objective.y / largest
        root = np.sqrt(objective.weights)
        for _ in range(2):  # the second pass removes the rounding errors of a large offset
            step = objective.unpenalised.fit((root * rest.T).T)
            rest = rest - objective.measured_free @ step
            trend += largest * step
        rest[~used] = 0
        size = np.sqrt(np.mean(objective.weights @ rest**2) / used.sum())
        scale = float(largest * size) if size > RESOLVED else 1.0
        objective.y = rest / size if size > RESOLVED else np.zeros_like(rest)
        objective.penalty = objective.penalty.rescaled(scale)
    return Scaling(
        weight=objective.weight_unit,
        scale=scale,
        offset=objective.free @ trend,
        baseline=objective.measured_free @ trend,
    )
