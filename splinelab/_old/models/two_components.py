"""Signals made of two parts, s₁ + s₂, each with its own penalty and its own λ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import factorial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky_banded, lapack

from ...inputs import Array, as_count, as_pair
from ..solvers import Iterate, lasso_steps
from ..solvers.objective import norm, within
from ...spaces.bsplines import BSplineGrid, FourierSamples
from .fit import Fit
from .problem import Problem
from .sampling import Sampling, check_dictionary, polynomial_trend
from .spline_fit import Spline

OFFSET_ROUNDING = 1e-14  # of the size of y: no float can come closer to it than about this


@dataclass(frozen=True, repr=False, eq=False)
class SmoothSpline(Spline):
    """A smoothing spline of degree 2N − 1. Beyond its domain it continues with degree N − 1, which costs nothing."""

    def at_offsets(self, offsets: Array) -> Array:
        inside = np.clip(offsets, *self.domain_offsets)
        terms = range((self.bspline.k + 1) // 2)
        return np.sum([self.bspline(inside, j) * (offsets - inside) ** j / factorial(j) for j in terms], axis=0)

    @property
    def complexity(self) -> str:
        return "a smooth part"


@dataclass(frozen=True, repr=False, eq=False)
class SumFit(Fit):
    """A polynomial that is free in both parts belongs to the second: the first starts at 0, with no such terms."""

    components: tuple[Spline, Spline]

    def __call__(self, x: ArrayLike) -> Array:
        return self.components[0](x) + self.components[1](x)

    @property
    def complexity(self) -> str:
        return " + ".join(part.complexity for part in self.components)

    def plot(self, ax: Any = None) -> Any:
        from ...plots.curves import plot_components

        return plot_components(self, ax)


class _SumProblem(Problem[SumFit]):
    """Both models come down to a LASSO, once the free polynomials are projected out."""

    def __init__(
        self,
        x: ArrayLike | FourierSamples,
        y: ArrayLike,
        *,
        order: tuple[int, int] = (1, 2),
        cells: int | None = None,
        domain: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        self.sampling = Sampling(x, y, cells, domain, weights)
        self.order = tuple(as_count("order", each, 1, 4) for each in as_pair("order", order))
        self.y, self.grids = self.sampling.y, self._grids()
        check_dictionary(len(self.y), 2 * self.grids[0].cells)
        self.weights = self.sampling.weights
        root = np.sqrt(self.weights)
        self.H = [grid.H(self.sampling.x).toarray() * root[:, None] for grid in self.grids]
        self.owner = int(self.order[1] >= self.order[0])  # the part in which all the free polynomials fit
        self.trend = polynomial_trend(self.H[self.owner], self.grids[self.owner], root * self.y, max(self.order))
        self.tilt = 1e-7 * self.sampling.tilt(self.grids[0], self.weights)
        self.atoms = [self._atoms(0), self._second_atoms()]

    def _grids(self) -> tuple[BSplineGrid, BSplineGrid]:
        raise NotImplementedError

    def _second_atoms(self) -> Array:
        raise NotImplementedError

    def _atoms(self, part: int) -> Array:
        return self.trend.remove_from_atoms(self.grids[part].dictionary(self.H[part]))

    def _sparse_range(self, part: int) -> tuple[float, float]:
        high = 2 * np.abs(self.trend.rest @ self.atoms[part]).max() * self.trend.scale or 1.0
        return high * 1e-2 / min(len(self.y), self.grids[part].cells) ** (0.7 * self.order[part]), 2 * high

    def _bounded(self, lam: float, part: int) -> float:
        """The solver's λ. Above this range the part is certainly 0; below it, rounding takes over."""
        enough = 3 * np.linalg.norm(self.atoms[part], axis=0).max() * np.sqrt(len(self.y)) or 1.0
        return float(np.clip(lam / self.trend.scale, 1e-14 * enough, enough))

    def as_lam(self, lam: Any) -> tuple[float, float]:
        return as_pair("lam", lam)

    @property
    def lam_range(self) -> tuple[float, float]:
        raise ValueError("lam must be a pair (λ₁, λ₂); cross-validation chooses only a single λ")

    def _judged(self, lam: Any, state: Iterate, parts: tuple[Spline, Spline], penalty: float, tol: float) -> SumFit:
        """The objective is that of the splines themselves. Huge jumps can cancel in the LASSO, but not in them."""
        measured = sum(H @ part.bspline.c for H, part in zip(self.H, parts))
        y = np.sqrt(self.weights) * self.y
        distance = max(norm(measured - y) - OFFSET_ROUNDING * norm(y), 0)
        value = float(distance**2 + penalty)
        scaled = value / self.trend.scale**2
        converged = state.converged and within(scaled, state.bound, tol, self.trend.rest)
        return SumFit(lam, value, replace(state, objective=scaled, converged=converged), parts)

    def _parts(self, first: Array, second: Array) -> tuple[Array, Array]:
        """Add the best polynomial to these coefficients, and return to the caller's units."""
        c, (one, two) = [self.trend.scale * first, self.trend.scale * second], self.grids
        rest = self.trend.coef - self.trend.fit(self.H[0] @ c[0] + self.H[1] @ c[1])
        c[self.owner] = c[self.owner] + self.grids[self.owner].null_space[:, : len(rest)] @ rest
        start = [float(one.to_scipy(c[0])(one.domain[0], j)) for j in range(min(self.order))]
        return c[0] - one.polynomial(start), c[1] + two.polynomial(start)


