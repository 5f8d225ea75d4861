"""Many samples in one cell say no more about a polynomial there than a few well-chosen measurements do.

Let f be a polynomial with N terms in each cell, and let z hold its values at N fixed points of one cell. Its values at
that cell's samples are V·z, for some matrix V. With the QR factorisation √W·V = QR,

    Σ weight·(f(x) − y)² = ‖R·z − Qᵀ√W·y‖² + what no polynomial can fit.

So N rows for each cell, and one more for the constant, have the same misfit as all the samples, for every such f.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..inputs import Array
from .bsplines import BSplineGrid


@dataclass(frozen=True, kw_only=True, eq=False)
class Pooled:
    """The misfit is Σ weights·(A @ f(points) − y)². The weights add up to those of the samples."""

    A: sparse.csr_array
    points: Array
    y: Array
    weights: Array


def pool(grid: BSplineGrid, t: Array, y: Array, weights: Array, terms: int) -> Pooled:
    """t is where the samples lie, counted in cells."""
    if np.any(t[1:] < t[:-1]):
        order = np.argsort(t)
        t = t[order]
        y = y[order]
        weights = weights[order]
    counts = np.diff(np.searchsorted(t, np.arange(1, grid.cells)), prepend=0, append=len(t))
    cells = np.flatnonzero(counts)
    counts = counts[cells]

    # Work with powers of the distance from the middle of the cell, and put y beside them as a last column.
    u = t - (cells + 0.5).repeat(counts)
    columns = [np.sqrt(weights)]
    while len(columns) < terms:
        columns.append(u * columns[-1])
    R, unfitted = _gram_schmidt([*columns, y * columns[0]], counts)

    fixed = (np.arange(terms) + 0.5) / terms - 0.5
    blocks = R[:, :, :terms].reshape(-1, terms) @ np.linalg.inv(np.vander(fixed, increasing=True))
    rows = len(blocks) + 1
    weight = weights.sum() / rows
    places = np.arange(len(blocks)).reshape(-1, terms).repeat(terms, axis=0)
    starts = np.append(np.arange(rows) * terms, blocks.size)  # the last row, for the constant, is empty
    return Pooled(
        A=sparse.csr_array((blocks.ravel() / np.sqrt(weight), places.ravel(), starts), shape=(rows, len(blocks))),
        points=grid.domain[0] + grid.spacing * (cells[:, None] + 0.5 + fixed).ravel(),
        y=np.append(R[:, :, terms], np.linalg.norm(unfitted)) / np.sqrt(weight),
        weights=np.full(rows, weight),
    )


def _gram_schmidt(columns: list[Array], counts: Array) -> tuple[Array, Array]:
    """Every cell's R at once, and what is left of the last column. Cell k has the next counts[k] entries."""
    starts = np.cumsum(counts) - counts
    R = np.zeros((len(counts), len(columns) - 1, len(columns)))
    for i, column in enumerate(columns[:-1]):
        length = np.sqrt(np.add.reduceat(column * column, starts))
        R[:, i, i] = length
        length[length == 0] = 1  # the column is 0 in this cell, so there is nothing to take out of the others
        for j in range(i + 1, len(columns)):
            R[:, i, j] = np.add.reduceat(column * columns[j], starts) / length
            columns[j] -= (R[:, i, j] / length).repeat(counts) * column
    return R, columns[-1]
