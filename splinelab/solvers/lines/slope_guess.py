"""A head start for the active set: nearly the best slopes within a limit B, when bends cost nothing.

The active set halves its pieces in each round, so it needs many rounds to find thousands. A few steps of the
interior-point method find them all at once, but only roughly. In a gap of width h the line rises by p, which leaves
the slacks s = B·h ∓ p. The limit holds that gap back with a force ν = x₊ − x₋, where x·s = 0. The forces move each node
by their difference over twice its weight, so

    p = Δy − T·ν,      where T = Δ·diag(1/(2·weight))·Δᵀ is tridiagonal.

If B is unknown too, the forces must add up to its price: Σ h·(x₊ + x₋) = limit_price.
"""

from dataclasses import dataclass

import numpy as np

from ...inputs import Array
from ..interior.cones import SIDES, Signs, bounds_in, jumps_in
from ..interior.mehrotra import Step, mehrotra
from .straight_pieces import Groups, Terms, tridiagonal_solver

MAX_STEPS = 60  # twice what 200,000 samples need
NEARLY_FLAT = 0.7  # of the price that flattens the line. Above it B takes long to fall, and few pieces are left to find
SHARP = 0.003  # of a typical force. When x is this small where the slack is large, nearly every gap has chosen its side
LIGHTEST = 1e-6  # of the largest weight. T holds 1/weight, so a lighter node would drown its neighbours
SMALLEST = 1e-15  # force, for y of size 1. Anything less is rounding
DOUBT = 0.1  # a force counts for this much against a slack. Where both are small, a free gap is the cheaper mistake


@dataclass(frozen=True, kw_only=True, eq=False)
class _Point:
    x: Array
    s: Array
    limit: float

    @property
    def rises(self) -> Array:
        """p."""
        return (self.s[1] - self.s[0]) / 2


class _Gaps:
    def __init__(self, nodes: Groups, terms: Terms) -> None:
        self.terms = terms
        self.h = np.diff(nodes.x)
        self.chords = np.diff(nodes.y)  # Δy
        compliance = 0.5 / np.maximum(nodes.weight, LIGHTEST * nodes.weight.max())
        self.diagonal = compliance[:-1] + compliance[1:]  # of T
        self.beside = -compliance[1:-1]

    def newton_step(self, point: _Point) -> _Point:
        """With ds = h·dB ∓ dp, the rule of cones.py makes each gap a spring: dp = d·(ν − stretch + lever·dB).

        Here ν is the new force, and the stretch is that of the aim. Put this into p + dp = Δy − T·ν, and solve for ν.
        """
        cone = Signs(point.x, point.s)
        d = cone.stiffness
        solve = tridiagonal_solver(self.diagonal + d, self.beside)
        shortfall = self.chords - point.rises
        if self.terms.limit is None:
            lever = self.h * (cone.ratio[0] - cone.ratio[1])
            relief = solve(d * lever)  # how fast ν falls as B grows
            overlap = 4 * self.h**2 @ (d * cone.ratio[0] * cone.ratio[1])
            saving = (d * lever) @ relief + overlap  # how fast Σ h·(x₊ + x₋) falls

        def direction(aim: Array) -> Step[float]:
            stretch = jumps_in(aim)
            dp = d * (solve(shortfall + d * stretch) - stretch)
            dB = 0.0
            if self.terms.limit is None:
                dB = (self.h @ bounds_in(aim) + lever @ dp - self.terms.limit_price) / saving
                dp += dB * d * (lever - relief)
            ds = self.h * dB - SIDES * dp
            return cone.response(aim, ds), ds, dB

        length, (dx, ds, dB) = mehrotra(cone, direction)
        return _Point(x=point.x + length * dx, s=point.s + length * ds, limit=point.limit + length * dB)

    def follow(self, limit: float, mean_force: float) -> _Point:
        """From a flat line with the mean force in every gap, until x·s is far below what one sample can cause."""
        one_sample = np.mean(np.abs(self.chords) / self.diagonal)
        last_force = max(SHARP * min(mean_force, one_sample), SMALLEST)
        span = self.h.sum()
        x = np.full((2, len(self.h)), max(mean_force, last_force))
        point = _Point(x=x, s=np.tile(limit * self.h, (2, 1)), limit=limit)
        for _ in range(MAX_STEPS):
            try:
                point = self.newton_step(point)
            except np.linalg.LinAlgError:
                break
            if np.vdot(point.x, point.s) < last_force * point.limit * span:
                break
        return point

    def slopes(self, point: _Point) -> Array:
        """Exactly at the limit in each gap whose force outweighs its slack."""
        pinned = DOUBT * self.diagonal * np.abs(jumps_in(point.x)) > np.minimum(*point.s)
        free = (point.rises / self.h).clip(-point.limit, point.limit)
        return np.where(pinned, np.sign(free) * point.limit, free)


def guess_slopes(nodes: Groups, terms: Terms, limit: float) -> tuple[Array, float] | None:
    """The slope in each gap, and B. `limit` is B, or a low estimate of it. None if the line will be nearly flat."""
    gaps = _Gaps(nodes, terms)
    span = gaps.h.sum()
    total_force = gaps.h @ np.abs(2 * (nodes.weight * nodes.y).cumsum()[:-1])  # that would hold the line flat
    if terms.limit is None:
        if terms.limit_price >= NEARLY_FLAT * total_force:
            return None
        total_force = terms.limit_price
        limit = max(
            limit, np.ptp(nodes.y) / span
        )  # a line that can climb this much follows the broad shape of the data
    point = gaps.follow(limit, total_force / span)
    return gaps.slopes(point), point.limit
