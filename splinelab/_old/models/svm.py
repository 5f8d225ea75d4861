"""The support vector machine, with or without a kernel."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...inputs import Array
from ..solvers import Iterate
from ..solvers.box_qp import box_qp
from ..solvers.dense import square_root
from ..solvers.hinge import hinge_bound, hinge_path
from ..solvers.objective import ROUNDING
from ...spaces.kernels import Kernel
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
            self.lifted = square_root(self.K)
        self.sizes = np.average(self.lifted**2, axis=0, weights=self.weights)  # of each feature
        self.size = float(self.sizes.sum()) or 1.0

    @cached_property
    def K(self) -> Array:
        return self.kernel.matrix(self.features.X)

    def errors(self, fit: SVMFit) -> Array:
        return np.maximum(1 - self.y * (self.lifted @ fit.state.c[:-1] + fit.state.c[-1]), 0)

    @property
    def lam_range(self) -> tuple[float, float]:
        finest = self._smallest if self.kernel.name == "linear" else self.size
        return 1e-4 * finest * self.weights.mean(), self.size * self.weights.sum()

    @property
    def _smallest(self) -> float:
        return self.sizes[self.sizes > 0].min(initial=self.size)

    def _steps(  # type: ignore[override]
        self, lam: float, start: SVMFit | None, tol: float, seed: int, method: str | None = None
    ) -> Iterator[SVMFit]:
        used = self.weights > 0
        share = self.weights[used].mean()  # the solver sees weights with a mean of 1
        signs, cap = self.y[used], self.weights[used] / share
        A = signs[:, None] * self.lifted[used]  # A @ w lists the margins
        linear = self.kernel.name == "linear"
        method = method or ("primal" if A.shape[1] < len(A) / (1 if linear else 3) else "dual")
        holds_w = linear and method == "primal"  # otherwise the fit is a sum of kernels, and w follows from that
        wanted = lam / share
        level = max(wanted, LINEAR_RESOLUTION * self._smallest if holds_w else KERNEL_RESOLUTION * self.size)

        def cost(w: Array, offset: float, lam: float) -> float:
            return float(cap @ np.maximum(1 - A @ w - signs * offset, 0) + lam * w @ w / 2)

        def gap(w: Array, offset: float, alpha: Array) -> float:
            return 1 - hinge_bound(A, alpha, w, level) / cost(w, offset, level)

        path = self._primal(A, level, cap, signs) if method == "primal" else self._dual(A, level, cap, signs)
        for count, (w, offset, inside, vanishing) in enumerate(path, 1):
            alpha = inside * ~vanishing
            terms = alpha / level
            if not holds_w:
                if gap(w, offset, inside) < tol < gap(terms @ A, offset, inside):  # α gives w too roughly
                    terms[~vanishing] += np.linalg.lstsq(A[~vanishing].T, w - terms @ A)[0]
                w = terms @ A
            value = cost(w, offset, wanted)
            bound = hinge_bound(A, inside, w, wanted)
            # If λ is below `level`, solve that problem too: among ties it picks the widest margin.
            gap_at_level = gap(w, offset, inside)
            converged = bool(gap_at_level < tol and value - bound <= tol * bound + ROUNDING * len(A))
            c, name = np.append(w, offset), f"{method} interior point"
            yield self._fit(lam, Iterate(c, alpha, terms, value, bound, converged, count, name), share)
            if converged or gap_at_level < tol / 1000:  # the second: λ is too small for this kernel to resolve
                return

    def _primal(self, A: Array, lam: float, cap: Array, signs: Array) -> Iterator[tuple[Array, float, Array, Array]]:
        """Newton systems with an unknown for each feature. Yields w, the offset, α, and where α is heading for 0."""
        D = A.shape[1]
        columns = np.column_stack([A, signs]) if self.intercept else A
        ridge = np.where(np.arange(columns.shape[1]) < D, lam, 0)
        for w, alpha, vanishing in hinge_path(columns, ridge, cap, signs if self.intercept else None):
            yield w[:D], w[D:].sum(), alpha, vanishing

    def _dual(self, A: Array, lam: float, cap: Array, signs: Array) -> Iterator[tuple[Array, float, Array, Array]]:
        """The same, with an unknown for each sample."""
        used = self.weights > 0
        Q = self.K[np.ix_(used, used)] * np.outer(signs, signs / lam)
        for alpha, vanishing, offset in box_qp(Q, cap, signs if self.intercept else None):
            yield alpha @ A / lam, offset, alpha, vanishing

    def _fit(self, lam: float, state: Iterate, share: float) -> SVMFit:
        """The state holds w and the offset in `c`, α in `jumps`, and the size of each kernel's term in `dual`."""
        linear = self.kernel.name == "linear"
        w, offset = state.c[:-1], state.c[-1]
        alpha, terms = np.zeros((2, len(self.y)))
        alpha[self.weights > 0] = share * state.jumps
        terms[self.weights > 0] = state.dual
        return SVMFit(
            lam=lam,
            objective=share * state.objective,
            state=state,
            kernel=self.kernel,
            dual_coef=self.y * terms,
            intercept=float(offset - self.kernel.centre @ w if linear else offset),
            features=self.features,
            samples=(self.features.X, self.y > 0),
            linear_weights=w if linear else None,
            classes=self.classes,
            alpha=alpha,
        )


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
