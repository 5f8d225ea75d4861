"""Generalised total variation in 1-D: the spline that minimises ‖ν(f) − y‖² + λ‖D^N f‖_M on a grid."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline
from scipy.linalg import lapack, solve_triangular

from ..inputs import Array, as_count, as_number, as_vector, as_weights, check_choice, check_lengths
from ..positions import Axis
from ..solvers import Iterate, Objective, active_set, admm, nnls_guess, simplex
from ..solvers.admm import RHO_PER_LAM
from ..solvers.interior_point import follow_path, start_point
from ..solvers.objective import within
from ..spaces.bsplines import MAX_CELLS, BSplineGrid, FourierSamples, as_interval
from .fit import Fit, counted
from .problem import Problem
from .stages import then_sparsify
from .trend import Trend


@dataclass(frozen=True, repr=False, eq=False)
class SplineFit(Fit):
    grid: BSplineGrid  # measured from axis.origin
    coefficients: Array
    node_jumps: Array  # of the last derivative, at every interior node
    axis: Axis
    samples: tuple[Array, Array] | None  # offsets and values, to draw; None for Fourier samples

    def __call__(self, x: ArrayLike) -> Array:
        return self.at_offsets(self.axis.offsets(x))

    def at_offsets(self, offsets: Array) -> Array:
        return self.grid.evaluate(self.coefficients, offsets)

    @property
    def domain_offsets(self) -> tuple[float, float]:
        return self.grid.domain

    @property
    def knot_offsets(self) -> Array:
        return self.grid.nodes[1:-1][self.node_jumps != 0]

    @property
    def knots(self) -> Array:
        return self.axis.positions(self.knot_offsets)

    @property
    def jumps(self) -> Array:
        """The jump of derivative number order − 1 at each knot."""
        return self.node_jumps[self.node_jumps != 0]

    def to_scipy(self) -> BSpline:
        """The same function as a SciPy spline. For dates, its argument is the number of days since 1970."""
        return self.grid.to_scipy(self.coefficients, self.axis.shift)

    @property
    def complexity(self) -> str:
        return counted(len(self.jumps), "knot")

    def plot(self, ax: Any = None) -> Any:
        from ..plots import plot_spline

        return plot_spline(self, ax)


def _default_cells(distinct: int) -> int:
    """At least 256, and a multiple of the number of gaps, so that evenly spaced samples sit on nodes."""
    gaps = max(distinct - 1, 1)
    return gaps * 2 ** max(int(np.ceil(np.log2(256 / gaps))), 0) if gaps <= 1024 else 1024


class GTVProblem(Problem[SplineFit]):
    """The solvers work in units of one cell, where L is the plain difference Δ^N."""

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
        self.y, order = as_vector("y", y), as_count("order", order, 1, 4)
        self.x: Array | FourierSamples
        if isinstance(x, FourierSamples):
            if domain is not None:
                raise ValueError("domain must be left out, as the Fourier samples have their own")
            self.x, self.axis, ends, distinct = x, Axis([0.0]), x.domain, 2
        else:
            self.axis = Axis(x)
            self.x = as_vector("x", self.axis.offsets(x))
            distinct = len(np.unique(self.x))
            if distinct < order:
                raise ValueError(f"x must hold at least {order} distinct values for order {order}, got {distinct}")
            ends = (0.0, self.x.max() or 1.0) if domain is None else as_interval(self.axis.offsets(domain, "domain"))
            if ends[0] > 0 or ends[1] < self.x.max():
                raise ValueError(f"domain must contain every x, got {domain!r}")
        check_lengths(x=self.x, y=self.y)
        self.grid = BSplineGrid(_default_cells(distinct) if cells is None else cells, order, ends)
        self._prepare(as_weights(weights, len(self.y)))

    def _prepare(self, weights: Array) -> None:
        grid, root = self.grid, np.sqrt(weights)
        self.weights, self.H = weights, grid.H(self.x)
        self._weighted_H = (self.H * root[:, None]).tocsr()
        too_few = f"x must determine a polynomial of degree {grid.order - 1}: add samples, or omega = 0 with phase 0"
        noise = 1e-10 * np.linalg.norm(self._weighted_H.data)
        self.trend = Trend(self._weighted_H @ grid.null_space, root * self.y, too_few, noise)
        self._cell = grid.spacing ** (grid.order - 1)  # turns jumps into differences of coefficients
        self.unit = self.trend.scale * self._cell  # the caller's λ for the solver's 1

        H, y, self._misfit = self._compressed()
        # Project the polynomials out of the dictionary: they are free, so they are always fitted exactly.
        atoms = grid.dictionary(H) / self._cell
        self.A, self.b = Trend(H @ grid.null_space, y, too_few).remove(atoms), y
        self.A *= np.abs(self.A).max(axis=0) > 1e-13 * np.abs(atoms).max(axis=0)  # else a polynomial, to the samples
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

    def measure(self, fit: SplineFit) -> Array:
        return self.H @ fit.coefficients

    def sites(self) -> Array:
        return np.column_stack([self.x.omega, self.x.phase] if isinstance(self.x, FourierSamples) else [self.x])

    @property
    def lam_range(self) -> tuple[float, float]:
        """The upper end is exactly the λ at which the last knot vanishes."""
        high = 2 * np.abs(self.b @ self.A).max() * self.unit or 1.0
        return high * 1e-2 / min(len(self.y), self.grid.cells) ** self.grid.order, high

    def default_rho(self, lam: float) -> float:
        """ADMM's ρ in the caller's units: λ over the size that we expect of a jump."""
        return self._rho(max(lam / self.unit, 1e-9)) * self._cell**2

    def _rho(self, lam: float) -> float:
        return RHO_PER_LAM * lam * (self.grid.cells / 50) ** (self.grid.order - 1)

    def _tilt(self) -> Array | float:
        """Where knots tie, as anywhere between two samples at order 1, prefer the middle of the gap."""
        if isinstance(self.x, FourierSamples):
            return 0.0
        nodes = np.arange(1, self.grid.cells)
        samples = np.concatenate([[-1], np.sort(self.grid.in_cells(self.x[self.weights > 0])), [self.grid.cells]])
        after = np.searchsorted(samples, nodes)
        left, right = nodes - samples[after - 1], samples[after] - nodes
        return ((left - right - 0.3) / (left + right + 1)) ** 2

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
        tilt = self._tilt()
        for state in active_set(self.A, self.b, lam, self._guess(lam, tilt, start), tol, tilt * min(tol / 10, 1e-7)):
            c = self.grid.from_jumps(state.jumps / self._cell)
            c += polynomials @ self.trend.fit(y - H @ c)
            value, bound = np.sum((H @ c - y) ** 2) + lam * np.abs(state.jumps).sum(), state.bound + self._misfit
            converged = state.converged and within(value, bound, tol, y)
            yield replace(state, c=c, objective=float(value), bound=bound, converged=converged)

    def _steps(  # type: ignore[override]
        self,
        lam: float,
        start: SplineFit | None,
        tol: float,
        seed: int,
        method: str = "exact",
        rho: float | None = None,
        sparsify: bool | str = True,
    ) -> Iterator[SplineFit]:
        check_choice("method", method, ("exact", "admm"))
        check_choice("sparsify", sparsify, (True, False, "simplex"))
        scaled, warm = lam / self.unit, self._warm_start(start)
        if method == "exact":
            states = self._exact(scaled, tol, warm)
        else:
            rho = self.default_rho(lam) if rho is None else as_number("rho", rho, positive=True)
            states = admm(self.objective, max(scaled, 1e-9), rho / self._cell**2, tol, warm)
            if sparsify == "simplex":
                states = then_sparsify(states, lambda state: [simplex(self.objective, scaled, state, tol)])
            elif sparsify:
                states = then_sparsify(states, lambda state: self._exact(scaled, tol, state))
        return (self._fit(lam, state) for state in states)

    def _warm_start(self, fit: SplineFit | None) -> Iterate | None:
        """A fit on this grid, or on the one with half as many cells."""
        if fit is None or fit.grid.cells == self.grid.cells:
            return fit.state if fit else None
        jumps = np.zeros(self.grid.cells - 1)
        jumps[1::2] = fit.node_jumps * self._cell / self.trend.scale
        return replace(fit.state, jumps=jumps, dual=np.zeros_like(jumps))

    def _fit(self, lam: float, state: Iterate) -> SplineFit:
        scale, samples = self.trend.scale, None if isinstance(self.x, FourierSamples) else (self.x, self.y)
        coefficients = scale * state.c + self.grid.null_space @ self.trend.coef
        jumps = scale * state.jumps / self._cell
        return SplineFit(lam, scale**2 * state.objective, state, self.grid, coefficients, jumps, self.axis, samples)

    def simplex(self, fit: SplineFit) -> SplineFit:
        """The thesis's linear program: a sparse spline with the same measurements as `fit`."""
        return self._fit(fit.lam, simplex(self.objective, fit.lam / self.unit, fit.state))

    def _on(self, grid: BSplineGrid) -> "GTVProblem":
        other = copy.copy(self)
        other.grid = grid
        other._prepare(self.weights)
        return other

    def with_order(self, order: int) -> "GTVProblem":
        return self._on(BSplineGrid(self.grid.cells, order, self.grid.domain))

    def refinements(self, lam: float | None = None, **options: Any) -> Iterator[SplineFit]:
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
) -> SplineFit:
    """Minimise Σ(f(x_m) − y_m)² + lam·‖D^order f‖_M over splines of degree order − 1, with few knots.

    x holds numbers, dates or FourierSamples. The knots lie on a grid of `cells` cells over `domain` (by default
    the range of x), and refine=True halves its step until that stops paying. With no `lam`, cross-validation
    chooses it. Options: `method` ("exact", or "admm", which takes `rho`, and `sparsify`: True, False or
    "simplex"), `tol`, `max_iter` and `seed`.
    """
    problem = GTVProblem(x, y, order=order, cells=cells, domain=domain, weights=weights)
    return list(problem.refinements(lam, **options))[-1] if refine else problem.solve(lam, **options)
