"""Mehrotra's interior-point method for ‖Hc − y‖² + Σ_e price_e·|(Lc)_e|.

Write Lc = x₊ − x₋ with x ≥ 0, and let the multipliers p have slacks s = (price − p, price + p) ≥ 0. At the
optimum 2Hᵀ(Hc − y) + Lᵀp = 0 and x·s = 0. Newton's method follows x·s = μ down to μ = 0, and each of its steps
is one factorisation of 2HᵀH + LᵀDL.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..inputs import Array
from .admm import ADMM
from .base import Solver
from .iterate import Certified, Iterate
from .mehrotra import SIDES, Step, mehrotra
from .objective import Objective, norm
from .penalties import L1

MAX_STEPS = 60
SMALLEST_LAM = 1e-10  # for y of size 1. With a smaller λ the linear systems are singular
FOLD = 1e-6  # an entry of Lc above this, for y of unit size, is a real one


class Point(NamedTuple):
    c: Array
    x: Array  # shape (2, rows of L)
    s: Array

    @property
    def p(self) -> Array:
        return (self.s[1] - self.s[0]) / 2

    @property
    def complementarity(self) -> float:
        return float(np.vdot(self.x, self.s))

    @property
    def relative_gap(self) -> float:
        """Measured against the penalty alone: at small λ the misfit would hide a penalty that is far too large."""
        return self.complementarity / (self.s.mean() * max(self.x.sum(), 1))


def start_point(objective: Objective, lam: float) -> Point:
    """A few ADMM iterations cost as much as two Newton steps, and save about five."""
    early = next(islice(ADMM().iterates(objective, lam, None, 0.0), 15, None))
    c = early.c
    p = early.dual
    Lc = objective.L @ c
    x = np.maximum(SIDES * Lc, 0) + 0.15 * np.abs(Lc).mean() + 1e-12
    return Point(c, x, np.maximum(lam, np.abs(p) + 0.1 * lam) - SIDES * p)


def newton_step(objective: Objective, prices: Array | float, point: Point) -> Point:
    (c, x, s), L, Lt = point, objective.L, objective.Lt
    ratio, price_gap = x / s, prices - (s[0] + s[1]) / 2
    D = 1 / (ratio[0] + ratio[1])
    gradient = 2 * (objective.Ht @ objective.weighted(objective.H @ c - objective.y)) + Lt @ point.p
    mismatch, to_zero = L @ c - x[0] + x[1], -x - ratio * price_gap

    def direction(target: Array | float) -> Step:
        free = to_zero + target / s  # dx is this ± (x/s)·dp
        pull = mismatch - free[0] + free[1]
        dc = objective.normal.solve(D, -gradient - Lt @ (D * pull))
        dp = SIDES * (D * (L @ dc + pull))
        return free + ratio * dp, price_gap - dp, dc

    length, (dx, ds, dc) = mehrotra(x, s, direction, recentre=True)
    return Point(c + length * dc, x + length * dx, s + length * ds)


def folds_of(objective: Objective, point: Point) -> Array:
    """Lc, without the entries that are on their way to 0: those that are smaller than their slack."""
    Lc, slack = objective.L @ point.c, np.minimum(*point.s) / point.s.mean()
    return np.where(np.abs(Lc) > FOLD + slack * np.abs(Lc).mean(), Lc, 0.0)


def follow_path(objective: Objective, prices: Array | float, point: Point, gap: float) -> Iterator[Point]:
    """Take Newton steps until the relative gap is below `gap`."""
    for _ in range(MAX_STEPS):
        point = newton_step(objective, prices, point)
        yield point
        if point.relative_gap < gap:
            return


@dataclass(frozen=True)
class InteriorPoint(Solver):
    """For an ℓ1 penalty. It converges to the centre of the solution set, which is its least sparse member."""

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("the interior-point method", L1)
        lam = max(lam, SMALLEST_LAM)
        # The test costs a factorisation, so ask only when λ is large for the data.
        if lam > 0.02 * np.abs(objective.Ht @ objective.weighted(objective.y)).sum():
            c, p = objective.flat
            if lam >= np.abs(p).max() and norm(objective.H @ c) ** 2 <= tol * objective.total(objective.y**2):
                yield Iterate(method="interior point", c=0 * c, jumps=0 * p, dual=p, balanced=True, steps=0)
                return
        restart = start_point(objective, lam)
        for point in follow_path(objective, lam, restart, 1e-14):
            if point.relative_gap > 1e-4:  # still far enough from the boundary to head for a nearby problem's optimum
                restart = point
            jumps = folds_of(objective, point)
            ready = point.relative_gap <= 30 * tol
            yield Iterate(method="interior point", c=point.c, jumps=jumps, dual=point.p, ready=ready, memory=restart)


def interior_point(objective: Objective, lam: float, tol: float = 1e-6) -> Iterator[Certified]:
    """Each iterate of InteriorPoint, until one is proved to be within `tol` of the optimum."""
    return InteriorPoint().run(objective, lam, None, tol)
