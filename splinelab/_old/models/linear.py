"""Ridge and LASSO: linear models with a squared ℓ2 penalty and with an ℓ1 penalty."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...inputs import (
    Array,
    as_count,
    as_number,
    as_vector,
    as_weights,
    check_lengths,
)
from ...inputs.positions import Features
from ..solvers import Iterate, gradient_descent, lasso_steps, soft_threshold
from ..solvers.dense import ridge_weights
from ..solvers.objective import within
from .fit import Fit
from .problem import Problem
from .trend import Trend


@dataclass(frozen=True, repr=False, eq=False)
class LinearFit(Fit):
    coef: Array
    intercept: float
    features: Features

    def __call__(self, X: ArrayLike) -> Array:
        return self.features(X) @ self.coef + self.intercept

    @property
    def complexity(self) -> str:
        return f"{np.count_nonzero(self.coef)} of {len(self.coef)} coefficients non-zero"

    def plot(self, ax: Any = None) -> Any:
        from ...plots import plot_coefficients

        return plot_coefficients(self, ax)


class _LinearProblem(Problem[LinearFit]):
    """Times 2M, the objective is ‖Aw − b‖² + 2Mλ·penalty(w), with A and b the centred X and y."""

    degree: int  # of the penalty: scaling w by t scales it by t**degree
    methods = {"exact": (), "gradient": ("step", "batch_size")}

    def __init__(self, X: ArrayLike, y: ArrayLike, *, intercept: bool = True, weights: ArrayLike | None = None) -> None:
        self.features, self.y, self.intercept = Features(X), as_vector("y", y), intercept
        self.X = self.features.X
        check_lengths(X=self.X, y=self.y)
        self._prepare(as_weights(weights, len(self.y)))

    def _prepare(self, weights: Array) -> None:
        self.weights, root = weights, np.sqrt(weights / weights.mean())
        self.trend = Trend.of_constants(root, self.y, self.intercept)
        self.A, self.b = self.X.copy(), self.trend.rest
        self.centre = np.zeros(self.X.shape[1])
        if self.intercept:  # via one sample, so that a constant column becomes exactly 0
            sample = self.X[weights.argmax()]
            self.A -= sample
            mean = weights @ self.A / weights.sum()
            self.A -= mean
            self.centre = sample + mean
        self.A *= root[:, None]
        self.unit = self.trend.scale ** (2 - self.degree) / (2 * len(self.b))  # the caller's λ for the solver's 1

    def measure(self, fit: LinearFit) -> Array:
        return self.X @ fit.coef + fit.intercept

    def sites(self) -> Array:
        return self.X

    def _can_start_from(self, fit: LinearFit) -> bool:
        return isinstance(fit, LinearFit) and len(fit.coef) == self.X.shape[1]

    def curvature(self, lam: float, batch_size: int) -> float:
        """Gradient descent is stable for steps below 2 over this. Small batches are more sharply curved."""
        A, M = self.A, len(self.b)
        of_data = np.linalg.norm(A, 2) ** 2 / M + (1 / batch_size - 1 / M) * np.sum(A**2, axis=1).max()
        return float(of_data + (2 * lam if self.degree == 2 else 0)) or 1.0

    def _exact(self, lam: float, tol: float, start: Iterate | None) -> Iterator[Iterate]:
        raise NotImplementedError

    def _steps(  # type: ignore[override]
        self,
        lam: float,
        start: LinearFit | None,
        tol: float,
        seed: int,
        method: str = "exact",
        step: float | None = None,
        batch_size: int | None = None,
    ) -> Iterator[LinearFit]:
        warm = start.state if start else None
        if method == "gradient":
            states = self._descend(lam / self.unit, tol, warm, step, batch_size, seed)
        else:
            states = self._exact(lam / self.unit, tol, warm)
        for state in states:
            coef, objective = self.trend.scale * state.c, self.trend.scale**2 * state.objective / (2 * len(self.b))
            yield LinearFit(
                lam, objective, state, coef, float(self.trend.coef.sum() - self.centre @ coef), self.features
            )

    def _descend(
        self, lam: float, tol: float, start: Iterate | None, step: float | None, batch_size: int | None, seed: int
    ) -> Iterator[Iterate]:
        """Ridge's penalty joins the gradient; LASSO's has none at 0, so it acts through its prox."""
        A, b, M = self.A, self.b, len(self.b)
        smooth, sharp = (lam / M, 0.0) if self.degree == 2 else (0.0, lam / (2 * M))
        batch = M if batch_size is None else min(as_count("batch_size", batch_size, 1), M)
        curvature = self.curvature(lam * self.unit, batch)
        *_, optimum = self._exact(lam, tol, None)  # a yardstick only: the descent never sees it
        points = gradient_descent(
            lambda w, rows: (A[rows] @ w - b[rows]) @ A[rows] / len(b[rows]) + smooth * w,
            np.zeros(A.shape[1]) if start is None else start.c,
            1 / curvature if step is None else as_number("step", step, positive=True),
            samples=M,
            batch_size=batch,
            prox=lambda w, size: soft_threshold(w, size * sharp),
            seed=seed,
        )
        for count, w in enumerate(points, 1):
            value = float(np.sum((A @ w - b) ** 2) + lam * np.sum(np.abs(w) ** self.degree))
            if value > 1e30 * M:
                raise ValueError(f"step {step:g} makes gradient descent diverge; keep it below {2 / curvature:.3g}")
            converged = within(value, optimum.bound, tol, b)
            yield Iterate(w, w, 2 * (b - A @ w) @ A, value, optimum.bound, converged, count, "gradient descent")
            if converged:
                return


class RidgeProblem(_LinearProblem):
    degree = 2

    @property
    def lam_range(self) -> tuple[float, float]:
        singular = np.linalg.svd(self.A, compute_uv=False)
        singular = singular[singular > 1e-7 * singular[0]] if singular[0] else np.ones(1)
        return 1e-3 * singular[-1] ** 2 * self.unit, 1e2 * singular[0] ** 2 * self.unit

    def _exact(self, lam: float, tol: float, start: Iterate | None) -> Iterator[Iterate]:
        A, b = self.A, self.b
        w = ridge_weights(A, b, lam)
        value = float(np.sum((A @ w - b) ** 2) + lam * (w @ w))
        yield Iterate(w, w, 2 * lam * w, value, value, True, 1, "closed form")


class LassoProblem(_LinearProblem):
    degree = 1

    @property
    def lam_range(self) -> tuple[float, float]:
        """The upper end is exactly the λ at which the last coefficient vanishes."""
        high = (2 * np.abs(self.b @ self.A).max() or 1.0) * self.unit
        lengths = np.linalg.norm(self.A, axis=0)
        spread = lengths[lengths > 0].min() / lengths.max() if lengths.any() else 1.0  # columns in unlike units
        return 1e-4 * spread * high, high

    def _exact(self, lam: float, tol: float, start: Iterate | None) -> Iterator[Iterate]:
        return lasso_steps(self.A, self.b, lam, tol, start.c if start else None)


def fit_ridge(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Any,
) -> LinearFit:
    """Minimise ‖Xw + w₀ − y‖²/(2M) + lam·‖w‖², for X of shape (M, D). The intercept w₀ is not penalised.

    With no `lam`, cross-validation chooses it. Options: `method` ("exact" or "gradient", which takes `step` and
    `batch_size`), `tol`, `max_iter` and `seed`.
    """
    return RidgeProblem(X, y, intercept=intercept, weights=weights).solve(lam, **options)


def fit_lasso(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Any,
) -> LinearFit:
    """Minimise ‖Xw + w₀ − y‖²/(2M) + lam·‖w‖₁. Zeros are exact. The arguments are those of `fit_ridge`."""
    return LassoProblem(X, y, intercept=intercept, weights=weights).solve(lam, **options)
