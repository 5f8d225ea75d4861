"""Exact sparse splines from point samples, in time that grows linearly with the samples and with the grid.

knot_search.py finds the knots, and pieces.py fits the polynomials between them. Both count x in cells, and halve
the objective. This file translates for them, and deals with what rounding does at a tiny λ.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from math import factorial
from typing import Protocol

import numpy as np

from ...inputs import Array
from ..active_set import MAX_DICTIONARY, ActiveSet, check_dictionary
from ..base import Chain, Solver
from ..iterate import Iterate
from ..objective import Objective
from ..penalties import L1, blocks_of
from .knot_guess import crowding_price, guess_jumps
from .knot_search import Candidate, KnotSearch
from .pieces import Moments, Pieces

VISIBLE_PRICE = 1e-12  # of what one sample can pull on the next knot. Below it, rounding would choose the knots
SOLVABLE_PRICE = 1e-10  # below it, the linear systems of the first guess are singular
VANISHING = 1e-3  # a jump that a lower price shrinks by this factor was there only for the price's sake
INVISIBLE = 1e-9  # and one that moves f by less than this across the whole domain is rounding
TIE_BREAK = 0.3  # of a cell. It parts two nodes that are equally near the middle of a gap
REPORT_EVERY = 16  # rounds. Writing a spline out on the grid takes as long as several of them
REFINEMENTS = 2  # each gains as many digits as the first solve had
STRONGER_LIFT = 100
# Up to this many samples × atoms, the dense active set is the faster. A hybrid's search grows dear with its order.
FEW = 25_000
FEW_FOR_EACH_ORDER_OF_A_HYBRID = 35_000


class Splines(Protocol):
    """What the solver needs of a space: one spline, or a sum of them, on one uniform grid."""

    @property
    def orders(self) -> Sequence[int]: ...

    @property
    def cells(self) -> int: ...

    @property
    def spacing(self) -> float: ...

    def from_pieces(self, pieces: Array, jumps: Array) -> Array: ...


class Samples(Protocol):
    """And what it needs of the measurements."""

    y: Array
    points: Array | None

    def in_cells(self, cells: int) -> Array: ...


def spline_solver(space: Splines, samples: Samples) -> Solver:
    """Knots for point samples. The dense active set takes other measurements, and what rounding leaves unproved."""
    atoms = len(space.orders) * space.cells
    if samples.points is None:
        check_dictionary(len(samples.y), atoms)
    x = samples.in_cells(space.cells)
    if min(len(samples.y), atoms) * atoms > MAX_DICTIONARY:
        return Knots(space, x)
    dense = ActiveSet(dislike=np.tile(off_centre(x, space.cells), len(space.orders)))
    if samples.points is None:
        return dense
    few = FEW if len(space.orders) == 1 else FEW_FOR_EACH_ORDER_OF_A_HYBRID * max(space.orders)
    return Chain(dense, Knots(space, x)) if len(x) * atoms <= few else Chain(Knots(space, x), dense)


def off_centre(x: Array, cells: int) -> Array:
    """For each interior node, from 0 in the middle of its gap between samples to 1 at the ends of that gap."""
    nodes = np.arange(1, cells)
    samples = np.concatenate([[-1], np.sort(x), [cells]])
    after = np.searchsorted(samples, nodes)
    left = nodes - samples[after - 1]
    right = samples[after] - nodes
    return ((left - right - TIE_BREAK) / (left + right + 1)) ** 2


@dataclass(frozen=True, eq=False)
class Knots(Solver):
    space: Splines
    x: Array  # where the samples lie, counted in cells

    finds_vertex = True

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("the knot method", L1)
        search = self._search(objective, lam)
        gap = self.space.cells / np.count_nonzero(search.moments.of_weights[0])  # between samples, in cells
        visible = VISIBLE_PRICE * gap ** search.degrees[:, None]
        jumps = yield from self._solve(objective, search, self._first_jumps(objective, search, start), visible)
        if np.all(search.prices > STRONGER_LIFT**2 * visible):
            # Rounding may have turned away a knot that the samples can barely tell from the others. Drown it.
            yield from self._solve(objective, replace(search, lift=STRONGER_LIFT * search.lift), jumps, visible)

    def _solve(
        self, objective: Objective, search: KnotSearch, jumps: Array, visible: Array
    ) -> Generator[Iterate, None, Array]:
        """Search from these jumps, and then refine for as long as the caller asks. Returns the jumps that it found."""
        searchable = replace(search, prices=np.maximum(search.prices, visible))
        for count, (spline, pull) in enumerate(searchable.rounds(jumps), 1):
            if count % REPORT_EVERY == 0:
                yield replace(self._iterate(spline, pull), ready=False, steps=REPORT_EVERY)
        if np.any(search.prices < visible):
            spline = _repriced(search, spline)
            pull = search.pull(spline)
        best = replace(self._iterate(spline, pull), steps=count % REPORT_EVERY)
        yield best
        for _ in range(REFINEMENTS):
            best = self._refined(objective, search, spline, best)
            yield best
        return spline.on_grid(spline.jumps)

    @property
    def _jump_unit(self) -> Array:
        """The jump in the j-th derivative, when the coefficient of (x/h)ʲ jumps by 1."""
        return np.array([[factorial(order - 1) / self.space.spacing ** (order - 1)] for order in self.space.orders])

    def _moments(self, y: Array, weights: Array) -> Moments:
        return Moments.of_samples(self.x, y, weights, self.space.cells, max(self.space.orders))

    def _search(self, objective: Objective, lam: float) -> KnotSearch:
        moments = objective.remember("moments", lambda: self._moments(objective.y, objective.weights))
        return KnotSearch(
            moments=moments,
            degrees=np.array(self.space.orders) - 1,
            prices=lam / 2 * self._jump_unit * [[block.price] for block in blocks_of(objective.penalty)],
            allowed=objective.remember("candidates", lambda: self._candidates(objective, moments)),
        )

    def _first_jumps(self, objective: Objective, search: KnotSearch, start: Iterate | None) -> Array:
        if search.prices[-1] < objective.remember("crowding price", lambda: crowding_price(search, len(self.x))):
            prices = 2 * np.maximum(search.prices, SOLVABLE_PRICE) / self._jump_unit
            sizes = [self.space.cells + order - 1 for order in self.space.orders]
            return self._in_cells(guess_jumps(objective, prices.repeat(self.space.cells - 1), sizes))
        return self._in_cells(start.jumps) if start else np.zeros(search.allowed.shape)

    def _in_cells(self, jumps: Array) -> Array:
        """A row for each spline, and a column for each cell. The first cell starts with no knot."""
        return np.pad(jumps.reshape(len(self.space.orders), -1) / self._jump_unit, [(0, 0), (1, 0)])

    def _iterate(self, spline: Candidate, pull: Array) -> Iterate:
        jumps = (spline.on_grid(spline.jumps)[:, 1:] * self._jump_unit).ravel()
        c = self.space.from_pieces(spline.pieces.in_every_cell(spline.z), jumps)
        dual = (2 * pull[:, 1:] / self._jump_unit).ravel()
        return Iterate(method="active set", c=c, jumps=jumps, dual=dual, balanced=True)

    def _refined(self, objective: Objective, search: KnotSearch, spline: Candidate, best: Iterate) -> Iterate:
        """Fit the residual with the same knots, and add that. It restores the digits that moments lose."""
        residual = objective.y - objective.H @ best.c
        pieces = Pieces(self._moments(residual, objective.weights), spline.pieces.starts)
        rest = search.best_spline(pieces, spline.signs)
        change = self._iterate(rest, search.pull(rest))
        pull = 2 * (residual - objective.H @ change.c)
        return replace(change, c=best.c + change.c, jumps=best.jumps + change.jumps, pull=pull)

    def _candidates(self, objective: Objective, moments: Moments) -> Array:
        """Where each spline may have a knot. A step fits alike anywhere between two samples, so offer the middle."""
        allowed = np.ones((len(self.space.orders), self.space.cells), bool)
        allowed[:, 0] = False
        if self.space.orders[0] == 1 and not moments.of_weights[0].all():
            x = np.sort(self.x[objective.weights > 0])
            cell = np.minimum(x.astype(int), self.space.cells - 1)
            left = np.flatnonzero(cell[1:] > cell[:-1])
            middles = np.round((x[left] + x[left + 1] + TIE_BREAK) / 2).astype(int)
            allowed[0] = False
            allowed[0, middles.clip(cell[left] + 1, cell[left + 1])] = True
        return allowed


def _repriced(search: KnotSearch, spline: Candidate) -> Candidate:
    """The spline at prices too low to search at. So near interpolation, no new knot is needed."""
    cheaper = search.best_spline(spline.pieces, spline.signs)
    vanishing = np.abs(cheaper.jumps) < VANISHING * np.abs(spline.jumps)
    invisible = np.abs(cheaper.jumps) * float(spline.pieces.cells) ** search.degrees[:, None] < INVISIBLE
    return search.best_spline(spline.pieces, np.where(vanishing | invisible, 0, spline.signs))
