"""Exact regression among broken lines, by an active set on the knots and on the pieces that lie at a slope limit.

    minimise  Σ weight·(z − y)² + bend_price·Σ|jump of the slope| + limit_price·B,  with every |slope| ≤ B

covers TV2 (B is infinite), TV2 with a limit (B is given), and Lipschitz regression (bends are free, B is unknown).
Each round has two halves. `Forces` loosens the line where the residual pulls too hard, and `settled` moves it to the
best line that this allows. Both work on whole pieces, whose samples are pooled, so the time grows linearly.
The rounds reach the optimum from any first line, and a good `first_guess` only saves some.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import minimum_filter1d

from ...inputs import Array
from ..base import Solver
from ..iterate import Iterate
from ..objective import Objective
from ..penalties import L1
from .first_lines import first_guess, flat_line, straight_line
from .line_forces import Forces
from .slope_penalties import LimitedL1, MaxNorm
from .straight_pieces import Groups, Line, Pattern, Terms, best_line

MAX_ROUNDS = 300  # ten times what 200,000 samples need
REPORT_EVERY = 4  # rounds. Writing out the dual point takes a good part of one
REACH = 3  # pieces. A change to one piece is hardly felt further away than this
CROWD = 100_000  # nodes. Among this many, some far pieces do interact, and spoil a whole round
PATIENCE = 20  # solves. A start that needs more is creeping along node by node, and the flat line is quicker
STRAIGHT = 1e-14  # a knot that lifts the line by less than this, for y of size 1, is only rounding
LIGHTEST = 1e-13  # of the largest weight. A lighter node would vanish from its piece's sums, and be left undetermined


def _margins(line: Line) -> Array:
    """What must stay at least 0, for each piece: sign·jump at its left end, B − slope, and B + slope."""
    margins = np.zeros((3, len(line.slopes)))
    margins[0, 1:] = line.pattern.signs[1:-1] * (line.slopes[1:] - line.slopes[:-1])
    if line.limit < math.inf:
        margins[1] = line.limit - line.slopes
        margins[2] = line.limit + line.slopes
    if line.limit < 0:  # the free pieces will stop B on its way there
        margins[1:, line.pattern.pins != 0] = 0
    return margins


def settled(line: Line, nodes: Groups, terms: Terms, reach: int, patience: int | None = None) -> Line | None:
    """Move towards the best line of this pattern until a margin reaches 0, drop that knot or pin that piece, repeat.

    That never raises the objective. To save time, pieces that are more than `reach` apart move independently.
    Returns None if B would end below 0, if `patience` solves are not enough, or if rounding breaks one.
    """
    pattern = line.pattern
    pieces = nodes.pooled(pattern.ends[:-1])
    margins = np.maximum(_margins(line), 0)
    for _ in range(patience or 2 * len(pattern.ends)):  # each pass drops a knot or pins a piece
        try:
            best = best_line(pattern, pieces, nodes.x, terms)
        except np.linalg.LinAlgError:
            return None
        goals = _margins(best)
        crossing = goals < 0
        if not crossing.any():
            return best if best.limit >= 0 else None
        room = np.divide(margins, margins - goals, out=np.ones(goals.shape), where=crossing)
        steps = minimum_filter1d(room.min(axis=0), 2 * reach + 1, mode="nearest")
        margins += steps * (goals - margins)
        straight, rising, falling = crossing & (room == steps)

        pins = pattern.pins.copy()
        pins[rising] = 1
        pins[falling] = -1
        straight[1:] |= pins[1:] * pins[:-1] > 0
        kept = np.concatenate([~straight, [True]]).nonzero()[0]
        if len(kept) <= len(pins):
            pieces = pieces.pooled(kept[:-1])
            margins = margins.take(kept[:-1], axis=1)
            pins = np.sign(np.add.reduceat(pins, kept[:-1]))
        pattern = Pattern(ends=pattern.ends[kept], signs=pattern.signs[kept], pins=pins)
    return None


def _first_line(nodes: Groups, terms: Terms, earlier: object) -> Line | None:
    """None if an unknown limit is not worth its price."""
    start = first_guess(nodes, terms, earlier)
    line = settled(start, nodes, terms, REACH, PATIENCE) if start else None
    return line or settled(flat_line(nodes, terms), nodes, terms, REACH)


def rounds(nodes: Groups, terms: Terms, earlier: object) -> Iterator[tuple[Forces, bool]]:
    """Each round's line with the forces on it, and whether it is the last."""
    line = _first_line(nodes, terms, earlier) if terms.limit != 0 else None
    if line is None:  # no slope at all
        yield Forces(straight_line(nodes, 0.0), nodes, replace(terms, limit=0.0)), True
        return

    reach = REACH if len(nodes.x) < CROWD else 2 * REACH
    forces = Forces(line, nodes, terms)
    for _ in range(MAX_ROUNDS):
        loosened = forces.loosened()
        if loosened is None:
            break
        yield forces, False
        previous = forces.value
        line = settled(loosened, nodes, terms, reach)
        if line is not None:
            forces = Forces(line, nodes, terms)
        if forces.value >= previous:
            if reach > len(loosened.slopes):  # all the pieces moved together, so only rounding can have stopped them
                break
            reach *= 4  # the pieces were not independent after all
    yield forces, True


