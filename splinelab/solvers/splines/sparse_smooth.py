"""Two exact solvers for misfit + λ₁‖a‖₁ + λ₂‖u‖², where Lc = (a, u) lists a spline's jumps and a smooth part's bends.

For point samples every matrix is banded, and the interior-point method takes time in proportion to the number of
cells. For other measurements, and where rounding stops that method, the smooth part is eliminated to leave a LASSO.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ...inputs import Array
from ..active_set import FREE_PRICE, ActiveSet
from ..base import Chain, Solver
from ..interior.central_path import FOLD
from ..interior.interior_point import InteriorPoint, central_path
from ..interior.sparsify import Tilted
from ..iterate import Iterate
from ..objective import Objective, norm
from ..operators import Leading
from ..penalties import SquaredNorm, blocks_of
from ..unpenalised import NEGLIGIBLE, column_lengths
from .knots import largest_dictionary
from .protocols import Places, Splines

WARM_UP = 10  # iterations of ADMM. With banded matrices, more cost as much as they save
DEPTH = 0.02  # times tol: how far the interior point must go before its vanishing jumps can be set to 0 for free
ROUGH_GAP = 1e-4  # of the penalty. The predictions have settled by then
AT_PRICE = 1 - 1e-5  # of its price: by then the multiplier of a real step is closer to it than this
WELL_SAMPLED = 4  # samples to a cell. With fewer, a tiny λ can call for huge coefficients, which a floor would hide
QUICK_DICTIONARY = 500_000  # rows × cells that the dense solver takes within a second
SMALLEST_RIDGE = 1e-17  # of the largest eigenvalue. It stands for λ₂ = 0, where the parts would not be unique


def sparse_smooth_solver(grid: Splines, places: Places, *, at_points: bool, rows: int, most_knots: int) -> Solver:
    """`grid` is that of the sparse part, and the function is read at those `places`. H has that many `rows`."""
    if at_points and rows * 2 * grid.cells > largest_dictionary(places):
        return InteriorKnots(grid, places, most_knots)
    takes_tiny_lam = len(places.node) > WELL_SAMPLED * grid.cells
    banded = InteriorKnots(grid, places, most_knots, takes_tiny_lam, needs_vertex=rows * grid.cells <= QUICK_DICTIONARY)
    return Chain(banded, SmoothEliminated(places)) if at_points else SmoothEliminated(places)


@dataclass(frozen=True)
class RoughCentre(Solver):
    """For cross-validation: near the centre of the solution set, which predicts as well as a vertex."""

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        path = central_path(objective, lam)
        first = path.start(WARM_UP)
        point = deque(chain([first], path.follow(first, until=ROUGH_GAP, tol=ROUGH_GAP)), maxlen=1).pop()
        yield Iterate(method="interior point", c=point.c, jumps=path.jumps(point), dual=point.p, ready=False)


@dataclass(frozen=True, eq=False)
class InteriorKnots(Solver):
    """The interior-point method, and then the few steps from the centre of the solution set to a vertex."""

    grid: Splines  # of the sparse part
    places: Places  # of the samples
    most_knots: int  # that a vertex can have
    takes_tiny_lam: bool = True  # if not, it leaves a λ below the interior point's floor to the next solver
    needs_vertex: bool = False  # if so, it also leaves to the next solver a solution with too many knots

    finds_vertex = True

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        wanted = central_path(objective, lam, floor=0.0)
        floored = central_path(objective, lam)
        tiny_price = floored.prices[0] > wanted.prices[0]
        tiny_springs = floored.springs[0] > wanted.springs[0]
        # A step is no larger than the values that it joins, so a floor on its price hides nothing.
        if not self.takes_tiny_lam and (tiny_springs or (tiny_price and self.grid.orders[0] > 1)):
            return
        depth = InteriorPoint.depth if tiny_price else DEPTH  # at a tiny price, rounding would stop it short of DEPTH
        for centre in InteriorPoint(warm_up=WARM_UP, depth=depth).iterates(objective, lam, None, tol):
            yield replace(centre, ready=False)
            if not centre.ready:
                continue
            exact = self._with_exact_knots(objective, centre, centre)
            if self._is_vertex(objective, exact):
                yield exact
                continue
            yield from self._sparsified(objective, lam, centre, tol)
            return

    def _sparsified(self, objective: Objective, lam: float, centre: Iterate, tol: float) -> Iterator[Iterate]:
        """Tilt towards a vertex. Rounding can leave a near tie undecided, and with it a knot too many."""
        candidates = []
        for tilted in Tilted().iterates(objective, lam, centre, tol / 2):
            if not tilted.ready:
                yield tilted
                continue
            exact = self._with_exact_knots(objective, tilted, centre)
            candidates.append(exact)
            yield replace(exact, ready=_knot_count(objective, exact) <= self.most_knots)
        if not self.needs_vertex:
            candidates.append(self._with_exact_knots(objective, centre, centre))
            yield from sorted(candidates, key=lambda each: _knot_count(objective, each))

    def _is_vertex(self, objective: Objective, iterate: Iterate) -> bool:
        """Solutions tie if there are more knots than the samples need, or if knots can slide through empty cells."""
        knots = _knot_count(objective, iterate)
        can_slide = self.grid.orders[0] > 1 and knots > 1 and not self._occupied().all()
        return knots <= self.most_knots and not can_slide

    def _occupied(self) -> Array:
        """For each cell, whether it holds a sample."""
        occupied = np.zeros(self.grid.cells, bool)
        occupied[self.places.cell] = True
        return occupied

    def _with_exact_knots(self, objective: Objective, found: Iterate, centre: Iterate) -> Iterate:
        """The function that has no other jumps than those found. The proof is the centre's, whose prices are true."""
        jumps = found.jumps.copy()
        if self.grid.orders[0] == 1:
            nodes = blocks_of(objective.penalty)[0].rows
            jumps[nodes] = self._gathered(objective, found)
        pull = objective.loss.pull(objective.H @ centre.c, objective.y)
        c = objective.from_dictionary(jumps)
        return Iterate(method=centre.method, c=c, jumps=jumps, dual=centre.dual, pull=pull, steps=0)

    def _gathered(self, objective: Objective, found: Iterate) -> Array:
        """A step fits alike anywhere between two samples. The centre spreads it over that gap; put it in the middle."""
        sparse = blocks_of(objective.penalty)[0]
        occupied = self._occupied()
        if occupied.all():
            return found.jumps[sparse.rows]
        gap = np.cumsum(occupied)[:-1]  # of each node: the number of occupied cells to its left
        starts = np.flatnonzero(np.diff(gap, prepend=-1))
        middles = np.lexsort([self.places.off_centre(), gap])[starts]
        totals = np.add.reduceat((objective.L @ found.c)[sparse.rows], starts)
        # Spread over a long gap, a real step can be too small to count at any one node. Its multiplier gives it away.
        counted = np.logical_or.reduceat(found.jumps[sparse.rows] != 0, starts)
        at_price = np.abs(found.dual[middles]) > AT_PRICE * sparse.price
        kept = counted | (at_price & (np.abs(totals) > FOLD))
        gathered = np.zeros(len(gap))
        gathered[middles[kept]] = totals[kept]
        return gathered


