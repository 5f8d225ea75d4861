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
        return unwrap("offset", self.offset) + self.jumps(c)

    def fitted(self, Hc: Array) -> Array:
        return unwrap("baseline", self.baseline) + self.jumps(Hc)

    def jumps(self, u: Array) -> Array:
        return self.scale * unwrap("jumps", u)


def normalise(objective: Objective) -> Scaling:
    """Bring a new objective into the solver's units, in place. Its arrays may be NumPy's or torch's."""
    used = objective.weights > 0
    count = int(used.sum())
    objective.weight_unit = float(objective.weights.sum()) / count
    objective.weights = objective.weights / objective.weight_unit

    trend: Array = np.zeros((objective.free.shape[1], *objective.y.shape[1:]))
    scale = 1.0
    if isinstance(objective.loss, Squared):
        kept = used.reshape(-1, *[1] * (objective.y.ndim - 1))
        rest = objective.y * kept
        largest = float(abs(rest).max()) or 1.0
        rest /= largest
        steps = []
        for _ in range(2):  # the second pass removes the rounding errors of a large offset
            steps.append(objective.best_free(rest))
            rest -= objective.measured_free @ steps[-1]
        trend = largest * steps[0] + largest * steps[1]
        rest *= kept
        size = float((objective.weights @ rest**2).mean() / count) ** 0.5
        scale = largest * size if size > RESOLVED else 1.0
        objective.y = rest / size if size > RESOLVED else 0 * rest
        objective.penalty = objective.penalty.rescaled(scale)
    return Scaling(
        weight=objective.weight_unit,
        scale=scale,
        offset=objective.free @ trend,
        baseline=objective.measured_free @ trend,
    )
