"""The step that all our interior-point methods take. Each supplies its own linear system."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...inputs import Array

SIDES = np.array([[1.0], [-1.0]])  # inequalities come in pairs, one row for each side
Step = tuple[Array, Array, Any]


def mehrotra(
    x: Array, s: Array, direction: Callable[[Array | float], Step], recentre: bool = False
) -> tuple[float, Step]:
    """A step and its length, which keep x and s positive while their products fall towards 0.

    direction(target) solves the linearised conditions with x·s = target, and returns dx, ds and anything else.
    `recentre` spends one more solve on a longer step, which pays when factorising costs far more than solving.
    """

    def reach(step: Step) -> float:
        return -1 / min((step[0] / x).min(), (step[1] / s).min(), -1e-9)

    # Predict how far x·s can fall, then aim there and correct for the curvature of the product.
    dx, ds, _ = step = direction(0.0)
    length, gap = min(1, reach(step)), np.vdot(x, s)
    mu = (np.vdot(x + length * dx, s + length * ds) / gap) ** 3 * gap / x.size
    target = mu - dx * ds
    dx, ds, _ = step = direction(target)
    length = reach(step)
    if recentre and length < 0.9:  # Gondzio's correction, for the few products that block the way
        products = (x + min(1, length + 0.3) * dx) * (s + min(1, length + 0.3) * ds)
        centred = direction(target + np.maximum(products.clip(mu / 10, 10 * mu) - products, -10 * mu))
        if (longer := reach(centred)) > length:
            step, length = centred, longer
    return min(1, 0.995 * length), step
