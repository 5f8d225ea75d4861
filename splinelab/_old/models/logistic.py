"""Logistic regression, by Newton's method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from ...inputs import Array
from ...inputs.positions import Features
from ..solvers.dense import row_space
from ..solvers.newton import logistic_newton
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
    """Newton's method works in the span of the samples, so repeated columns and wide tables cost it nothing."""

    def __init__(self, X: ArrayLike, y: ArrayLike, *, intercept: bool = True, weights: ArrayLike | None = None) -> None:
        super().__init__(X, y, intercept, weights)
        X = self.features.X
        sample = X[self.weights.argmax()]  # via one sample, so that a constant column becomes exactly 0
        self.centre = (sample + np.average(X - sample, axis=0, weights=self.weights)) * intercept
        centred = X - self.centre
        self.sizes = self.weights @ centred**2
        self.basis = row_space(centred[self.weights > 0])
        columns = centred if self.basis is None else centred @ self.basis
        # Signed rows, so that A @ w lists the margins. The last column belongs to the intercept.
        self.A = self.y[:, None] * (np.column_stack([columns, np.ones(len(X))]) if intercept else columns)

    def errors(self, fit: LogisticFit) -> Array:
        return -log_expit(self.A @ fit.state.c)

    @property
    def lam_range(self) -> tuple[float, float]:
        sizes = self.sizes[self.sizes > 0] if self.sizes.any() else np.ones(1)
        return 1e-6 * sizes.min(), 10 * sizes.max()

    def _can_start_from(self, fit: LogisticFit) -> bool:
        return isinstance(fit, LogisticFit) and len(fit.state.c) == self.A.shape[1]

    def _steps(self, lam: float, start: LogisticFit | None, tol: float, seed: int) -> Iterator[LogisticFit]:  # type: ignore[override]
        D = self.A.shape[1] - self.intercept
        ridge = np.where(np.arange(self.A.shape[1]) < D, lam, 0.0)
        samples = self.features.X, self.y > 0
        for state in logistic_newton(self.A, self.weights, ridge, tol, start.state.c if start else None):
            if lam == 0 and (self.A @ state.c)[self.weights > 0].min() > 0:
                raise ValueError("lam must be above 0 for classes that a plane separates: no minimiser exists")
            coef = state.c[:D] if self.basis is None else self.basis @ state.c[:D]
            intercept = float(state.c[D:].sum() - self.centre @ coef)
            yield LogisticFit(lam, state.objective, state, coef, intercept, self.classes, self.features, samples)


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
