"""Multikernel regression: a few kernels, of any widths and at any places, chosen by an ℓ1 penalty."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...inputs import Array, as_count, as_number, as_vector, as_weights, check_lengths, weighted_samples
from ...inputs.positions import Axis
from ..solvers import lasso_steps
from ...spaces.kernels import super_exponential
from .fit import Fit, counted
from .problem import Problem
from .sampling import check_dictionary
from .trend import Trend


@dataclass(frozen=True, repr=False, eq=False)
class MultikernelFit(Fit):
    """f(x) = intercept + Σ_k coef[k]·exp(−(|x − centres[k]|/widths[k])^alpha)."""

    coef: Array
    centre_offsets: Array
    widths: Array
    alpha: float
    intercept: float
    axis: Axis
    samples: tuple[Array, Array]

    def __call__(self, x: ArrayLike) -> Array:
        return self.at_offsets(self.axis.offsets(x))

    def kernels(self, offsets: Array) -> Array:
        """One column for each term, without its weight."""
        return super_exponential(
            np.abs(offsets[..., None] - self.centre_offsets) ** self.alpha, self.widths**self.alpha
        )

    def at_offsets(self, offsets: Array) -> Array:
        return self.kernels(offsets) @ self.coef + self.intercept

    @property
    def centres(self) -> Array:
        return self.axis.positions(self.centre_offsets)

    @property
    def complexity(self) -> str:
        return counted(len(self.coef), "kernel")

    def plot(self, ax: Any = None) -> Any:
        from ...plots.curves import plot_kernels

        return plot_kernels(self, ax)


class MultikernelProblem(Problem[MultikernelFit]):
    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        widths: ArrayLike | None = None,
        alpha: float = 1.99,
        cells: int = 1024,
        intercept: bool = True,
        weights: ArrayLike | None = None,
    ) -> None:
        weights, x, y = weighted_samples(weights, x=x, y=y)
        self.axis, self.y, self.intercept = Axis(x), as_vector("y", y), intercept
        self.x, self.alpha = as_vector("x", self.axis.offsets(x)), as_number("alpha", alpha, positive=True)
        check_lengths(x=self.x, y=self.y)
        if self.alpha >= 2:
            raise ValueError(f"alpha must be below 2, as the Gaussian is not an admissible kernel, got {alpha}")
        span = self.x.max() or 1.0
        self.widths = span * np.geomspace(0.3, 0.003, 10) if widths is None else as_vector("widths", np.ravel(widths))
        as_number("widths", self.widths.min(), positive=True)
        self.centres = np.linspace(0, span, as_count("cells", cells, 1) + 1)
        check_dictionary(2 * len(self.y), len(self.widths) * len(self.centres))
        powers = np.abs(self.x[:, None] - self.centres) ** self.alpha
        self.G = super_exponential(powers[:, None], self.widths[:, None] ** self.alpha).reshape(len(self.y), -1)
        self._prepare(as_weights(weights, len(self.y)))

    def _prepare(self, weights: Array) -> None:
        self.weights, root = weights, np.sqrt(weights)
        self.trend = Trend.of_constants(root, self.y, self.intercept)
        self.means = weights @ self.G / weights.sum() * self.intercept
        self.A, self.b = self.G[weights > 0], self.trend.rest[weights > 0]
        self.A -= self.means
        self.A *= root[weights > 0, None]

    def measure(self, fit: MultikernelFit) -> Array:
        return fit.at_offsets(self.x)

    def sites(self) -> Array:
        return self.x[:, None]

    @property
    def lam_range(self) -> tuple[float, float]:
        high = 2 * np.abs(self.b @ self.A).max() * self.trend.scale or 1.0
        return 1e-4 * high, high

    def _can_start_from(self, fit: MultikernelFit) -> bool:
        return isinstance(fit, MultikernelFit) and len(fit.state.c) == self.G.shape[1]

    def _steps(self, lam: float, start: MultikernelFit | None, tol: float, seed: int) -> Iterator[MultikernelFit]:  # type: ignore[override]
        scale = self.trend.scale
        for state in lasso_steps(self.A, self.b, lam / scale, tol, start.state.c if start else None):
            used = np.flatnonzero(state.c)
            coef, (kernel, centre) = scale * state.c[used], np.divmod(used, len(self.centres))
            terms = coef, self.centres[centre], self.widths[kernel], self.alpha
            intercept = float(self.trend.coef.sum() - self.means[used] @ coef)
            yield MultikernelFit(lam, scale**2 * state.objective, state, *terms, intercept, self.axis, (self.x, self.y))


def fit_multikernel(
    x: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    widths: ArrayLike | None = None,
    alpha: float = 1.99,
    cells: int = 1024,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Any,
) -> MultikernelFit:
    """Minimise Σ(f(x_m) − y_m)² + lam·Σ|a|, where f is a sum of terms a·exp(−(|x − centre|/width)^alpha).

    The centres lie on a grid of `cells` cells over the range of x. The default `widths` are ten, from 0.3 to 0.003
    of that range. With no `lam`, cross-validation chooses it. Options: `tol`, `max_iter` and `seed`.
    """
    problem = MultikernelProblem(x, y, widths=widths, alpha=alpha, cells=cells, intercept=intercept, weights=weights)
    return problem.solve(lam, **options)