def _knot_count(objective: Objective, iterate: Iterate) -> int:
    return int(np.count_nonzero(iterate.jumps[blocks_of(objective.penalty)[0].rows]))


@dataclass(frozen=True, eq=False)
class SmoothEliminated(Solver):
    """With dense dictionaries the objective is ‖Aa + Bu − b‖² + λ₁‖a‖₁ + λ₂‖u‖². Let B = U·diag(σ)·Vᵀ.

    For any a, the best u is the ridge regression V·diag(σ/(σ² + λ₂))·Uᵀ(b − Aa). Putting it back leaves the LASSO

        ‖S(Aa − b)‖² + λ₁‖a‖₁,    where S shrinks each column of U by √(λ₂/(σ² + λ₂)) and leaves the rest alone.
    """

    places: Places  # where the function is read

    finds_vertex = True

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        sparse, smooth = blocks_of(objective.penalty)
        assert isinstance(smooth.penalty, SquaredNorm)
        both, b = objective.dictionary
        A = both[:, sparse.rows]
        U, sigma, Vt = objective.remember("smooth SVD", lambda: _thin_svd(both[:, smooth.rows]))  # serves every λ₂
        wanted = lam * smooth.price * smooth.penalty.factor
        ridge = max(wanted, SMALLEST_RIDGE * sigma.max(initial=0) ** 2)
        removed = 1 - np.sqrt(ridge / (sigma**2 + ridge))

        free = objective.unpenalised.Q[objective.weights > 0]

        def S(v: Array) -> Array:
            v = v - (U * removed) @ (U.T @ v)
            return v - free @ (free.T @ v)  # only rounding is left along the free functions, but knots would fit it

        nodes = A.shape[1]
        lasso = Objective(S(A), S(b), Leading((nodes, nodes)))
        # At no price at all, huge knots and bends that cancel would fit the rounding in S(A).
        price = max(lam * sparse.price, FREE_PRICE * column_lengths(A).max() * norm(b))
        for step in ActiveSet(dislike=self.places.off_centre()).iterates(lasso, price, None, tol):
            assert step.pull is not None
            u = (sigma / (sigma**2 + ridge) * (U.T @ (b - A @ step.jumps))) @ Vt
            jumps = np.concatenate([step.jumps, u])
            yield Iterate(
                method=step.method,
                c=objective.from_dictionary(jumps),
                jumps=jumps,
                dual=np.concatenate([step.dual, 2 * ridge * u]),
                pull=objective.pull_of(S(step.pull / 2)),
                ready=step.ready,
                balanced=True,
            )


def _thin_svd(B: Array) -> tuple[Array, Array, Array]:
    """Without the directions that are only rounding."""
    U, sigma, Vt = np.linalg.svd(B, full_matrices=False)
    real = sigma > NEGLIGIBLE * sigma[0]
    return U[:, real], sigma[real], Vt[real]