class HybridProblem(_SumProblem):
    def _grids(self) -> tuple[BSplineGrid, BSplineGrid]:
        if self.order[0] >= self.order[1]:
            raise ValueError(f"order must be (N₁, N₂) with N₁ < N₂, got {self.order}")
        return self.sampling.grid(self.order[0]), self.sampling.grid(self.order[1])

    def _second_atoms(self) -> Array:
        return self._atoms(1)

    @property
    def lam_ranges(self) -> list[tuple[float, float]]:
        return [self._sparse_range(0), self._sparse_range(1)]

    def _steps(self, lam: Any, start: SumFit | None, tol: float, seed: int) -> Iterator[SumFit]:  # type: ignore[override]
        # Dividing each dictionary by its λ leaves one LASSO, with λ = 1.
        prices, b, scale = [self._bounded(lam[part], part) for part in (0, 1)], self.trend.rest, self.trend.scale
        A, tilt = np.hstack([atoms / price for atoms, price in zip(self.atoms, prices)]), np.tile(self.tilt, 2)
        for state in lasso_steps(A, b, 1.0, tol, None, tilt):
            jumps = [part / price for part, price in zip(np.split(state.jumps, 2), prices)]
            c = self._parts(*(grid.from_jumps(part) for grid, part in zip(self.grids, jumps)))
            one, two = (self.sampling.spline(self.grids[k], c[k], scale * jumps[k]) for k in (0, 1))
            penalty = lam[0] * np.abs(one.jumps).sum() + lam[1] * np.abs(two.jumps).sum()
            yield self._judged(lam, state, (one, two), penalty, tol)


