"""Sums s₁ + s₂ of two splines of different orders on one grid. c lists the coefficients of s₁, then those of s₂."""

from functools import cached_property
from math import factorial

import numpy as np
from scipy import sparse

from ..csr import block_diagonal
from ..inputs import Array
from .band import band_matrix
from .grid import Grid
from .measurements import FourierSamples
from .places import Places

# Over many decades of x, a term that is fixed at the start can outgrow the fit. Both parts would hold it, with opposite
# signs, and their sum would be lost in rounding. Such a term stays where the solver left it.
MOST_GROWTH = 1e6


class SplineSum:
    """The second order must be the higher. Its polynomials then include all those that are free in the first."""

    def __init__(self, first: Grid, second: Grid) -> None:
        self.first = first
        self.second = second
        self.orders = (first.order, second.order)
        self.cells = first.cells
        self.spacing = first.spacing

    def locate(self, x: Array) -> Places:
        return self.first.locate(x)

    def H(self, x: FourierSamples) -> sparse.csr_array:
        return sparse.hstack([self.first.H(x), self.second.H(x)], format="csr")

    def H_at(self, places: Places) -> sparse.csr_array:
        """[H₁ H₂]."""
        first, second = self.first, self.second
        values = np.hstack([grid.values(places.cell, places.within) for grid in (first, second)])
        offsets = np.concatenate([np.arange(first.order), first.size + np.arange(second.order)])
        return band_matrix(values, places.cell, first.size + second.size, offsets)

    def from_jumps(self, jumps: Array) -> Array:
        one, two = jumps.reshape(2, -1)
        return np.concatenate([self.first.from_jumps(one), self.second.from_jumps(two)])

    def dictionary(self, H: Array) -> Array:
        one, two = np.split(H, [self.first.size], axis=1)
        return np.hstack([self.first.dictionary(one), self.second.dictionary(two)])

    def from_pieces(self, pieces: Array, jumps: Array) -> Array:
        """s₁ follows from its jumps, and s₂ is the rest."""
        one, two = jumps.reshape(2, -1)
        of_first = self.first.pieces_from_jumps(one)
        rest = pieces.copy()
        rest[: self.first.order] -= of_first
        return np.concatenate([self.first.from_pieces(of_first), self.second.from_pieces(rest, two)])

    def in_second(self, free: Array) -> Array:
        """Columns of coefficients of s₂, as columns of c."""
        return np.vstack([np.zeros((self.first.size, free.shape[1])), free])

    @cached_property
    def L(self) -> sparse.csr_array:
        return block_diagonal([self.first.L, self.second.L])


def split_sum(first: Grid, second: Grid, c: Array, shared: int) -> tuple[Array, Array]:
    """The coefficients of each part. Polynomials with `shared` terms are free in both, and go to the second."""
    one, two = np.split(c, [first.size])
    start = first.domain[0]
    f = first.to_scipy(one)
    for j in range(shared):
        size = f(start, j) * first.spacing**j / factorial(j)
        term = size * first.polynomial(np.full(j, start))
        if np.abs(term).max() <= MOST_GROWTH * np.abs(c).max():
            one = one - term
            two = two + size * second.polynomial(np.full(j, start))
    return one, two
