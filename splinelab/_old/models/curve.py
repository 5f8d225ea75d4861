"""Closed curves in the plane, as periodic splines whose two coordinates share their knots.

A point (x₁, x₂) is held as the complex number x₁ + i·x₂, so that a rotation is a multiplication.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline
from scipy.linalg import circulant

from ...inputs import Array, as_count, as_floats, as_number, as_pair, as_points, as_weights, check_choice
from ..solvers import Iterate
from ..solvers.group_lasso import enclosing_centre, group_lasso
from ...spaces.bsplines import BSplineGrid
from .fit import Fit, counted
from .problem import Problem
from .sampling import check_dictionary
from .stages import side_by_side

# Both are for data of length 1, on cells of width 1. Each point is then moved by at most 2^order times λ.
VISIBLE_LAM = 1e-7  # the solver can start from here
NEGLIGIBLE_LAM = 1e-14  # this changes the objective by less than rounding does, so it stands for 0


def _as_rows(z: Array) -> Array:
    return np.stack([z.real, z.imag], axis=-1)


@dataclass(frozen=True, repr=False, eq=False)
class ClosedSpline:
    """r(t), with period M: sample m belongs to t = m."""

    bspline: BSpline
    knots: Array
    jumps: Array  # of the last derivative that is not 0, shape (K, 2)

    def __call__(self, t: ArrayLike) -> Array:
        return self.bspline(as_floats("t", t))


@dataclass(frozen=True, repr=False, eq=False)
class CurveFit(Fit):
    components: tuple[ClosedSpline, ...]  # one for each order; of two, the first starts at the origin
    points: Array

    def __call__(self, t: ArrayLike) -> Array:
        return np.sum([part(t) for part in self.components], axis=0)

    @property
    def knots(self) -> Array:
        """The values of t, component after component."""
        return np.concatenate([part.knots for part in self.components])

    @property
    def jumps(self) -> Array:
        return np.concatenate([part.jumps for part in self.components])

    @property
    def error(self) -> float:
        """The mean squared distance between each point and its place on the curve."""
        return float(np.sum((self(np.arange(len(self.points))) - self.points) ** 2) / len(self.points))

    @property
    def complexity(self) -> str:
        return " + ".join(counted(len(part.knots), "knot") for part in self.components)

    def plot(self, ax: Any = None) -> Any:
        from ...plots.curves import plot_closed_curve

        return plot_closed_curve(self, ax)


class CurveProblem(Problem[CurveFit]):
    quick = {"tol": 1e-3}

    def __init__(
        self,
        points: ArrayLike,
        *,
        order: int | tuple[int, int] = 2,
        norm: int = 2,
        cells: int | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        check_choice("norm", norm, (1, 2))
        self.points, self.norm = as_points("points", points).reshape(-1, 2), norm
        if len(self.points) < 3:
            raise ValueError(f"points must hold at least 3 points, got {len(self.points)}")
        shares = as_weights(weights, len(self.points))
        if np.array_equal(self.points[0], self.points[-1]):  # the curve closes by itself
            self.points, shares = self.points[:-1], shares[:-1]
        self.y, M = self.points @ [1, 1j], len(self.points)
        orders = as_pair("order", order) if np.ndim(order) else [order]
        cells = min(M, 400) if cells is None else cells
        self.grids = [BSplineGrid(cells, as_count("order", each, 2, 4), (0, M)) for each in orders]
        check_dictionary(2 * M, cells * len(orders))
        # A Green's function on a circle: one jump, offset by a tiny opposite jump at every node.
        difference = np.exp(2j * np.pi * np.arange(1, cells) / cells) - 1
        greens = [
            grid.spacing ** (grid.order - 1) * np.fft.ifft(np.append(0, difference**-grid.order)) for grid in self.grids
        ]
        self.synthesis = [circulant(g.real)[np.arange(grid.size) % cells] for g, grid in zip(greens, self.grids)]
        self.dictionaries = [grid.H(np.arange(M)) @ matrix for grid, matrix in zip(self.grids, self.synthesis)]
        self._prepare(shares)

    def _prepare(self, weights: Array) -> None:
        self.weights, root, mean = weights, np.sqrt(weights), weights / weights.sum()
        self.centroid = self.y[0] + mean @ (self.y - self.y[0])
        self.scale = float(np.linalg.norm(root * (self.y - self.centroid))) or 1.0
        self.b = root * (self.y - self.centroid) / self.scale
        self.atoms = [root[:, None] * (each - mean @ each) for each in self.dictionaries]

    def errors(self, fit: CurveFit) -> Array:
        return np.sum((fit(np.arange(len(self.y))) - self.points) ** 2, axis=1)

    def sites(self) -> Array:
        return np.arange(len(self.y))[:, None]

    @property
    def lam_ranges(self) -> list[tuple[float, float]]:
        pulls = [2 * self.scale * (self.b @ atoms) for atoms in self.atoms]
        highs = [float(np.abs(pull - enclosing_centre(pull)).max()) or 1.0 for pull in pulls]
        return [(high * 10.0 ** (-1.5 - 1.2 * grid.order), high) for high, grid in zip(highs, self.grids)]

    @property
    def lam_range(self) -> tuple[float, float]:
        if len(self.grids) > 1:
            raise ValueError("lam must be a pair (λ₁, λ₂); cross-validation chooses only a single λ")
        return self.lam_ranges[0]

    def as_lam(self, lam: Any) -> Any:
        return as_pair("lam", lam) if len(self.grids) > 1 else as_number("lam", lam)

    def _separately(self, A: Array, lam: float, tol: float) -> Iterator[Iterate]:
        """The ℓ1 norm does not couple the coordinates."""
        runs = [group_lasso(A, part + 0j, lam, len(self.grids), tol) for part in (self.b.real, self.b.imag)]
        for count, (x, y) in enumerate(side_by_side(*runs), 1):
            a, totals = x.c.real + 1j * y.c.real, (x.objective + y.objective, x.bound + y.bound)
            yield Iterate(a, a, a, *totals, x.converged and y.converged, count, x.method)

    def _steps(self, lam: Any, start: CurveFit | None, tol: float, seed: int) -> Iterator[CurveFit]:  # type: ignore[override]
        cell = np.sqrt(self.weights.mean()) * np.array([grid.spacing ** (grid.order - 1) for grid in self.grids])
        wanted = np.maximum(np.divide(lam, self.scale), NEGLIGIBLE_LAM * cell)
        boost = max((VISIBLE_LAM * cell / wanted).max(), 1)
        enough = [3 * np.linalg.norm(atoms, axis=0).max() or 1.0 for atoms in self.atoms]  # to leave no knot
        prices = np.minimum(boost * wanted, enough)
        A = np.hstack([atoms / price for atoms, price in zip(self.atoms, prices)])
        if self.norm == 2:
            states = group_lasso(A, self.b, 1 / boost, len(prices), tol)
        else:
            states = self._separately(A, 1 / boost, tol)
        for state in states:
            jumps = self.scale * state.c.reshape(len(prices), -1) / prices[:, None]
            c = [matrix @ _as_rows(part) for matrix, part in zip(self.synthesis, jumps)]
            c[0] -= self.grids[0].to_scipy(c[0])(0)
            fitted = sum(grid.to_scipy(part)(np.arange(len(self.y))) for grid, part in zip(self.grids, c))
            shift = np.average(self.points - fitted, axis=0, weights=self.weights)
            c[-1] += shift
            penalty = np.ravel(lam) @ np.linalg.norm(_as_rows(jumps), self.norm, axis=2).sum(axis=1)
            misfit = self.weights @ np.sum((fitted + shift - self.points) ** 2, axis=1)
            parts = tuple(map(self._closed_spline, self.grids, c, jumps))
            yield CurveFit(lam, float(misfit + penalty), state, parts, self.points)

    @staticmethod
    def _closed_spline(grid: BSplineGrid, c: Array, jumps: Array) -> ClosedSpline:
        spline, jumps = grid.to_scipy(c), np.roll(jumps, 1)  # difference k belongs to node k + 1
        spline.extrapolate = "periodic"
        return ClosedSpline(spline, grid.nodes[:-1][jumps != 0], _as_rows(jumps[jumps != 0]))


def fit_curve(
    points: ArrayLike,
    lam: float | tuple[float, float] | None = None,
    *,
    order: int | tuple[int, int] = 2,
    norm: int = 2,
    cells: int | None = None,
    weights: ArrayLike | None = None,
    **options: Any,
) -> CurveFit:
    """Minimise Σ‖r(m) − points[m]‖² + lam·Σ‖jump of r's last derivative‖ over closed curves r.

    The points, of shape (M, 2), must be in order along the contour. Order 2 gives polygons and 4 cubic curves; a pair
    of orders, with a pair of λ, gives a hybrid. norm=2 ignores rotations and norm=1 does not. With no `lam`,
    cross-validation chooses it. Options: `tol`, `max_iter` and `seed`.
    """
    return CurveProblem(points, order=order, norm=norm, cells=cells, weights=weights).solve(lam, **options)
