"""Find the knots of a closed curve.

An interior-point method finds the best curve with knots at given candidate nodes, but it makes no jump exactly 0.
So the search has two phases, each made of such rounds:

    grow    let in the nodes where the force |p| is above 1, until there are none. The forces then prove the optimum.
    prune   drop the candidates whose jump the penalty's shrinkage sends to 0, until only knots are left.

Usually every node is a candidate from the start. Then there is nothing to let in, and what is pruned is only dust.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...inputs import Array
from ..base import Solver
from ..iterate import Iterate
from ..objective import Objective
from ..penalties import Penalty, blocks_of
from .closed_parts import Grid, Parts
from .rounds import IN_PLACE, Round, RoundSolver

# These λ are for data of size 1 on cells of width 1, where a point then moves by at most 2^order times λ.
NEGLIGIBLE_LAM = 1e-15  # this changes the objective by less than rounding does, so it stands for 0
ENDLESS_LAM = 1e30  # this leaves no knot on any grid, and its square does not overflow

STIFFEST = 300  # λ over the pull on one candidate. Beyond it, the rounding of LᵀDL swamps G
STIFFEST_IF_CAREFUL = 1e5  # about its square, since the augmented equations do not square L
GAP_STRIDE = 8  # between candidates where there are no data, since nothing there but LᵀDL holds the curve
FEWEST_CANDIDATES = 8  # enough to surround the origin with jumps, which must add up to 0
PARTNERS = 32  # for the first jump of a part. More candidates cost little, and save rounds
FINEST_ACCURACY = 1e-12  # the slack has four digits left here
COARSEST_ACCURACY = 1e-6  # any coarser, and shrinkage could not tell small knots from none
PATIENCE = 30  # each time that a node is let in again, it may stay with a jump this many times smaller
TAUS = (1, 1e-2, 1e-4, 1e-6, 1e-9, 1e-12)  # over a typical jump. The next is tried if pruning has cost more than tol
DUST = 1e-9  # of the penalty
ROUNDED = 1e-12  # of the largest coefficient. A difference this small is no knot
MAX_STEPS = 450  # of one search. 20 are usual, and up to 250 for a few knots among thousands of nodes


@dataclass(frozen=True, eq=False)
class ClosedKnots(Solver):
    """The solver that `CurveProblem` sets up, for a periodic H and L.

    Args:
        grids: The periodic grids, one for each block of the penalty.
        shared: True if the penalty is the length of each jump, and False if it is the sum of its coordinates' sizes.
    """

    grids: tuple[Grid, ...]
    shared: bool

    finds_vertex = True

    def check(self, objective: Objective) -> None:
        objective.require("ClosedKnots")

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        """The caller stops at the first iterate that is proved, so the careful search seldom runs.

        `start` is not used: an interior-point method gains little from the solution at another λ.
        """
        parts = objective.remember(("parts", self.shared), lambda: Parts(objective, self.grids, self.shared))
        blocks = blocks_of(objective.penalty)
        prices = np.tile([lam * block.price for block in blocks], parts.copies)
        prices = np.clip(prices, NEGLIGIBLE_LAM * parts.lam_units, ENDLESS_LAM * parts.lam_units)
        accuracy = min(max(tol**2, FINEST_ACCURACY), COARSEST_ACCURACY)  # t·s = tol² tells t from s at the size of tol

        quick = RoundSolver(parts=parts, prices=prices, accuracy=accuracy, careful=False)
        careful = replace(quick, careful=True)
        with suppress(ArithmeticError):
            found = yield from Search(quick, blocks[0].penalty, tol).alternate()
            yield from Search(replace(careful, back_off=IN_PLACE), blocks[0].penalty, tol).confirm(found)
        with suppress(ArithmeticError):
            yield from Search(careful, blocks[0].penalty, tol).prune_ever_less()


class Search:
    """The rounds for one λ. Each is yielded as an Iterate, and `x = yield from phase` gets the phase's last Round."""

    def __init__(self, solver: RoundSolver, penalty: Penalty, tol: float) -> None:
        self.solver = solver
        self.parts = solver.parts
        self.penalty = penalty
        self.tol = tol
        self.admissions = np.zeros(self.parts.shape, int)  # how often each node has been let in
        self.steps = 0

    def alternate(self) -> Generator[Iterate, None, Round]:
        """Grow and prune in turn. Fewer candidates lose fewer digits, so pruning can bring new forces to light."""
        latest = yield from self._round(_first_candidates(self.solver))
        while True:
            grown = yield from self._grow(latest)
            latest = yield from self._prune(grown)
            if self.steps >= MAX_STEPS or not self._overloaded(latest).any():
                return latest

    def confirm(self, found: Round) -> Iterator[Iterate]:
        """Quick rounds often find the right knots, and only their forces have too few digits to prove it."""
        again = yield from self._round(found.candidates, found, warm=True)
        yield from self._prune(again)

    def prune_ever_less(self) -> Iterator[Iterate]:
        """For rounds that can be trusted. If their pruned curve is not proved, some tiny jumps were real knots."""
        first = yield from self._round(_first_candidates(self.solver))
        grown = yield from self._grow(first)
        for tau in TAUS:
            yield from self._prune(grown, tau)

    def _grow(self, latest: Round) -> Generator[Iterate, None, Round]:
        entering = self._overloaded(latest)
        while entering.any() and self.steps < MAX_STEPS:
            knots = self._survivors(latest)
            self.admissions += entering
            latest = yield from self._round(knots | entering | _partners(knots, latest.candidates), latest)
            entering = self._overloaded(latest)
        return latest

    def _prune(self, grown: Round, tau: float = 1) -> Generator[Iterate, None, Round]:
        latest = grown
        knots = self._survivors(latest, tau)
        while not np.array_equal(knots, latest.candidates) and self.steps < MAX_STEPS:
            latest = yield from self._round(knots, latest, warm=True)
            knots = self._survivors(latest, tau)

        # Any forces bound the optimum, so try one proof after another. The first nearly always does.
        pruned = replace(self._iterate(latest, knots), steps=0)
        for source in grown, latest:
            pull = 2 * source.residual
            yield replace(pruned, pull=pull, dual=self._dual(source.summed))
            yield replace(pruned, pull=pull, dual=self._dual(source.forces), balanced=False)
        return latest

    def _round(
        self, candidates: Array, before: Round | None = None, *, warm: bool = False
    ) -> Generator[Iterate, None, Round]:
        solved = self.solver.solve(candidates, before, warm=warm)
        self.steps += solved.steps
        iterate = self._iterate(solved, self._survivors(solved))
        if candidates.all():  # then p is known at every node, and is more exact than any sum
            iterate = replace(iterate, dual=self._dual(solved.forces), balanced=False)
        yield iterate
        return solved

    def _overloaded(self, solved: Round) -> Array:
        """The other nodes where |p| peaks above 1. An excess well below tol would not spoil the proof."""
        size = np.abs(solved.forces)
        peaks = (size >= np.roll(size, 1, axis=1)) & (size >= np.roll(size, -1, axis=1))
        return peaks & (size > 1 + self.tol / 10) & ~solved.candidates

    def _survivors(self, solved: Round, tau: float = 1) -> Array:
        """At the optimum, a jump a and its force p satisfy a = shrink(a + τp, τ) for every τ > 0.

        Where there is no knot, a is tiny and |p| < 1, so the shrinkage gives exactly 0. `tau` is in typical jumps.
        """
        taus = tau * solved.typical_t / PATIENCE ** np.maximum(self.admissions - 1.0, 0)
        shrunk = self.penalty.prox(self.parts.unpack(solved.jumps / taus + solved.forces), 1.0)  # in units of τ
        knots = solved.candidates & (self.parts.pack(shrunk) != 0)
        knots[knots.sum(axis=1) == 1] = False  # the jumps of a part add up to 0, so a lone one is 0
        return knots

    def _iterate(self, solved: Round, knots: Array) -> Iterate:
        return Iterate(
            method="interior point",
            c=self.parts.unpack(solved.c),
            jumps=self.parts.unpack(np.where(knots, solved.jumps, 0) / self.solver.prices[:, None]),
            pull=2 * solved.residual,
            dual=self._dual(solved.summed),
            balanced=True,
            ready=self._is_only_dust(solved, dropped=solved.candidates & ~knots),
            steps=solved.steps,
        )

    def _is_only_dust(self, solved: Round, dropped: Array) -> bool:
        """If so, solving again without those candidates would change nothing."""
        costs = np.abs(solved.jumps)
        differences = costs * (self.parts.lam_units / self.solver.prices)[:, None]  # of c
        cheap = costs[dropped].sum() <= DUST * costs.sum()
        return bool(cheap and np.all(differences[dropped] <= ROUNDED * np.abs(solved.c).max()))

    def _dual(self, forces: Array) -> Array:
        return self.parts.unpack(self.solver.prices[:, None] * forces)


