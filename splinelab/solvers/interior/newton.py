"""The interior-point method, for Σ weights·(Hc − y)² + Σ_e price_e·|(Lc)_e|. A jump (Lc)_e is a number or a vector.

Each row of L has a multiplier p, with |p| ≤ price. cones.py describes its jump by x ≥ 0, and what p leaves of the price
by the slack s ≥ 0. At the optimum

    2HᵀW(y − Hc) = Lᵀp      the penalty holds c back as hard as the samples pull it,
    Lc = the jumps in x,
    x·s = 0                 so a row can be non-zero only where its multiplier has reached the price.

With x·s = μ in place of the last equation, the solutions form a smooth curve, the central path. Newton's method follows
it down to μ = 0. Once dx and ds are eliminated, each row of L acts as a spring, as in equations.py. It stiffens where
Lc is going to 0, and gives way elsewhere.

The last rows of L may be true springs, which cost stiffness·(Lc)²/2. For those, p = stiffness·Lc.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ...inputs import Array
from ..admm import RELAXATION
from .cones import Cone, Stiffness, cone_of, jumps_in, pairs
from .equations import Change, Equations
from .mehrotra import Step, mehrotra

# The start comes from ADMM. These were tuned on surfaces, and halving or doubling any costs under a step.
RHO_PER_PRICE = 10.0  # for jumps of size 1
PADDING = 0.2  # of the mean jump: how far the bound t starts above each jump
MARGIN = 0.25  # of the price: how far the p of a small jump starts from its limit

NO_SPRINGS = np.empty(0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Point:
    c: Array
    p: Array
    x: Array
    s: Array  # computing these from p would lose the digits of those that are nearly 0
    Lc: Array
    force: Array  # 2HᵀW(y − Hc) − Lᵀp
    d: Stiffness  # of the linear system that gave c

    @cached_property
    def gap(self) -> float:
        """The duality gap, once the force is 0."""
        return float(np.vdot(self.x, self.s).real)

    @cached_property
    def cone(self) -> Cone:
        return cone_of(self.x, self.s)


def point_at(equations: Equations, c: Array, p: Array, x: Array, s: Array, d: Stiffness) -> Point:
    return Point(c=c, p=p, x=x, s=s, Lc=equations.L @ c, force=equations.pull(c) - equations.Lt @ p, d=d)


def first_point(
    equations: Equations, prices: Array, jump_size: float, warm_up: int, springs: Array = NO_SPRINGS
) -> Point:
    """A point well inside the limits, near where `warm_up` iterations of ADMM lead."""
    rows = len(prices)
    tau = jump_size / RHO_PER_PRICE  # price/ρ
    d = np.concatenate([prices / tau, springs])
    c, p = _admm(equations, d, rows, tau, warm_up)
    jumps = (equations.L @ c)[:rows]
    sizes = np.abs(jumps)
    mean = sizes.mean() or jump_size / rows
    # A large jump gets a small slack, as on the path, where all the products x·s are equal.
    p[:rows] = _shortened(p[:rows], (1 - MARGIN * mean / (mean + sizes)) * prices)
    x, s = pairs(sizes + PADDING * mean, jumps, p[:rows], prices)
    return point_at(equations, c, p, x, s, d)


def _admm(equations: Equations, d: Array, rows: int, tau: float, iterations: int) -> tuple[Array, Array]:
    """c and p from the updates of admm.py, with a ρ for each row in d. All the iterations share one factorisation."""
    data = equations.pull(np.zeros(equations.L.shape[1]))
    rest = np.zeros(len(d), data.dtype)  # the length at which each spring is at rest
    v = np.zeros(rows, data.dtype)  # u + w
    for _ in range(iterations):
        w = _shortened(v, tau)
        rest[:rows] = v - 2 * w  # u − w
        c, p, extension = equations.solve(d, data, rest)
        v += RELAXATION * (extension[:rows] - w)  # Lc − u
    return c, p


def _shortened(v: Array, limit: Array | float) -> Array:
    return v * (limit / np.maximum(np.abs(v), limit))


def newton_step(
    equations: Equations, point: Point, springs: Array = NO_SPRINGS, recentre: bool = False, give: Array | None = None
) -> tuple[Point, float]:
    """The next point, and the length of the step to it. Raises ArithmeticError if rounding leaves no step to take.

    `give` is added to each 1/d, for jumps that are numbers. The step is then less exact, but suffers less rounding.
    """
    d = point.cone.stiffness
    if give is not None:
        assert isinstance(d, np.ndarray)
        d = d / (1 + give * d)
    if springs.size:
        d = np.concatenate([d, springs])
    length, step = mehrotra(point.cone, partial(_direction, equations, point, springs, d), recentre)
    return _moved(equations, point, d, step, length), length


def leap(equations: Equations, point: Point) -> Point:
    """A whole Newton step for x·s = 0. Near the end of the path it lands on the optimum, and leaves no room."""
    d = point.cone.stiffness
    return _moved(equations, point, d, _direction(equations, point, NO_SPRINGS, d, np.zeros_like(point.x)), 1.0)


def _direction(equations: Equations, point: Point, springs: Array, d: Stiffness, aim: Array) -> Step[Change]:
    rows = aim.shape[1]
    rest = np.concatenate([jumps_in(aim), point.p[rows:] / springs]) if springs.size else jumps_in(aim)
    change = equations.solve(d, point.force, rest - point.Lc)
    dx, ds = point.cone.change(aim, change.dp[:rows], change.extension[:rows])
    return dx, ds, change


def _moved(equations: Equations, point: Point, d: Stiffness, step: Step[Change], length: float) -> Point:
    dx, ds, (dc, dp, _) = step
    c = point.c + length * dc
    p = point.p + length * dp
    if equations.gram is None:
        force = equations.pull(c) - equations.Lt @ p
    else:  # a fresh force brings fresh rounding, which the steps could never catch up with at a tiny price
        force = point.force - length * (equations.gram(dc) + equations.Lt @ dp)
    x = point.x + length * dx
    s = point.s + length * ds
    return Point(c=c, p=p, x=x, s=s, Lc=equations.L @ c, force=force, d=d)
