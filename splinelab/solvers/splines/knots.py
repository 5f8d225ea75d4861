"""Exact sparse splines from point samples, in time that grows linearly with the samples and with the grid.

knot_search.py finds the knots, and pieces.py fits the polynomials between them. Both count x in the grid's
spacing, and halve the objective. This file translates for them, and deals with what rounding does at a tiny λ.
"""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import factorial

import numpy as np

from ...inputs import Array
from ..active_set import MAX_DICTIONARY, ActiveSet
from ..base import Chain, Solver
from ..iterate import Iterate
from ..objective import Objective
from ..penalties import L1, blocks_of
from .knot_guess import FEW_CELLS, crowding_price, guess_jumps, several_knots_price
from .knot_path import is_needed
from .knot_search import JITTER, Candidate, KnotSearch
from .pieces import Moments, Pieces
from .protocols import Places, Splines

VISIBLE_PRICE = 1e-12  # of what one sample can pull on the next knot. Below it, rounding would choose the knots
SOLVABLE_PRICE = 1e-10  # below it, the linear systems of the first guess are singular
VANISHING = 1e-3  # a jump that a lower price shrinks by this factor was there only for the price's sake
INVISIBLE = 1e-9  # and one that moves f by less than this across the whole domain is rounding
REPORT_EVERY = 16  # rounds. Writing a spline out on the grid takes as long as several of them
REFINEMENTS = 2  # each gains as many digits as the first solve had
STRONGER_LIFT = 100
UNEVEN_DICTIONARY = 1_000_000  # entries. On a larger uneven grid, rounding stops the dense solver too, after minutes
# Up to this many samples × atoms, the dense active set is the faster. A hybrid's search grows dear with its order.
FEW = 25_000
FEW_FOR_EACH_ORDER_OF_A_HYBRID = 35_000


def spline_solver(space: Splines, places: Places, measurements: int | None = None) -> Solver:
    """Knots for point samples. The dense active set takes other `measurements`, and what rounding leaves unproved."""
    parts = len(space.orders)
    atoms = parts * space.cells
    if measurements is not None:
        return DenseKnots(space, places)
    samples = len(places.node)
    knots = Knots(space, places)
    if min(samples, atoms) * atoms > largest_dictionary(places):
        return knots
    dense = DenseKnots(space, places)
    few = FEW if parts == 1 else FEW_FOR_EACH_ORDER_OF_A_HYBRID * max(space.orders)
    return Chain(dense, knots) if samples * atoms <= few else Chain(knots, dense)


def largest_dictionary(places: Places) -> int:
    """The most entries for which the dense solver is worth trying."""
    return MAX_DICTIONARY if _is_uniform(places) else UNEVEN_DICTIONARY


def _is_uniform(places: Places) -> bool:
    widths = places.ticks[1:] - places.ticks[:-1]
    return bool((widths == widths[0]).all())


def rough_spline_solver(space: Splines, places: Places, measurements: int | None = None) -> Solver:
    """For cross-validation, which needs no proof."""
    if measurements is None and len(places.node) * space.cells > FEW:
        return Knots(space, places, rough=True)
    return spline_solver(space, places, measurements)


@dataclass(frozen=True, eq=False)
class DenseKnots(Solver):
    """The dense active set. Of knots that fit alike, it takes the one nearest to the middle of its gap."""

    space: Splines
    places: Places

    finds_vertex = True

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        dislike = objective.remember("off centre", self.places.off_centre)
        return ActiveSet(dislike=np.tile(dislike, len(self.space.orders))).iterates(objective, lam, start, tol)


