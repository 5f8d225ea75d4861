"""Which nodes of a grid should be knots: an active-set search.

Given the knots and the signs of their jumps, the penalty is linear, and the best spline solves one banded system.
It is optimal if the residual's pull on a new knot, which is the residual summed N times, stays within the price at
every node. So each round lets in the worst offender between each two knots, and drops those whose sign comes out wrong.

A sum of splines of different orders is one piecewise polynomial in which different derivatives may jump.
"""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.ndimage import minimum_filter1d

from ...inputs import Array
from .knot_path import interior_jumps
from .pieces import LIFT, Moments, Pieces

JITTER = 1e-9  # prices differ from node to node by this much, so that no two sets of knots tie
OFFENCE = 1 + 2 * JITTER  # a pull this many times its price is more than jitter and rounding
ROUGH_OFFENCE = 1.05  # a rough spline is the best one for prices that are within 5% of those asked for
MANY_KNOTS = 100  # with more, a rough search also stops once a round gains
SMALL_GAIN = 0.3  # less than this share of what the knots typically cost
MAX_ROUNDS = 100  # 50 is rare
# Where knots crowd, each new one shifts all the others. After a few rounds the interior-point method is the quicker.
FEW_ROUNDS = 4
RUN = 16  # knots in a row, over which their density is taken
CROWDED = 4  # samples to a knot
VERY_CROWDED = 2  # a rough search can put up with more: it waits until knots are as dense as this
WIDESPREAD = 0.02  # at this share of the nodes
# A fine grid is searched on a subset of its nodes, which grows where it must.
FIRST_SUBSET = 1024  # nodes. A round on fewer takes hardly less time
NODES_PER_KNOT = 8  # at least, in the first subset
FINER = 16  # a cell of the subset in which a node offends is cut into this many
WORTHWHILE = 6  # a subset saves no time unless the grid has this many times as many nodes


@dataclass(frozen=True, eq=False)
class Candidate:
    """The best spline with given knots and signs. Arrays have a column for each piece."""

    pieces: Pieces
    z: Array  # the polynomials
    mu: Array  # the residual's pull on each kind of jump
    signs: Array  # a row for each spline of the sum: ±1 at its knots, and 0 elsewhere
    jumps: Array  # likewise

    @cached_property
    def jumps_at_nodes(self) -> Array:
        """The same with a column for each node."""
        at_nodes = np.zeros((len(self.jumps), self.pieces.nodes))
        at_nodes[:, self.pieces.starts] = self.jumps
        return at_nodes


