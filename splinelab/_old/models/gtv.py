"""Generalised total variation in 1-D: the spline that minimises ‖ν(f) − y‖² + λ‖D^N f‖_M on a grid."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack, solve_triangular

from ...inputs import Array, as_number, check_choice
from ..solvers import Iterate, Objective, active_set, admm, nnls_guess, simplex
from ..solvers.admm import RHO_PER_LAM
from ..solvers.interior_point import follow_path, start_point
from ..solvers.objective import within
from ...spaces.bsplines import MAX_CELLS, BSplineGrid, FourierSamples
from .problem import Problem
from .sampling import Sampling, polynomial_trend
from .spline_fit import SplineFit
from .stages import then_sparsify


@dataclass(frozen=True, repr=False, eq=False)
class GridFit(SplineFit):
    grid: BSplineGrid  # measured from axis.origin
    coefficients: Array


class GTVProblem(Problem[GridFit]):
    """The solvers work in units of one cell, where L is the plain difference Δ^N."""

    methods = {"exact": (), "admm": ("rho",)}

    def __init__(
        self,
        x: ArrayLike | FourierSamples,
        y: ArrayLike,
        *,
        order: int = 2,
        cells: int | None = None,
        domain: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        self.sampling = Sampling(x, y, cells, domain, weights)
        self.y, self.grid = self.sampling.y, self.sampling.grid(order)
        self._prepare(self.sampling.weights)

    def _prepare(self, weights: Array) -> None:
        grid, root = self.grid, np.sqrt(weights / weights.mean())
        self.weights, self.H = weights, grid.H(self.sampling.x)
        self._weighted_H = (self.H * root[:, None]).tocsr()
        self.trend = polynomial_trend(self._weighted_H, grid, root * self.y)
        self._cell = grid.spacing ** (grid.order - 1)  # turns jumps into differences of coefficients
        self.unit = self.trend.scale * self._cell * weights.mean()  # the caller's λ for the solver's 1

        H, y, self._misfit = self._compressed()
        self.A, self.b = polynomial_trend(H, grid, y).remove_from_atoms(grid.dictionary(H) / self._cell), y
        vars(self).pop("objective", None)

    def _compressed(self) -> tuple[Array, Array, float]:
        """Dense H and y with no more rows than there are coefficients, and the misfit that this sets aside."""
        H, y = self._weighted_H, self.trend.rest
        if len(y) <= 2 * self.grid.size:
            return H.toarray(), y, 0.0
        factor, pivots, rank, _ = lapack.dpstrf((H.T @ H).toarray())
        R, pivots = np.triu(factor[:rank]), pivots - 1
        short = solve_triangular(R[:, :rank], (y @ H)[pivots[:rank]], trans="T")
        return R[:, np.argsort(pivots)], short, max(float(y @ y - short @ short), 0.0)

    @cached_property
    def objective(self) -> Objective:
        return Objective(self._weighted_H, self.trend.rest, self.grid.L * self._cell)

    def measure(self, fit: GridFit) -> Array:
        return self.H @ fit.coefficients

    def sites(self) -> Array:
        return self.sampling.sites

    @property
    def lam_range(self) -> tuple[float, float]:
        """The upper end is exactly the λ at which the last knot vanishes."""
        high = 2 * np.abs(self.b @ self.A).max() * self.unit or 1.0
        return high * 1e-2 / min(len(self.y), self.grid.cells) ** self.grid.order, high

    def default_rho(self, lam: float) -> float:
        """ADMM's ρ in the caller's units: λ over the size that we expect of a jump."""
        return self._rho(max(lam / self.unit, 1e-9)) * self._cell**2 * self.weights.mean()

    def _rho(self, lam: float) -> float:
        return RHO_PER_LAM * lam * (self.grid.cells / 50) ** (self.grid.order - 1)

    def _guess(self, lam: float, tilt: Array | float, start: Iterate | None) -> Array:
        """NNLS is quick when there are few knots, and the interior-point method is accurate when there are many."""
        density = len(self.y) / self.grid.cells
        if len(self.b) < 150 or lam > 8 ** (self.grid.order - 1) * np.sqrt(density) * 2 or not self.b.any():
            return nnls_guess(self.A, self.b, lam * (1 + 1e-7 * tilt), start.jumps if start else None)
        lam = max(lam, 1e-8)
        *_, point = follow_path(self.objective, lam * (1 + 1e-5 * tilt), start_point(self.objective, lam), 1e-12)
        return (point.x[0] - point.x[1]) * (point.x.max(axis=0) > point.s.min(axis=0) / lam + 1e-9)

    def _exact(self, lam: float, tol: float, start: Iterate | None) -> Iterator[Iterate]:
        H, y, polynomials = self._weighted_H, self.trend.rest, self.grid.null_space
        tilt = self.sampling.tilt(self.grid, self.weights)
        for state in active_set(self.A, self.b, lam, self._guess(lam, tilt, start), tol, tilt * min(tol / 10, 1e-7)):
            c = self.grid.from_jumps(state.jumps / self._cell)
            c += polynomials @ self.trend.fit(y - H @ c)
            value, bound = np.sum((H @ c - y) ** 2) + lam * np.abs(state.jumps).sum(), state.bound + self._misfit
            converged = state.converged and within(value, bound, tol, y)
            yield replace(state, c=c, objective=float(value), bound=bound, converged=converged)

    def _steps(  # type: ignore[override]
        self,
        lam: float,
        start: GridFit | None,
        tol: float,
        seed: int,
        method: str = "exact",
        rho: float | None = None,
        sparsify: bool | str = True,
    ) -> Iterator[GridFit]:
        check_choice("sparsify", sparsify, (True, False, "simplex"))
        scaled, warm = lam / self.unit, self._warm_start(start)
        if method == "exact":
            states = self._exact(scaled, tol, warm)
        else:
            rho = self.default_rho(lam) if rho is None else as_number("rho", rho, positive=True)
            states = admm(self.objective, max(scaled, 1e-9), rho / self._cell**2 / self.weights.mean(), tol, warm)
            if sparsify == "simplex":
                states = then_sparsify(states, lambda state: [simplex(self.objective, scaled, state, tol)])
            elif sparsify:
                states = then_sparsify(states, lambda state: self._exact(scaled, tol, state))
        return (self._fit(lam, state) for state in states)

    def _can_start_from(self, fit: GridFit) -> bool:
        return isinstance(fit, GridFit) and self.grid.cells in (fit.grid.cells, 2 * fit.grid.cells)

    def _warm_start(self, fit: GridFit | None) -> Iterate | None:
        """A fit on this grid, or on the one with half as many cells."""
        if fit is None or fit.grid.cells == self.grid.cells:
            return fit.state if fit else None
        jumps = np.zeros(self.grid.cells - 1)
        jumps[1::2] = fit.state.jumps / 2 ** (self.grid.order - 1)
        return replace(fit.state, jumps=jumps, dual=np.zeros_like(jumps))

    def _fit(self, lam: float, state: Iterate) -> GridFit:
        scale = self.trend.scale
        coefficients = scale * state.c + self.grid.null_space @ self.trend.coef
        spline = self.sampling.spline(self.grid, coefficients, scale * state.jumps / self._cell)
        value = self.weights.mean() * scale**2 * state.objective
        return GridFit(lam, value, state, **vars(spline), grid=self.grid, coefficients=coefficients)

    def simplex(self, fit: GridFit) -> GridFit:
        """The thesis's linear program: a sparse spline with the same measurements as `fit`."""
        return self._fit(fit.lam, simplex(self.objective, fit.lam / self.unit, fit.state))

    def _on(self, grid: BSplineGrid) -> "GTVProblem":
        other = copy.copy(self)
        other.grid = grid
        other._prepare(self.weights)
        return other

    def with_order(self, order: int) -> "GTVProblem":
        return self._on(self.sampling.grid(order))

    def refinements(self, lam: float | None = None, **options: Any) -> Iterator[GridFit]:
        """Solve on this grid, then on ever finer ones, until two halvings of h gain less than 0.1%."""
        fit, objectives = self.solve(lam, **options), [np.inf, np.inf]
        while True:
            yield fit
            objectives.append(fit.objective)
            if fit.objective >= (1 - 1e-3) * objectives[-3] or 2 * fit.grid.cells > MAX_CELLS:
                return
            fit = self._on(fit.grid.refine(fit.coefficients)[0]).solve(fit.lam, fit, **options)


def fit_gtv(
    x: ArrayLike | FourierSamples,
    y: ArrayLike,
    lam: float | None = None,
    *,
    order: int = 2,
    cells: int | None = None,
    domain: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    refine: bool = False,
    **options: Any,
) -> GridFit:
    """Minimise Σ(f(x_m) − y_m)² + lam·‖D^order f‖_M over splines of degree order − 1, with few knots.

    x holds numbers, dates or FourierSamples. The knots lie on a grid of `cells` cells over `domain` (by default
    the range of x), and refine=True halves its step until that stops paying. With no `lam`, cross-validation
    chooses it. Options: `method` ("exact", or "admm", which takes `rho`, and `sparsify`: True, False or
    "simplex"), `tol`, `max_iter` and `seed`.
    """
    problem = GTVProblem(x, y, order=order, cells=cells, domain=domain, weights=weights)
    return list(problem.refinements(lam, **options))[-1] if refine else problem.solve(lam, **options)
