"""Find the knots of a closed curve. Each round

1. solves the problem with knots allowed only at some candidate nodes, in their own B-spline basis;
2. drops the candidates whose jump the penalty's shrinkage sends to 0;
3. lets in the nodes where the residual pulls harder than λ.

The first round usually has every node as a candidate. The last has only the knots, so all other jumps are exactly 0.
Here a jump is measured by what it costs, t = λ‖a‖, and a force p in units of λ, so that |p| ≤ 1 at the optimum.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ...inputs import Array
from ..base import Solver
from ..iterate import Iterate
from ..objective import Objective
from ..penalties import Penalty, blocks_of
from .closed_parts import Grid, Parts
from .sum_of_lengths import Point, SumOfLengths

# These λ are for data of size 1 on cells of width 1, where a point then moves by at most 2^order times λ.
VISIBLE_LAM = 1e-9  # a smaller λ drowns in the rounding of G, unless the knots are already known
NEGLIGIBLE_LAM = 1e-15  # this changes the objective by less than rounding does, so it stands for 0
ENDLESS_LAM = 1e30  # this leaves no knot on any grid, and its square does not overflow

STIFFEST = 300  # λ over the pull on one candidate. Beyond it, the rounding of LᵀDL swamps G
GAP_STRIDE = 8  # between candidates where there are no data, since nothing there but LᵀDL holds the curve
FEWEST_CANDIDATES = 8  # enough to surround the origin with jumps, which must add up to 0
FINEST_ACCURACY = 1e-12  # the slack has four digits left here
NO_KNOTS = 1e-6  # a penalty this far below that of the smooth start is as good as 0
BACK_OFF = 1e-4  # a round that starts from the last one begins this far inside the boundary
SLIGHT = 1e-4  # a force this little above λ may be gone once the dropped candidates are
PATIENCE = 30  # each time that a node is let in again, it may stay with a jump this many times smaller
MAX_STEPS = 450  # of all rounds. 20 are usual, and up to 250 for a few knots among thousands of nodes


@dataclass(frozen=True, kw_only=True, eq=False)
class Round:
    """The solution on some candidates, written out on the whole grid."""

    candidates: Array
    c: Array
    jumps: Array  # λ·Lc
    t: Array
    typical_t: float
    least_total: float  # a Σt below this is as good as 0
    residual: Array
    summed: Array  # the forces p, found by summing the residual
    anchored: Array  # the same, but made to pass through the solver's own p at the candidates
    steps: int


@dataclass(frozen=True, eq=False)
class ClosedKnots(Solver):
    """For a periodic H and L, with one block of the penalty for each grid."""

    grids: tuple[Grid, ...]
    shared: bool  # True if the penalty is the length of each jump, and False if it is the sum of |coordinates|

    finds_vertex = True

    def check(self, objective: Objective) -> None:
        objective.require("ClosedKnots")

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        """`start` is not used: from another λ, an interior-point method is no faster than from nothing."""
        parts = objective.remember(("parts", self.shared), lambda: Parts(objective, self.grids, self.shared))
        cell = parts.cell
        prices = np.resize([lam * block.price for block in blocks_of(objective.penalty)], len(cell))
        prices = np.clip(prices, NEGLIGIBLE_LAM * cell, ENDLESS_LAM * cell)
        boost = max(1.0, (VISIBLE_LAM * cell / prices).max())

        penalty = blocks_of(objective.penalty)[0].penalty
        candidates = _first_candidates(parts, boost * prices / cell)
        search = Search(parts, penalty, boost * prices, tol)
        if boost == 1:
            yield from search.rounds(candidates)
            return

        # Close to interpolation the knots hardly change. Find them at a larger λ, whose fit may do if all else fails.
        boosted = list(search.rounds(candidates))
        yield from (replace(iterate, ready=False) for iterate in boosted if iterate.steps)
        yield from Search(parts, penalty, prices, tol).rounds(parts.pack(boosted[-1].jumps) != 0)
        yield from (replace(iterate, steps=0) for iterate in boosted if iterate.ready)


class Search:
    """The rounds for one λ, which is given as the price of each part."""

    def __init__(self, parts: Parts, penalty: Penalty, prices: Array, tol: float) -> None:
        self.parts = parts
        self.penalty = penalty
        self.prices = prices[:, None]
        self.tol = tol
        self.accuracy = min(max(tol**2, FINEST_ACCURACY), 1e-6)  # t·s = tol² tells t from s at the size of tol
        # The penalty of a jump of size 1 at every node, unless fitting nothing costs less.
        self.guess = min(parts.b.size * (prices / parts.cell).min(), parts.misfit_at_zero) or 1.0

    def rounds(self, candidates: Array) -> Iterator[Iterate]:
        """Go on until no candidate leaves or enters."""
        admissions = np.zeros(candidates.shape, int)
        first = latest = self._solve(candidates, before=None, warm=False)
        steps = 0
        while steps < MAX_STEPS:
            steps += latest.steps
            knots = self._survivors(latest, admissions)
            exact = np.array_equal(knots, latest.candidates)
            yield from self._iterates(latest, first, knots, exact)

            excess = np.abs(latest.anchored) - 1
            fresh = _peaks(excess) & (excess > self.tol / 10) & ~knots
            if exact and not fresh.any():
                break
            if not exact and excess.max() < SLIGHT:
                latest = self._solve(knots, before=latest, warm=True)
            else:
                admissions += fresh
                latest = self._solve(knots | fresh | _partners(knots, latest.candidates), before=latest, warm=False)

    def _solve(self, candidates: Array, *, before: Round | None, warm: bool) -> Round:
        nodes = candidates.copy()
        nodes[~candidates.any(axis=1), 0] = True  # such a part is constant, as is the B-spline of any single knot
        B, problem = self.parts.restricted(nodes, self.prices.ravel())
        if warm and before:
            start = problem.start_at(*_backed_off(before, nodes))
            least_total = before.least_total
        else:
            start = problem.start_smooth(self.guess)
            least_total = NO_KNOTS * start.t.sum()
        x = problem.solve(start, self.accuracy, least_total)

        residual, forces, own = self._balance(problem, B, x)
        summed, anchored = _anchor(forces, _spread(own, nodes), candidates, before)
        return Round(
            candidates=candidates,
            c=(B @ x.c).reshape(nodes.shape),
            jumps=_spread(problem.L @ x.c, nodes),
            t=_spread(x.t, nodes),
            typical_t=max(x.t.sum(), least_total) / len(x.t),
            least_total=least_total,
            residual=residual,
            summed=summed,
            anchored=anchored,
            steps=problem.steps,
        )

    def _balance(self, problem: SumOfLengths, B: sparse.csr_array, x: Point) -> tuple[Array, Array, Array]:
        """The residual, the forces that it exerts on all nodes, and the solver's own p.

        At a small λ the rounding of c is a large part of the residual. One more Newton step mends that, if it is
        applied to the residual, which has the digits for it, and not to c.
        """
        residual = self.parts.y - self.parts.measure(B @ x.c)
        pull = self.parts.pull_on_c(residual).ravel()
        step = problem.rebalance(x, B.T @ pull)
        dc = B @ step.c
        residual -= self.parts.measure(dc)
        pull -= self.parts.G @ dc
        return residual, self.parts.forces(pull.reshape(self.parts.b.shape)) / self.prices, x.p + step.p

    def _survivors(self, solved: Round, admissions: Array) -> Array:
        """At the optimum, a jump a and its force p satisfy a = shrink(a + τp, τ) for every τ > 0.

        Where there is no knot, a is tiny and |p| < 1, so the shrinkage gives exactly 0. τ is a typical jump.
        """
        tau = solved.typical_t / PATIENCE ** np.maximum(admissions - 1.0, 0)
        shrunk = self.penalty.prox(self.parts.unpack(solved.jumps / tau + solved.anchored), 1.0)  # in units of τ
        return solved.candidates & (self.parts.pack(shrunk) != 0)

    def _iterates(self, solved: Round, first: Round, knots: Array, exact: bool) -> Iterator[Iterate]:
        """The round's curve, with one proof after another. The first nearly always does."""
        unpack = self.parts.unpack
        iterate = Iterate(
            method="interior point",
            c=unpack(solved.c),
            jumps=unpack(np.where(knots, solved.jumps, 0) / self.prices),
            pull=2 * solved.residual,
            dual=unpack(self.prices * solved.summed),
            balanced=True,
            ready=exact,
            steps=solved.steps,
        )
        yield iterate
        if exact:
            # At a tiny λ the sums drift too far. And where the forces are not unique, the first round saw more nodes.
            for source in solved, first:
                dual = unpack(self.prices * source.anchored)
                yield replace(iterate, pull=2 * source.residual, dual=dual, balanced=False, steps=0)


