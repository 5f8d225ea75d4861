"""The best broken line when its knots, their signs, and the pieces that lie at the slope limit are all given.

The penalty is then linear, so this is least squares. Its unknowns are the heights of the knots, and each piece ties
only its own two ends together: a tridiagonal system.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from ...inputs import Array


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The penalty: bend_price·Σ|jump of the slope| + limit_price·B, where no slope is steeper than B."""

    bend_price: float = 0.0
    limit_price: float = 0.0
    limit: float | None = np.inf  # B, or None if it is an unknown


@dataclass(frozen=True, kw_only=True, eq=False)
class Pattern:
    """Which constraints are active. Piece k runs from ends[k] to ends[k + 1], and owns all but its last node."""

    ends: Array  # node numbers: the first, the knots, and the last
    signs: Array  # of the jump at each end. 0 if it costs nothing, as at the first and last
    pins: Array  # for each piece: ±1 if its slope is ±B, and 0 if it is free

    @cached_property
    def counts(self) -> Array:
        """How many gaps between nodes each piece spans."""
        return self.ends[1:] - self.ends[:-1]


@dataclass(frozen=True, kw_only=True, eq=False)
class Line:
    pattern: Pattern
    heights: Array  # at the ends of the pieces
    slopes: Array
    limit: float


@dataclass(frozen=True, kw_only=True, eq=False)
class Groups:
    """All that a straight line can know of each group of samples. δ is a distance from the group's mean."""

    weight: Array
    x: Array  # of its first sample
    along: Array  # from there to the mean x. Kept apart, it has all its digits even in a tiny group
    y: Array  # the mean
    xx: Array  # Σ weight·δx²
    xy: Array  # Σ weight·δx·δy

    def pooled(self, starts: Array) -> "Groups":
        """Merge the groups from each start to the next. Sums about the means lose no digits."""
        counts = np.concatenate([starts[1:], [len(self.x)]]) - starts
        weight = np.add.reduceat(self.weight, starts)
        x = self.x[starts]
        dx = self.x - x.repeat(counts) + self.along
        along = np.add.reduceat(self.weight * dx, starts) / weight
        y = np.add.reduceat(self.weight * self.y, starts) / weight
        dx -= along.repeat(counts)
        dy = self.y - y.repeat(counts)
        moment = self.weight * dx
        xx = np.add.reduceat(self.xx + moment * dx, starts)
        xy = np.add.reduceat(self.xy + moment * dy, starts)
        return Groups(weight=weight, x=x, along=along, y=y, xx=xx, xy=xy)


def tridiagonal_solver(diagonal: Array, beside: Array) -> Callable[[Array], Array]:
    """For a positive definite matrix. The checks in SciPy's solveh_banded would cost more than the solve."""
    if len(diagonal) == 1:
        return lambda b: b / diagonal
    pivots, factor, failed = lapack.dpttrf(diagonal, beside)
    if failed:
        raise np.linalg.LinAlgError("rounding has made a tridiagonal system singular")
    return lambda b: lapack.dpttrs(pivots, factor, b)[0]  # its flag only reports arguments of the wrong shape


class _Levels:
    """Least squares among the broken lines whose pinned pieces are flat.

    Knots that are joined by pinned pieces share one level. A free piece rises by r from its level to the next, and

        its misfit is  weight·(level + u·r − y)² + spread·r² − 2·tilt·r + a constant,

    where its samples' mean x lies a fraction u of the way along, spread = xx/length², and tilt = xy/length.
    """

    def __init__(self, pieces: Groups, lengths: Array, free: Array) -> None:
        self.free = free.nonzero()[0]
        self.level_of = np.concatenate([[0], free.cumsum()])  # each end
        self.weight = pieces.weight
        self.lengths = lengths[self.free]
        self.u = pieces.along[self.free] / self.lengths
        self.lever = self.weight[self.free] * self.u
        stiffness = self.lever * self.u + pieces.xx[self.free] / self.lengths**2
        beside = self.lever - stiffness
        diagonal = self._totals(self.weight)
        diagonal[:-1] -= self.lever + beside
        diagonal[1:] += stiffness
        self.solve = tridiagonal_solver(diagonal, beside)

    def _totals(self, per_piece: Array) -> Array:
        return np.bincount(self.level_of[:-1], per_piece, len(self.free) + 1)

    def fit(self, y: Array, xy: Array) -> Array:
        """The height of each end, for pieces with these y and xy."""
        lift = self.lever * y[self.free] + xy[self.free] / self.lengths
        forces = self._totals(self.weight * y)
        forces[:-1] -= lift
        forces[1:] += lift
        return self.solve(forces)[self.level_of]


def best_line(pattern: Pattern, pieces: Groups, x: Array, terms: Terms) -> Line:
    """The line is a sum of two: B times a zigzag that climbs along the pinned pieces alone, and the best levels."""
    edges = x[pattern.ends]
    lengths = edges[1:] - edges[:-1]
    pins = pattern.pins
    free = pins == 0
    levels = _Levels(pieces, lengths, free)
    # The prices of its two knots turn a piece just as its samples do.
    xy = pieces.xy + terms.bend_price / 2 * (pattern.signs[1:] - pattern.signs[:-1])
    limit = terms.limit
    if len(levels.free) == len(free):
        heights = levels.fit(pieces.y, xy)
        slopes = (heights[1:] - heights[:-1]) / lengths
        return Line(pattern=pattern, heights=heights, slopes=slopes, limit=limit or 0.0)  # nothing holds B up

    zigzag = np.concatenate([[0], (pins * lengths).cumsum()])
    zigzag_y = zigzag[:-1] + pins * pieces.along
    if limit is None:
        # B is the regression coefficient of what the levels cannot imitate of the zigzag, less its price.
        zigzag -= levels.fit(zigzag_y, np.zeros(len(pins)))
        tilts = np.where(free, (zigzag[1:] - zigzag[:-1]) / lengths, pins)
        means = zigzag[:-1] + tilts * pieces.along
        pull = (pieces.weight * means) @ pieces.y + tilts @ xy
        stiffness = (pieces.weight * means) @ means + (tilts * pieces.xx) @ tilts
        limit = float((pull - terms.limit_price / 2) / stiffness)
        heights = limit * zigzag + levels.fit(pieces.y, xy)
    else:
        heights = limit * zigzag + levels.fit(pieces.y - limit * zigzag_y, xy)
    slopes = np.where(free, (heights[1:] - heights[:-1]) / lengths, limit * pins)
    return Line(pattern=pattern, heights=heights, slopes=slopes, limit=limit)
