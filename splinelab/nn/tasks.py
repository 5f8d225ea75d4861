"""Is y a set of classes, or a quantity? Where it could be either, the caller is asked."""

import numpy as np
from numpy.typing import ArrayLike

from ..inputs import Array

TASKS = "classification", "regression"
FEW_VALUES = 30  # any set of so few whole numbers could be the codes of classes


def is_categorical(y: ArrayLike) -> bool:
    """A pandas Categorical, or a column of one, says that it holds classes even if they are numbers."""
    dtypes = getattr(y, "dtypes", getattr(y, "dtype", ""))
    return any(str(dtype) == "category" for dtype in np.atleast_1d(dtypes))


def evident_task(values: Array, samples: int) -> str:
    """From the distinct values of y."""
    if len(values) == 2 or values.dtype.kind not in "iuf":
        return "classification"
    if _could_be_classes(values, samples):
        raise ValueError(
            f"y holds {len(values)} different whole numbers, from {values.min():g} to {values.max():g}, which could be "
            "classes or counts. Pass task='classification' or task='regression'"
        )
    return "regression"


def _could_be_classes(values: Array, samples: int) -> bool:
    """Whole numbers that recur, and are few or numbered in turn from 0 or 1."""
    whole = not np.any(values % 1)
    recurring = 1 < len(values) <= samples / 2
    in_turn = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    return bool(whole and recurring and (len(values) <= FEW_VALUES or in_turn))