def _jumps(line: Line, x: Array) -> Array:
    """At every inner node."""
    lengths = np.diff(x[line.pattern.ends])
    at_knots = np.diff(line.slopes)
    real = np.abs(at_knots) * np.maximum(lengths[1:], lengths[:-1]) > STRAIGHT
    jumps = np.zeros(len(x))
    jumps[line.pattern.ends[1:-1][real]] = at_knots[real]
    return jumps[1:-1]


@dataclass(frozen=True, eq=False)
class BrokenLine(Solver):
    """c holds the values at the nodes, and H picks out a node for each sample of positive weight.

    Lc holds the jumps of the slope for L1, the slopes for MaxNorm, and first the jumps then the slopes for LimitedL1.
    """

    x: Array  # the nodes, increasing

    finds_vertex = True

    @property
    def unit(self) -> float:
        """Inside, positions are divided by this. A power of 2 leaves the smallest gaps exact."""
        return 2.0 ** round(math.log2(self.x[-1] - self.x[0]))

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        nodes = self._nodes(objective)
        terms = self._terms(objective, lam)
        waiting = 0
        for forces, last in rounds(nodes, terms, start.memory if start else None):
            waiting += 1
            # The last rounds only shift knots by a node or two, which a caller who loosens `tol` can do without.
            ready = last or (tol > self.tolerance and np.abs(forces.P).max() < (1 + tol) * terms.bend_price)
            if ready or waiting == REPORT_EVERY:
                yield self._iterate(objective, forces, ready=ready, steps=waiting)
                waiting = 0

    def flat_lam(self, objective: Objective) -> float:
        """A λ from which on the solution is one piece: the size of the forces that hold that piece straight."""
        nodes = self._nodes(objective)
        limit = self._terms(objective, 1.0).limit
        if limit is None:
            _, on_slopes = Forces(straight_line(nodes, 0.0), nodes, Terms(limit=0.0)).dual()
            return self.unit * MaxNorm().dual_norm(on_slopes)
        line = straight_line(nodes, limit)
        unpinned = replace(line, pattern=replace(line.pattern, pins=np.zeros(1)))  # the limit pushes evenly
        return self.unit * L1().dual_norm(Forces(unpinned, nodes, Terms()).P)

    def _nodes(self, objective: Objective) -> Groups:
        """The samples at one node count as their mean, with their total weight."""

        def pool() -> Groups:
            weight = objective.Ht @ objective.weights
            y = objective.Ht @ objective.weighted(objective.y) / weight
            weight = np.maximum(weight, LIGHTEST * weight.max())
            none = np.zeros(len(y))
            return Groups(weight=weight, x=self.x / self.unit, along=none, y=y, xx=none, xy=none)

        return objective.remember("nodes", pool)

    def _terms(self, objective: Objective, lam: float) -> Terms:
        price = lam / self.unit
        match objective.penalty:
            case LimitedL1(limit=limit):
                return Terms(bend_price=price, limit=limit * self.unit)
            case MaxNorm():
                return Terms(limit_price=price, limit=None) if price else Terms()
        objective.require("the broken-line method", L1)
        return Terms(bend_price=price)

    def _iterate(self, objective: Objective, forces: Forces, ready: bool, steps: int) -> Iterate:
        line = forces.line
        jumps = _jumps(line, forces.nodes.x) / self.unit
        slopes = line.slopes.repeat(line.pattern.counts) / self.unit
        on_jumps, on_slopes = forces.dual()
        match objective.penalty:
            case LimitedL1(limit=limit):
                rows = np.concatenate([jumps, slopes.clip(-limit, limit)])
                dual = np.concatenate([on_jumps, on_slopes])
            case MaxNorm():
                rows = slopes
                dual = on_slopes
            case _:
                rows = jumps
                dual = on_jumps
        return Iterate(
            method="active set",
            c=forces.z,
            jumps=rows,
            dual=dual * self.unit,
            balanced=True,
            ready=ready,
            steps=steps,
            memory=line,
        )
