"""Splines on a circle: periodic B-splines on a uniform grid, and the smaller spaces with knots at only some nodes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline, make_interp_spline

from ..inputs import Array

ROUNDING = 1e-5  # of the largest coordinate: what a few operations in float32 can lose, or printing six digits
NO_STEP = 0.05  # of a step along the contour. Far from the origin, real steps can be smaller than that rounding


def ends_where_it_began(points: Array) -> bool:
    """Is the last point only the first one again, to within rounding?"""
    gap = np.hypot(*(points[-1] - points[0]))
    step = max(np.hypot(*(points[1] - points[0])), np.hypot(*(points[-1] - points[-2])))
    return bool(gap <= min(ROUNDING * np.abs(points).max(), NO_STEP * step))


def periodic_sum(first: BSpline, second: BSpline) -> BSpline:
    """The sum of two splines on one grid. It has the higher degree, and repeats each knot to allow the sharper bends.

    The sum lies in that space, so interpolating it at one place for each B-spline reproduces it exactly.
    """
    low, high = sorted([first.k, second.k])
    nodes = first.t[first.k : -first.k]
    repeats = np.full(len(nodes), high - low + 1)
    repeats[[0, -1]] = high + 1
    knots = np.repeat(nodes, repeats)
    places = np.lib.stride_tricks.sliding_window_view(knots[1:-1], high).mean(axis=1).clip(nodes[0], nodes[-1])
    total = make_interp_spline(places, first(places) + second(places), high, knots)
    return BSpline(total.t, total.c, high, extrapolate="periodic")


def _wrapped_rows(entries: Array, last: Array, columns: int) -> sparse.csr_array:
    """Row i holds entries[:, i] in consecutive columns that end at last[i], and wrap round."""
    width, rows = entries.shape
    indices = (last[:, None] + np.arange(1 - width, 1)) % columns
    matrix = sparse.csr_array((entries.T.ravel(), indices.ravel(), width * np.arange(rows + 1)), shape=(rows, columns))
    if columns < width:  # a row then goes round more than once
        matrix.sum_duplicates()
    return matrix


@dataclass(frozen=True)
class PeriodicGrid:
    """f(t) = Σ c_k β(t/h − k), repeated with the period. β has degree `order` − 1, and starts at 0.

    L @ c lists the jumps of the last derivative at the nodes. They add up to 0, and only constants have none.
    """

    cells: int
    order: int
    period: float

    @property
    def spacing(self) -> float:
        return self.period / self.cells

    @property
    def nodes(self) -> Array:
        return self.spacing * np.arange(self.cells)

    def H(self, t: Array) -> sparse.csr_array:
        """H[m, k] is the value of B-spline k at t[m], for t in [0, period)."""
        position = t / self.spacing
        cell = position.astype(int)
        within = position - cell
        values = np.ones((1, len(t)))  # a row for each B-spline that is not 0 in the cell: one, at degree 0
        for degree in range(1, self.order):  # Cox and de Boor's recursion
            rising = (within + np.arange(degree)[::-1, None]) / degree
            values = _split(values, rising)
        return _wrapped_rows(values, cell, self.cells)

    @cached_property
    def L(self) -> sparse.csr_array:
        return self.jumps_on(np.arange(self.cells))

    @property
    def null_space(self) -> Array:
        return np.ones((self.cells, 1))

    def to_scipy(self, c: Array) -> BSpline:
        """The function with coefficients c."""
        knots = self.spacing * np.arange(1 - self.order, self.cells + self.order)
        repeated = c[np.arange(1 - self.order, self.cells) % self.cells]
        return BSpline.construct_fast(knots, repeated, self.order - 1, extrapolate="periodic")

    def sum_back(self, g: Array) -> Array:
        """The p with Lᵀp = g and mean 0. Lᵀ takes differences `order` times, so this sums as often."""
        p = g[::-1]  # L looks backwards, so Lᵀ looks forwards. A sum is periodic only if its terms have mean 0
        for _ in range(self.order):
            p = np.cumsum(p - p.mean(axis=0), axis=0)
        return self.spacing ** (self.order - 1) * (p - p.mean(axis=0))[::-1]

    # The splines whose knots are among some of the nodes have B-splines of their own, one for each knot.
    # `knots` holds the numbers of those nodes, in increasing order.

    def basis_on(self, knots: Array) -> sparse.csr_array:
        """Column j holds the coefficients, on the grid, of the B-spline that starts at knots[j].

        This is the Oslo algorithm: Cox and de Boor's recursion, moving on by one node with each degree.
        """
        node = np.arange(self.cells)
        piece = np.searchsorted(knots, node, side="right") - 1  # the last knot up to each node
        around = self._unrolled(knots)
        values = np.ones((1, self.cells))
        for degree in range(1, self.order):
            first = self.order + piece + np.arange(1 - degree, 1)[:, None]
            rising = (node + degree - around[first]) / (around[first + degree] - around[first])
            values = _split(values, rising)
        return _wrapped_rows(values, piece, len(knots))

    def jumps_on(self, knots: Array) -> sparse.csr_array:
        """L in that basis. With knots τ, the derivative of a spline of degree n has the coefficients

        n·(c[j] − c[j − 1]) / (τ[j + n] − τ[j]).

        Apply that until the spline is piecewise constant. One more plain difference gives its jumps.
        """
        j = np.arange(len(knots))
        if len(knots) == 1:  # the one B-spline is constant, and rounding must not give it a jump
            return _wrapped_rows(np.zeros((1, 1)), j, 1)
        around = self.spacing * self._unrolled(knots)[self.order :]
        stencil = np.ones((1, len(knots)))  # column j: what the result at j takes from …, c[j − 1], c[j]
        for degree in reversed(range(self.order)):
            difference = np.zeros((len(stencil) + 1, len(knots)))
            difference[1:] += stencil
            difference[:-1] -= stencil[:, j - 1]
            stencil = difference * degree / (around[j + degree] - around[j]) if degree else difference
        L = _wrapped_rows(stencil, j, len(knots))
        L.sort_indices()  # or every solver would sort a copy
        return L

    def middles(self, knots: Array) -> Array:
        """Where each of those B-splines is centred, as a share of the period."""
        ends = self._unrolled(knots)[2 * self.order :]
        return (knots + ends) / (2 * self.cells) % 1

    def _unrolled(self, knots: Array) -> Array:
        """The knots, with `order` more on each side from the neighbouring periods."""
        turns, index = np.divmod(np.arange(-self.order, len(knots) + self.order), len(knots))
        return knots[index] + self.cells * turns


def _split(values: Array, rising: Array) -> Array:
    """Raise the degree by one. Each value is shared between two B-splines, and the later one gets `rising` of it."""
    raised = np.zeros((len(values) + 1, values.shape[1]))
    raised[1:] += rising * values
    raised[:-1] += (1 - rising) * values
    return raised
