"""Kernel ridge regression, and the result type of every kernel expansion."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ...inputs import Array, as_vector, as_weights, check_lengths
from ...inputs.positions import Features
from ..solvers import Iterate
from ..solvers.objective import within
from ...spaces.kernels import Kernel
from .fit import Fit, counted
from .linear import RidgeProblem
from .problem import Problem
from .trend import Trend

RESOLUTION = 1e-14  # of K's trace: a smaller λ is lost in the rounding of K


@dataclass(frozen=True, repr=False, eq=False)
class KernelFit(Fit):
    """f(x) = Σ_m dual_coef[m]·k(x, x_m) + intercept. With the linear kernel that is x @ coef + intercept."""

    kernel: Kernel
    dual_coef: Array
    intercept: float
    features: Features
    samples: tuple[Array, Array]
    linear_weights: Array | None  # summing the kernels instead would lose the features with the smallest units

    @property
    def coef(self) -> Array:
        if self.linear_weights is None:
            raise AttributeError("only the linear kernel has coef; see dual_coef")
        return self.linear_weights

    def __call__(self, X: ArrayLike) -> Array:
        if self.linear_weights is not None:
            return self.features(X) @ self.linear_weights + self.intercept
        used = self.dual_coef != 0
        return self.kernel.expansion(self.features(X), self.features.X[used], self.dual_coef[used]) + self.intercept

    @property
    def complexity(self) -> str:
        return counted(len(np.flatnonzero(self.dual_coef)), "kernel")

    def plot(self, ax: Any = None) -> Any:
        from ...plots.maps import plot_model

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
        self._prepare(as_weights(weights, len(self.y)))
        self.kernel = Kernel.for_samples(self.features.X, self.weights, kernel, width, intercept)
        self.K = self.kernel.matrix(self.features.X)
        _, first, group = np.unique(self.features.X, axis=0, return_index=True, return_inverse=True)
        self._place = first[group.ravel()]  # for each sample, the first one taken at the same place

    def _prepare(self, weights: Array) -> None:
        self.weights, self._root = weights, np.sqrt(weights)
        self.trend = Trend.of_constants(self._root, self.y, self.intercept)

    def measure(self, fit: KernelFit) -> Array:
        if self.kernel.name == "linear":
            return self.features.X @ fit.coef + fit.intercept
        return self.K @ fit.dual_coef + fit.intercept

    def sites(self) -> Array:
        return self.features.X

    @property
    def lam_range(self) -> tuple[float, float]:
        trace = self.weights @ self.K.diagonal() or 1.0
        return 1e-9 * trace, 10 * trace

    def _steps(self, lam: float, start: KernelFit | None, tol: float, seed: int) -> Iterator[KernelFit]:  # type: ignore[override]
        level = max(lam, RESOLUTION * (self.weights @ self.K.diagonal()), np.finfo(float).tiny)
        yield self._by_ridge(lam, level) if self.kernel.name == "linear" else self._by_kernels(lam, level, tol)

    def _by_ridge(self, lam: float, level: float) -> KernelFit:
        X, total = self.features.X, 2 * self.weights.sum()
        ridge = RidgeProblem(X, self.y, intercept=self.intercept, weights=self.weights).solve(lam / total)
        alpha = self.weights * (self.y - ridge(X)) / level
        expansion = self.kernel, alpha, ridge.intercept, self.features, (X, self.y)
        return KernelFit(lam, total * ridge.objective, ridge.state, *expansion, ridge.coef)

    def _by_kernels(self, lam: float, level: float, tol: float) -> KernelFit:
        """Solve (K + level·I)α + intercept = y with Σα = 0, and judge the result at λ."""
        # Samples at one place count as their mean with their total weight. No function can remove their scatter.
        totals = np.bincount(self._place, self.weights)
        used = np.flatnonzero(totals)
        root = np.sqrt(totals[used])
        b = np.bincount(self._place, self._root * self.trend.rest)[used] / root
        scatter = max(self.trend.rest @ self.trend.rest - b @ b, 0) if len(b) < np.count_nonzero(self.weights) else 0

        matrix = self.K[np.ix_(used, used)] if len(used) < len(self.y) else self.K.copy()
        matrix *= root
        matrix *= root[:, None]
        matrix.flat[:: len(b) + 1] += level
        _, solutions, failed = lapack.dposv(matrix.T, np.column_stack([b, root]), overwrite_a=True)
        of_data, of_ones = solutions.T
        offset = root @ of_data / (root @ of_ones) if self.intercept else 0.0
        pooled = of_data - offset * of_ones
        per_weight = np.zeros(len(self.y))
        per_weight[used] = pooled / root
        alpha = self.weights * per_weight[self._place]

        fitted = self.K @ alpha
        residual = b - root * (fitted[used] + offset)
        value = float(scatter + residual @ residual + lam * alpha @ fitted)
        # At the optimum the residual is λα. What it differs by gives the duality gap, and the rounding in f itself.
        mismatch = residual - lam * pooled
        bound = float(max(value - mismatch @ mismatch - 2 * abs(residual @ mismatch), scatter))
        converged = not failed and within(value, bound, tol, b)
        state = Iterate(alpha, alpha, alpha, value, bound, converged, 1, "closed form")

        scale = self.trend.scale
        intercept = float(self.trend.coef.sum() + scale * offset)
        expansion = self.kernel, scale * alpha, intercept, self.features, (self.features.X, self.y)
        return KernelFit(lam, scale**2 * value, state, *expansion, None)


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
