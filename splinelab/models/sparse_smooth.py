"""A sparse spline plus a smooth one: the sum s₁ + s₂ that minimises

    Σ (νₘ(s₁ + s₂) − yₘ)² + λ₁·‖D^N₁ s₁‖ + λ₂·∫(D^N₂ s₂)².

s₁ has order N₁ and few knots. s₂ is a smoothing spline, of order 2N₂. As in the hybrid model H = [H₁ H₂], and L has a
block for each part: the jumps of s₁, under an ℓ1 norm, and rows whose sum of squares is the integral.
"""

import copy
from dataclasses import dataclass
from functools import cached_property
from math import factorial
from typing import Self, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..core import Problem, Solution, SolveOptions
from ..core.ranges import component_range, smoothing_range
from ..inputs import Array, as_weights
from ..solvers import L1, Blocks, Solver, SquaredNorm
from ..solvers.splines.sparse_smooth import sparse_smooth_solver
from ..spaces.pooling import pool
from ..spaces.sampling import Sampling, Where
from ..spaces.sparse_smooth import SparseSmoothSpace
from ..spaces.spline_sum import split_sum
from .spline_fit import Spline, evaluate
from .two_components import SumFit, as_orders

CROWDED = 6  # samples to a cell. With more, pooling them saves more time than it takes


class SparseSmoothProblem(Problem["SparseSmoothFit"]):
    """Where the cells are crowded, the rows of H, y and weights are pooled samples. `sampling` has those given."""

    def __init__(
        self,
        x: Where,
        y: ArrayLike,
        *,
        order: tuple[int, int] = (1, 2),
        cells: int | None = None,
        domain: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        self.sampling = Sampling(x, y, cells, domain, weights)
        self.order = as_orders(order)
        if self.order[1] > 2:
            raise ValueError(f"order must be (N₁, N₂) with N₂ = 1 or 2, got {self.order}")
        self.space = SparseSmoothSpace(self.sampling.grid(self.order[0]), self.order[1])
        self.grids = self.space.first, self.space.second
        self.too_few = self.sampling.too_few(max(self.order))
        self._formulate(self.sampling.weights)

    def _formulate(self, weights: Array) -> None:
        space = self.space
        H, y, weights = self._samples(weights)
        nodes = space.first.cells - 1
        super().__init__(
            y=y,
            weights=weights,
            H=H,
            L=space.L,
            free=space.null_space,
            penalty=Blocks.of((L1(), nodes), (SquaredNorm(), space.L.shape[0] - nodes)),
            atoms=space,
            jump_size=space.first.typical_jump,
            methods={"exact": self._solver(rows=len(y))},
        )

    def _samples(self, weights: Array) -> tuple[sparse.csr_array, Array, Array]:
        """H = [H₁ H₂], y and the weights. A crowded cell's samples are pooled into a few that have the same misfit."""
        sampling = self.sampling
        first, second = self.grids
        if sampling.points is None or len(sampling.y) <= CROWDED * first.cells:
            return self.space.H(sampling.H(first), sampling.H(second)), sampling.y, weights
        pooled = pool(first, sampling.in_cells(first.cells), sampling.y, weights, terms=max(first.order, second.order))
        return pooled.A @ self.space.H(first.H(pooled.points), second.H(pooled.points)), pooled.y, pooled.weights

    def _solver(self, rows: int) -> Solver:
        first, second = self.grids
        return sparse_smooth_solver(
            self.sampling.in_cells(first.cells),
            at_points=self.sampling.points is not None,
            rows=rows,
            cells=first.cells,
            order=first.order,
            most_knots=self.sampling.distinct_up_to(first.size + second.size) - max(self.order),
        )

    def reweighted(self, weights: ArrayLike) -> Self:
        """Pooling depends on the weights, so it is done again."""
        other = copy.copy(self)
        other._formulate(as_weights(weights, len(self.sampling.y)))
        return other

    def sites(self) -> Array:
        return self.sampling.sites

    def wrap(self, solution: Solution) -> "SparseSmoothFit":
        first, second = self.grids
        c = split_sum(first, second, self.space.side_by_side(solution.coefficients), self.space.shared)
        jumps = solution.jumps[: first.cells - 1]
        one = Spline.on_grid(self.sampling, first, c[0], jumps)
        two = SmoothSpline.on_grid(self.sampling, second, c[1], np.zeros_like(jumps))
        return SparseSmoothFit(solution=solution, components=(one, two))

    @property
    def lam_ranges(self) -> list[tuple[float, float]]:
        pieces = min(len(self.sampling.y), self.sampling.cells)
        of_sparse = component_range(self.flat_lams[0], pieces, self.order[0])
        return [of_sparse, smoothing_range(self.objective, pieces, self.order[1])]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SmoothSpline(Spline):
    """A smoothing spline of degree 2N − 1. Beyond its domain it continues with degree N − 1, which costs nothing."""

    def at_offsets(self, offsets: Array) -> Array:
        start, end = self.domain_offsets
        inside = np.clip(offsets, start, end)
        values = evaluate(self.bspline, inside)
        for j in range(1, (self.bspline.k + 1) // 2):
            derivative = np.where(offsets < start, self.bspline(start, j), self.bspline(end, j))
            values = values + derivative * (offsets - inside) ** j / factorial(j)
        return values

    @property
    def complexity(self) -> str:
        return "a smooth part"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class SparseSmoothFit(SumFit):
    @cached_property
    def fitted(self) -> Array:
        """The model's value for each sample, also where the problem has pooled them."""
        one, two = self.components
        if one.samples is None:
            return self.solution.fitted
        offsets, _ = one.samples
        return one.at_offsets(offsets) + two.at_offsets(offsets)


def fit_sparse_smooth(
    x: Where,
    y: ArrayLike,
    lam: tuple[float, float],
    *,
    order: tuple[int, int] = (1, 2),
    cells: int | None = None,
    domain: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    **options: Unpack[SolveOptions],
) -> SumFit:
    """Minimise ‖ν(s₁ + s₂) − y‖² + λ₁‖D^N₁ s₁‖_M + λ₂∫(D^N₂ s₂)², with N₂ = 1 or 2. Arguments are as in fit_hybrid."""
    return SparseSmoothProblem(x, y, order=order, cells=cells, domain=domain, weights=weights).solve(lam, **options)
