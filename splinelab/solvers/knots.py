"""Exact sparse splines from point samples: an active set on the knots, in time that grows linearly.

Given the knots and the signs of their jumps, the penalty is linear, and the best spline solves one banded system.
It is optimal if the residual's pull on a new knot, which is the residual summed N times, stays within ±λ at every
node. So each round lets in the worst offender between each two knots, and drops those whose sign comes out wrong.

A sum of splines of different orders is one piecewise polynomial in which different derivatives may jump.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import factorial
from typing import Protocol

import numpy as np
from scipy.ndimage import minimum_filter1d

from ..inputs import Array
from .active_set import MAX_DICTIONARY, ActiveSet, check_dictionary
from .base import Chain, Solver
from .iterate import Iterate
from .objective import Objective
from .penalties import L1, blocks_of
from .pieces import Moments, Pieces

OFFENCE = 1 + 1e-9  # a pull this many times its price is more than rounding
VISIBLE_PRICE = 1e-9  # of what one sample can pull on the next knot. Below it, rounding would choose the knots
TIE_BREAK = 0.3  # of a cell. It parts two nodes that are equally near the middle of a gap
MAX_ROUNDS = 1000
REPORT_EVERY = 16  # rounds. Writing a spline out on the grid takes as long as several of them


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
    if len(samples.y) * atoms > MAX_DICTIONARY:
        return Knots(space, x)
    dense = ActiveSet(dislike=np.tile(off_centre(x, space.cells), len(space.orders)))
    return dense if samples.points is None else Chain(Knots(space, x), dense)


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
        space = self.space
        degrees = np.array(space.orders) - 1
        moments = objective.remember(
            "moments",
            lambda: Moments.of_samples(self.x, objective.y, objective.weights, space.cells, max(space.orders)),
        )
        # In cells, a jump of 1 in the coefficient of xʲ is this jump in the j-th derivative.
        jump_unit = np.array([[factorial(j) / space.spacing**j] for j in degrees])
        prices = lam / 2 * jump_unit * [[block.price] for block in blocks_of(objective.penalty)]
        search = _Search(moments, degrees, objective.remember("candidates", lambda: self._candidates(objective)))
        if start is not None:
            search.jumps[:, 1:] = start.jumps.reshape(len(degrees), -1) / jump_unit

        def iterate(rounds: int, ready: bool) -> Iterate:
            jumps = (search.jumps[:, 1:] * jump_unit).ravel()
            return Iterate(
                method="active set",
                c=space.from_pieces(search.pieces.in_every_cell(search.z), jumps),
                jumps=jumps,
                dual=(2 * search.pull[:, 1:] / jump_unit).ravel(),
                balanced=True,
                ready=ready,
                steps=rounds,
            )

        gap = space.cells / np.count_nonzero(moments.of_weights[0])  # between samples, in cells
        visible = np.maximum(prices, VISIBLE_PRICE * gap ** degrees[:, None])
        with suppress(np.linalg.LinAlgError):
            for count, _ in enumerate(search.rounds(visible), 1):
                if count % REPORT_EVERY == 0:
                    yield iterate(REPORT_EVERY, ready=False)
            if np.any(prices < visible):  # so near interpolation the knots no longer change
                search.reprice(prices)
            yield iterate(count % REPORT_EVERY, ready=True)

    def _candidates(self, objective: Objective) -> Array:
        """Where each spline may have a knot. A step fits alike anywhere between two samples, so offer the middle."""
        allowed = np.ones((len(self.space.orders), self.space.cells), bool)
        allowed[:, 0] = False
        if self.space.orders[0] == 1:
            x = np.sort(self.x[objective.weights > 0])
            cell = np.minimum(x.astype(int), self.space.cells - 1)
            left = np.flatnonzero(cell[1:] > cell[:-1])
            middles = np.round((x[left] + x[left + 1] + TIE_BREAK) / 2).astype(int)
            allowed[0] = False
            allowed[0, middles.clip(cell[left] + 1, cell[left + 1])] = True
        return allowed


class _Search:
    """`jumps` and `pull` have a row for each spline and a column for each cell. Prices are half of λ, as is the pull."""

    pieces: Pieces  # between the knots of the present round
    z: Array  # the polynomial on each
    pull: Array

    def __init__(self, moments: Moments, degrees: Array, allowed: Array) -> None:
        self.moments = moments
        self.degrees = degrees
        self.allowed = allowed
        self.jumps = np.zeros(allowed.shape)

    def rounds(self, prices: Array) -> Iterator[None]:
        signs = np.sign(self.jumps)
        best = np.inf
        seen = set()
        for _ in range(MAX_ROUNDS):
            starts = np.append(0, np.flatnonzero(signs.any(axis=0)))
            self.pieces = Pieces(self.moments, starts)
            offered = signs[:, starts]
            for reach in self.pieces.order, 4 * self.pieces.order, len(starts):  # from quick to sure
                found, mu = self._settle(offered, prices, self.jumps[:, starts], reach)
                value = self._value(found, prices)
                if value < best:
                    break
            best = value
            self._accept(found, mu)
            yield

            signs = np.sign(self.jumps)
            support = hash(signs.tobytes())
            offenders = self._offenders(prices)
            if support in seen or not offenders.any():  # only rounding can bring a support back
                return
            seen.add(support)
            signs[offenders] = np.sign(self.pull[offenders])

    def reprice(self, prices: Array) -> None:
        self._accept(*self._best_spline(np.sign(self.jumps[:, self.pieces.starts]), prices))

    def _accept(self, found: Array, mu: Array) -> None:
        self.jumps = np.zeros(self.jumps.shape)
        self.jumps[:, self.pieces.starts] = found
        self.pull = self.pieces.pull_at_every_node(self.z, mu)[self.degrees]

    def _offenders(self, prices: Array) -> Array:
        """For each spline, the node between each two knots that is pulled hardest, if that is above its price."""
        size = np.where(self.allowed & (self.jumps == 0), np.abs(self.pull), 0)
        worst = np.maximum.reduceat(size, self.pieces.starts, axis=1).repeat(self.pieces.lengths, axis=1)
        return (size == worst) & (size > OFFENCE * prices)

    def _best_spline(self, signs: Array, prices: Array) -> tuple[Array, Array]:
        """Its jumps and its μ, if the penalty were Σ price·sign·jump."""
        forces = np.zeros((self.pieces.order, signs.shape[1]))
        forces[self.degrees] = prices * signs
        priced = np.zeros(forces.shape, bool)
        priced[self.degrees] = signs != 0
        priced[:, 0] = True  # the first piece may be any polynomial, at no price
        self.z, mu = self.pieces.solve(priced, forces)
        return np.where(signs != 0, self.pieces.jumps(self.z)[self.degrees], 0), mu

    def _value(self, found: Array, prices: Array) -> float:
        """The objective less Σ weight·y², at a best spline."""
        return float(np.sum(prices * np.abs(found)) - self.pieces.explained(self.z))

    def _settle(self, signs: Array, prices: Array, jumps: Array, reach: int) -> tuple[Array, Array]:
        """Move from `jumps` towards the best spline until a jump reaches 0, drop that knot, and repeat.

        That never raises the objective. To save time, knots more than `reach` pieces apart move independently.
        """
        while True:
            found, mu = self._best_spline(signs, prices)
            wrong = found * signs < 0
            if not wrong.any():
                return found, mu
            room = np.divide(jumps, jumps - found, out=np.ones(jumps.shape), where=wrong)
            step = minimum_filter1d(room.min(axis=0), 2 * reach + 1, mode="nearest")
            jumps = jumps + step * (found - jumps)
            signs = np.where(wrong & (room == step), 0, signs)
