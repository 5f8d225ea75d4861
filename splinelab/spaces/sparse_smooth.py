"""Sums s₁ + s₂ of two splines on one grid: a sparse one of order N₁, and a smooth one of order 2N₂.

c lists the B-spline coefficients of both, sorted from left to right. A sample or a jump then involves only a few
neighbouring entries of c, so every matrix is banded.

A polynomial of degree below min(N₁, N₂) is free in both parts. So that c is unique, s₁ does without it: that many of
its coefficients, in the middle of the domain, are held at 0.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky_banded, solve_banded

from ..csr import block_diagonal
from ..inputs import Array
from .grid import Grid, differenced, summed, summed_back
from .measurements import FourierSamples
from .places import Places
from .spline_sum import SplineSum


class SparseSmoothSpace:
    def __init__(self, first: Grid, derivative: int) -> None:
        """`first` is the grid of s₁, and `derivative` is N₂, which is 1 or 2."""
        self.first = first
        self.second = first.with_order(2 * derivative)
        self._sum = SplineSum(first, self.second)
        self.orders = self._sum.orders
        self.cells = first.cells
        self.derivative = derivative
        self.shared = min(first.order, derivative)
        self._middle = first.middle  # from this coefficient on, first.from_jumps leaves N₁ zeros

        centres = np.concatenate([np.arange(grid.size) - grid.order / 2 for grid in (first, self.second)])
        order = np.argsort(centres, kind="stable")
        held = (order >= self._middle) & (order < self._middle + self.shared)
        self._order = order[~held]  # where each entry of c stands in the list (c₁, c₂)

    def locate(self, x: Array) -> Places:
        return self.first.locate(x)

    def H(self, x: FourierSamples) -> sparse.csr_array:
        return self._sum.H(x)[:, self._order]

    def H_at(self, places: Places) -> sparse.csr_array:
        """[H₁ H₂], with its columns in the order of c."""
        return self._sum.H_at(places)[:, self._order]

    def side_by_side(self, c: Array) -> Array:
        """From c to the list (c₁, c₂), along the last axis."""
        both = np.zeros((*c.shape[:-1], self.first.size + self.second.size))
        both[..., self._order] = c
        return both

    @cached_property
    def L(self) -> sparse.csr_array:
        """diag(L₁, R). The first rows list the jumps of s₁, and the others have ‖R·c₂‖² = ∫(D^N₂ s₂)²."""
        return block_diagonal([self.first.L, self._R])[:, self._order]

    @cached_property
    def _root(self) -> Array:
        """D^N₂ s₂ is a spline of order N₂. If d lists its coefficients, ∫(D^N₂ s₂)² = dᵀGd. This is U, with UᵀU = G.

        G holds the integrals of products of B-splines. Both are stored as the diagonal above the main one, then that.
        """
        widths = self.second.spacing * np.diff(self.second.ticks)
        if self.derivative == 1:  # boxes, which do not overlap
            G = np.array([0 * widths, widths])
        else:  # hats, each on the cells before and after its node
            before = np.append(0, widths)
            G = np.array([before / 6, (before + np.append(widths, 0)) / 3])
        return cholesky_banded(G, check_finite=False)

    @cached_property
    def _steps(self) -> list[Array]:
        """What the differences of c₂ are divided by for each derivative, in units of x."""
        return [self.second.spacing * self.second.steps(j + 1) for j in range(self.derivative)]

    @property
    def _R(self) -> sparse.csr_array:
        """U times the N₂ divided differences that give d."""
        above, main = self._root
        rows = differenced(np.array([main, np.append(above[1:], 0)]), [np.append(each, 1) for each in self._steps]).T
        columns = np.arange(len(main))[:, None] + np.arange(rows.shape[1])
        stored = rows != 0
        starts = np.append(0, np.cumsum(stored.sum(axis=1)))
        return sparse.csr_array((rows[stored], columns[stored], starts), shape=(len(main), self.second.size))

    def null_space(self, of_first: Array, of_second: Array) -> Array:
        """From each part's polynomials: those of degree below N₂ in s₂, and those of the further degrees in s₁."""
        free = np.zeros((self.first.size + self.second.size, max(self.first.order, self.derivative)))
        free[self.first.size :, : self.derivative] = of_second[:, : self.derivative]
        if self.first.order > self.derivative:
            lower, further = np.split(of_first, [self.derivative], axis=1)
            held = slice(self._middle, self._middle + self.shared)
            free[: self.first.size, self.derivative :] = further - lower @ np.linalg.solve(lower[held], further[held])
        return free[self._order]

    def from_jumps(self, jumps: Array) -> Array:
        """A c with L @ c = jumps. For s₂, undo U and sum N₂ times."""
        of_first, of_second = np.split(jumps, [self.first.cells - 1])
        second = solve_banded((0, 1), self._root, of_second, check_finite=False)
        for steps in reversed(self._steps):
            second = summed(second * steps, self._middle)
        return np.concatenate([self.first.from_jumps(of_first), second])[self._order]

    def dictionary(self, H: Array) -> Array:
        """The matrix A with A @ jumps = H @ from_jumps(jumps): the same steps, transposed and in reverse."""
        of_first, of_second = np.split(self.side_by_side(H), [self.first.size], axis=1)
        for steps in self._steps:
            of_second = summed_back(of_second, self._middle) * steps
        above, main = self._root
        transposed = np.array([main, np.roll(above, -1)])
        smooth = solve_banded((1, 0), transposed, of_second.T, check_finite=False).T
        return np.hstack([self.first.dictionary(of_first), smooth])
