"""Kernels: k(x, x′) says how alike two points are."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from ..inputs import Array, as_number, check_choice

MAX_KERNEL_SAMPLES = 5000  # a few M × M matrices must fit in 2 GB
KERNELS = "gaussian", "laplace", "polynomial", "linear"


def super_exponential(powers: Array, scale: Array | float) -> Array:
    """exp(−powers/scale), where `powers` holds distances raised to some power."""
    exponents = np.asarray(powers / -scale)
    return np.exp(np.maximum(exponents, -230, out=exponents), out=exponents)  # tinier numbers are slow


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
        return cls(
            name, as_number("width", (spread / 2 or 1.0) if width is None else width, positive=True), mean * centred
        )

    def __call__(self, X: Array, Z: Array) -> Array:
        if self.name in ("linear", "polynomial"):
            products = (X - self.centre) @ (Z - self.centre).T
            return products if self.name == "linear" else (1 + products / self.width**2) ** 3
        if self.name == "gaussian":
            return super_exponential(cdist(X, Z, "sqeuclidean"), 2 * self.width**2)
        return super_exponential(cdist(X, Z), self.width)

    def matrix(self, X: Array) -> Array:
        if len(X) > MAX_KERNEL_SAMPLES:
            raise ValueError(f"X has {len(X):,} samples, but a kernel matrix takes at most {MAX_KERNEL_SAMPLES:,}")
        return self(X, X)

    def expansion(self, X: Array, centres: Array, weights: Array) -> Array:
        """Σ_m weights[m]·k(x, centres[m]) at each x in X, of shape (..., D)."""
        rows = X.reshape(-1, X.shape[-1])
        chunks = np.array_split(rows, 1 + len(rows) * len(centres) // 2**18)  # to bound the memory
        return np.concatenate([self(chunk, centres) @ weights for chunk in chunks]).reshape(X.shape[:-1])
