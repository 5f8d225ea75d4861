"""Kernels: k(x, x′) says how alike two points are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..inputs import Array, as_number, check_choice

KERNELS = "gaussian", "laplace", "polynomial", "linear"
CHUNK = 2**16  # kernel values computed at a time. They fit in the processor's cache, and bound the memory
SMALLEST_EXPONENT = -230  # exp gives 1e-100 there. Arithmetic on much tinier numbers is slow


def chunks(rows: int, columns: int) -> Iterator[slice]:
    """Cut the rows of a matrix into runs of about CHUNK entries."""
    size = math.ceil(CHUNK / columns)
    for start in range(0, rows, size):
        yield slice(start, min(start + size, rows))


def super_exponential(powers: Array, scale: Array | float) -> Array:
    """exp(−powers/scale), where `powers` holds distances raised to some power."""
    exponents = np.asarray(powers / -scale)
    return np.exp(np.maximum(exponents, SMALLEST_EXPONENT, out=exponents), out=exponents)


@dataclass(frozen=True)
class Kernel:
    """With d = ‖x − x′‖/width: "gaussian" is exp(−d²/2) and "laplace" is exp(−d).

    "linear" is xᵀx′ and "polynomial" is (1 + xᵀx′/width²)³, both with x measured from `centre`.
    """

    name: str
    width: float
    centre: Array

    @classmethod
    def for_samples(cls, X: Array, weights: Array, name: str, width: float | None, centred: bool) -> "Kernel":
        """The default width is half the samples' root-mean-square distance from their mean."""
        check_choice("kernel", name, KERNELS)
        mean = np.average(X, axis=0, weights=weights)
        spread = np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weights).sum())
        if width is None:
            width = spread / 2 or 1.0
        centre = mean if centred else np.zeros_like(mean)
        return cls(name, as_number("width", width, positive=True), centre)

    def __call__(self, X: Array, Z: Array) -> Array:
        """The matrix of k(x, z), with a row for each x in X and a column for each z in Z."""
        if self.name == "gaussian":
            return super_exponential(cdist(X, Z, "sqeuclidean"), 2 * self.width**2)
        if self.name == "laplace":
            return super_exponential(cdist(X, Z), self.width)
        return self._of_products((X - self.centre) @ (Z - self.centre).T)

    def diagonal(self, X: Array) -> Array:
        """k(x, x) for each x in X."""
        if self.name in ("gaussian", "laplace"):
            return np.ones(len(X))
        return self._of_products(np.sum((X - self.centre) ** 2, axis=1))

    def _of_products(self, products: Array) -> Array:
        if self.name == "linear":
            return products
        base = 1 + products / self.width**2
        return base * base * base  # many times faster than base**3

    def expansion(self, X: Array, centres: Array, weights: Array) -> Array:
        """Σ_m weights[m]·k(x, centres[m]) at each x in X, of shape (..., D)."""
        points = X.reshape(-1, X.shape[-1])
        values = np.empty(len(points))
        for chunk in chunks(len(points), max(centres.shape)):
            values[chunk] = self(points[chunk], centres) @ weights
        return values.reshape(X.shape[:-1])