@dataclass(frozen=True, eq=False)
class KnotSearch:
    """It minimises ½Σ weight·(f − y)² + Σ price·|jump|."""

    moments: Moments
    degrees: Array  # of each spline of the sum: the power of x whose coefficient may jump
    prices: Array  # a row for each spline, and a column for each node
    allowed: Array  # likewise: where it may have a knot
    rough: bool = False  # if so, it stops once the predictions have settled
    lift: float = LIFT

    def coarse_to_fine(self, jumps: Array) -> Iterator[tuple[Candidate, Array]]:
        """As `rounds`, but search a subset of the nodes to the end before each look at all of them."""
        nodes = jumps.shape[1]
        chosen = self.moments.breaks | jumps.any(axis=0)
        chosen[:: math.ceil(nodes / max(FIRST_SUBSET, NODES_PER_KNOT * np.count_nonzero(chosen)))] = True
        chosen[-1] = True
        last_value = np.inf
        while WORTHWHILE * np.count_nonzero(chosen) < nodes:
            cells = Pieces(self.moments, np.flatnonzero(chosen))
            spline = self._best_on(cells, jumps)
            pull = self.pull(spline)
            yield spline, pull

            jumps = spline.jumps_at_nodes
            offenders = self._offenders(cells, pull, self.allowed & ~chosen).any(axis=0)
            value = self._value(spline)
            if not offenders.any() or self._is_near_enough(spline, gain=last_value - value):
                return
            last_value = value
            cut = np.logical_or.reduceat(offenders, cells.starts)
            chosen[cells.starts[cut] + cells.counts[cut] * np.arange(FINER)[:, None] // FINER] = True
            chosen |= offenders
        yield from self.helped_rounds(jumps)

    def helped_rounds(self, jumps: Array) -> Iterator[tuple[Candidate, Array]]:
        """As `rounds`, but start afresh from the interior-point method's jumps if progress is slow."""
        if not (self.rough and self._is_crowded(jumps)):
            for count, (spline, pull) in enumerate(self.rounds(jumps), 1):
                yield spline, pull
                if count == MAX_ROUNDS or (count >= FEW_ROUNDS and self._is_crowded(spline.jumps_at_nodes)):
                    break
            else:
                return
        yield from islice(self.rounds(self.interior_jumps()), 1 if self.rough else None)

    def interior_jumps(self) -> Array:
        return interior_jumps(self.moments, self.degrees, self.prices, self.allowed)

    def _is_crowded(self, jumps: Array) -> bool:
        """Steps do not count, as they never need to move."""
        knots = np.flatnonzero(jumps[self.degrees > 0].any(axis=0))
        if len(knots) <= RUN:
            return False
        firsts, lasts = knots[:-RUN], knots[RUN:]
        ticks, gaps = self.moments.ticks, self.moments.gaps
        samples_per_knot = (ticks[lasts] - ticks[firsts]) / np.minimum(gaps[firsts], gaps[lasts]) / RUN
        if self.rough:
            return bool(np.sum(samples_per_knot < VERY_CROWDED) > WIDESPREAD * len(ticks))
        return bool(np.any(samples_per_knot < CROWDED))

    def _best_on(self, cells: Pieces, jumps: Array) -> Candidate:
        """The best spline whose knots are among the starts of these cells."""
        subset = cells.starts
        coarse = replace(self, moments=cells.as_nodes(), prices=self.prices[:, subset], allowed=self.allowed[:, subset])
        spline, _ = deque(coarse.helped_rounds(jumps[:, subset]), maxlen=1).pop()
        return replace(spline, pieces=Pieces(self.moments, subset[spline.pieces.starts], self.lift))

    def rounds(self, jumps: Array) -> Iterator[tuple[Candidate, Array]]:
        """From these jumps, yield ever better splines, each with its pull at every node."""
        signs = np.sign(jumps)
        lowest = np.inf
        seen = set()
        for _ in range(MAX_ROUNDS):
            starts = (signs.any(axis=0) | self.moments.breaks).nonzero()[0]
            pieces = Pieces(self.moments, starts, self.lift)
            for reach in pieces.order, 4 * pieces.order, len(starts):  # from quick to sure
                spline = self.settle(pieces, signs[:, starts], jumps[:, starts], reach)
                if (value := self._value(spline)) < lowest:
                    break
            gain = lowest - value
            lowest = value
            pull = self.pull(spline)
            yield spline, pull

            jumps = spline.jumps_at_nodes
            signs = np.sign(jumps)
            support = hash(signs.tobytes())
            offenders = self._offenders(pieces, pull, self.allowed & (signs == 0))
            if support in seen or not offenders.any():  # only rounding can bring a support back
                return
            if self._is_near_enough(spline, gain):
                return
            seen.add(support)
            signs[offenders] = np.sign(pull[offenders])

    def best_spline(self, pieces: Pieces, signs: Array) -> Candidate:
        """As if the penalty were Σ price·sign·jump."""
        is_knot = signs != 0
        forces = np.zeros(pieces.b.shape)
        forces[self.degrees] = self.prices.take(pieces.starts, axis=1) * signs
        priced = np.zeros(pieces.b.shape, bool)
        priced[self.degrees] = is_knot
        z, mu = pieces.solve(priced, forces)
        return Candidate(pieces, z, mu, signs, np.where(is_knot, pieces.jumps(z)[self.degrees], 0.0))

    def pull(self, spline: Candidate) -> Array:
        return spline.pieces.pull_at_every_node(spline.z, spline.mu)[self.degrees]

    def settle(self, pieces: Pieces, signs: Array, jumps: Array, reach: int) -> Candidate:
        """Move from `jumps` towards the best spline until a jump reaches 0, drop that knot, and repeat.

        That never raises the objective. To save time, knots more than `reach` pieces apart move independently.
        """
        while True:
            with np.errstate(over="ignore", invalid="ignore"):
                spline = self.best_spline(pieces, signs)
            overflowed = ~np.isfinite(spline.jumps)  # in a long run of knots that the samples cannot tell apart
            if overflowed.any():
                signs = np.where(overflowed, 0, signs)
                continue
            wrong = spline.jumps * signs < 0
            if not wrong.any():
                return spline
            room = np.divide(jumps, jumps - spline.jumps, out=np.ones(jumps.shape), where=wrong)
            step = minimum_filter1d(room.min(axis=0), 2 * reach + 1, mode="nearest")
            jumps = jumps + step * (spline.jumps - jumps)
            signs = np.where(wrong & (room == step), 0, signs)

    def _offenders(self, pieces: Pieces, pull: Array, eligible: Array) -> Array:
        """For each spline, the eligible node of each stretch that is pulled hardest, if that is above its price.

        A stretch is a piece. Steps hardly disturb each other, so their pieces are also cut where the pull changes sign.
        """
        size = np.abs(pull) / self.prices * eligible
        opens = np.zeros(size.shape, bool)
        if pieces.order == 1:
            opens[:, 1:] = pull[:, 1:] * pull[:, :-1] < 0
        opens[:, pieces.starts] = True
        firsts = opens.ravel().nonzero()[0]
        lengths = np.concatenate([firsts[1:], [size.size]]) - firsts
        worst = np.maximum.reduceat(size.ravel(), firsts).repeat(lengths).reshape(size.shape)
        return (size == worst) & (size > (ROUGH_OFFENCE if self.rough else OFFENCE))

    def _is_near_enough(self, spline: Candidate, gain: float) -> bool:
        """Among many knots some node always offends, long after the predictions have settled."""
        costs = (self.prices[:, spline.pieces.starts] * np.abs(spline.jumps))[spline.signs != 0]
        return self.rough and len(costs) > MANY_KNOTS and bool(gain < SMALL_GAIN * len(costs) * np.median(costs))

    def _value(self, spline: Candidate) -> float:
        """Twice the objective, less Σ weight·y². The optimality conditions make it this short."""
        prices = self.prices.take(spline.pieces.starts, axis=1)
        return float(np.vdot(prices, np.abs(spline.jumps)) - spline.pieces.explained(spline.z))
