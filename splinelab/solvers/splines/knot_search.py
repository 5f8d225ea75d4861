"""Which nodes of a grid should be knots: an active-set search.

Given the knots and the signs of their jumps, the penalty is linear, and the best spline solves one banded system.
It is optimal if the residual's pull on a new knot, which is the residual summed N times, stays within the price at
every node. So each round lets in the worst offender between each two knots, and drops those whose sign comes out wrong.

A sum of splines of different orders is one piecewise polynomial in which different derivatives may jump.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

from ...inputs import Array
from .pieces import LIFT, Moments, Pieces

JITTER = 1e-9  # prices differ from node to node by this much, so that no two sets of knots tie
OFFENCE = 1 + 2 * JITTER  # a pull this many times its price is more than jitter and rounding
MAX_ROUNDS = 500


@dataclass(frozen=True, eq=False)
class Candidate:
    """The best spline with given knots and signs. Arrays have a column for each piece."""

    pieces: Pieces
    z: Array  # the polynomials
    mu: Array  # the residual's pull on each kind of jump
    signs: Array  # a row for each spline of the sum: ±1 at its knots, and 0 elsewhere
    jumps: Array  # likewise

    def on_grid(self, per_piece: Array) -> Array:
        """The same with a column for each cell."""
        per_cell = np.zeros((len(per_piece), self.pieces.cells))
        per_cell[:, self.pieces.starts] = per_piece
        return per_cell


@dataclass(frozen=True, eq=False)
class KnotSearch:
    """It minimises ½Σ weight·(f − y)² + Σ price·|jump|."""

    moments: Moments
    degrees: Array  # of each spline of the sum: the power of x whose coefficient may jump
    prices: Array  # a column, with a row for each spline
    allowed: Array  # a row for each spline: the cells that may start with a knot
    lift: float = LIFT

    def rounds(self, jumps: Array) -> Iterator[tuple[Candidate, Array]]:
        """From these jumps, yield ever better splines, each with its pull at every node."""
        signs = np.sign(jumps)
        lowest = np.inf
        seen = set()
        for _ in range(MAX_ROUNDS):
            starts = np.append(0, np.flatnonzero(signs.any(axis=0)))
            pieces = Pieces(self.moments, starts, self.lift)
            for reach in pieces.order, 4 * pieces.order, len(starts):  # from quick to sure
                spline = self._settle(pieces, signs[:, starts], jumps[:, starts], reach)
                if (value := self._value(spline)) < lowest:
                    break
            lowest = value
            pull = self.pull(spline)
            yield spline, pull

            jumps = spline.on_grid(spline.jumps)
            signs = np.sign(jumps)
            support = hash(signs.tobytes())
            offenders = self._offenders(pieces, np.where(self.allowed & (signs == 0), np.abs(pull), 0))
            if support in seen or not offenders.any():  # only rounding can bring a support back
                return
            seen.add(support)
            signs[offenders] = np.sign(pull[offenders])

    def best_spline(self, pieces: Pieces, signs: Array) -> Candidate:
        """As if the penalty were Σ price·sign·jump."""
        forces = np.zeros((pieces.order, signs.shape[1]))
        forces[self.degrees] = self.prices * signs * (1 + JITTER * np.sin(pieces.starts))
        priced = np.zeros(forces.shape, bool)
        priced[self.degrees] = signs != 0
        priced[:, 0] = True  # the first piece may be any polynomial, at no price
        z, mu = pieces.solve(priced, forces)
        return Candidate(pieces, z, mu, signs, np.where(signs != 0, pieces.jumps(z)[self.degrees], 0))

    def pull(self, spline: Candidate) -> Array:
        return spline.pieces.pull_at_every_node(spline.z, spline.mu)[self.degrees]

    def _settle(self, pieces: Pieces, signs: Array, jumps: Array, reach: int) -> Candidate:
        """Move from `jumps` towards the best spline until a jump reaches 0, drop that knot, and repeat.

        That never raises the objective. To save time, knots more than `reach` pieces apart move independently.
        """
        while True:
            spline = self.best_spline(pieces, signs)
            wrong = spline.jumps * signs < 0
            if not wrong.any():
                return spline
            room = np.divide(jumps, jumps - spline.jumps, out=np.ones(jumps.shape), where=wrong)
            step = minimum_filter1d(room.min(axis=0), 2 * reach + 1, mode="nearest")
            jumps = jumps + step * (spline.jumps - jumps)
            signs = np.where(wrong & (room == step), 0, signs)

    def _offenders(self, pieces: Pieces, size: Array) -> Array:
        """For each spline, the node of each piece that is pulled hardest, if that is above its price."""
        worst = np.maximum.reduceat(size, pieces.starts, axis=1).repeat(pieces.lengths, axis=1)
        return (size == worst) & (size > OFFENCE * self.prices)

    def _value(self, spline: Candidate) -> float:
        """Twice the objective, less Σ weight·y². The optimality conditions make it this short."""
        return float(np.sum(self.prices * np.abs(spline.jumps)) - spline.pieces.explained(spline.z))
