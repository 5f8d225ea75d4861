"""Follow the central path of Σ weights·(Hc − y)² + Σ_e price_e·|(Lc)_e|, and read off the jumps at its end.

newton.py explains the path, and takes the steps. This file decides how carefully to take them, and when to stop.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...inputs import Array
from ..algebra.augmented import MAX_BANDWIDTH, AugmentedMatrix
from ..objective import STIFF, Objective
from ..operators import as_sparse
from .cones import bounds_in
from .equations import Equations, by_augmented_equations, by_normal_equations
from .newton import Point, first_point, newton_step, point_at

MAX_STEPS = 60  # 10 is usual, and 40 is rare
FOLD = 1e-6  # of the expected size of a jump: an entry of Lc below this is not worth counting
SURELY_REAL = 30  # times √gap, of the mean jump. One this large is real, even if its price is too low to be felt
FLATTENING_STEPS = 3  # each gains up to six digits
GIVE = 1e-8  # of its coefficients: how far a softened spring stretches at full price. It is √(rounding)
TOLERABLE = 0.1  # of the duality gap: how much of it rounding may add in one step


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
        return first_point(self._equations, self.prices, self.jump_size, warm_up, self.springs)

    def moved_here(self, point: Point) -> Point:
        """A point of the path for other prices, with its multipliers scaled to these."""
        factors = self.prices / point.s.mean(axis=0)
        p = point.p.copy()
        p[: len(factors)] *= factors
        return point_at(self._equations, point.c, p, point.x, factors * point.s, point.d)

    def flat(self) -> tuple[Array, Array]:
        """The best c with Lc = 0, and its multipliers. Stiff springs nearly give them, and Newton steps the rest."""
        c, p = self.objective.flat
        d = np.full(len(p), STIFF * len(self.objective.y) / self.objective.jump_size**2)
        equations = self._equations
        for _ in range(FLATTENING_STEPS):
            dc, dp, _ = equations.solve(d, equations.pull(c) - equations.Lt @ p, -(equations.L @ c))
            c = c + dc
            p = p + dp
        return c, p

    def follow(self, point: Point, until: float, tol: float = 1e-6) -> Iterator[Point]:
        """Take Newton steps until the relative gap is below `until`, or rounding leaves no step to take.

        The normal equations are the faster, so they serve until their errors would spoil a proof to within `tol`.
        """
        equations = normal = self._equations
        for _ in range(MAX_STEPS):
            try:
                following, length = newton_step(equations, point, self.springs, self.recentre)
                spoilt = equations is normal and self._is_spoilt(point, following, length, tol)
                if spoilt and self._augmented.bandwidth <= MAX_BANDWIDTH:
                    equations = replace(normal, solve=partial(by_augmented_equations, self._augmented))
                    following, _ = newton_step(equations, point, self.springs, self.recentre)
                elif spoilt:  # as on a mesh that reaches out to a far point, where stiff springs join huge coefficients
                    sizes = (abs(as_sparse(self.objective.L)) @ np.abs(point.c))[: len(self.prices)]
                    following, _ = newton_step(normal, point, self.springs, self.recentre, GIVE * sizes / self.prices)
            except ArithmeticError:
                return
            point = following
            yield point
            if self.relative_gap(point) < until:
                return

    def value(self, point: Point) -> float:
        """The objective, without the springs' share."""
        misfit = self.objective.total((self.objective.y - self.objective.H @ point.c) ** 2)
        return misfit + float(self.prices @ np.abs(point.Lc[: len(self.prices)]))

    def relative_gap(self, point: Point) -> float:
        """Measured against the penalty alone: at small λ the misfit would hide a penalty that is far too large."""
        penalty = float(bounds_in(point.x) @ self.prices)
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

    def _is_spoilt(self, point: Point, following: Point, length: float, tol: float) -> bool:
        """Has rounding in this step added more to the duality gap than is tolerable?"""
        # The first equation is linear, so an exact step leaves 1 − length of the force.
        error = following.force - (1 - length) * point.force
        added = np.abs(error) @ np.maximum(np.abs(following.c), self._c_size) - self.objective.negligible(0.0)
        return bool(added > TOLERABLE * point.gap and added > TOLERABLE * tol * self.value(following))

    @cached_property
    def _c_size(self) -> float:
        """Of a coefficient that moves a fitted value by as much as y varies."""
        largest = np.abs(as_sparse(self.objective.H).data).max(initial=0) or 1.0
        return np.sqrt(self.flat_misfit / self.objective.weights.sum()) / largest

    @property
    def _equations(self) -> Equations:
        objective = self.objective
        H, Ht, L, Lt = objective.H, objective.Ht, objective.L, objective.Lt
        twice_weights = 2 * objective.weights
        return Equations(
            L=L,
            Lt=Lt,
            pull=lambda c: Ht @ (twice_weights * (objective.y - H @ c)),
            solve=partial(by_normal_equations, objective.normal.solve, L, Lt),
        )

    @property
    def _augmented(self) -> AugmentedMatrix:
        objective = self.objective
        return objective.remember("augmented", lambda: AugmentedMatrix(objective.gram, as_sparse(objective.L)))
