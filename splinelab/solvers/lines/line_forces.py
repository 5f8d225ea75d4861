"""Is a broken line optimal, and if not, where should it change? Both answers come from the residual, summed twice.

That sum P is how hard the samples pull on a new knot at each node. At a knot it equals λ times the jump's sign.

- Along a free piece, P must stay within ±λ. Where it does not, a knot is missing.
- Along a piece at the slope +B, the limit may push back with any force ν ≥ 0 on each gap, so P + Σν must stay within
  ±λ. Let it push only where that sum would sink below −λ. If the sum then climbs above λ, the stretch since the last
  push wants to be less steep. At the slope −B all signs change.

Arrays here have an entry for each gap between nodes. P's entry is for the node at the right of the gap.
"""

import numpy as np

from ...inputs import Array
from .straight_pieces import Groups, Line, Pattern, Terms

OFFENCE = 1e-9  # a pull must exceed its price by this fraction to count
NOISE = 1e-16  # in a residual, for y of size 1. A pull that such residuals could cause does not count


def _running_max(values: Array, counts: Array) -> Array:
    """It starts afresh with each piece, because NumPy orders complex numbers by their real part first."""
    keys = np.empty(len(values), complex)
    keys.real = np.arange(len(counts)).repeat(counts)
    keys.imag = values
    return np.maximum.accumulate(keys).imag


