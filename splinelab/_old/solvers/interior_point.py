"""Mehrotra's interior-point method for ‖Hc − y‖² + Σ_e price_e·|(Lc)_e|.

Write Lc = x₊ − x₋ with x ≥ 0, and let the multipliers p have slacks s = (price − p, price + p) ≥ 0. At the
optimum 2Hᵀ(Hc − y) + Lᵀp = 0 and x·s = 0. Newton's method follows x·s = μ down to μ = 0, and each of its steps
is one factorisation of 2HᵀH + LᵀDL.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...inputs import Array
from .admm import RHO_PER_LAM, admm_updates
from .mehrotra import SIDES, Step, mehrotra
from .objective import Iterate, Objective, within

MAX_STEPS = 60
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
    c, _, _, p = next(islice(admm_updates(objective, lam, RHO_PER_LAM * lam), 15, None))
    Lc = objective.L @ c
    x = np.maximum(SIDES * Lc, 0) + 0.15 * np.abs(Lc).mean() + 1e-12
    return Point(c, x, np.maximum(lam, np.abs(p) + 0.1 * lam) - SIDES * p)


def newton_step(objective: Objective, prices: Array | float, point: Point) -> Point:
    (c, x, s), L, Lt = point, objective.L, objective.Lt
    ratio, price_gap = x / s, prices - (s[0] + s[1]) / 2
    D = 1 / (ratio[0] + ratio[1])
    gradient = 2 * (objective.Ht @ (objective.H @ c - objective.y)) + Lt @ point.p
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


def interior_point(objective: Objective, lam: float, tol: float = 1e-6) -> Iterator[Iterate]:
    """Converges to the centre of the solution set, which is its least sparse member."""
    objective.require_l1("the interior-point method")
    # The test costs a factorisation, so ask only when λ is large for the data.
    if lam > 0.02 * np.abs(objective.Ht @ objective.y).sum() and objective.zero_is_optimal(lam, tol):
        value, p = float(objective.y @ objective.y), objective.flat_dual
        yield Iterate(np.zeros(objective.L.shape[1]), 0 * p, p, value, value, True, 0, "interior point")
        return
    restart, bound = start_point(objective, lam), 0.0
    for count, point in enumerate(follow_path(objective, lam, restart, 1e-14), 1):
        if point.relative_gap > 1e-4:  # still far enough from the boundary to head for a nearby problem's optimum
            restart = point
        value, bound = objective(point.c, lam), max(bound, objective.bound(point.c, point.p, lam))
        converged = within(value, bound, tol, objective.y) and point.relative_gap <= 30 * tol
        jumps = folds_of(objective, point)
        yield Iterate(point.c, jumps, point.p, value, bound, converged, count, "interior point", restart=restart)
        if converged:
            return
