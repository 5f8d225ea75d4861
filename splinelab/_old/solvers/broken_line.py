"""Exact TV2 regression with no grid: min Σ w·(z − y)² + λ·Σ|change of slope|, for increasing x.

An active-set method on the knots. Given the knots and their signs, the best broken line solves a tridiagonal system.
It is optimal if the residual, summed twice, stays within ±λ; where it does not, a knot is missing.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from ...inputs import Array
from .objective import Iterate, within


def _pooled(groups: Array, starts: Array) -> Array:
    """Merge neighbouring groups of samples. The rows are: weight, mean x, mean y, Σw·δx² and Σw·δx·δy."""
    totals = np.add.reduceat(groups[0], starts)
    means = np.add.reduceat(groups[0] * groups[1:3], starts, axis=1) / totals
    offsets = groups[1:3] - means.repeat(np.append(starts[1:], groups.shape[1]) - starts, axis=1)
    offsets *= groups[0] * offsets[0]
    return np.vstack([totals, means, np.add.reduceat(offsets + groups[3:], starts, axis=1)])


def _best_line(pieces: Array, nodes: Array, forces: Array) -> tuple[Array, Array]:
    """The values at the nodes and the jumps between the pieces, when each jump is priced at 2·forces."""
    (weight, x, y, xx, xy), h = pieces, nodes[1:] - nodes[:-1]
    u, spread = (x - nodes[:-1]) / h, xx / h**2
    right, diagonal, b = weight * u, np.zeros(len(nodes)), np.zeros(len(nodes))
    between, tilt = right * (1 - u) - spread, (xy + forces[1:] - forces[:-1]) / h
    diagonal[:-1], b[:-1] = weight - right - between, (weight - right) * y - tilt
    diagonal[1:] += right - between
    b[1:] += right * y + tilt
    values = lapack.dptsv(diagonal, between, b)[2]
    slopes = (values[1:] - values[:-1]) / h
    return values, slopes[1:] - slopes[:-1]


def twice_summed(x: Array, pull: Array) -> Array:
    """Σ_j pull_j·(x_m − x_j)₊ at every m: how hard the residual pulls on a knot at x_m."""
    sums = np.zeros(len(x))
    np.cumsum(pull[:-1].cumsum() * (x[1:] - x[:-1]), out=sums[1:])
    return sums


def broken_line(x: Array, y: Array, w: Array, lam: float, tol: float, start: Array | None = None) -> Iterator[Iterate]:
    """Yields z and the jump at every x. `start` holds jumps to begin from."""
    samples, jumps = np.vstack([w, x, y, np.zeros((2, len(x)))]), np.zeros(len(x)) if start is None else start
    signs, best, careful = np.sign(jumps), np.inf, False
    signs[[0, -1]] = np.nan  # the two ends are nodes too, but free
    for count in range(1, 1000):
        nodes = np.flatnonzero(signs)
        pieces, sides, weights = _pooled(samples, nodes[:-1]), np.nan_to_num(signs[nodes]), jumps[nodes[1:-1]]
        while True:
            values, found = _best_line(pieces, x[nodes], lam / 2 * sides)
            wrong = found * sides[1:-1] <= 0
            if not wrong.any():
                break
            if careful:  # go only as far as the first jump that reaches 0, which can never raise the objective
                room = np.where(wrong, weights / (weights - found + (weights == found)), np.inf)
                weights, wrong = weights + room.min() * (found - weights), room == room.min()
            kept = np.flatnonzero(np.concatenate([[True], ~wrong, [True]]))
            nodes, sides, weights, pieces = nodes[kept], sides[kept], weights[~wrong], _pooled(pieces, kept[:-1])

        z = np.interp(x, x[nodes], values)
        pull = w * (y - z)
        misfit = pull @ (y - z)
        value = float(misfit + lam * np.abs(found).sum())
        if value >= best and not careful:  # dropping all the wrong knots at once is quick, but has gone too far
            careful = True
            continue
        stalled, best, careful = value >= best, value, False
        jumps, signs = np.zeros(len(x)), np.zeros(len(x))
        jumps[nodes[1:-1]], signs[nodes] = found, sides
        p = twice_summed(x, 2 * pull)
        p -= np.interp(x, x[nodes], p[nodes] - lam * sides)  # zero but for rounding, which would add up along x
        size = np.abs(p)
        shrink = lam / max(size.max(), lam)
        bound = float(shrink * (2 * misfit + lam * np.abs(found).sum()) - shrink**2 * misfit)
        finished = stalled or shrink > 1 - 1e-10
        yield Iterate(z, jumps, p, value, bound, finished and within(value, bound, tol, y), count, "active set")
        if finished:
            return
        # Let in the worst offender of each piece.
        worst = np.maximum.reduceat(size, nodes[:-1]).repeat(nodes[1:] - nodes[:-1])
        entering = np.flatnonzero((size[:-1] == worst) & (worst > lam * (1 + 1e-10)))
        signs[entering], signs[[0, -1]] = np.sign(p[entering]), np.nan
