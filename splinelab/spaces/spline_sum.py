"""Sums s₁ + s₂ of two splines of different orders on one grid. c lists the coefficients of s₁, then those of s₂."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ..inputs import Array
from .bsplines import BSplineGrid


class SplineSum:
    """The second order must be the higher. Its polynomials then include all those that are free in the first."""

    def __init__(self, first: BSplineGrid, second: BSplineGrid) -> None:
        self.first = first
        self.second = second
        self.orders = (first.order, second.order)
        self.cells = first.cells
        self.spacing = first.spacing

    @cached_property
    def null_space(self) -> Array:
        return np.vstack([np.zeros((self.first.size, self.second.order)), self.second.null_space])

    def from_jumps(self, jumps: Array) -> Array:
        one, two = jumps.reshape(2, -1)
        return np.concatenate([self.first.from_jumps(one), self.second.from_jumps(two)])

    def dictionary(self, H: Array) -> Array:
        one, two = np.split(H, [self.first.size], axis=1)
        return np.hstack([self.first.dictionary(one), self.second.dictionary(two)])

    def from_pieces(self, pieces: Array, jumps: Array) -> Array:
        """s₁ follows from its jumps, and s₂ is the rest."""
        one, two = jumps.reshape(2, -1)
        c = self.first.from_jumps(one)
        rest = pieces.copy()
        rest[: self.first.order] -= self.first.to_pieces(c)
        return np.concatenate([c, self.second.from_pieces(rest, two)])

    @cached_property
    def L(self) -> sparse.csr_array:
        return block_diagonal(self.first.L, self.second.L)


def block_diagonal(first: sparse.csr_array, second: sparse.csr_array) -> sparse.csr_array:
    """As sparse.block_diag, which takes longer than the whole of a small fit."""
    entries = np.concatenate([first.data, second.data])
    columns = np.concatenate([first.indices, second.indices + first.shape[1]])
    starts = np.concatenate([first.indptr, second.indptr[1:] + first.nnz])
    return sparse.csr_array((entries, columns, starts), shape=np.add(first.shape, second.shape))


def split_sum(first: BSplineGrid, second: BSplineGrid, c: Array, shared: int) -> tuple[Array, Array]:
    """The coefficients of each part. Polynomials with `shared` terms are free in both, and go to the second."""
    one, two = np.split(c, [first.size])
    start = first.to_pieces(one[: first.order])[:shared, 0]
    return one - first.powers[:, :shared] @ start, two + second.powers[:, :shared] @ start
