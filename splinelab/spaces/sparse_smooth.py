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

from ..inputs import Array
from .bsplines import BSplineGrid
from .spline_sum import block_diagonal


class SparseSmoothSpace:
    def __init__(self, first: BSplineGrid, derivative: int) -> None:
        """`first` is the grid of s₁, and `derivative` is N₂, which is 1 or 2."""
        self.first = first
        self.second = BSplineGrid(first.cells, 2 * derivative, first.domain)
        self.derivative = derivative
        self.shared = min(first.order, derivative)
        self._middle = (first.cells - 1) // 2  # from this coefficient on, first.from_jumps leaves N₁ zeros

        centres = np.concatenate([np.arange(grid.size) - grid.order / 2 for grid in (first, self.second)])
        order = np.argsort(centres, kind="stable")
        held = (order >= self._middle) & (order < self._middle + self.shared)
        self._order = order[~held]  # where each entry of c stands in the list (c₁, c₂)

    def H(self, of_first: sparse.csr_array, of_second: sparse.csr_array) -> sparse.csr_array:
        """[H₁ H₂], with its columns in the order of c."""
        return sparse.hstack([of_first, of_second], format="csr")[:, self._order]

    def side_by_side(self, c: Array) -> Array:
        """From c to the list (c₁, c₂), along the last axis."""
        both = np.zeros((*c.shape[:-1], self.first.size + self.second.size))
        both[..., self._order] = c
        return both

    @cached_property
    def L(self) -> sparse.csr_array:
        """diag(L₁, R). The first rows list the jumps of s₁, and the others have ‖R·c₂‖² = ∫(D^N₂ s₂)²."""
        return block_diagonal(self.first.L, self._R)[:, self._order]

    @cached_property
    def _root(self) -> Array:
        """D^N₂ s₂ is a spline of order N₂. If d lists its coefficients, ∫(D^N₂ s₂)² = dᵀGd. This is U, with UᵀU = G.

        G holds the integrals of products of B-splines. Both are stored as the diagonal above the main one, then that.
        """
        G = np.zeros((2, self.second.size - self.derivative))
        if self.derivative == 1:  # boxes, which do not overlap
            G[1] = 1
        else:  # hats, of which the two at the ends are cut in half
            G[0] = 1 / 6
            G[1] = 2 / 3
            G[1, [0, -1]] = 1 / 3
        return cholesky_banded(self.second.spacing * G, check_finite=False)

    @property
    def _R(self) -> sparse.csr_array:
        """U times the N₂-th differences that give d."""
        N = self.derivative
        above, main = self._root
        rows = np.zeros((len(main), N + 2))
        stencil = np.diff(np.eye(N + 1), N, axis=0) / self.second.spacing**N
        rows[:, :-1] += main[:, None] * stencil
        rows[:-1, 1:] += above[1:, None] * stencil
        columns = np.arange(len(main))[:, None] + np.arange(N + 2)
        stored = rows != 0
        starts = np.append(0, np.cumsum(stored.sum(axis=1)))
        return sparse.csr_array((rows[stored], columns[stored], starts), shape=(len(main), self.second.size))

    @cached_property
    def null_space(self) -> Array:
        """The polynomials of degree below N₂ in s₂, and in s₁ those of the further degrees below N₁."""
        free = np.zeros((self.first.size + self.second.size, max(self.first.order, self.derivative)))
        free[self.first.size :, : self.derivative] = self.second.null_space[:, : self.derivative]
        from_middle = np.arange(self.first.size) - self._middle
        for degree in range(self.derivative, self.first.order):
            roots = np.arange(degree)[:, None]  # so that it is 0 where s₁ is held
            free[: self.first.size, degree] = np.prod((from_middle - roots) / self.first.size, axis=0)
        return free[self._order]

    def from_jumps(self, jumps: Array) -> Array:
        """A c with L @ c = jumps. For s₂, undo U and sum N₂ times."""
        of_first, of_second = np.split(jumps, [self.first.cells - 1])
        second = np.append(np.zeros(self.derivative), solve_banded((0, 1), self._root, of_second, check_finite=False))
        for _ in range(self.derivative):
            second = self.second.spacing * np.cumsum(second)
        return np.concatenate([self.first.from_jumps(of_first), second])[self._order]

    def dictionary(self, H: Array) -> Array:
        """The matrix A with A @ jumps = H @ from_jumps(jumps): the same steps, transposed and in reverse."""
        of_first, of_second = np.split(self.side_by_side(H), [self.first.size], axis=1)
        for _ in range(self.derivative):
            of_second = self.second.spacing * np.cumsum(of_second[:, ::-1], axis=1)[:, ::-1]
        above, main = self._root
        transposed = np.array([main, np.roll(above, -1)])
        smooth = solve_banded((1, 0), transposed, of_second[:, self.derivative :].T, check_finite=False).T
        return np.hstack([self.first.dictionary(of_first), smooth])
