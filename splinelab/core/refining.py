"""When a finer grid or mesh has stopped paying."""

import numpy as np

from ..inputs import Array

WORTHWHILE = 1e-3  # of the objective
PATIENCE = 4  # rounds without a better validation error, before we stop
AS_GOOD = 1.01  # a smaller mesh wins if its validation error is within this factor of the best
FAR_SHORT = 1.3  # times the error or the objective on another mesh. Less can be chance
EXACT = 1e-12  # of the data's size: validation errors below this are rounding, and tie


def has_levelled_off(objectives: list[float]) -> bool:
    """One refinement can gain nothing by chance, as when its new nodes all miss the knots. So look at the last two."""
    return len(objectives) > 2 and objectives[-1] >= (1 - WORTHWHILE) * objectives[-3]


def has_stopped_improving(validation_errors: Array) -> bool:
    return bool(len(validation_errors) - validation_errors.argmin() > PATIENCE)


def falls_short(validation_errors: Array, attainable: float, size: float) -> bool:
    """Fine detail shows no gain until the mesh is fine, so a plateau far above what a fine mesh attains is no end."""
    return bool(validation_errors.min() > FAR_SHORT * attainable + EXACT * size)


def first_good_enough(validation_errors: Array, objectives: Array, size: float) -> int:
    """A few held-out samples can favour a coarse mesh by luck. Its objective gives it away, so it then drops out."""
    plausible = validation_errors <= FAR_SHORT * validation_errors.min() + EXACT * size
    fine_enough = objectives <= FAR_SHORT * objectives[plausible].min() + EXACT * size**2
    errors = np.where(plausible & fine_enough, validation_errors, np.inf)
    return int(np.argmax(errors <= AS_GOOD * errors.min() + EXACT * size))
