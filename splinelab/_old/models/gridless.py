"""The sparsest broken line, with no grid: under a TV2 penalty, a slope limit, or a Lipschitz penalty."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline

from ...inputs import Array, as_number, as_vector, as_weights, check_lengths, weighted_samples
from ...inputs.positions import Axis
from ..solvers import Iterate
from ..solvers.broken_line import broken_line, twice_summed
from ..solvers.slopes import limited_slopes
from .problem import Problem
from .spline_fit import Spline, SplineFit
from .trend import Undetermined


def fewest_knots(x: Array, z: Array, jumps: Array) -> tuple[Array, Array, Array]:
    """The nodes, values and jumps of a broken line with the fewest knots through the points (x, z).

    Two knots of one sign at neighbouring samples can merge, since no sample lies between them to notice.
    """
    knots = np.flatnonzero(jumps)
    a, order = jumps[knots], np.arange(len(knots))
    follows = np.concatenate([[False], (knots[1:] == knots[:-1] + 1) & (a[1:] * a[:-1] > 0)])[: len(a)]
    second = np.flatnonzero((order - np.maximum.accumulate(order * ~follows)) % 2)  # of a pair, within its run
    nodes, values, left, right = x[knots], z[knots], knots[second - 1], knots[second]
    a[second - 1] += a[second]
    moved = (x[right] - x[left]) * a[second] / a[second - 1]
    nodes[second - 1] += moved
    values[second - 1] += moved * ((z[right] - z[left]) / (x[right] - x[left]) - jumps[left])
    kept = np.delete(order, second)
    return np.concatenate([x[:1], nodes[kept], x[-1:]]), np.concatenate([z[:1], values[kept], z[-1:]]), a[kept]


def _through(nodes: Array, values: Array) -> BSpline:
    return BSpline.construct_fast(np.concatenate([nodes[:1], nodes, nodes[-1:]]), values, 1)


@dataclass(frozen=True, repr=False, eq=False)
class BrokenLineFit(SplineFit):
    at_samples: tuple[Array, Array, Array]  # the distinct offsets, the fitted values, and the jumps if we join them

    @property
    def joined(self) -> Spline:
        """The solution that joins the fitted values. It is as good, but can have twice the knots."""
        x, z, jumps = self.at_samples
        return Spline(self.axis, _through(x, z), x[jumps != 0], jumps[jumps != 0], self.samples)

    @property
    def lipschitz(self) -> float:
        """The steepest slope."""
        return float(np.abs(np.diff(self.bspline.c) / np.diff(self.bspline.t[1:-1])).max())


class _GridlessProblem(Problem[BrokenLineFit]):
    """The solvers see distinct x in [0, 1], weights with mean 1, and y with mean 0 and variance 1."""

    def __init__(self, x: ArrayLike, y: ArrayLike, *, weights: ArrayLike | None = None) -> None:
        weights, x, y = weighted_samples(weights, x=x, y=y)
        self.axis, self.y = Axis(x), as_vector("y", y)
        self.x = as_vector("x", self.axis.offsets(x))
        check_lengths(x=self.x, y=self.y)
        self._order = np.argsort(self.x)
        self._prepare(as_weights(weights, len(self.y)))

    def _prepare(self, weights: Array) -> None:
        used = self._order[weights[self._order] > 0]
        x, y, w = self.x[used], self.y[used] - self.y[used[0]], weights[used]
        self.weights, self.span = weights, x[-1] - x[0]
        if not self.span:
            raise Undetermined("x must hold at least 2 distinct values, got 1")
        # Samples at one x, to within rounding, count as their mean with their total weight.
        group = np.concatenate([[0], (x[1:] - x[:-1] > 1e-13 * self.span).cumsum()])
        totals = np.bincount(group, w)
        means, self.distinct = np.bincount(group, w * y) / totals, x[np.searchsorted(group, np.arange(len(totals)))]
        self._scatter, self._weight, mean = float(w @ (y - means[group]) ** 2), totals.mean(), w @ y / w.sum()
        self.level, self.scale = self.y[used[0]] + mean, float(np.sqrt(totals @ (means - mean) ** 2 / w.sum())) or 1.0
        self.data = (self.distinct - x[0]) / self.span, (means - mean) / self.scale, totals / self._weight
        self.unit = self.scale * self.span * self._weight  # the caller's λ for the solver's 1

    def measure(self, fit: BrokenLineFit) -> Array:
        return fit.at_offsets(self.x)

    def sites(self) -> Array:
        return self.x[:, None]

    def _closed_form(self, z: Array, penalty: float = 0.0) -> Iterate:
        (x, y, w), jumps = self.data, np.zeros(len(z))
        h = x[1:] - x[:-1]
        bends = np.diff((z[1:] - z[:-1]) / h)
        rounding = 1e-14 * (np.abs(z).max() + abs(self.level) / self.scale) * (1 / h[1:] + 1 / h[:-1])
        jumps[1:-1] = bends * (np.abs(bends) > rounding)
        value = float(w @ (z - y) ** 2 + penalty)
        return Iterate(z, jumps, jumps, value, value, True, 0, "closed form")

    def _fit(self, lam: float, state: Iterate, penalty: float) -> BrokenLineFit:
        """`penalty` is the solver's."""
        (_, y, w), x = self.data, self.distinct
        z, jumps = self.level + self.scale * state.c, state.jumps * (self.scale / self.span)
        nodes, values, merged = fewest_knots(x, z, jumps)
        value = (
            self.scale**2 * self._weight * (w @ (state.c - y) ** 2)
            + self._scatter
            + lam * penalty * self.scale / self.span
        )
        spline = self.axis, _through(nodes, values), nodes[1:-1], merged, (self.x, self.y)
        return BrokenLineFit(lam, float(value), state, *spline, (x, z, jumps))


