"""Where the search for a broken line begins: near the data, at an earlier fit, or at the flat line."""

from dataclasses import replace

import numpy as np

from ...inputs import Array
from .slope_guess import guess_slopes
from .straight_pieces import Groups, Line, Pattern, Terms

MOST = 0.7  # of the nodes. If the price of bends straightens more than this, the flat end is the nearer
FEW = 0.05  # of the chords. If no more than this are too steep, they seldom touch, and each can be clipped alone


def _reused_line(earlier: object, terms: Terms) -> Line | None:
    """An earlier solution of the same problem, for another λ or limit. None if it is of no use."""
    if not isinstance(earlier, Line) or terms.limit is None:
        return None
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


def first_guess(nodes: Groups, terms: Terms, earlier: object) -> Line | None:
    """Where bends are cheap, the data with their slopes limited. Elsewhere an earlier fit. None for the flat line."""
    spacing = np.diff(nodes.x)
    slopes = np.diff(nodes.y) / spacing  # of the chords that join the dots
    stiffness = 2 * spacing**2 / (1 / nodes.weight[:-1] + 1 / nodes.weight[1:])  # of each chord, if it turns alone
    flattened = np.abs(np.diff(slopes)) * np.minimum(stiffness[1:], stiffness[:-1]) < 4 * terms.bend_price
    if np.count_nonzero(flattened) > MOST * len(nodes.x):
        return _reused_line(earlier, terms)

    limit = terms.limit
    if limit is None:
        # The steepest chords give way, until together they push back with the price of the limit.
        order = np.argsort(-np.abs(slopes))
        moments = (stiffness * np.abs(slopes))[order].cumsum()
        limit = max(((moments - terms.limit_price) / stiffness[order].cumsum()).max(), 0.0)
    if np.count_nonzero(np.abs(slopes) > limit) <= FEW * len(nodes.x):
        return _line_with(slopes.clip(-limit, limit), limit, nodes, terms)
    guess = guess_slopes(nodes, terms, limit)
    return _line_with(*guess, nodes, terms) if guess else None


def _line_with(slopes: Array, limit: float, nodes: Groups, terms: Terms) -> Line:
    """Given the slope in every gap. Its heights are left at the data, since `settled` finds them anew."""
    pins = np.where(np.abs(slopes) == limit, np.sign(slopes), 0)
    jumps = np.diff(slopes)
    ends = np.concatenate([[True], jumps != 0, [True]]).nonzero()[0]
    signs = np.concatenate([[0], np.sign(terms.bend_price * jumps), [0]])
    pattern = Pattern(ends=ends, signs=signs[ends], pins=pins[ends[:-1]])
    return Line(pattern=pattern, heights=nodes.y[ends], slopes=slopes[ends[:-1]], limit=limit)