class Forces:
    """On a line that is the best for its pattern. `z` holds its values at the nodes, and `value` is its objective."""

    def __init__(self, line: Line, nodes: Groups, terms: Terms) -> None:
        self.line = line
        self.nodes = nodes
        self.terms = terms
        pattern = line.pattern
        self.last_gaps = pattern.ends[1:] - 1  # of each piece
        self.at_knots = terms.bend_price * pattern.signs
        self.along = nodes.x[1:] - nodes.x[pattern.ends[:-1]].repeat(pattern.counts)  # from the piece's left end

        self.z = np.empty(len(nodes.x))
        self.z[1:] = line.heights[:-1].repeat(pattern.counts) + line.slopes.repeat(pattern.counts) * self.along
        self.z[pattern.ends] = line.heights
        residual = nodes.y - self.z
        pull = nodes.weight * residual
        bends = np.abs(line.slopes[1:] - line.slopes[:-1]).sum()
        self.value = pull @ residual + terms.bend_price * bends
        if terms.limit is None:
            self.value += terms.limit_price * line.limit
        self.P = self._twice_summed(2 * pull)
        self.pins = pattern.pins.repeat(pattern.counts) if pattern.pins.any() else None  # most fits have none

    def _twice_summed(self, pull: Array) -> Array:
        """Rounding would add up along x, so P is tied to its known values: at every knot, and along free pieces."""
        pattern = self.line.pattern
        x = self.nodes.x
        sums = (pull[:-1].cumsum() * (x[1:] - x[:-1])).cumsum()
        errors = np.concatenate([[0], sums[self.last_gaps]]) - self.at_knots
        drift = np.where(pattern.pins == 0, (errors[1:] - errors[:-1]) / self.along[self.last_gaps], 0)
        P = sums - errors[:-1].repeat(pattern.counts) - drift.repeat(pattern.counts) * self.along
        P[self.last_gaps] = np.where(pattern.pins == 0, self.at_knots[1:], P[self.last_gaps])
        return P

    def _noise(self, gaps: Array) -> Array:
        """The rounding error of P there. It grows with the distance from where P was tied."""
        pattern = self.line.pattern
        piece = self.last_gaps.searchsorted(gaps)
        behind = self.along[gaps]
        ahead = self.along[self.last_gaps[piece]] - behind
        return NOISE * pattern.counts[piece] * np.where(pattern.pins[piece] == 0, np.minimum(behind, ahead), behind)

    def _pushes(self, pins: Array) -> tuple[Array, Array]:
        """The size of Σν, from the left end of each piece, and where it grows."""
        shortfall = -self.terms.bend_price - pins * self.P
        shortfall[self.last_gaps] = 0
        total = _running_max(np.maximum(shortfall, 0), self.line.pattern.counts)
        return total, (shortfall == total) & (total > 0)

    def dual(self) -> tuple[Array, Array]:
        """The multipliers of the jumps and of the slopes, which together balance the residual."""
        pattern = self.line.pattern
        pushed = self.P if self.pins is None else self.P + self.pins * self._pushes(self.pins)[0]
        on_jumps = pushed.clip(-self.terms.bend_price, self.terms.bend_price)
        on_jumps[self.last_gaps] = self.at_knots[1:]
        after = on_jumps - self.P  # Σν, up to the right of each gap
        # A tiny λ would make rounding errors look like violations.
        loose = ((after != 0) & (pattern.pins == 0).repeat(pattern.counts)).nonzero()[0]
        after[loose[np.abs(after[loose]) <= self._noise(loose)]] = 0
        if self.pins is None and self.terms.limit is not None:  # the limit is idle, so the jumps carry any excess
            return (on_jumps - after)[:-1], np.zeros(len(after))
        before = np.concatenate([[0], after[:-1]])
        before[pattern.ends[:-1]] = 0
        return on_jumps[:-1], after - before

    def _offenders(self) -> tuple[Array, Array]:
        """Cut the pieces into stretches, where P changes sign or the limit pushes. Each may have a worst offender.

        Returns the first node of those stretches, and the offending node.
        """
        pattern = self.line.pattern
        price = self.terms.bend_price
        P = self.P
        excess = np.abs(P) - price
        excess[self.last_gaps] = 0
        opens = np.zeros(len(P), bool)
        opens[1:] = P[1:] * P[:-1] < 0
        if self.pins is not None:
            pinned = self.pins != 0
            total, pushes = self._pushes(self.pins)
            ceiling = np.full(len(P), price)
            ceiling[self.last_gaps] = pattern.pins * self.at_knots[1:]
            excess = np.where(pinned, self.pins * P + total - ceiling, excess)
            opens[1:] = np.where(pinned[1:], pushes[:-1], opens[1:])
        opens[pattern.ends[:-1]] = True

        firsts = opens.nonzero()[0]
        lengths = np.concatenate([firsts[1:], [len(P)]]) - firsts
        worst = np.maximum.reduceat(excess, firsts)
        offends = worst > OFFENCE * (price + self.terms.limit_price / len(P))
        gaps = (excess == np.where(offends, worst, np.inf).repeat(lengths)).nonzero()[0]
        gaps = gaps[excess[gaps] > self._noise(gaps)]
        return firsts[firsts.searchsorted(gaps, side="right") - 1], gaps + 1

    def loosened(self) -> Line | None:
        """The same line, with a knot at each offender, and free where it resists the limit. None if it is optimal."""
        firsts, offenders = self._offenders()
        if not len(offenders):
            return None
        old = self.line.pattern
        is_end = np.zeros(len(self.z), bool)
        signs = np.zeros(len(self.z))
        pins = old.pins.repeat(old.counts)

        is_end[offenders] = True
        signs[offenders] = np.sign(self.P[offenders - 1])
        pinned = pins[firsts] != 0
        firsts = firsts[pinned]
        is_end[firsts] = True
        signs[firsts] = -pins[firsts]  # the slope leaves the limit here,
        signs[offenders[pinned]] = pins[firsts]  # and returns to it here
        pins[firsts] = 0
        is_end[old.ends] = True
        signs[old.ends] = old.signs

        ends = is_end.nonzero()[0]
        signs = signs[ends] if self.terms.bend_price else np.zeros(len(ends))
        pattern = Pattern(ends=ends, signs=signs, pins=pins[ends[:-1]])
        slopes = self.line.slopes.repeat(old.counts)[ends[:-1]]
        return Line(pattern=pattern, heights=self.z[ends], slopes=slopes, limit=self.line.limit)
