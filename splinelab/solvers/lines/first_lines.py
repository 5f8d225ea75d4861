"""Where the search for a broken line begins: at an earlier fit, or at the nearer end of the range of λ."""

from dataclasses import replace

import numpy as np

from .straight_pieces import Groups, Line, Pattern, Terms

DISTURBED = 0.7  # of the nodes. If the penalty moves more than this, the flat end is the nearer


def reused_line(earlier: object, terms: Terms) -> Line | None:
    """An earlier solution of the same problem, for another λ or limit. None if it is of no use."""
    if not isinstance(earlier, Line):
        return None
    if terms.limit is None:
        return earlier if earlier.limit < np.inf else None
    if terms.bend_price and not earlier.pattern.signs[1:-1].all():  # at λ = 0 its knots were given no signs
        return None
    return replace(earlier, limit=terms.limit)


def straight_line(nodes: Groups, limit: float) -> Line:
    """The least-squares line within the limit."""
    whole = nodes.pooled(np.zeros(1, int))
    slopes = whole.xy / whole.xx
    pins = np.where(np.abs(slopes) >= limit, np.copysign(1, slopes), 0)
    slopes = slopes.clip(-limit, limit)
    pattern = Pattern(ends=np.array([0, len(nodes.x) - 1]), signs=np.zeros(2), pins=pins)
    return Line(
        pattern=pattern,
        heights=whole.y + slopes * (nodes.x[[0, -1]] - whole.x - whole.along),
        slopes=slopes,
        limit=limit,
    )


def flat_line(nodes: Groups, terms: Terms) -> Line:
    """The solution for a large λ. An unknown limit is then 0, and each gap is pinned on the side where it is pulled."""
    if terms.limit is not None:
        return straight_line(nodes, terms.limit)
    pins = np.where((nodes.weight * nodes.y).cumsum()[:-1] < 0, 1.0, -1.0)
    ends = np.concatenate([[True], pins[1:] != pins[:-1], [True]]).nonzero()[0]
    pattern = Pattern(ends=ends, signs=np.zeros(len(ends)), pins=pins[ends[:-1]])
    return Line(pattern=pattern, heights=np.zeros(len(ends)), slopes=np.zeros(len(ends) - 1), limit=0.0)


def joined_dots(nodes: Groups, terms: Terms) -> Line | None:
    """A knot at every node, and the steep gaps pinned. None if the solution will look quite different."""
    spacing = np.diff(nodes.x)
    chords = np.diff(nodes.y) / spacing
    stiffness = 2 * spacing**2 / (1 / nodes.weight[:-1] + 1 / nodes.weight[1:])  # of each chord, if it turns alone
    limit = terms.limit
    if limit is None:
        # The steepest chords give way, until together they push back with the price of the limit.
        order = np.argsort(-np.abs(chords))
        moments = (stiffness * np.abs(chords))[order].cumsum()
        limit = max(((moments - terms.limit_price) / stiffness[order].cumsum()).max(), 0.0)
    slopes = chords.clip(-limit, limit)
    pins = np.where(np.abs(chords) >= limit, np.sign(chords), 0)
    jumps = np.diff(slopes)
    flattened = np.abs(jumps) * np.minimum(stiffness[1:], stiffness[:-1]) < 4 * terms.bend_price
    if np.count_nonzero(pins) + np.count_nonzero(flattened) > DISTURBED * len(nodes.x):
        return None
    ends = np.concatenate([[True], jumps != 0, [True]]).nonzero()[0]
    signs = np.concatenate([[0], np.sign(terms.bend_price * jumps), [0]])
    pattern = Pattern(ends=ends, signs=signs[ends], pins=pins[ends[:-1]])
    return Line(pattern=pattern, heights=nodes.y[ends], slopes=slopes[ends[:-1]], limit=limit)
