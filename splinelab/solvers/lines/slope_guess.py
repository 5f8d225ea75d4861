"""A head start for the active set: nearly the best slopes within a limit B, when bends cost nothing.

The active set halves its pieces in each round, so it needs many rounds to find thousands. Newton's method finds them
all at once, but only roughly. Its unknowns are the slope B·u in each gap, and the force ν with which the limit holds
that gap back. The forces move each node by their difference over twice its weight, so with the spacings h

    T·ν + B·h·u = Δy,      where T = Δ·diag(1/(2·weight))·Δᵀ is tridiagonal.

A gap that feels a force lies at the limit: u = sign(ν). Round that off to u = ν/√(ν² + ε²), and let ε fall.
Newton's method converges from much further away if u stays an unknown of its own, and is clipped after each step.
If B is unknown too, the forces must add up to its price: Σ h·|ν| = limit_price.
"""

from dataclasses import dataclass

import numpy as np

from ...inputs import Array
from .straight_pieces import Groups, Terms, solve_tridiagonal

MAX_STEPS = 60  # twice what 200,000 samples need
NEARLY_FLAT = 0.7  # of the price that flattens the line. Above it B takes long to fall, and few pieces are left to find
CLIMBS = 3  # times the range of y. A line that can climb this much follows the broad shape of most data
SHRINK = 2.5  # ε falls by this factor in a step. Any faster, and Newton's method is left behind
STEADY = 0.05  # ε waits while B changes by more than this fraction
LEAP = 4  # B changes by at most this factor in a step, which keeps it positive
SHARP = 0.01  # of a typical force. At this ε nearly every gap has chosen its side
LIGHTEST = 1e-6  # of the largest weight. T holds 1/weight, so a lighter node would drown its neighbours
SMALLEST = 1e-15  # force, for y of size 1. Anything less is rounding
DOUBT = 0.1  # a force counts for this much against a slack. Where both are small, a free gap is the cheaper mistake


@dataclass(frozen=True, kw_only=True, eq=False)
class _Point:
    nu: Array
    u: Array
    limit: float


class _Equations:
    def __init__(self, nodes: Groups, terms: Terms) -> None:
        self.terms = terms
        self.h = np.diff(nodes.x)
        self.rises = np.diff(nodes.y)
        compliance = 0.5 / np.maximum(nodes.weight, LIGHTEST * nodes.weight.max())
        self.diagonal = compliance[:-1] + compliance[1:]  # of T
        self.beside = -compliance[1:-1]

    def newton_step(self, point: _Point, epsilon: float) -> _Point:
        """Linearised, u·√(ν² + ε²) = ν says that the new u is sign + give·dν. That leaves, for the new ν,

        (T + B·h·give)·ν = Δy + B·h·(give·old ν − sign) − dB·h·sign,    and for an unknown B,  Σ h·sign·ν = limit_price.
        """
        B = point.limit
        size = np.sqrt(point.nu**2 + epsilon**2)
        sign = point.nu / size
        give = (1 - point.u * sign) / size
        lever = self.h * sign
        softness = B * self.h * give
        sides = np.array([self.rises + softness * point.nu - B * lever, lever])
        nu, relief = solve_tridiagonal(self.diagonal + softness, self.beside, sides.T).T  # ν falls by relief·dB
        if self.terms.limit is None and sign.any():
            dB = (lever @ nu - self.terms.limit_price) / (lever @ relief)
            B = min(max(B + dB, B / LEAP), B * LEAP)
            nu -= relief * (B - point.limit)
        u = sign + give * (nu - point.nu)
        return _Point(nu=nu, u=u.clip(-1, 1), limit=B)

    def follow(self, limit: float, mean_force: float) -> _Point:
        """From a flat line, with an ε that starts at the mean force and ends far below the pull of one sample."""
        one_sample = np.mean(np.abs(self.rises) / self.diagonal)
        last_epsilon = max(SHARP * min(mean_force, one_sample), SMALLEST)
        epsilon = max(mean_force, last_epsilon)
        point = _Point(nu=np.zeros(len(self.h)), u=np.zeros(len(self.h)), limit=limit)
        for _ in range(MAX_STEPS):
            before = point
            try:
                point = self.newton_step(before, epsilon)
            except np.linalg.LinAlgError:
                break
            if abs(point.limit - before.limit) < STEADY * point.limit:
                if epsilon == last_epsilon:
                    break
                epsilon = max(epsilon / SHRINK, last_epsilon)
        return point

    def slopes(self, point: _Point) -> Array:
        """Exactly at the limit in each gap whose force outweighs its slack."""
        slack = point.limit * self.h * (1 - np.abs(point.u))
        pinned = DOUBT * self.diagonal * np.abs(point.nu) > slack
        return point.limit * np.where(pinned, np.sign(point.u), point.u)


def guess_slopes(nodes: Groups, terms: Terms, limit: float) -> tuple[Array, float] | None:
    """The slope in each gap, and B. `limit` is B, or a low estimate of it. None if the line will be nearly flat."""
    equations = _Equations(nodes, terms)
    span = equations.h.sum()
    total_force = equations.h @ np.abs(2 * (nodes.weight * nodes.y).cumsum()[:-1])  # that would hold the line flat
    if terms.limit is None:
        if terms.limit_price >= NEARLY_FLAT * total_force:
            return None
        total_force = terms.limit_price
        limit = max(limit, CLIMBS * np.ptp(nodes.y) / span)
    point = equations.follow(limit, total_force / span)
    return equations.slopes(point), point.limit
