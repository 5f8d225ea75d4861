"""What the models on a 1-D grid share. Where many samples lie in one cell, their solvers see a few pooled rows."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..core import Problem, Solution, cross_validate
from ..core.fit import Lam
from ..core.problem import F
from ..core.series import Series
from ..inputs import Array, as_weights
from ..solvers.active_set import check_dictionary
from ..spaces.grid import Grid
from ..spaces.places import Places
from ..spaces.sampling import Rows, Sampling, Space
from .spline_fit import Spline

K = TypeVar("K", bound=Spline)
S = TypeVar("S", bound=Space)

FAR_WORSE = 4  # times the held-out error of joining the dots


class GridProblem(Problem[F], ABC, Generic[F, S]):
    """`y` and `weights` are always the caller's. `H` has the pooled rows if there are any, as `rows.y` has."""

    sampling: Sampling
    space: S

    @abstractmethod
    def formulate(self, rows: Rows) -> None:
        """State H, L and the penalty to Problem.__init__."""

    def pose(self, weights: Array) -> None:
        if self.sampling.measurements:
            check_dictionary(self.sampling.measurements, self.space.cells, parts=len(self.space.orders))
        self.rows = self.sampling.rows(self.space, weights)
        self.formulate(self.rows)
        self.y = self.sampling.y
        self.weights = weights
        self.names = self.sampling.names

    def sites(self) -> Array:
        return self.sampling.sites

    def reweighted(self, weights: ArrayLike) -> Self:
        """Pooling depends on the weights, so it is done again."""
        if not self.rows.is_pooled:
            return super().reweighted(weights)
        other = copy.copy(self)
        other.pose(as_weights(weights, len(self.y)))
        return other

    def for_samples(self, solution: Solution) -> Solution:
        """The solution with a fitted value for each of the caller's samples."""
        if not self.rows.is_pooled:
            return solution
        known = {field.name: getattr(solution, field.name) for field in fields(Solution)}
        return PooledSolution(**known, space=self.space, places=self.rows.places)

    def spline(self, kind: type[K], on: Grid, c: Array, jumps: Array, **others: object) -> K:
        return kind.on_grid(self.sampling, on, c, jumps, **others)

    def useful(self, lams: tuple[float, float], grid: Grid, order: int, squared: bool = False) -> tuple[float, float]:
        """That range of λ for a penalty on the derivative of that order, less those far below interpolation."""
        if squared:
            floor = self.scaling.weight * self.sampling.interpolating_price(grid, 2 * order - 1)
        else:
            floor = self.scaling.lam_unit * self.sampling.interpolating_price(grid, order - 1)
        low, high = lams
        return (floor, high) if low < floor < high else lams

    def choose_lam(self, seed: int = 0) -> Lam:
        """Over many decades of x, a λ that suits the dense samples lets a curved spline swing wildly at the rest."""
        validation = cross_validate(self, seed)
        x, order = self.sampling.points, max(self.space.orders)
        if x is None or order <= 2 or self.sampling.cells is not None or not self.sampling.is_very_uneven:
            return validation.best
        if validation.errors.min() > FAR_WORSE * Series(x, self.y, self.weights).error_of_joined_dots:
            cause = f"x is too uneven for order {order}: no one λ suits both its dense and its sparse samples"
            raise ValueError(f"{cause}. Pass np.log(x), or use order 2")
        return validation.best

    def losses(self, solution: Solution) -> Array:
        """With a node at a held-out sample, many splines tie. The fairest to judge is the one that joins the dots."""
        fitted = self._at_samples @ solution.coefficients if self.rows.is_pooled else solution.fitted
        if self.sampling.points is not None and self.sampling.cells is None:
            if max(self.space.orders) <= 2:
                fitted = self._joined(fitted)
            elif self.space.orders[0] == 1:
                heights = np.append(0, np.cumsum(solution.jumps[: self.space.cells - 1]))
                steps = heights[self.space.locate(self.sampling.points).cell]
                fitted = fitted - steps + self._joined(steps)
        return self.loss.value(fitted, self.y)

    @property
    def _at_samples(self) -> sparse.csr_array:
        return self.objective.remember("at samples", lambda: self.space.H_at(self.rows.places))

    def _joined(self, values: Array) -> Array:
        """The values, with those of held-out samples read from the line between their neighbours."""
        between, left, right, share = self.objective.remember("gaps", lambda: self.sampling.gaps(self.weights))
        joined = values.copy()
        joined[between] = (1 - share) * values[left] + share * values[right]
        return joined


@dataclass(frozen=True, kw_only=True, eq=False)
class PooledSolution(Solution):
    space: Space
    places: Places  # of the samples

    @cached_property
    def fitted(self) -> Array:
        return self.space.H_at(self.places) @ self.coefficients
