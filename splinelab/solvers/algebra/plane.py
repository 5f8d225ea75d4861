"""Linear algebra for vectors of the plane, each held as a complex number."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ...inputs import Array
from .cholesky import Combination, Entries, normal_terms


def dot(u: Array, v: Array) -> Array:
    """The inner product of each pair of vectors."""
    return (u.conj() * v).real


@dataclass(frozen=True, eq=False)
class Symmetric:
    """A symmetric 2 × 2 matrix for each vector: [[α + β₁, β₂], [β₂, α − β₁]], which maps v to α·v + β·conj(v)."""

    alpha: Array
    beta: Array

    def __mul__(self, v: Array) -> Array:
        return self.alpha * v + self.beta * v.conj()

    def scaled(self, factor: Array) -> "Symmetric":
        return Symmetric(factor * self.alpha, factor * self.beta)

    def inverse(self, times: Array | float = 1.0) -> "Symmetric":
        factor = times / (self.alpha**2 - dot(self.beta, self.beta))
        return Symmetric(factor * self.alpha, -factor * self.beta)

    @property
    def entries(self) -> tuple[Array, Array, Array]:
        """The two on the diagonal, and the one beside it."""
        return self.alpha + self.beta.real, self.alpha - self.beta.real, self.beta.imag


def as_symmetric(d: Array | Symmetric) -> Symmetric:
    """A number stands for that multiple of the identity."""
    return d if isinstance(d, Symmetric) else Symmetric(d, np.zeros(len(d), complex))


class PlaneMatrix:
    """NormalMatrix for a c that holds vectors. Its block (i, j) is G[i, j]·I + Σ_e L[e, i]·L[e, j]·d[e]."""

    def __init__(self, G: sparse.csr_array, L: sparse.csr_array, sweep: Array) -> None:
        """As real unknowns the coordinates alternate, so entry (a, b) of that block is entry (2i + a, 2j + b)."""
        self._sweep = sweep
        (i, j, values), starts = normal_terms(G, L, sweep)
        below = i > j  # otherwise entry (0, 1) lies above the diagonal. It gets the value 0, and a place that exists
        terms = Entries(
            rows=np.concatenate([2 * i, 2 * i + 1, 2 * i, 2 * i + 1]),
            columns=np.concatenate([2 * j, 2 * j, 2 * j + below, 2 * j + 1]),
            values=np.concatenate([values, values, np.where(below, values, 0), values]),
        )
        starts = np.concatenate([starts + copy * len(values) for copy in range(4)])
        self._matrix = Combination(terms, starts, size=2 * G.shape[0])
        self._factorised: Array | Symmetric | None = None

    def solve(self, d: Array | Symmetric, b: Array) -> Array:
        if d is not self._factorised:
            self._factorised = None
            first, second, mixed = as_symmetric(d).entries
            self._matrix.factorise(np.concatenate([first, [1.0], mixed, [0.0], mixed, [0.0], second, [1.0]]))
            self._factorised = d
        c = np.empty_like(b)
        c[self._sweep] = self._matrix.solve(b[self._sweep].view(float)).view(complex)
        return c
