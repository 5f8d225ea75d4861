"""The support vector machine, with or without a kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from ..inputs import Array
from ..solvers import Iterate
from ..solvers.box_qp import box_qp
from ..solvers.hinge import hinge_bound, hinge_path
from ..solvers.objective import ROUNDING
from ..spaces.kernels import Kernel
from .classifier import Classifier, ClassifierProblem
from .fit import counted
from .kernel_ridge import KernelFit

# A smaller λ, 0 included, is solved at this fraction of the features' size, and the result is judged at λ itself.
LINEAR_RESOLUTION = 1e-14  # of the smallest feature
KERNEL_RESOLUTION = 1e-9  # of the kernel: f is then a sum of terms of size 1/λ that nearly cancel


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
    def complexity(self) -> str:
        return counted(len(self.support), "support vector")


class SVMProblem(ClassifierProblem[SVMFit]):
    quick = {"tol": 1e-3}
    methods = {"primal": (), "dual": ()}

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
        self.kernel = Kernel.for_samples(self.features.X, self.weights, kernel, width, intercept)
        if kernel == "linear":
            self.lifted = self.features.X - self.kernel.centre
        else:  # features whose inner products are the kernel: often far fewer than there are samples
            factor, pivots, rank, _ = lapack.dpstrf(self.K, lower=True)
            self.lifted = np.tril(factor[:, :rank])[np.argsort(pivots)]
        self.sizes = np.average(self.lifted**2, axis=0, weights=self.weights)  # of each feature
        self.size = float(self.sizes.sum()) or 1.0

    @cached_property
    def K(self) -> Array:
        return self.kernel.matrix(self.features.X)

    def errors(self, fit: SVMFit) -> Array:
        return np.maximum(1 - self.y * (self.lifted @ fit.state.c[:-1] + fit.state.c[-1]), 0)

    @property
    def lam_range(self) -> tuple[float, float]:
        return 1e-4 * self.size * self.weights.mean(), self.size * self.weights.sum()

    def _steps(  # type: ignore[override]
        self, lam: float, start: SVMFit | None, tol: float, seed: int, method: str | None = None
    ) -> Iterator[SVMFit]:
        used, linear = self.weights > 0, self.kernel.name == "linear"
        share = self.weights[used].mean()
        signs, cap = self.y[used], self.weights[used] / share
        A = signs[:, None] * self.lifted[used]  # A @ w lists the margins
        method = method or ("primal" if A.shape[1] < len(A) / (1 if linear else 3) else "dual")
        if linear and method == "primal":
            level = max(lam / share, LINEAR_RESOLUTION * self.sizes[self.sizes > 0].min(initial=self.size))
        else:
            level = max(lam / share, KERNEL_RESOLUTION * self.size)

        path = self._primal(A, level, cap, signs) if method == "primal" else self._dual(A, level, cap, signs)
        for count, (w, offset, inside, vanishing) in enumerate(path, 1):
            alpha = np.zeros(len(self.y))
            alpha[used] = inside * ~vanishing
            if not (linear and method == "primal"):  # the function is the sum of its kernels
                w = alpha[used] @ A / level
            value = float(cap @ np.maximum(1 - A @ w - signs * offset, 0) + lam / share * w @ w / 2)
            bound = hinge_bound(A, inside, w, lam / share)
            # If λ is below `level`, go on until that problem is solved too: it picks the widest margin among ties.
            at_level = value + (level - lam / share) * w @ w / 2
            gap_at_level = 1 - (bound if level == lam / share else hinge_bound(A, inside, w, level)) / at_level
            converged = bool(gap_at_level < tol and value - bound <= tol * bound + ROUNDING * len(A))
            state = Iterate(
                np.append(w, offset), alpha, alpha, value, bound, converged, count, f"{method} interior point"
            )
            intercept = offset - self.kernel.centre @ w if linear else offset
            expansion = (
                self.kernel,
                self.y * alpha / level,
                float(intercept),
                self.features,
                (self.features.X, self.y > 0),
            )
            yield SVMFit(lam, share * value, state, *expansion, w if linear else None, self.classes, share * alpha)
            if converged or gap_at_level < tol / 1000:  # the second: λ is too small for this kernel to resolve
                return

    def _primal(self, A: Array, lam: float, cap: Array, signs: Array) -> Iterator[tuple[Array, float, Array, Array]]:
        """One Newton system with an unknown for each feature."""
        D = A.shape[1]
        columns = np.column_stack([A, signs]) if self.intercept else A
        ridge = np.where(np.arange(columns.shape[1]) < D, lam, 0)
        for w, alpha, vanishing in hinge_path(columns, ridge, cap, signs if self.intercept else None):
            yield w[:D], w[D:].sum(), alpha, vanishing

    def _dual(self, A: Array, lam: float, cap: Array, signs: Array) -> Iterator[tuple[Array, float, Array, Array]]:
        """One with an unknown for each sample."""
        used = self.weights > 0
        Q = self.K[np.ix_(used, used)] * np.outer(signs, signs / lam)
        for alpha, vanishing, offset in box_qp(Q, cap, signs if self.intercept else None):
            yield alpha @ A / lam, offset, alpha, vanishing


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
