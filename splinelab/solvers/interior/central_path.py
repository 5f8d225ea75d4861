"""The Newton steps of the interior-point method, for Σ weights·(Hc − y)² + Σ_e price_e·|(Lc)_e|.

Split Lc = x₊ − x₋ into two positive parts, so that the penalty is price·(x₊ + x₋). Each row of L has a multiplier p
between −price and price, which leaves the slacks s₊ = price − p and s₋ = price + p. At the optimum

    2HᵀW(y − Hc) = Lᵀp      the penalty holds c back as hard as the samples pull it,
    Lc = x₊ − x₋,
    x·s = 0                 so a row can be non-zero only where its multiplier has reached the price.

With x·s = μ in place of the last equation, the solutions form a smooth curve, the central path. Newton's method follows
it down to μ = 0. Once dx and ds are eliminated, each step solves

    2HᵀWH·dc + Lᵀ·dp = force,      L·dc − dp/d = stretch,      with d = 1/(x₊/s₊ + x₋/s₋).

So each row of L acts as a spring of stiffness d. It stiffens where Lc is going to 0, and gives way elsewhere.
The last rows of L may be true springs, which cost stiffness·(Lc)²/2. For those, p = stiffness·Lc.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...inputs import Array
from ..admm import RELAXATION
from ..algebra.augmented import MAX_BANDWIDTH, AugmentedMatrix
from ..objective import STIFF, Objective
from ..operators import as_sparse
from .mehrotra import SIDES, Step, mehrotra

MAX_STEPS = 60  # 10 is usual, and 40 is rare
FOLD = 1e-6  # of the expected size of a jump: an entry of Lc below this is not worth counting
SURELY_REAL = 30  # times √gap, of the mean jump. One this large is real, even if its price is too low to be felt
FLATTENING_STEPS = 3  # each gains up to six digits
TOLERABLE = 0.1  # of the duality gap: how much of it rounding may add in one step

# The start comes from ADMM. These were tuned on surfaces, and halving or doubling any costs under a step.
RHO_PER_PRICE = 10.0  # for jumps of size 1
PADDING = 0.1  # of the mean jump: how far x starts from 0
MARGIN = 0.25  # of the price: how far the p of a small jump starts from its limits


@dataclass(frozen=True, kw_only=True, eq=False)
class Point:
    c: Array
    p: Array
    x: Array  # x₊ and x₋, as two rows
    s: Array  # s₊ and s₋. Computing them from p would lose the digits of those that are nearly 0
    Lc: Array
    force: Array  # 2HᵀW(y − Hc) − Lᵀp
    misfit: float

    @property
    def gap(self) -> float:
        """The duality gap, once the force is 0."""
        return float(np.vdot(self.x, self.s))


@dataclass(frozen=True, kw_only=True, eq=False)
class CentralPath:
    """`start` gives a first point, `follow` takes the Newton steps, and `jumps` reads off the answer."""

    objective: Objective
    prices: Array  # of the first rows of L
    springs: Array  # the stiffness of the others, if there are any
    jump_size: float  # how large a non-zero entry of Lc is expected to be
    flat_misfit: float  # the misfit with no jump, which the objective cannot exceed at its optimum
    recentre: bool = True  # as in `mehrotra`

    def start(self, warm_up: int) -> Point:
        """A point well inside the limits, near where `warm_up` iterations of ADMM lead."""
        rows = len(self.prices)
        c, p = self._admm(warm_up)
        Lc = (self.objective.L @ c)[:rows]
        mean = np.abs(Lc).mean() or self.jump_size / rows
        x = np.maximum(SIDES * Lc, 0) + PADDING * mean
        # A large x gets a small slack, as on the path, where all the products x·s are equal.
        limit = (1 - MARGIN * mean / (mean + np.abs(Lc))) * self.prices
        p[:rows] = p[:rows].clip(-limit, limit)
        return self._point(c, p, x, s=self.prices - SIDES * p[:rows])

    def _admm(self, iterations: int) -> tuple[Array, Array]:
        """c and p from the updates of admm.py, with a ρ for each price. All the iterations share one factorisation."""
        objective = self.objective
        rows = len(self.prices)
        threshold = self.jump_size / RHO_PER_PRICE  # price/ρ
        d = np.concatenate([self.prices / threshold, self.springs])
        data = 2 * (objective.Ht @ objective.weighted(objective.y))
        c = np.zeros(objective.L.shape[1])
        Lc = np.zeros(len(d))
        target = np.zeros(len(d))  # where each spring is at rest
        v = np.zeros(rows)  # u + w
        for _ in range(iterations):
            w = v.clip(-threshold, threshold)
            u = v - w
            target[:rows] = u - w
            c = objective.normal.solve(d, data + objective.Lt @ (d * target))
            Lc = objective.L @ c
            v += RELAXATION * (Lc[:rows] - u)
        return c, d * (Lc - target)

    def moved_here(self, point: Point) -> Point:
        """A point of the path for other prices, with its multipliers scaled to these."""
        factors = self.prices / point.s.mean(axis=0)
        p = point.p.copy()
        p[: len(factors)] *= factors
        return self._point(point.c, p, point.x, factors * point.s)

    def flat(self) -> tuple[Array, Array]:
        """The best c with Lc = 0, and its multipliers. Stiff springs nearly give them, and Newton steps the rest."""
        c, p = self.objective.flat
        d = np.full(len(p), STIFF * len(self.objective.y) / self.objective.jump_size**2)
        for _ in range(FLATTENING_STEPS):
            force = self._force(self.objective.y - self.objective.H @ c, p)
            dc, dp = self._by_normal_equations(d, force, -(self.objective.L @ c))
            c = c + dc
            p = p + dp
        return c, p

    def follow(self, point: Point, until: float, tol: float = 1e-6) -> Iterator[Point]:
        """Take Newton steps until the relative gap is below `until`, or rounding leaves no step to take.

        The normal equations are the faster, so they serve until their errors would spoil a proof to within `tol`.
        """
        augmented = None
        for _ in range(MAX_STEPS):
            try:
                following, error = self._newton_step(point, augmented)
                tolerable = TOLERABLE * max(point.gap, tol * self.value(following)) + self.objective.negligible(0.0)
                if error > tolerable and augmented is None and self._augmented.bandwidth <= MAX_BANDWIDTH:
                    augmented = self._augmented
                    following, _ = self._newton_step(point, augmented)
            except ArithmeticError:
                return
            point = following
            yield point
            if self.relative_gap(point) < until:
                return

    def value(self, point: Point) -> float:
        """The objective, without the springs' share."""
        return point.misfit + float(self.prices @ np.abs(point.Lc[: len(self.prices)]))

    def relative_gap(self, point: Point) -> float:
        """Measured against the penalty alone: at small λ the misfit would hide a penalty that is far too large."""
        penalty = float((point.x @ self.prices).sum())
        one_jump = min(self.prices[0] * self.jump_size, self.flat_misfit)
        return point.gap / max(penalty, one_jump)

    def jumps(self, point: Point) -> Array:
        """Lc, without the entries that are on their way to 0: those that are smaller than their slack."""
        rows = len(self.prices)
        size = np.abs(point.Lc * self.objective.row_strengths)[:rows]  # in one unit, if the columns of H are not
        slack = np.minimum(*point.s) / self.prices
        slack = np.minimum(slack, SURELY_REAL * np.sqrt(self.relative_gap(point)))
        real = size > FOLD * self.jump_size + slack * max(size.mean(), self.jump_size / rows)
        spring_lengths = point.p[rows:] / self.springs  # for a stiff spring, Lc itself would be mostly rounding
        return np.concatenate([np.where(real, point.Lc[:rows], 0), spring_lengths])

    def _point(self, c: Array, p: Array, x: Array, s: Array) -> Point:
        residual = self.objective.y - self.objective.H @ c
        misfit = self.objective.total(residual**2)
        return Point(c=c, p=p, x=x, s=s, Lc=self.objective.L @ c, force=self._force(residual, p), misfit=misfit)

    def _force(self, residual: Array, p: Array) -> Array:
        return 2 * (self.objective.Ht @ self.objective.weighted(residual)) - self.objective.Lt @ p

    def _newton_step(self, point: Point, augmented: AugmentedMatrix | None) -> tuple[Point, float]:
        """The next point, and how much rounding in the linear system has added to its duality gap."""
        rows = len(self.prices)
        ratio = point.x / point.s
        d = np.concatenate([1 / (ratio[0] + ratio[1]), self.springs])
        spring_lengths = point.p[rows:] / self.springs

        def direction(target: Array | float) -> Step[tuple[Array, Array]]:
            aim = target / point.s  # where x would go if s stayed put
            stretch = np.concatenate([aim[0] - aim[1], spring_lengths]) - point.Lc
            dc, dp = (augmented.solve if augmented else self._by_normal_equations)(d, point.force, stretch)
            ds = -SIDES * dp[:rows]
            dx = aim - point.x - ratio * ds
            return dx, ds, (dc, dp)

        t, (dx, ds, (dc, dp)) = mehrotra(point.x, point.s, direction, self.recentre)
        following = self._point(point.c + t * dc, point.p + t * dp, point.x + t * dx, point.s + t * ds)
        # The first equation is linear, so an exact step of length t leaves 1 − t of the force.
        error = following.force - (1 - t) * point.force
        return following, float(np.abs(error) @ np.maximum(np.abs(following.c), self._c_size))

    @cached_property
    def _c_size(self) -> float:
        """Of a coefficient that moves a fitted value by as much as y varies."""
        largest = np.abs(as_sparse(self.objective.H).data).max(initial=0) or 1.0
        return np.sqrt(self.flat_misfit / self.objective.weights.sum()) / largest

    def _by_normal_equations(self, d: Array, force: Array, stretch: Array) -> tuple[Array, Array]:
        """The second equation gives dp = d·(L·dc − stretch). Put that into the first."""
        dc = self.objective.normal.solve(d, force + self.objective.Lt @ (d * stretch))
        return dc, d * (self.objective.L @ dc - stretch)

    @property
    def _augmented(self) -> AugmentedMatrix:
        objective = self.objective
        return objective.remember("augmented", lambda: AugmentedMatrix(objective.gram, as_sparse(objective.L)))
