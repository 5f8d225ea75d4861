"""Where a step of the interior-point method aims, and how far it goes.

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
from .cones import Cone

Rest = TypeVar("Rest")
Step: TypeAlias = tuple[Array, Array, Rest]  # dx, ds, and the change in the method's other unknowns

SHORT_STEP = 0.9  # below this length, one more solve usually buys more than it costs
AMBITION = 0.5  # how much longer a step that solve tries for
SPREAD = 10  # products within this factor of their mean do not block a step


def mehrotra(cone: Cone, direction: Callable[[Array], Step[Rest]], recentre: bool = False) -> tuple[float, Step[Rest]]:
    """A step and its length, which keep x and s positive while their products fall towards 0.

    direction(aim) is the Newton step for x·s = aim·s. `recentre`, which is only for Signs, spends one more solve on a
    longer step. That pays when factorising costs far more than solving.
    """
    x, s = cone.x, cone.s
    dx, ds, _ = direction(np.zeros(x.shape, x.dtype))
    predicted = min(1.0, cone.room(dx, ds))
    gap = np.vdot(x, s).real
    predicted_gap = max((1 - predicted) * gap + predicted**2 * np.vdot(dx, ds).real, 0.0)  # ⟨x, s⟩ after that step
    mu = (predicted_gap / gap) ** 3 * gap / cone.products  # the further the predictor gets, the lower we dare to aim

    aim = cone.aim(mu, dx, ds)
    step = direction(aim)
    dx, ds, _ = step
    room = cone.room(dx, ds)

    if recentre and room < SHORT_STEP:
        length = min(1.0, room + AMBITION)
        centred = direction(aim + _recentring((x + length * dx) * (s + length * ds), mu) / s)
        dx, ds, _ = centred
        centred_room = cone.room(dx, ds)
        if centred_room > room:
            step = centred
            room = centred_room
    return min(1.0, room * cone.share(quality=min(room, predicted))), step


def _recentring(products: Array, mu: float) -> Array:
    """Gondzio's change of target, which brings the few products that are far from μ back towards it."""
    change = products.clip(mu / SPREAD, mu * SPREAD) - products
    return np.maximum(change, -mu * SPREAD)