def _first_candidates(solver: RoundSolver) -> Array:
    """As many nodes as the Newton equations can bear: all those near samples, unless λ is large.

    The pull on a jump grows as (distance between candidates)^order, so a large λ needs them further apart.
    """
    parts = solver.parts
    stiffest = STIFFEST_IF_CAREFUL if solver.careful else STIFFEST
    gap_stride = 1 if solver.careful else GAP_STRIDE
    cells = parts.shape[1]
    lams = solver.prices / parts.lam_units
    pull_of_data = np.sqrt(np.mean(np.abs(parts.b) ** 2)) or 1.0
    pull = min(pull_of_data, 4 * lams.min())  # the cheapest part follows the data until they pull only this hard
    candidates = np.zeros(parts.shape, bool)
    for part, (grid, lam) in enumerate(zip(parts.grids, lams)):
        stride = (lam / (stiffest * pull)) ** (1 / grid.order)
        if stride <= 1:
            candidates[part] = parts.near_a_sample[part]
            if grid.order > 2:  # a polygon gains nothing by a corner where no sample is near
                candidates[part, ::gap_stride] = True
        elif cells / stride >= FEWEST_CANDIDATES:
            candidates[part, np.arange(0, cells - 0.5, stride).astype(int)] = True
    return candidates


def _partners(knots: Array, candidates: Array) -> Array:
    """A part's first jump needs others to cancel it. So a part without knots gets candidates all round."""
    partners = np.zeros_like(knots)
    for part in np.flatnonzero(~knots.any(axis=1)):
        pool = np.flatnonzero(candidates[part]) if candidates[part].sum() > 1 else np.arange(knots.shape[1])
        partners[part, pool[:: max(1, len(pool) // PARTNERS)]] = True
    return partners
