"""The interior-point method of interior/central_path.py, with a polynomial at each node in place of B-splines.

Its Newton step makes each jump a spring, jump − compliance·μ = stretch, which is a system that pieces.py can solve.
That takes a few times as long as with B-splines. But it takes no differences, so it keeps its digits on any grid.
"""

from dataclasses import dataclass

import numpy as np

from ...inputs import Array
from ..interior.cones import SIDES, Signs
from ..interior.mehrotra import Step, mehrotra
from .pieces import Moments, Pieces

MAX_STEPS = 40  # 15 is usual
LAST_GAP = 1e-13  # of the first. By then a jump that is going to 0 shrinks faster than its slack
AT_PRICE = 1e-3  # and the pull on a knot is closer than this to its price


def is_needed(moments: Moments, degrees: Array) -> Array:
    """A corner with no sample on either side can be shared out between the nodes next to it, for the same price.

    An interior point would spread it over all of them, which is far from sparse.
    """
    near_a_sample = moments.of_weights[0] + np.append(0, moments.of_weights[1:2, :-1].sum(axis=0)) > 0
    return np.asarray(near_a_sample | (degrees[:, None] != 1))


def interior_jumps(moments: Moments, degrees: Array, prices: Array, allowed: Array) -> Array:
    """Nearly the best jumps. The arguments are as in KnotSearch."""
    allowed = allowed & is_needed(moments, degrees)
    pieces = Pieces(moments, np.flatnonzero(allowed.any(axis=0) | moments.breaks))
    spline, piece = np.nonzero(allowed[:, pieces.starts])
    node = pieces.starts[piece]
    # A typical jump costs what the cheapest way to reach the next sample costs, or what one sample can gain.
    cost = np.minimum(np.min(prices / moments.gaps ** degrees[:, None], axis=0), 1)
    sizes = cost[node] / prices[spline, node]
    path = _Path(pieces=pieces, where=(degrees[spline], piece), prices=prices[spline, node], sizes=sizes)
    jumps = np.zeros(allowed.shape)
    if len(node):
        jumps[spline, node] = path.follow()
    return jumps


@dataclass(frozen=True, kw_only=True, eq=False)
class _Path:
    """x holds each jump's positive and negative part over its size, and s their slacks over its price.

    So both can start at 1, and fall together, in the crowded places and in the sparse ones.
    """

    pieces: Pieces
    where: tuple[Array, Array]  # the degree and the piece of each jump
    prices: Array
    sizes: Array

    def follow(self) -> Array:
        x = np.ones((2, len(self.prices)))
        s = np.ones((2, len(self.prices)))
        unmet = 1.0  # the share of the samples' pull that is not yet balanced. f starts at 0
        for _ in range(MAX_STEPS):
            length, (dx, ds, _) = self._newton_step(x, s, unmet)
            x = x + length * dx
            s = s + length * ds
            unmet *= 1 - length
            if not LAST_GAP < np.mean(x * s) < 1 / LAST_GAP:  # it has arrived, or rounding has led it astray
                break
        is_knot = (dx / x > ds / s) & (s < AT_PRICE)
        return self.sizes * np.sum(SIDES * x * is_knot, axis=0)

    def _newton_step(self, x: Array, s: Array, unmet: float) -> tuple[float, Step[None]]:
        ratio = x / s
        compliance = self.pieces.free_start.copy()
        compliance[self.where] = (ratio[0] + ratio[1]) * self.sizes / self.prices
        solve = self.pieces.factorised(compliance)
        stretch = np.zeros_like(compliance)

        def direction(aim: Array) -> Step[None]:
            move = aim - x  # how x would change if s stayed put
            stretch[self.where] = self.sizes * (move[0] - move[1])
            _, dmu = solve(stretch, unmet * self.pieces.b)
            ds = -SIDES * dmu[self.where] / self.prices
            return move - ratio * ds, ds, None

        return mehrotra(Signs(x, s), direction)
