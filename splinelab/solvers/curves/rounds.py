"""One round of the knot search: the best curve whose knots are among some candidates, and the force on every node.

The force p on a node is how much the misfit would fall, for each unit of a small jump there. It is measured in units
of λ, so a new knot pays exactly where |p| > 1. In the same way a jump a is measured by what it costs, t = λ‖a‖.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ...inputs import Array
from ..interior.cones import bounds_in, cone_of, jumps_in, pairs
from ..interior.equations import Equations
from ..interior.newton import Point, first_point, leap, newton_step, point_at
from ..operators import Matrix
from .careful_equations import CarefulEquations
from .closed_parts import Parts

MAX_STEPS = 60  # 10 to 25 are usual
WARM_UP = 6  # iterations of ADMM. They cost as much as one or two Newton steps, and save about three
SHARPER = 0.01  # a round that prunes is small and starts well, so it can afford this factor on its accuracy
ROUNDING = 1e-14  # of the first Σt. The jumps are sums of steps that large, so a smaller gap means nothing
WELL_ON = 1e-4  # from this gap on, the gap must keep halving
CRAWL = 4  # steps that each halving may take
NEARLY_SOLVED = 1e-10  # from this gap on, it may take only one
WITHIN_REACH = 2e-10  # from this gap on, a leap often lands on the optimum. Trying one costs a quarter of a step
NO_JUMP = 1e-10  # of the mean jump. After such a leap, each node has either a jump as small as this,
NO_SLACK = 1e-8  # or a |p| as close as this to 1
RUNAWAY = 1e20  # only rounding makes Σt this many times its least total, and it would go on to overflow
NO_KNOTS = 1e-6  # a penalty this far below that of the first point is as good as 0
BACK_OFF = 1e-4  # a round that starts from the last one begins this far inside the boundary
IN_PLACE = 5e-11  # or this far, if it has the same knots. It is within reach of a leap


@dataclass(frozen=True, kw_only=True, eq=False)
class Round:
    """Arrays have a row for each part and a column for each node, except for the residual."""

    candidates: Array  # True where a knot was allowed
    c: Array
    jumps: Array  # λ·Lc
    t: Array
    typical_t: float
    least_total: float  # a Σt below this is as good as 0
    residual: Array  # y − Hc
    summed: Array  # the forces, found by summing the residual
    forces: Array  # the same, but made to pass through the interior-point method's own p at the candidates
    steps: int


@dataclass(frozen=True, kw_only=True, eq=False)
class RoundSolver:
    parts: Parts
    prices: Array  # the λ of each part
    accuracy: float
    careful: bool  # which of the two kinds of equations to use
    back_off: float = BACK_OFF

    def solve(self, candidates: Array, before: Round | None = None, *, warm: bool = False) -> Round:
        """`warm` starts from the round before. That saves steps only if no candidate is new."""
        nodes = candidates.copy()
        nodes[~candidates.any(axis=1), 0] = True  # such a part is constant, as is the B-spline of any single knot
        B, equations = self.parts.restricted(nodes, self.prices, self.careful)
        if warm and before:
            start = _restart(equations, before, nodes, self.back_off)
            least_total = before.least_total
        else:
            rows = np.count_nonzero(nodes)
            start = first_point(equations, np.ones(rows), self._guess_penalty() / rows, WARM_UP)
            least_total = NO_KNOTS * bounds_in(start.x).sum()
        x, steps = _minimise(equations, start, SHARPER * self.accuracy if warm else self.accuracy, least_total)
        t = bounds_in(x.x)

        residual, p = self._balanced(equations, B, x)
        summed = self.parts.sum_back(self.parts.pull_on_c(residual)) / self.prices[:, None]
        summed, forces = _anchor(summed, _spread(p, nodes), candidates, before)
        return Round(
            candidates=candidates,
            c=(B @ x.c).reshape(nodes.shape),
            jumps=_spread(x.Lc, nodes),
            t=_spread(t, nodes),
            typical_t=max(t.sum(), least_total) / len(t),
            least_total=least_total,
            residual=residual,
            summed=summed,
            forces=forces,
            steps=steps,
        )

    def _guess_penalty(self) -> float:
        """That of a jump of size 1 at every node, unless fitting nothing costs less."""
        everywhere = self.parts.b.size * (self.prices / self.parts.lam_units).min()
        return min(everywhere, self.parts.misfit_at_zero) or 1.0

    def _balanced(self, equations: Equations, B: Matrix, x: Point) -> tuple[Array, Array]:
        """y − Hc and p, after one more tiny Newton step, which makes the two balance exactly.

        At a small λ the rounding of c is a large part of y − Hc. So the step is applied to the residual, which has
        the digits for it, and not to c.
        """
        if isinstance(equations, CarefulEquations):
            residual, p = equations.balanced(x)
            return self.parts.unweighted(residual), p
        residual = self.parts.y - self.parts.measure(B @ x.c)
        pull = B.T @ self.parts.pull_on_c(residual).ravel()
        change = equations.solve(x.d, pull - equations.Lt @ x.p, np.zeros_like(x.p))
        return residual - self.parts.measure(B @ change.dc), x.p + change.dp


def _restart(equations: Equations, before: Round, nodes: Array, back_off: float) -> Point:
    """The last round's t and p, moved a little way inside the boundary, and the c that goes with them."""
    t = before.t[nodes] + back_off * before.typical_t
    p = before.forces[nodes]
    p *= (1 - back_off) / np.maximum(np.abs(p), 1)
    x, s = pairs(t, t * p, p, prices=np.ones(len(t)))
    force = equations.pull(np.zeros_like(p)) - equations.Lt @ p
    d = cone_of(x, s).stiffness
    return point_at(equations, equations.solve(d, force, t * p).dc, p, x, s, d)


