"""Kernels: k(x, x′) says how alike two points are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ..inputs import Array, as_floats, as_number, check_choice

KERNELS = "gaussian", "laplace", "polynomial", "linear"
CHUNK = 2**16  # kernel values computed at a time. They fit in the processor's cache, and bound the memory
SMALLEST_EXPONENT = -230  # exp gives 1e-100 there. Arithmetic on much tinier numbers is slow


def chunks(rows: int, columns: int) -> Iterator[slice]:
    """Cut the rows of a matrix into runs of about CHUNK entries."""
    size = math.ceil(CHUNK / max(columns, 1))
    for start in range(0, rows, size):
        yield slice(start, min(start + size, rows))


def super_exponential(powers: Array, scale: Array | float) -> Array:
    """exp(−powers/scale), where `powers` holds distances raised to some power."""
    exponents = np.asarray(powers / -scale)
    return np.exp(np.maximum(exponents, SMALLEST_EXPONENT, out=exponents), out=exponents)


def spread(X: Array, weights: Array) -> float:
    """The samples' root-mean-square distance from their mean."""
    mean = np.average(X, axis=0, weights=weights)
    return float(np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weights).sum()))


def as_widths(width: ArrayLike, columns: int) -> Array:
    widths = as_floats("width", width).ravel()
    if len(widths) not in (1, columns):
        raise ValueError(f"width must be one number, or one for each of X's {columns} columns, got {len(widths)}")
    as_number("width", widths.min(), positive=True)
    return np.full(columns, widths)


@dataclass(frozen=True, kw_only=True, eq=False)
class Kernel:
    """With d = ‖(x − x′)/widths‖: "gaussian" is exp(−d²/2) and "laplace" is exp(−d).

    "linear" is xᵀx′ and "polynomial" is (1 + (x/widths)ᵀ(x′/widths))³, both with x measured from `centre`.
    """

    name: str
    widths: Array  # one for each column
    centre: Array

    @classmethod
    def for_samples(cls, X: Array, weights: Array, name: str, width: ArrayLike | None, centred: bool) -> "Kernel":
        """The default width is a rule of thumb: half the samples' spread."""
        check_choice("kernel", name, KERNELS)
        if width is None:
            width = spread(X, weights) / 2 or 1.0
        centre = np.average(X, axis=0, weights=weights) if centred else np.zeros(X.shape[1])
        return cls(name=name, widths=as_widths(width, X.shape[1]), centre=centre)

    @property
    def width(self) -> float:
        """The narrowest of the widths."""
        return float(self.widths.min())

    def widened(self, factor: float) -> "Kernel":
        return replace(self, widths=factor * self.widths)

    def __call__(self, X: Array, Z: Array) -> Array:
        """The matrix of k(x, z), with a row for each x in X and a column for each z in Z."""
        if self.name == "gaussian":
            return super_exponential(cdist(X, Z, "sqeuclidean", w=self._column_weights), 2 * self.width**2)
        if self.name == "laplace":
            return super_exponential(cdist(X, Z, w=self._column_weights), self.width)
        return self._of_products(self._weighted(X) @ (Z - self.centre).T)

    @cached_property
    def _column_weights(self) -> Array | None:
        """None if they are all 1, as the distances then take a third less time."""
        return (self.width / self.widths) ** 2 if np.ptp(self.widths) else None

    def diagonal(self, X: Array) -> Array:
        """k(x, x) for each x in X."""
        if self.name in ("gaussian", "laplace"):
            return np.ones(len(X))
        return self._of_products(np.sum(self._weighted(X) * (X - self.centre), axis=1))

    def _weighted(self, X: Array) -> Array:
        """The first factor of an inner product."""
        return X - self.centre if self.name == "linear" else (X - self.centre) / self.widths**2

    def _of_products(self, products: Array) -> Array:
        if self.name == "linear":
            return products
        base = 1 + products
        return base * base * base  # many times faster than base**3

    def expansion(self, X: Array, centres: Array, weights: Array) -> Array:
        """Σ_m weights[m]·k(x, centres[m]) at each x in X, of shape (..., D)."""
        points = X.reshape(-1, X.shape[-1])
        values = np.empty(len(points))
        for chunk in chunks(len(points), max(centres.shape)):
            values[chunk] = self(points[chunk], centres) @ weights
        return values.reshape(X.shape[:-1])
