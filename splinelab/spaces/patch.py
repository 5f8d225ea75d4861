"""The part of a hexagonal lattice that lies under an image."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ..inputs import Array
from .lattice import STIFFNESS, in_cell
from .mesh import Mesh

RISE = np.sqrt(3) / 2


class HexPatch(Mesh):
    """Rows of vertices, every other one shifted by half a step, that just cover [0, width] × [0, height]."""

    boundary = "free"
    stiffness = STIFFNESS

    def __init__(self, width: float, height: float, spacing: float) -> None:
        self.spacing = spacing
        self.columns = int(np.ceil(width / spacing + 0.5)) + 1
        self.rows = max(int(np.ceil(height / spacing / RISE)), 2) + 1
        self.corner = (np.array([width, height]) - spacing * np.array([self.columns - 0.5, RISE * (self.rows - 1)])) / 2

    def __len__(self) -> int:
        return self.rows * self.columns

    @cached_property
    def vertices(self) -> Array:
        row, column = np.divmod(np.arange(len(self)), self.columns)
        return self.corner + self.spacing * np.column_stack([column + row % 2 / 2, RISE * row])

    @cached_property
    def triangles(self) -> Array:
        """Strip by strip, from the left. Corners come in the order that `in_cell` expects."""
        n = self.columns
        cells = np.arange(self.columns - 1, dtype=np.int32)[:, None]
        strips = np.array([[0, 1, n, n + 1, n, 1], [n + 1, n, 0, 0, 1, n + 1]], np.int32)
        rows = np.arange(self.rows - 1, dtype=np.int32)
        return ((n * rows)[:, None, None] + cells + strips[rows % 2, None]).reshape(-1, 3)

    def find(self, points: Array) -> tuple[Array, Array]:
        x, y = ((points - self.corner) / (self.spacing * np.array([1, RISE]))).T
        row = np.clip(np.floor(y), 0, self.rows - 2).astype(int)
        s = x - (row % 2 + y - row) / 2
        column = np.floor(s)
        far, weights = in_cell(s - column, y - row)
        along = 2 * column.astype(int) + far + row % 2
        per_strip = 2 * (self.columns - 1)
        inside = (along >= 0) & (along < per_strip) & (y >= 0) & (y <= self.rows - 1)
        return np.where(inside, row * per_strip + along, -1), weights

    @cached_property
    def _period(self) -> tuple[Mesh, Array]:
        """The pattern repeats every two rows: a mesh of the first four, and its edges that start in the first two."""
        sample = HexPatch((self.columns - 2) * self.spacing, 2.5 * RISE * self.spacing, self.spacing)
        mesh = Mesh(sample.vertices, sample.triangles)
        columns = mesh.L.indices.reshape(-1, 4)
        starting = np.flatnonzero(columns[:, 0] < 2 * self.columns)
        return mesh, starting[np.argsort(columns[starting, 3])]

    def _repeated(self, vertex_numbers: Array) -> Array:
        """Copy a row for each edge of the period down the patch, as far as its four vertices exist."""
        mesh, edges = self._period
        shifts = np.arange(0, len(self), 2 * self.columns, dtype=np.int32)[:, None]
        exists = shifts + mesh.L.indices.reshape(-1, 4)[edges, 3] < len(self)
        return (shifts[..., None] + vertex_numbers[edges].astype(np.int32))[exists]

    @cached_property
    def edges(self) -> Array:
        return self._repeated(self._period[0].edges)

    @cached_property
    def L(self) -> sparse.csr_array:
        mesh, edges = self._period
        columns = self._repeated(mesh.L.indices.reshape(-1, 4)).ravel()
        entries = np.resize(mesh.L.data.reshape(-1, 4)[edges], len(columns))
        starts = np.arange(0, len(columns) + 1, 4, dtype=np.int32)
        return sparse.csr_array((entries, columns, starts), shape=(len(starts) - 1, len(self)))
