"""The support vector machine, with or without a kernel."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ..inputs import Array, check_choice
from ..solvers import Iterate
from ..solvers.box_qp import box_qp
from ..spaces.kernels import Kernel
from .classifier import Classifier, ClassifierProblem
from .fit import counted
from .kernel_ridge import KernelFit


@dataclass(frozen=True, repr=False, eq=False)
class SVMFit(KernelFit, Classifier):
    """Calling it gives the score, which is ±1 on the edges of the margin."""

    classes: Array
    alpha: Array  # the dual variables, from 0 to each sample's weight

    plot = Classifier.plot

    @property
    def support(self) -> Array:
        """The row numbers of the support vectors."""
        return np.flatnonzero(self.alpha)

    @property
    def coef(self) -> Array:
        """The w of the score wᵀ(x − kernel.centre) + intercept."""
        if self.kernel.name != "linear":
            raise AttributeError("only the linear kernel has coef; see dual_coef")
        return self.dual_coef @ (self.features.X - self.kernel.centre)

    @property
    def complexity(self) -> str:
        return counted(len(self.support), "support vector")


def _cholesky(matrix: Array, diagonal: Array | float) -> Callable[[Array], Array]:
    """Overwrites the matrix. The diagonal is lifted a little more, against rounding."""
    matrix.flat[:: len(matrix) + 1] = matrix.diagonal() * (1 + 1e-13) + diagonal
    factor = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True, clean=False)[0]
    return lambda b: lapack.dpotrs(factor, b, lower=True)[0]


class SVMProblem(ClassifierProblem[SVMFit]):
    quick = {"tol": 1e-3}

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        kernel: str = "linear",
        width: float | None = None,
        intercept: bool = True,
        weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(X, y, intercept, weights)
        self.kernel = Kernel.for_samples(self.features.X, kernel, width, intercept)
        if kernel == "linear":
            self.lifted = self.features.X - self.kernel.centre
        else:  # features whose inner products are the kernel: often far fewer than there are samples
            factor, pivots, rank, _ = lapack.dpstrf(self.K, lower=True)
            self.lifted = np.tril(factor[:, :rank])[np.argsort(pivots)]
        self.size = float(np.vdot(self.lifted, self.lifted)) / len(self.y) or 1.0

    @cached_property
    def K(self) -> Array:
        return self.kernel.matrix(self.features.X)

    def errors(self, fit: SVMFit) -> Array:
        return np.maximum(1 - self.y * (self.lifted @ (fit.dual_coef @ self.lifted) + fit.intercept), 0)

    @property
    def lam_range(self) -> tuple[float, float]:
        return 1e-4 * self.size * self.weights.mean(), self.size * self.weights.sum()

    def _steps(  # type: ignore[override]
        self, lam: float, start: SVMFit | None, tol: float, seed: int, method: str | None = None
    ) -> Iterator[SVMFit]:
        check_choice("method", method, (None, "primal", "dual"))
        used, level = self.weights > 0, max(lam, 1e-6 * self.size * self.weights.mean())
        signs, cap = self.y[used], self.weights[used]
        A = signs[:, None] * self.lifted[used] / np.sqrt(level)  # the dual's matrix is AAᵀ
        method = method or ("primal" if A.shape[1] < len(A) / 3 else "dual")
        Q = self.K[np.ix_(used, used)] * np.outer(signs, signs / level) if method == "dual" else A

        def factorise(d: Array) -> Callable[[Array], Array]:
            """One Newton system, with an unknown for each sample (dual) or for each feature (primal)."""
            if method == "dual":
                return _cholesky(Q.copy(), d)
            d = d + 1e-11 * self.size / level
            scaled = A / np.sqrt(d)[:, None]
            inner = _cholesky(scaled.T @ scaled, 1.0)

            def woodbury(b: Array) -> Array:
                x = (b - A @ inner(b / d @ A)) / d
                left = b - A @ (x @ A) - d * x  # the formula loses digits where d is tiny, so correct it once
                return x + (left - A @ inner(left / d @ A)) / d

            return woodbury

        path = box_qp(lambda alpha: A @ (alpha @ A), factorise, cap, signs if self.intercept else None)
        for count, (inside, vanishing, offset) in enumerate(path, 1):
            alpha = np.zeros(len(self.y))
            alpha[used] = inside * ~vanishing
            w = alpha[used] @ A
            hinge, square = cap @ np.maximum(1 - A @ w - signs * offset, 0), w @ w / 2
            bound = max(float(inside.sum() - np.sum((inside @ A) ** 2) / 2), 0)
            converged = bool(hinge + square - bound <= tol * bound + 1e-12 * cap.sum())
            state = Iterate(alpha, alpha, alpha, hinge + square, bound, converged, count, f"{method} interior point")
            value, samples = float(hinge + square * lam / level), (self.features.X, self.y > 0)
            expansion = self.kernel, self.y * alpha / level, offset, self.features, samples
            yield SVMFit(lam, value, state, *expansion, self.classes, alpha)
            if converged:
                return


def fit_svm(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    kernel: str = "linear",
    width: float | None = None,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Any,
) -> SVMFit:
    """Minimise Σ(1 − y_m·(f(x_m) + w₀))₊ + (lam/2)·‖f‖², with any two labels standing for y = ∓1.

    `kernel` is as in fit_kernel_ridge. With no `lam`, cross-validation chooses it. Options: `method` ("primal" or
    "dual"; by default the smaller), `tol`, `max_iter` and `seed`.
    """
    return SVMProblem(X, y, kernel=kernel, width=width, intercept=intercept, weights=weights).solve(lam, **options)
