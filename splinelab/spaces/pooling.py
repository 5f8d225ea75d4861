"""Many samples in one cell say no more about a polynomial there than a few well-chosen measurements do.

Let f be a polynomial with N terms in each cell, and let z hold its coefficients in one cell. Its values at that cell's
samples are V·z, where V lists their powers. With the QR factorisation √W·V = QR,

    Σ weight·(f(x) − y)² = ‖R·z − Qᵀ√W·y‖² + what no polynomial can fit.

So N rows for each cell, and one more for the constant, have the same misfit as all the samples, for every such f.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import blas

from ..inputs import Array
from .band import band_matrix
from .places import Places


@dataclass(frozen=True, kw_only=True, eq=False)
class Pooled(Places):
    """The samples keep their places, but their moments now come from the rows: N for each of the `cells`, then one."""

    cells: Array  # that hold a sample. The last node counts as a cell of its own
    R: Array  # for each of them, and for powers of the distance from its left node
    y: Array
    weights: Array  # of the rows. They are equal, and add up to those of the samples
    used: Array  # which samples have a weight

    def moments_of_weights(self, weights: Array, order: int) -> Array:
        G = self.R.mT @ (weights[:-1].reshape(-1, order, 1) * self.R)
        return self._at_nodes(np.hstack([G[:, 0], G[:, -1, 1:]]))

    def moments(self, weights: Array, count: int) -> Array:
        return self._at_nodes(np.einsum("ki,kij->kj", weights[:-1].reshape(-1, count), self.R))

    def _at_nodes(self, of_cells: Array) -> Array:
        moments = np.zeros((of_cells.shape[1], len(self.ticks)))
        moments[:, self.cells] = of_cells.T
        return moments

    def middle_nodes(self, weights: Array) -> Array:
        return super().middle_nodes(self.used)

    def as_measurements(self) -> tuple[sparse.csr_array, Places]:
        """A and some places, such that the rows measure A @ f(places). Any N points of a cell fix its polynomial."""
        count, terms, _ = self.R.shape
        fractions = np.arange(terms) / terms
        widths = np.diff(self.ticks).take(self.cells, mode="clip")[:, None]
        blocks = (self.R / (widths ** np.arange(terms))[:, None]).reshape(-1, terms)
        blocks = blocks @ np.linalg.inv(np.vander(fractions, increasing=True))
        first_columns = np.append(terms * np.arange(count).repeat(terms), 0)
        A = band_matrix(np.vstack([blocks, np.zeros(terms)]), first_columns, count * terms)
        return A, Places(ticks=self.ticks, node=self.cells.repeat(terms), beyond=(widths * fractions).ravel())


def pool(places: Places, y: Array, weights: Array, terms: int) -> Pooled:
    counts = np.bincount(places.node)
    cells = np.flatnonzero(counts)
    by_cell = np.argsort(places.node.astype(np.min_scalar_type(len(counts))), kind="stable")  # short keys sort fastest

    within = places.beyond[by_cell]
    columns = [np.sqrt(weights[by_cell])]
    while len(columns) < terms:
        columns.append(within * columns[-1])
    R, unfitted = _gram_schmidt([*columns, y[by_cell] * columns[0]], counts[cells])

    rows = len(cells) * terms + 1
    weight = weights.sum() / rows
    return Pooled(
        ticks=places.ticks,
        node=places.node,
        beyond=places.beyond,
        cells=cells,
        R=R[:, :, :terms] / np.sqrt(weight),
        y=np.append(R[:, :, terms], blas.dnrm2(unfitted)) / np.sqrt(weight),
        weights=np.full(rows, weight),
        used=weights > 0,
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
