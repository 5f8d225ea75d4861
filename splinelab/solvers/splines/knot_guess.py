"""A head start for the knot search, where knots crowd.

The search moves each knot a little in each round, which is slow when there are many. The interior-point method takes
ten steps however many there are, but loses its digits when they are far apart. So each serves where the other fails.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...csr import scaled_rows
from ...inputs import Array
from ..interior.central_path import CentralPath
from ..objective import Objective
from ..operators import as_sparse
from .knot_search import KnotSearch
from .pieces import Moments, Pieces

# The two take about as long when knots × N² = EVEN_KNOTS + EVEN_SHARE × cells + samples/EVEN_SAMPLES.
EVEN_KNOTS = 110
EVEN_SHARE = 0.2
EVEN_SAMPLES = 100
# On few cells they do so at about five knots. That is when a piece this share of the domain can pay for a knot.
FEW_CELLS = 600
SHORT_PIECE = 1 / 30
UNEVEN = 30  # if the gaps differ by more than this factor, no one size of jump suits them all
MOST_UNEQUAL = 4500  # cells of very unequal width. On more, the differences in L lose too many digits
KNOT_COST = 0.15  # price × jump for a large knot, when y has size 1: about what one sample can gain
WARM_UP = 8  # iterations of ADMM, which halve the number of Newton steps
GUESS_GAP = 1e-7  # at this relative gap nearly every knot has been found
GUESS_TOL = 1e-3  # a guess needs no proof, so rounding may add this much to its gap


def several_knots_price(search: KnotSearch) -> float:
    """For a search from nothing on few cells, where `crowding_price` would take a tenth of the whole time.

    It is the pull on a knot from a short piece whose residuals have the size of y, which is 1.
    """
    moments = search.moments
    degree = search.degrees[-1]
    if degree == 0 or not _suits_bsplines(moments):
        return 0.0
    length = SHORT_PIECE * (moments.ticks[-1] - moments.ticks[0])
    return float(SHORT_PIECE * moments.of_weights[0].sum() * length**degree)


def crowding_price(search: KnotSearch, samples: int) -> float:
    """The price below which the last spline of the sum has so many knots that a guess saves time.

    Fit a spline with that many knots, evenly spaced and free. Below the pull that is left in a typical piece, it
    needs more.
    """
    order, nodes = search.moments.of_values.shape
    cells = nodes - 1
    count = int(EVEN_KNOTS + EVEN_SHARE * cells + samples / EVEN_SAMPLES) // order**2
    if order == 1 or count >= cells:  # steps never need to move, so the search is always quick
        return 0.0
    if not _suits_bsplines(search.moments):
        return 0.0
    signs = np.zeros(search.allowed.shape)
    signs[-1, np.arange(1, count) * cells // count] = 1
    pieces = Pieces(search.moments, np.flatnonzero(signs.any(axis=0) | search.moments.breaks))
    spline = replace(search, prices=0 * search.prices).best_spline(pieces, signs[:, pieces.starts])
    pulls = np.maximum.reduceat(np.abs(search.pull(spline)[-1]), pieces.starts)
    return float(np.sort(pulls)[len(pulls) // 2])


def _suits_bsplines(moments: Moments) -> bool:
    widths = np.diff(moments.ticks)
    is_even = moments.gaps.max() <= UNEVEN * moments.gaps.min() and not moments.has_gaps
    return bool(is_even and (len(widths) <= MOST_UNEQUAL or widths.max() <= UNEVEN * widths.min()))


def guess_jumps(objective: Objective, prices: Array, sizes: Sequence[int]) -> Array:
    """Nearly the best Lc, with a price for each row of L. `sizes` counts the coefficients of each spline."""
    if len(sizes) == 1:
        return _interior_jumps(objective, prices)
    # Measure each jump by its cost, so that the splines compare. Sort c from left to right, which makes a band.
    order = np.argsort(np.concatenate([np.arange(size) for size in sizes]))
    H = as_sparse(objective.H)[:, order]
    L = scaled_rows(as_sparse(objective.L)[:, order], prices)
    return _interior_jumps(Objective(H, objective.y, L, weights=objective.weights), np.ones(len(prices))) / prices


def _interior_jumps(objective: Objective, prices: Array) -> Array:
    path = CentralPath(
        objective=objective,
        prices=prices,
        springs=np.empty(0),
        jump_size=KNOT_COST / prices[0],
        flat_misfit=objective.total(objective.y**2),
        recentre=False,  # so narrow a band is factorised as fast as it is solved with
    )
    latest = deque([path.start(WARM_UP)], maxlen=1)
    latest.extend(path.follow(latest[0], until=GUESS_GAP, tol=GUESS_TOL))
    return path.jumps(latest[0])
