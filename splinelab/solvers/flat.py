"""The candidate for a λ that leaves no jump. Its Lc is exactly 0, where an iterate's is small but multiplied by λ."""

import numpy as np

from ..inputs import Array, unwrap
from .objective import Objective

DEPENDENT = 1e-9  # a function that H measures this weakly, beside the others, is left at 0


def flattened(objective: Objective, functions: Array, c: object) -> Array:
    """The best mix of these functions, which L maps to 0. If that breaks the bounds, one near c that keeps them."""

    def least_squares() -> Array:
        root = np.sqrt(objective.weights)
        measured = root[:, None] * (objective.H @ functions)
        return functions @ np.linalg.lstsq(measured, (root * objective.y.T).T, rcond=DEPENDENT)[0]

    best = objective.remember("best flat", least_squares)
    if objective.bounds is None or np.all(best.clip(*objective.bounds) == best):
        return best
    near = functions @ np.linalg.lstsq(functions, unwrap("c", c))[0]
    least, most = near.min(axis=0), near.max(axis=0)
    low, high = least.clip(*objective.bounds), most.clip(*objective.bounds)
    return low + (near - least) * (high - low) / np.where(most > least, most - least, 1)
