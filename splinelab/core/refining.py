"""When a finer grid or mesh has stopped paying."""

import numpy as np

from ..inputs import Array

WORTHWHILE = 1e-3  # of the objective
PATIENCE = 4  # rounds without a better validation error, before we stop
AS_GOOD = 1.01  # a smaller mesh wins if its validation error is within this factor of the best
EXACT = 1e-12  # of the data's size: validation errors below this are rounding, and tie


def has_levelled_off(objectives: list[float]) -> bool:
    """One refinement can gain nothing by chance, as when its new nodes all miss the knots. So look at the last two."""
    return len(objectives) > 2 and objectives[-1] >= (1 - WORTHWHILE) * objectives[-3]


def has_stopped_improving(validation_errors: Array) -> bool:
    return bool(len(validation_errors) - validation_errors.argmin() > PATIENCE)


def first_good_enough(validation_errors: Array, size: float) -> int:
    return int(np.argmax(validation_errors <= AS_GOOD * validation_errors.min() + EXACT * size))
