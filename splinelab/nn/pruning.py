"""The two steps of `DeepSpline.simplify_`, for one channel: which nodes to keep, and the best spline on them."""

import numpy as np
from scipy.optimize import lsq_linear

from ..inputs import Array
from .slope_range import UNLIMITED, SlopeRange


def prominent_nodes(values: Array, height: float) -> Array:
    """Remove the node that is nearest to the chord between its neighbours, until all are `height` or more off it."""
    kept = np.arange(len(values))
    while len(kept) > 2:
        before = np.diff(kept)[:-1]
        after = np.diff(kept)[1:]
        chords = (after * values[kept[:-2]] + before * values[kept[2:]]) / (before + after)
        offsets = np.abs(values[kept[1:-1]] - chords)
        if offsets.min() >= height:
            break
        kept = np.delete(kept, offsets.argmin() + 1)
    return kept


def refitted(values: Array, kept: Array, spacing: float, slope_range: SlopeRange) -> Array:
    """At every node, the least-squares fit to `values` by a broken line that bends only at the nodes `kept`.

    The unknowns are its first value and the slope of each piece, which multiplies a ramp across that piece.
    """
    nodes = np.arange(len(values))[:, None]
    ramps = spacing * np.clip(nodes - kept[:-1], 0, np.diff(kept))
    basis = np.hstack([np.ones_like(nodes), ramps])
    bounds = np.transpose([UNLIMITED] + [slope_range] * ramps.shape[1])
    return basis @ lsq_linear(basis, values, bounds, method="bvls").x