def _backed_off(before: Round, nodes: Array) -> tuple[Array, Array]:
    """t and p at these nodes, moved a little way inside the boundary."""
    p = before.anchored[nodes]
    return before.t[nodes] + BACK_OFF * before.typical_t, p * (1 - BACK_OFF) / np.maximum(np.abs(p), 1)


def _anchor(forces: Array, own: Array, candidates: Array, before: Round | None) -> tuple[Array, Array]:
    """Summing leaves a constant open, and lets rounding errors drift. The solver's `own` p shows both.

    Return the forces with the constant mended, and with the drift mended too.
    """
    summed = forces.copy()
    anchored = forces.copy()
    for part, known in enumerate(map(np.flatnonzero, candidates)):
        if len(known) > 1:
            drift = own[part, known] - forces[part, known]
            summed[part] += drift.mean()
            anchored[part] += _round_the_circle(known, drift, forces.shape[1])
        elif before:  # a part without knots keeps the constant that it had
            summed[part] += before.summed[part].mean()
            anchored[part] = summed[part]
    return summed, anchored


def _first_candidates(parts: Parts, prices_per_cell: Array) -> Array:
    """Every node, unless λ is so large that knots must be far apart. The pull on a jump grows as distance^order."""
    cells = parts.b.shape[1]
    pull = min(np.sqrt(np.mean(np.abs(parts.b) ** 2)) or 1.0, 4 * prices_per_cell.min())
    candidates = np.zeros(parts.b.shape, bool)
    for part, (grid, price) in enumerate(zip(parts.grids, prices_per_cell)):
        stride = max(1.0, (price / (STIFFEST * pull)) ** (1 / grid.order))
        if stride == 1 or cells / stride >= FEWEST_CANDIDATES:
            candidates[part, np.arange(0, cells - 0.5, stride).astype(int)] = True
        if stride == 1:
            # Where no sample is near, a polygon gains nothing by a corner, and a smoother curve needs few knots.
            near = np.roll(parts.coverage[part] > 0, grid.order // 2)
            candidates[part] &= near if grid.order == 2 else near | (np.arange(cells) % GAP_STRIDE == 0)
    return candidates


def _peaks(values: Array) -> Array:
    return (values >= np.roll(values, 1, axis=1)) & (values >= np.roll(values, -1, axis=1))


def _partners(knots: Array, candidates: Array) -> Array:
    """A part's first jump needs others to cancel it. So a part without knots gets candidates all round."""
    partners = np.zeros_like(knots)
    for part in np.flatnonzero(~knots.any(axis=1)):
        pool = np.flatnonzero(candidates[part]) if candidates[part].sum() > 1 else np.arange(knots.shape[1])
        partners[part, pool[:: max(1, len(pool) // (4 * FEWEST_CANDIDATES))]] = True
    return partners


def _spread(values: Array, nodes: Array) -> Array:
    everywhere = np.zeros(nodes.shape, values.dtype)
    everywhere[nodes] = values
    return everywhere


def _round_the_circle(nodes: Array, values: Array, cells: int) -> Array:
    """Periodic linear interpolation, at every node."""
    nodes = np.concatenate([nodes[-1:] - cells, nodes, nodes[:1] + cells])
    return np.interp(np.arange(cells), nodes, np.concatenate([values[-1:], values, values[:1]]))
