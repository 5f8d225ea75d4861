"""The step that all our interior-point methods take. Each supplies its own linear system.

An inequality has a slack and a multiplier. Both must be positive, and at the optimum their product is 0. Call them x
and s, in either order. A Newton step for the equation x·s = target changes them by dx and ds such that

    s·dx + x·ds = target − x·s.

Mehrotra's method solves this twice with one matrix. The predictor aims at 0, and shows how far the products can fall.
The corrector aims there, and makes up for the term dx·ds that the Newton step leaves out.
"""

from collections.abc import Callable
from typing import TypeAlias, TypeVar

import numpy as np

from ...inputs import Array

Rest = TypeVar("Rest")
Step: TypeAlias = tuple[Array, Array, Rest]  # dx, ds, and the change in the method's other unknowns

SIDES = np.array([[1.0], [-1.0]])  # inequalities come in pairs, one row for each side
TO_BOUNDARY = 0.995  # of the way. An x or s that reached 0 could never leave it
SHORT_STEP = 0.9  # below this length, one more solve usually buys more than it costs
AMBITION = 0.5  # how much longer a step that solve tries for
SPREAD = 10  # products within this factor of their mean do not block a step


def mehrotra(
    x: Array, s: Array, direction: Callable[[Array | float], Step[Rest]], recentre: bool = False
) -> tuple[float, Step[Rest]]:
    """A step and its length, which keep x and s positive while their products fall towards 0.

    direction(target) is the Newton step for x·s = target. `recentre` spends one more solve on a longer step, which
    pays when factorising costs far more than solving.
    """
    dx, ds, _ = direction(0.0)
    length = min(1.0, _room(x, s, dx, ds))
    gap = np.vdot(x, s)
    left_out = dx * ds
    predicted_gap = max((1 - length) * gap + length**2 * left_out.sum(), 0.0)  # Σ (x + length·dx)·(s + length·ds)
    mu = (predicted_gap / gap) ** 3 * gap / x.size  # the further the predictor gets, the lower we dare to aim

    target = mu - left_out
    step = direction(target)
    dx, ds, _ = step
    room = _room(x, s, dx, ds)

    if recentre and room < SHORT_STEP:
        length = min(1.0, room + AMBITION)
        centred = direction(target + _recentring((x + length * dx) * (s + length * ds), mu))
        dx, ds, _ = centred
        centred_room = _room(x, s, dx, ds)
        if centred_room > room:
            step = centred
            room = centred_room
    return min(1.0, TO_BOUNDARY * room), step


def _room(x: Array, s: Array, dx: Array, ds: Array) -> float:
    """The length of the step at which the first x or s reaches 0."""
    fastest_fall = -float(min((dx / x).min(), (ds / s).min()))
    return 1 / fastest_fall if fastest_fall > 0 else np.inf


def _recentring(products: Array, mu: float) -> Array:
    """Gondzio's change of target, which brings the few products that are far from μ back towards it."""
    change = products.clip(mu / SPREAD, mu * SPREAD) - products
    return np.maximum(change, -mu * SPREAD)