class TV2Problem(_GridlessProblem):
    def __init__(
        self, x: ArrayLike, y: ArrayLike, *, max_slope: float | None = None, weights: ArrayLike | None = None
    ) -> None:
        self.max_slope = np.inf if max_slope in (None, np.inf) else as_number("max_slope", max_slope)
        super().__init__(x, y, weights=weights)

    def _can_start_from(self, fit: BrokenLineFit) -> bool:
        return isinstance(fit, BrokenLineFit) and len(fit.state.c) == len(self.distinct)

    def _line(self) -> tuple[Array, float]:
        """The best straight line within the slope limit, and a λ from which on it is the solution."""
        (x, y, w), limit = self.data, self.max_slope * self.span / self.scale
        centred = x - w @ x / w.sum()
        z = centred * np.clip((w * centred) @ y / (w @ centred**2), -limit, limit)
        p = twice_summed(x, 2 * w * (y - z))
        return z, float(np.abs(p - p[-1] * x).max())

    @property
    def lam_range(self) -> tuple[float, float]:
        high = self._line()[1] * self.unit or 1.0
        return high * 1e-2 / min(len(self.distinct), 3000) ** 2, high

    def _steps(self, lam: float, start: BrokenLineFit | None, tol: float, seed: int) -> Iterator[BrokenLineFit]:  # type: ignore[override]
        (x, y, w), scaled, limit = self.data, lam / self.unit, self.max_slope * self.span / self.scale
        line, straight = self._line()
        if scaled >= straight or straight < 1e-14 * len(x) or not limit:
            yield self._fit(lam, self._closed_form(line), 0.0)
            return
        warm = start.state.jumps if start and start.method == "active set" else None
        for state in broken_line(x, y, w, scaled, tol, warm) if scaled > 1e-20 else [self._closed_form(y)]:
            too_steep = limit < np.inf and np.abs(np.diff(state.c) / np.diff(x)).max() > limit
            if not too_steep and (state.converged or state.iteration % 4 == 0):
                yield self._fit(lam, state, np.abs(state.jumps).sum())
        if too_steep:
            for state in limited_slopes(x, y, w, max(scaled, 1e-9), limit, tol):
                yield self._fit(lam, state, np.abs(state.jumps).sum())
        elif not state.converged:
            yield self._fit(lam, state, np.abs(state.jumps).sum())


class LipschitzProblem(_GridlessProblem):
    @property
    def lam_range(self) -> tuple[float, float]:
        """The upper end is exactly the λ at which the fit becomes constant."""
        x, y, w = self.data
        high = 2 * np.diff(x) @ np.abs((w * y).cumsum()[:-1]) * self.unit or 1.0
        return high * 1e-2 / min(len(x), 1000) ** 2, high

    def _steps(self, lam: float, start: BrokenLineFit | None, tol: float, seed: int) -> Iterator[BrokenLineFit]:  # type: ignore[override]
        x, y, w = self.data
        if lam == 0 or lam >= self.lam_range[1] or not y.any():
            states = iter([self._closed_form(y * (lam == 0))])
        else:
            states = limited_slopes(x, y, w, lam / self.unit, None, tol)
        for state in states:
            yield self._fit(lam, state, np.abs(np.diff(state.c) / np.diff(x)).max())


def fit_tv2(
    x: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    max_slope: float | None = None,
    weights: ArrayLike | None = None,
    **options: Any,
) -> BrokenLineFit:
    """Minimise Σ(f(x_m) − y_m)² + lam·TV2(f) over all functions, or those no steeper than `max_slope`.

    Of all the solutions it returns one with the fewest knots. With no `lam`, cross-validation chooses it.
    """
    return TV2Problem(x, y, max_slope=max_slope, weights=weights).solve(lam, **options)


def fit_lipschitz(
    x: ArrayLike, y: ArrayLike, lam: float | None = None, *, weights: ArrayLike | None = None, **options: Any
) -> BrokenLineFit:
    """Minimise Σ(f(x_m) − y_m)² + lam·(the steepest slope of f), and return a solution with the fewest knots."""
    return LipschitzProblem(x, y, weights=weights).solve(lam, **options)
