"""Where knots may lie when the caller names no grid: at the samples, however unevenly those are spread.

A broken line needs no other knots, and a smoother spline gains little from them. A step fits alike anywhere between
two samples, so it is offered the middle. So are parabolas on uneven samples: near interpolation they would swing ever
wider with knots at the samples, as cubics would with knots between them.

Long gaps get more nodes, so that no cell is wider than 1/256 of the domain, except across a void.
"""

import math
from collections.abc import Sequence

import numpy as np

from ..inputs import Array

FEWEST_CELLS = 256
FEW_FOR_A_SUM = 2048  # gaps. With more, corners gain too little from nodes at the samples, beside those of the steps
NEIGHBOURS = 8  # gaps, whose mean says how far apart the samples are around a place
SHORTEST_FEATURE = 32  # samples, whose mean gap is not small by chance
ROUNDING = 1e-12  # of the domain. Samples that are closer than this differ only by rounding
# Two samples that are far closer than their neighbours share a node, since L divides by the width of a cell.
CLOSE = 1e-3
CLOSE_FOR_STEPS = 1e-6  # a step must still be able to pass between them
# A gap this many times its neighbours is not cut. A knot inside would let a curved spline swing out even further.
VOID = 300


def local_gaps(x: Array, neighbours: int = NEIGHBOURS) -> Array:
    """For each of these increasing points, the mean gap on its denser side. So a cluster's edge belongs to it."""
    count = min(neighbours, len(x) - 1)
    means = (x[count:] - x[:-count]) / count
    means = np.concatenate([np.full(count, means[0]), means, np.full(count, means[-1])])
    return np.minimum(means[:-count], means[count:])


def node_before(nodes: Array, x: Array) -> Array:
    """For each x, the last node that is not beyond it, or else the first. In order, the searches are much quicker."""
    order = np.argsort(x)
    node = np.empty(len(x), int)
    node[order] = nodes.searchsorted(x[order], side="right") - 1
    return np.maximum(node, 0)


def distinct(points: Array, domain: tuple[float, float], close: float) -> Array:
    """The ends of the domain, and between them the first of each run of points that are too close to tell apart."""
    x = np.sort(np.concatenate([domain, points]))
    x = x[np.append(True, np.diff(x) > ROUNDING * (domain[1] - domain[0]))]
    x = x[np.append(True, np.diff(x) > close * local_gaps(x)[1:])]
    x[-1] = domain[1]
    return x


def default_nodes(points: Array, domain: tuple[float, float], orders: Sequence[int], most: int) -> Array:
    """For a sum of splines of these orders, which is read at these points. About `most` of them can have a node."""
    x = distinct(points, domain, CLOSE_FOR_STEPS if 1 in orders else CLOSE)
    gaps = np.diff(x)
    halvings = np.ceil(np.log2(FEWEST_CELLS * gaps / (x[-1] - x[0])) - 1e-9)  # rounding must not ask for one more
    parts = 2 ** np.maximum(halvings, 1 if _halves_every_gap(len(gaps), orders, most) else 0).astype(int)
    is_long = parts > 1
    if max(orders) > 1:
        around = local_gaps(x)
        is_void = gaps > VOID * np.minimum(around[:-1], around[1:])
        parts[is_void] = 1
        is_long |= is_void

    # A long gap gives its ends and its cuts. A short one gives one node, or only every few do.
    of_long = np.append(_cuts(x[:-1][is_long], gaps[is_long], parts[is_long]), x[1:][is_long])
    in_the_middle = 1 in orders or (3 in orders and np.ptp(gaps) > CLOSE * gaps.max())
    of_short = (x[:-1] + gaps / 2 if in_the_middle else x[:-1])[~is_long][:: math.ceil(len(gaps) / most)]
    return np.unique(np.concatenate([domain, of_long, of_short]))


def _halves_every_gap(gaps: int, orders: Sequence[int], most: int) -> bool:
    """Then there are nodes both at the samples and between them, which suits every order, at twice the cost."""
    if 1 in orders and max(orders) > 1:
        return 2 * gaps <= most and (gaps <= FEW_FOR_A_SUM or 4 in orders)
    return gaps < FEWEST_CELLS


def _cuts(starts: Array, gaps: Array, parts: Array) -> Array:
    """Where each part starts, when each gap is cut into that many equal parts."""
    part = np.arange(parts.sum()) - (np.cumsum(parts) - parts).repeat(parts)
    return starts.repeat(parts) + part * (gaps / parts).repeat(parts)
