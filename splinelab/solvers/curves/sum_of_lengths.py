"""Minimise ½cᵀGc − bᵀc + Σ|(Lc)_k| by an interior-point method. A complex entry is a vector in the plane.

At the optimum each jump (Lc)_k is its length t_k times a direction p_k. With the slack s = (1 − |p|²)/2,

    Lᵀp = b − Gc    the jumps hold back as hard as the data pull,
    Lc = t·p        with t ≥ 0 and s ≥ 0,
    t·s = 0         there is no jump, or its direction has length 1.

The last equation has a corner. So we ask for t·s = μ, take a Newton step, lower μ, and repeat.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ...inputs import Array
from .block_matrix import BlockMatrix

MAX_STEPS = 60  # 10 to 25 are usual
SMALLEST_SLACK = 1e-15  # 1 − |p|² has no digits left below this
NEARLY_SOLVED = 1e-8  # from here on, a large setback can only come from rounding
SETBACK = 10  # the error may grow by this much while Lᵀp catches up with the pull
HEADROOM = 2.5  # the first μ, over the mean jump. A start that is too high costs fewer steps than one too low
RUNAWAY = 1e20  # only rounding makes Σt this many times its least total, and it would go on to overflow
SHORT_STEP = 0.05  # a shorter one shows that μ has fallen too far, and going on could lead round in circles


def dot(u: Array, v: Array) -> Array:
    """The inner product of each pair of vectors."""
    return (u.conj() * v).real


@dataclass(frozen=True, kw_only=True, eq=False)
class Point:
    """Lc and the pull are updated along with c. Computed afresh, they would bring new rounding errors to each step."""

    c: Array
    jumps: Array  # Lc
    pull: Array  # b − Gc
    t: Array
    p: Array
    is_start: bool = False  # True if t and p were chosen, not reached by a step

    @cached_property
    def s(self) -> Array:
        return (1 - dot(self.p, self.p)) / 2

    @cached_property
    def mismatch(self) -> Array:
        return self.jumps - self.t * self.p

    @property
    def true_gap(self) -> float:
        """Σ|Lc| − ⟨p, Lc⟩. It is about Σt·s, unless there is a mismatch."""
        return float((np.abs(self.jumps) - dot(self.p, self.jumps)).sum())


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    c: Array
    jumps: Array
    t: Array
    p: Array


class SumOfLengths:
    def __init__(self, G: sparse.csr_array, b: Array, L: sparse.csr_array, order: Array) -> None:
        """`order` lists the unknowns so that those which G or L couples are close together."""
        self.matrix = BlockMatrix(G, L, 2 if np.iscomplexobj(b) else 1, order)
        self.b = b
        self.G = _like(b, G)
        self.L = _like(b, L)
        self.Lt = self.L.T
        self.steps = 0

    def start_at(self, t: Array, p: Array) -> Point:
        """Any t > 0 and |p| < 1 will do. The first step finds the c that goes with them."""
        return Point(c=np.zeros_like(self.b), jumps=np.zeros_like(p), pull=self.b, t=t, p=p, is_start=True)

    def start_smooth(self, guess: float) -> Point:
        """From the smooth curve whose penalty is Σ|Lc|²/2t, with every t equal, and their total guessed."""
        count = self.L.shape[0]
        x = self.start_at(np.full(count, guess / count), np.zeros(count, self.b.dtype))
        self.matrix.factorise(_stiffness(x))
        c = self.matrix.solve(self.b)
        x = replace(x, c=c, jumps=self.L @ c, pull=self.b - self.G @ c)
        return _centred(x, HEADROOM * np.abs(x.jumps).mean() + SMALLEST_SLACK * guess / count)

    def solve(self, x: Point, accuracy: float, least_total: float) -> Point:
        """Go on from x until the gap Σt·s is below accuracy·max(Σt, least_total)."""
        best = x
        least_error = np.inf
        while self.steps < MAX_STEPS:
            x = self._improved(x)
            self.steps += 1
            total = max(x.t.sum(), least_total)
            gap = x.t @ x.s / total
            error = max(abs(gap), x.true_gap / total)
            least_error = min(error, least_error)
            if error <= SETBACK * least_error:
                best = x
            elif least_error < NEARLY_SOLVED:
                break
            if gap < accuracy or x.s.min() < SMALLEST_SLACK or total > RUNAWAY * least_total:
                break
        return best

    def rebalance(self, x: Point, pull: Array) -> Step:
        """The tiny step after which Lᵀp equals the pull, given a more exact pull than x holds."""
        last = self._factorised_at
        return self._newton(last, pull - self.Lt @ (x.p - last.p), mismatch=0.0, change=0.0)

    def _improved(self, x: Point) -> Point:
        self.matrix.factorise(_stiffness(x))
        self._factorised_at = x
        products = x.t * x.s
        mean = products.sum() / len(products)

        # Mehrotra's rule: try for μ = 0, and the further that gets, the lower the μ that we really aim at.
        trial = self._newton(x, x.pull, mismatch=x.mismatch, change=-products)
        trial_length = min(1, _to_the_boundary(x, trial))
        trial_s = -dot(x.p, trial.p)
        reached = (x.t + trial_length * trial.t) @ (x.s + trial_length * trial_s) / len(products)
        mu = mean * (reached / mean) ** 3

        # The trial also estimates the products of two changes, which Newton's method leaves out.
        left_out = trial.t * trial_s - x.t * dot(trial.p, trial.p) / 2
        step = self._newton(x, x.pull, mismatch=x.mismatch - trial.t * trial.p, change=mu - products - left_out)
        length = _to_the_boundary(x, step)
        if length < SHORT_STEP and not x.is_start:
            return _centred(x, max(mean, x.true_gap / len(products)))

        # Stop 10% short of the boundary after a poor step, and 0.01% after a good one.
        length = min(1, length * (0.9 + 0.0999 * min(length, trial_length)))
        return Point(
            c=x.c + step.c,  # c has no boundary and enters linearly, so it takes the whole step
            jumps=x.jumps + step.jumps,
            pull=x.pull - self.G @ step.c,
            t=x.t + length * step.t,
            p=x.p + length * step.p,
        )

    def _newton(self, x: Point, pull: Array, *, mismatch: Array | float, change: Array | float) -> Step:
        """Solve the linearised conditions

            G·dc + Lᵀ·dp = pull − Lᵀp,      t·dp + p·dt = L·dc + mismatch,      s·dt − t·⟨p, dp⟩ = change.

        The last two give dt and dp, jump by jump, as dp = D·L·dc + (the dp of dc = 0). The first then gives dc, from
        the matrix G + LᵀDL.
        """
        divisor = 1 - x.s  # which is s + |p|²
        inverse_t = 1 / x.t

        def dt_and_dp(u: Array | float) -> tuple[Array, Array]:
            dt = ((x.p.conj() * u).real + change) / divisor
            return dt, (u - x.p * dt) * inverse_t

        _, dp = dt_and_dp(mismatch)
        dc = self.matrix.solve(pull - self.Lt @ (x.p + dp))
        jumps = self.L @ dc
        dt, dp = dt_and_dp(jumps + mismatch)
        return Step(c=dc, jumps=jumps, t=dt, p=dp)


def _centred(x: Point, mu: float) -> Point:
    """The same curve, with the t and p that solve Lc = t·p and t·s = μ."""
    t = mu + np.sqrt(mu**2 + dot(x.jumps, x.jumps))
    return replace(x, t=t, p=x.jumps / t, is_start=True)


def _stiffness(x: Point) -> Array:
    """D = (I − ppᵀ/(s + |p|²))/t. As s falls to 0, a jump can grow freely, but still resists being turned."""
    divisor = x.t * (1 - x.s)
    if not np.iscomplexobj(x.p):
        return x.s[None, None] / divisor
    mixed = -x.p.real * x.p.imag
    return np.array([[x.s + x.p.imag**2, mixed], [mixed, x.s + x.p.real**2]]) / divisor


def _to_the_boundary(x: Point, step: Step) -> float:
    """The step length at which the first t reaches 0, or the first |p| reaches 1: the root of a quadratic."""
    outwards = dot(x.p, step.p)
    speed_of_p = (outwards + np.sqrt(outwards**2 + 2 * x.s * dot(step.p, step.p))) / x.s
    speed = max(speed_of_p.max() / 2, -(step.t / x.t).min())
    return 1 / speed if speed > 0 else np.inf


def _like(b: Array, matrix: sparse.csr_array) -> sparse.csr_array:
    """SciPy would otherwise convert a real matrix at every product with a complex vector."""
    if matrix.dtype == b.dtype:
        return matrix
    return sparse.csr_array((matrix.data.astype(b.dtype), matrix.indices, matrix.indptr), shape=matrix.shape)