@dataclass(frozen=True, eq=False)
class Knots(Solver):
    space: Splines
    places: Places  # of the samples
    rough: bool = False  # if so, it stops once the predictions have settled, and seeks no proof

    finds_vertex = True

    @property
    def is_direct(self) -> bool:
        return self.rough

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("the knot method", L1)
        search = self._search(objective, lam)
        guess = self._guess(objective, search) if self._needs_guess(objective, search, start) else None
        jumps = self._at_nodes(start.jumps) if start else np.zeros(search.allowed.shape)
        if self.rough:
            quick = replace(_searchable(search), rough=True)
            rounds = quick.coarse_to_fine(jumps) if guess is None else islice(quick.rounds(guess), 1)
            yield self._iterate(*deque(rounds, maxlen=1).pop())
            return
        jumps = yield from self._solve(objective, search, jumps if guess is None else guess)
        if max(self.space.orders) > 1:
            # A piece at every node takes longer. But then each pull is solved for, and not summed across long gaps.
            careful = replace(search, moments=replace(search.moments, breaks=np.ones_like(search.moments.breaks)))
            jumps = yield from self._solve(objective, careful, _searchable(search).interior_jumps())
        if np.all(search.prices > STRONGER_LIFT**2 * _visible(search)):
            # Rounding may have turned away a knot that the samples can barely tell from the others. Drown it.
            yield from self._solve(objective, replace(search, lift=STRONGER_LIFT * search.lift), jumps)

    def _solve(self, objective: Objective, search: KnotSearch, jumps: Array) -> Generator[Iterate, None, Array]:
        """Search from these jumps, and then refine for as long as the caller asks. Returns the jumps that it found."""
        for count, (spline, pull) in enumerate(_searchable(search).coarse_to_fine(jumps), 1):
            if count % REPORT_EVERY == 0:
                yield replace(self._iterate(spline, pull), ready=False, steps=REPORT_EVERY)
        if np.any(search.prices < _visible(search)):
            spline = _repriced(search, spline)
            pull = search.pull(spline)
        best = replace(self._iterate(spline, pull), steps=count % REPORT_EVERY)
        yield best
        for _ in range(REFINEMENTS):
            best = self._refined(objective, search, spline, best)
            yield best
        return spline.jumps_at_nodes

    @cached_property
    def _jump_unit(self) -> Array:
        """The jump in the j-th derivative, when the coefficient of (x/spacing)ʲ jumps by 1."""
        return np.array([[factorial(order - 1) / self.space.spacing ** (order - 1)] for order in self.space.orders])

    def _search(self, objective: Objective, lam: float) -> KnotSearch:
        order = max(self.space.orders)
        moments = objective.remember(
            "moments", lambda: Moments.of_samples(self.places, objective.y, objective.weights, order)
        )
        jitter = objective.remember("jitter", lambda: 1 + JITTER * np.sin(np.arange(self.space.cells + 1)))
        return KnotSearch(
            moments=moments,
            degrees=np.array(self.space.orders) - 1,
            prices=lam / 2 * self._jump_unit * [[block.price] for block in blocks_of(objective.penalty)] * jitter,
            allowed=objective.remember("candidates", lambda: self._candidates(objective, moments)),
        )

    def _needs_guess(self, objective: Objective, search: KnotSearch, start: Iterate | None) -> bool:
        """It saves time below some price. On uneven cells it loses too many digits to pay so soon for a sum."""
        if self.rough and self.space.orders[0] == 1 and not _is_uniform(self.places):
            return False  # steps call for cells so narrow that the guess takes three times its usual steps
        is_quick = self.space.cells <= FEW_CELLS and (len(self.space.orders) == 1 or _is_uniform(self.places))
        if is_quick and not (start or self.rough):
            price = several_knots_price(search)
        else:
            price = objective.remember("crowding price", lambda: crowding_price(search, len(objective.y)))
        return bool(search.prices[-1, 0] < price)

    def _guess(self, objective: Objective, search: KnotSearch) -> Array:
        """Nearly the best jumps."""
        prices = 2 * np.maximum(search.prices[:, :1], SOLVABLE_PRICE) / self._jump_unit
        sizes = [self.space.cells + order - 1 for order in self.space.orders]
        jumps = self._at_nodes(guess_jumps(objective, prices.repeat(self.space.cells - 1), sizes))
        return jumps * is_needed(search.moments, search.degrees)

    def _at_nodes(self, jumps: Array) -> Array:
        """A row for each spline, and a column for each node. The two ends are never knots."""
        at_nodes = np.zeros((len(self.space.orders), self.space.cells + 1))
        at_nodes[:, 1:-1] = jumps.reshape(len(at_nodes), -1) / self._jump_unit
        return at_nodes

    def _iterate(self, spline: Candidate, pull: Array) -> Iterate:
        jumps = (spline.jumps_at_nodes[:, 1:-1] * self._jump_unit).ravel()
        c = self.space.from_pieces(spline.pieces.at_every_node(spline.z), jumps)
        dual = (2 * pull[:, 1:-1] / self._jump_unit).ravel()
        return Iterate(method="active set", c=c, jumps=jumps, dual=dual, balanced=True)

    def _refined(self, objective: Objective, search: KnotSearch, spline: Candidate, best: Iterate) -> Iterate:
        """Fit the residual with the same knots, and add that. It restores the digits that moments lose."""
        residual = objective.y - objective.H @ best.c
        of_values = self.places.moments(objective.weights * residual, max(self.space.orders))
        pieces = Pieces(replace(search.moments, of_values=of_values), spline.pieces.starts)
        rest = search.best_spline(pieces, spline.signs)
        change = self._iterate(rest, search.pull(rest))
        pull = 2 * (residual - objective.H @ change.c)
        return replace(change, c=best.c + change.c, jumps=best.jumps + change.jumps, pull=pull)

    def _candidates(self, objective: Objective, moments: Moments) -> Array:
        """Where each spline may have a knot. A step fits alike anywhere between two samples, so offer the middle."""
        allowed = np.ones((len(self.space.orders), self.space.cells + 1), bool)
        allowed[:, [0, -1]] = False
        if self.space.orders[0] == 1 and not moments.of_weights[0, :-1].all():
            allowed[0] = False
            allowed[0, self.places.middle_nodes(objective.weights)] = True
        return allowed


def _visible(search: KnotSearch) -> Array:
    return VISIBLE_PRICE * np.array([search.moments.scales**degree for degree in search.degrees.tolist()])


def _searchable(search: KnotSearch) -> KnotSearch:
    """With no price below what is visible. That makes them unequal, which must not lure in knots that only tie."""
    visible = _visible(search)
    if np.all(search.prices >= visible):
        return search
    allowed = search.allowed & is_needed(search.moments, search.degrees)
    return replace(search, prices=np.maximum(search.prices, visible), allowed=allowed)


def _repriced(search: KnotSearch, spline: Candidate) -> Candidate:
    """The spline at prices too low to search at. So near interpolation, no new knot is needed."""
    cheaper = search.best_spline(spline.pieces, spline.signs)
    vanishing = np.abs(cheaper.jumps) < VANISHING * np.abs(spline.jumps)
    invisible = np.abs(cheaper.jumps) * np.ptp(search.moments.ticks) ** search.degrees[:, None] < INVISIBLE
    return search.settle(
        spline.pieces, np.where(vanishing | invisible, 0, spline.signs), spline.jumps, len(spline.pieces.starts)
    )