class SparseSmoothProblem(_SumProblem):
    """For any s₁ the best s₂ is a ridge regression. Putting it back leaves a LASSO with a reweighted misfit."""

    def _grids(self) -> tuple[BSplineGrid, BSplineGrid]:
        if self.order[1] > 2:
            raise ValueError(f"order must be (N₁, N₂) with N₂ = 1 or 2, got {self.order}")
        sparse = self.sampling.grid(self.order[0])
        return sparse, BSplineGrid(sparse.cells, 2 * self.order[1], sparse.domain)

    def _second_atoms(self) -> Array:
        """D^N s₂ is a spline of order N. With d its coefficients, the penalty is dᵀGd; return the measurements of d."""
        N, h, integrated = self.order[1], self.grids[1].spacing, self.H[1][:, ::-1]
        for _ in range(N):
            integrated = h * np.cumsum(integrated, axis=1)
        B = self.trend.remove_from_atoms(integrated[:, ::-1][:, N:])
        G = h * np.array([[0.0], [1]] if N == 1 else [[1 / 6], [2 / 3]]).repeat(B.shape[1], axis=1)
        G[1, [0, -1]] /= N  # the two end hats are cut in half
        root = cholesky_banded(G)  # in the coordinates root·d the penalty is a plain square
        V, singular, Ut = np.linalg.svd(lapack.dtbtrs(root, B.T, trans="T")[0], full_matrices=False)
        real = singular > 1e-13 * singular[0]
        self._U, self._eigenvalues = Ut[real].T, singular[real] ** 2  # one SVD serves every λ₂
        self._to_derivative = lapack.dtbtrs(root, V * singular)[0][:, real]
        return B

    @property
    def lam_ranges(self) -> list[tuple[float, float]]:
        high = 10 * self._eigenvalues.max(initial=0) or 1.0
        return [
            self._sparse_range(0),
            (high * 1e-2 / min(len(self.y), self.grids[1].cells) ** (1.5 * self.order[1]), high),
        ]

    def _steps(self, lam: Any, start: SumFit | None, tol: float, seed: int) -> Iterator[SumFit]:  # type: ignore[override]
        U, eigenvalues, scale, N = self._U, self._eigenvalues, self.trend.scale, self.order[1]
        smooth = max(lam[1], 1e-17 * eigenvalues.max(initial=0))
        explained = 1 - np.sqrt(smooth / (eigenvalues + smooth))
        A, b = (each - (U * explained) @ (U.T @ each) for each in (self.atoms[0], self.trend.rest))
        price = self._bounded(lam[0], 0)
        for state in lasso_steps(A, b, price, tol, None, self.tilt):
            left = self.trend.rest - self.atoms[0] @ state.c
            weights = left @ U / (eigenvalues + smooth)
            derivative = self._to_derivative @ weights
            second = np.concatenate([np.zeros(N), derivative])
            for _ in range(N):
                second = self.grids[1].spacing * np.cumsum(second)
            c = self._parts(self.grids[0].from_jumps(state.c), second)
            one = self.sampling.spline(self.grids[0], c[0], scale * state.c)
            two = SmoothSpline(**vars(self.sampling.spline(self.grids[1], c[1], 0 * state.c)))
            penalty = lam[0] * np.abs(one.jumps).sum() + lam[1] * scale**2 * eigenvalues @ weights**2
            yield self._judged(lam, state, (one, two), penalty, tol)


def fit_hybrid(
    x: ArrayLike | FourierSamples,
    y: ArrayLike,
    lam: tuple[float, float],
    *,
    order: tuple[int, int] = (1, 2),
    **options: Any,
) -> SumFit:
    """Minimise ‖ν(s₁ + s₂) − y‖² + λ₁‖D^N₁ s₁‖_M + λ₂‖D^N₂ s₂‖_M, for lam = (λ₁, λ₂) and order = (N₁, N₂), N₁ < N₂.

    `cells`, `domain`, `weights`, `tol` and `max_iter` are as in fit_gtv.
    """
    return _solved(HybridProblem, x, y, lam, order=order, **options)


def fit_sparse_smooth(
    x: ArrayLike | FourierSamples,
    y: ArrayLike,
    lam: tuple[float, float],
    *,
    order: tuple[int, int] = (1, 2),
    **options: Any,
) -> SumFit:
    """Minimise ‖ν(s₁ + s₂) − y‖² + λ₁‖D^N₁ s₁‖_M + λ₂∫(D^N₂ s₂)², with N₂ = 1 or 2. Arguments are as in fit_hybrid."""
    return _solved(SparseSmoothProblem, x, y, lam, order=order, **options)


def _solved(kind: type[_SumProblem], x: Any, y: Any, lam: Any, **options: Any) -> SumFit:
    model = {name: options.pop(name) for name in ("order", "cells", "domain", "weights") if name in options}
    return kind(x, y, **model).solve(lam, **options)
