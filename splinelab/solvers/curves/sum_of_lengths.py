"""Minimise ½‖Ac − y‖² + Σ|(Lc)_k| by an interior-point method. A complex entry is a vector in the plane.

At the optimum each jump (Lc)_k is its length t_k times a direction p_k. With the slack s = (1 − |p|²)/2,

    Lᵀp = Aᵀ(y − Ac)    the jumps hold back as hard as the data pull,
    Lc = t·p            with t ≥ 0 and s ≥ 0,
    t·s = 0             there is no jump, or its direction has length 1.

The last equation has a corner. So we ask for t·s = μ, take a Newton step, lower μ, and repeat. Σt·s is the duality
gap: it bounds how far the objective is above the optimum.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...inputs import Array
from .newton_equations import Change, NewtonEquations

MAX_STEPS = 60  # 10 to 25 are usual
SMALLEST_SLACK = 1e-15  # 1 − |p|² has no digits left below this
ROUNDING = 1e-14  # of the first Σt. The jumps are sums of steps that large, so a smaller gap means nothing
NEARLY_SOLVED = 1e-8  # from here on, a large setback can only come from rounding
SETBACK = 10  # the error may grow by this much while Lᵀp catches up with the pull
HEADROOM = 2.5  # the first μ, over the mean jump. A start that is too high costs fewer steps than one too low
RUNAWAY = 1e20  # only rounding makes Σt this many times its least total, and it would go on to overflow
SHORT_STEP = 0.05  # a shorter one shows that μ has fallen too far, and going on could lead round in circles
MAX_LEAD = 10  # so does a Σt·s this far below the true gap,
LONG_STEP = 0.7  # unless the step is long enough to remove most of the mismatch
TRUSTED_TRIAL = 0.2  # a trial that must stop sooner overrates the second-order terms, which could then run away
TIMID = 0.9  # the share of the way to the boundary that a poor step goes
BOLD = 0.9999  # and a good one


def dot(u: Array, v: Array) -> Array:
    """The inner product of each pair of vectors."""
    return (u.conj() * v).real


@dataclass(frozen=True, kw_only=True, eq=False)
class Point:
    """Lc and the residual are updated along with c. Computed afresh, they would bring new rounding to each step."""

    c: Array
    jumps: Array  # Lc
    residual: Array  # in the form that the NewtonEquations use
    t: Array
    p: Array
    is_start: bool = False  # True if t and p were chosen, not reached by a step

    @cached_property
    def s(self) -> Array:
        return (1 - dot(self.p, self.p)) / 2

    @cached_property
    def mismatch(self) -> Array:
        """What is wrong with Lc = t·p."""
        return self.jumps - self.t * self.p

    @property
    def true_gap(self) -> float:
        """Σ|Lc| − ⟨p, Lc⟩. It is about Σt·s, unless there is a mismatch."""
        return float((np.abs(self.jumps) - dot(self.p, self.jumps)).sum())


def start_at(equations: NewtonEquations, t: Array, p: Array) -> Point:
    """Any t > 0 and |p| < 1 will do. One Newton step from c = 0 finds the c that goes with them."""
    equations.factorise(t, p, s=(1 - dot(p, p)) / 2)
    change = equations.solve(equations.residual_at_zero, p, stretch=-t * p)
    return Point(c=change.dc, jumps=change.djumps, residual=change.residual, t=t, p=p, is_start=True)


def start_smooth(equations: NewtonEquations, guess: float) -> Point:
    """From the smooth curve whose penalty is Σ|Lc|²/2t, where every t is equal and Σt is the guess."""
    count = equations.L.shape[0]
    x = start_at(equations, t=np.full(count, guess / count), p=np.zeros(count, equations.dtype))
    return _centred(x, HEADROOM * np.abs(x.jumps).mean() + SMALLEST_SLACK * guess / count)


def minimise(equations: NewtonEquations, x: Point, accuracy: float, least_total: float) -> tuple[Point, int]:
    """Go on from x until the gap is below accuracy·max(Σt, least_total). Return the best point and the step count."""
    best = x
    least_error = np.inf
    noise = ROUNDING * x.t.sum()
    for steps in range(1, MAX_STEPS + 1):
        x = _improved(equations, x)
        total = max(x.t.sum(), least_total)
        gap = x.t @ x.s / total
        error = max(abs(gap), x.true_gap / total)
        least_error = min(error, least_error)
        if error <= SETBACK * least_error:
            best = x
        elif least_error < NEARLY_SOLVED:
            return best, steps
        if gap < max(accuracy, noise / total) or x.s.min() < SMALLEST_SLACK or total > RUNAWAY * least_total:
            return best, steps
    return best, MAX_STEPS


def _improved(equations: NewtonEquations, x: Point) -> Point:
    """x after one step, which solves twice with one factorisation."""
    equations.factorise(x.t, x.p, x.s)
    products = x.t * x.s
    mean = products.sum() / len(products)

    # Mehrotra's rule: try for μ = 0, and the further that gets, the lower the μ that we really aim at.
    trial, trial_dt = _newton(equations, x, mismatch=x.mismatch, shortfall=-products)
    trial_ds = -dot(x.p, trial.dp)
    trial_length = min(1, _to_the_boundary(x, trial_dt, trial.dp))
    reached = (x.t + trial_length * trial_dt) @ (x.s + trial_length * trial_ds) / len(products)
    mu = mean * (reached / mean) ** 3

    # The trial also estimates the products of two changes, which Newton's method leaves out.
    trust = min(1, trial_length / TRUSTED_TRIAL)
    mismatch = x.mismatch - trust * trial_dt * trial.dp
    shortfall = mu - products - trust * (trial_dt * trial_ds - x.t * dot(trial.dp, trial.dp) / 2)
    step, dt = _newton(equations, x, mismatch=mismatch, shortfall=shortfall)
    length = _to_the_boundary(x, dt, step.dp)
    outran = x.true_gap > MAX_LEAD * products.sum() and length < LONG_STEP
    if (length < SHORT_STEP or outran) and not x.is_start:
        return _centred(x, max(mean, x.true_gap / len(products)))

    quality = min(length, trial_length)
    length = min(1, length * (TIMID + quality * (BOLD - TIMID)))
    return Point(
        c=x.c + length * step.dc,
        jumps=x.jumps + length * step.djumps,
        residual=step.residual + (1 - length) * (x.residual - step.residual),
        t=x.t + length * dt,
        p=x.p + length * step.dp,
    )


def _newton(equations: NewtonEquations, x: Point, *, mismatch: Array, shortfall: Array) -> tuple[Change, Array]:
    """The changes of c and p, and that of t. The first condition is linear, and the other two become

        t·dp + p·dt = L·dc + mismatch,      s·dt − t·⟨p, dp⟩ = shortfall.

    Eliminating dt leaves the NewtonEquations.
    """
    change = equations.solve(x.residual, x.p, stretch=mismatch - x.p * (shortfall / x.s))
    dt = (dot(x.p, change.djumps + mismatch) + shortfall) / (1 - x.s)
    return change, dt


def _centred(x: Point, mu: float) -> Point:
    """The same curve, with the t and p that solve Lc = t·p and t·s = μ."""
    t = mu + np.sqrt(mu**2 + dot(x.jumps, x.jumps))
    return replace(x, t=t, p=x.jumps / t, is_start=True)


def _to_the_boundary(x: Point, dt: Array, dp: Array) -> float:
    """The step length at which the first t reaches 0, or the first |p| reaches 1.

    Work with speeds, 1/length, since those are never infinite. For p, solve the quadratic |p + dp/speed|² = 1.
    """
    outwards = dot(x.p, dp)
    speed_of_p = ((outwards + np.sqrt(outwards**2 + 2 * x.s * dot(dp, dp))) / x.s).max() / 2
    speed_of_t = -(dt / x.t).min()
    speed = max(speed_of_p, speed_of_t)
    return 1 / speed if speed > 0 else np.inf