def _minimise(equations: Equations, point: Point, accuracy: float, least_total: float) -> tuple[Point, int]:
    """Go on until the gap is below accuracy·max(Σt, least_total). Return that point and the step count."""
    total = bounds_in(point.x).sum()
    noise = ROUNDING * total
    gaps = [point.gap]
    with suppress(ArithmeticError):  # rounding leaves no step to take
        while len(gaps) <= MAX_STEPS and total <= RUNAWAY * least_total:
            if point.gap < WITHIN_REACH * total and _is_decided(landed := leap(equations, point)):
                return landed, len(gaps)
            if len(gaps) > 1 and (point.gap < max(accuracy * total, noise) or _has_stalled(gaps, total)):
                break
            point, _ = newton_step(equations, point)
            gaps.append(point.gap)
            total = max(bounds_in(point.x).sum(), least_total)
    return point, len(gaps)


def _has_stalled(gaps: list[float], total: float) -> bool:
    """Steps that fail to halve a small gap have been spoilt by rounding."""
    gap = gaps[-1]
    patience = 1 if gap < NEARLY_SOLVED * total else CRAWL
    return gap < WELL_ON * total and len(gaps) > patience and gap > gaps[-1 - patience] / 2


def _is_decided(point: Point) -> bool:
    """Is every node clearly a knot, or clearly none?"""
    sizes = np.abs(jumps_in(point.x))
    slack = 1 - np.abs(point.p)
    is_straight = (sizes < NO_JUMP * sizes.mean()) & (slack > 0)
    return bool(np.all(is_straight | (np.abs(slack) < NO_SLACK)))


def _anchor(sums: Array, known_p: Array, candidates: Array, before: Round | None) -> tuple[Array, Array]:
    """Summing leaves a constant open, and lets rounding errors drift. The p that is known at the candidates shows both.

    Return the sums with the constant mended, and with the drift mended too.
    """
    summed = sums.copy()
    forces = sums.copy()
    for part, known in enumerate(map(np.flatnonzero, candidates)):
        if len(known) > 1:
            drift = known_p[part, known] - sums[part, known]
            summed[part] += drift.mean()
            forces[part] += _round_the_circle(known, drift, sums.shape[1])
        elif before:  # a part without knots keeps the constant that it had
            summed[part] += before.summed[part].mean()
            forces[part] = summed[part]
    return summed, forces


def _spread(values: Array, nodes: Array) -> Array:
    """The values at these nodes, and 0 at all others."""
    everywhere = np.zeros(nodes.shape, values.dtype)
    everywhere[nodes] = values
    return everywhere


def _round_the_circle(nodes: Array, values: Array, cells: int) -> Array:
    """Periodic linear interpolation, at every node."""
    nodes = np.concatenate([nodes[-1:] - cells, nodes, nodes[:1] + cells])
    return np.interp(np.arange(cells), nodes, np.concatenate([values[-1:], values, values[:1]]))
