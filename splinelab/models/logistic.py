"""Logistic regression, by Newton's method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, expit, log_expit

from ..inputs import Array
from ..positions import Features
from ..solvers import Iterate
from .classifier import Classifier, ClassifierProblem
from .fit import Fit, counted


@dataclass(frozen=True, repr=False, eq=False)
class LogisticFit(Classifier, Fit):
    """Calling it gives the log-odds of the second class."""

    coef: Array
    intercept: float
    classes: Array
    features: Features
    samples: tuple[Array, Array]

    def __call__(self, X: ArrayLike) -> Array:
        return self.features(X) @ self.coef + self.intercept

    def probability(self, X: ArrayLike) -> Array:
        """Of the second class."""
        return expit(self(X))

    @property
    def complexity(self) -> str:
        return counted(len(self.coef), "coefficient")


class LogisticProblem(ClassifierProblem[LogisticFit]):
    def __init__(self, X: ArrayLike, y: ArrayLike, *, intercept: bool = True, weights: ArrayLike | None = None) -> None:
        super().__init__(X, y, intercept, weights)
        self.centre = self.features.X.mean(axis=0) * intercept
        centred = self.features.X - self.centre
        # Signed rows, so that A @ w lists the margins. The last column belongs to the intercept.
        self.A = self.y[:, None] * (np.column_stack([centred, np.ones(len(centred))]) if intercept else centred)
        self.sizes = np.einsum("md,md->d", centred, centred)

    def errors(self, fit: LogisticFit) -> Array:
        return -log_expit(self.A @ fit.state.c)

    @property
    def lam_range(self) -> tuple[float, float]:
        sizes = self.sizes[self.sizes > 0] * self.weights.mean() if self.sizes.any() else np.ones(1)
        return 1e-6 * sizes.min(), 10 * sizes.max()

    def _steps(self, lam: float, start: LogisticFit | None, tol: float, seed: int) -> Iterator[LogisticFit]:  # type: ignore[override]
        A, weights, D = self.A, self.weights, len(self.centre)
        ridge = np.append(np.maximum(lam, 1e-14 * self.sizes + 1e-200), np.zeros(int(self.intercept)))

        def cost(w: Array) -> float:
            return float(ridge @ w**2 / 2 - weights @ log_expit(A @ w))

        w = start.state.c if start else np.zeros(A.shape[1])
        value = cost(w)
        for count in range(1, 200):
            margins = A @ w
            if lam == 0 and margins[weights > 0].min() > 0:
                raise ValueError("lam must be above 0 for classes that a plane separates: no minimiser exists")
            wrong = expit(-margins)  # the probability given to the other label
            curvature = wrong * (1 - wrong)
            hessian = (A.T * (weights * curvature)) @ A + np.diag(ridge)
            step = np.linalg.solve(hessian, (weights * wrong) @ A - ridge * w)
            # What Newton predicts for these probabilities is a feasible point of the dual.
            dual = wrong - curvature * (A @ step)
            pull = ((weights * dual.clip(0, 1)) @ A)[:D]
            bound = float(weights @ (entr(dual.clip(0, 1)) + entr(1 - dual.clip(0, 1))) - pull**2 @ (0.5 / ridge[:D]))
            bound = max(bound, 0) * bool(np.abs(dual - dual.clip(0, 1)).max() < 1e-12)
            length = 1.0
            while (lower := cost(w + length * step)) > value and length > 1e-8:
                length /= 2
            converged = value - bound <= tol * bound  # before the step, which then makes w accurate too
            w, value = w + length * step, lower
            state = Iterate(w, w, dual, value, bound, converged, count, "Newton")
            intercept, samples = float(w[D:].sum() - self.centre @ w[:D]), (self.features.X, self.y > 0)
            yield LogisticFit(lam, value, state, w[:D], intercept, self.classes, self.features, samples)
            if state.converged:
                return


def fit_logistic(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Any,
) -> LogisticFit:
    """Minimise Σ ln(1 + exp(−y_m·(x_mᵀw + w₀))) + (lam/2)·‖w‖², with any two labels standing for y = ∓1.

    With no `lam`, cross-validation chooses it. Options: `tol`, `max_iter` and `seed`.
    """
    return LogisticProblem(X, y, intercept=intercept, weights=weights).solve(lam, **options)
