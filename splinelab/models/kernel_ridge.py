"""Kernel ridge regression, and the result type of every kernel expansion."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ..inputs import Array, as_vector, as_weights, check_lengths
from ..positions import Features
from ..solvers import Iterate
from ..spaces.kernels import Kernel
from .fit import Fit, counted
from .problem import Problem
from .trend import Trend


@dataclass(frozen=True, repr=False, eq=False)
class KernelFit(Fit):
    """f(x) = Σ_m dual_coef[m]·k(x, x_m) + intercept."""

    kernel: Kernel
    dual_coef: Array
    intercept: float
    features: Features
    samples: tuple[Array, Array]

    def __call__(self, X: ArrayLike) -> Array:
        used = self.dual_coef != 0
        return self.kernel.expansion(self.features(X), self.features.X[used], self.dual_coef[used]) + self.intercept

    @property
    def complexity(self) -> str:
        return counted(len(np.flatnonzero(self.dual_coef)), "kernel")

    def plot(self, ax: Any = None) -> Any:
        from ..plots.maps import plot_model

        return plot_model(self, self, self.features, None, ax)


class KernelRidgeProblem(Problem[KernelFit]):
    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        kernel: str = "gaussian",
        width: float | None = None,
        intercept: bool = True,
        weights: ArrayLike | None = None,
    ) -> None:
        self.features, self.y, self.intercept = Features(X), as_vector("y", y), intercept
        check_lengths(X=self.features.X, y=self.y)
        self.kernel = Kernel.for_samples(self.features.X, kernel, width, intercept)
        self.K = self.kernel.matrix(self.features.X)
        self._prepare(as_weights(weights, len(self.y)))

    def _prepare(self, weights: Array) -> None:
        self.weights, self._root = weights, np.sqrt(weights)
        self.trend = Trend.of_constants(self._root, self.y, self.intercept)

    def measure(self, fit: KernelFit) -> Array:
        return self.K @ fit.dual_coef + fit.intercept

    def sites(self) -> Array:
        return self.features.X

    @property
    def lam_range(self) -> tuple[float, float]:
        trace = self.weights @ self.K.diagonal() or 1.0
        return 1e-9 * trace, 10 * trace

    def _steps(self, lam: float, start: KernelFit | None, tol: float, seed: int) -> Iterator[KernelFit]:  # type: ignore[override]
        """Solve (K + λI)α + intercept = y with Σα = 0. Below the rounding level of K, λ is raised to it."""
        used = np.flatnonzero(self._root)
        root, b, scale = self._root[used], self.trend.rest[used], self.trend.scale
        matrix = self.K[np.ix_(used, used)] if len(used) < len(self.y) else self.K.copy()
        matrix *= root
        matrix *= root[:, None]
        matrix.flat[:: len(b) + 1] += max(lam, 1e-14 * matrix.trace(), 1e-300)
        _, solutions, failed = lapack.dposv(matrix.T, np.column_stack([b, root]), overwrite_a=True)
        of_data, of_ones = solutions.T
        offset = root @ of_data / (root @ of_ones) if self.intercept else 0.0
        alpha = np.zeros(len(self.y))
        alpha[used] = root * (of_data - offset * of_ones)
        fitted = self.K @ alpha
        value = float(np.sum((root * (fitted[used] + offset) - b) ** 2) + lam * alpha @ fitted)
        state = Iterate(alpha, alpha, alpha, value, value, not failed, 1, "closed form")
        intercept = float(self.trend.coef.sum() + scale * offset)
        samples = self.features.X, self.y
        yield KernelFit(lam, scale**2 * value, state, self.kernel, scale * alpha, intercept, self.features, samples)


def fit_kernel_ridge(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    kernel: str = "gaussian",
    width: float | None = None,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    seed: int = 0,
) -> KernelFit:
    """Minimise Σ(f(x_m) + w₀ − y_m)² + lam·‖f‖² over the kernel's Hilbert space. The intercept w₀ is not penalised.

    `kernel` is "gaussian", "laplace", "polynomial" or "linear". With no `lam`, cross-validation chooses it.
    """
    problem = KernelRidgeProblem(X, y, kernel=kernel, width=width, intercept=intercept, weights=weights)
    return problem.solve(lam, seed=seed)
