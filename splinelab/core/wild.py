"""Wild residuals: those far larger than the others, which must not choose λ by themselves."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import percentile_filter

from ..inputs import Array

# A residual is wild from four standard deviations of Gaussian noise on. The median would call every rainy day wild.
PERCENTILE = 90
WILD = 2.5  # times that percentile
NEARBY = 61  # samples of a series, whose noise can be far louder in one stretch than in another
PASSES = 2  # the first may start from a λ that the wild residuals chose


def wild_limits(residuals: Array, is_series: bool) -> Array:
    """For each of these absolute residuals, the size from which it is wild. Those of a series come in order."""
    usual = np.full(len(residuals), np.percentile(residuals, PERCENTILE))
    if is_series and len(residuals) > NEARBY:
        usual = np.maximum(usual, percentile_filter(residuals, PERCENTILE, NEARBY, mode="mirror"))
    return WILD * usual


def without_wild_residuals(squares: Array, weights: Array, limits_of: Callable[[Array], Array]) -> tuple[Array, Array]:
    """The mean of each row of squared residuals, once the wild ones of the best row are forgiven; and the limits.

    Nothing tells on which side of a step a held-out sample lies. Its residual would outweigh all the others, and a
    blurred step would halve it. So it counts only where it is over twice that in the best row, as at a lost spike.
    """
    errors = squares @ weights
    judged = None
    for _ in range(PASSES):
        if errors.argmin() == judged:
            break
        judged = errors.argmin()
        best = np.sqrt(squares[judged])
        limits = limits_of(best)
        wild = best > limits
        forgiven = limits[wild] + np.maximum(np.sqrt(squares[:, wild]) - 2 * best[wild], 0)
        errors = squares @ (weights * ~wild) + forgiven**2 @ weights[wild]
    return errors, limits
