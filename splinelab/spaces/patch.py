"""The part of a hexagonal lattice that lies under an image."""

import math
from functools import cached_property

import numpy as np
from scipy import sparse

from ..inputs import Array
from .lattice import STIFFNESS, in_cell
from .mesh import Mesh
from .stencil import Block, Stencil, Term, Window
from .torus import Torus, difference_power, frequencies, padded

RISE = np.sqrt(3) / 2
FOLD = [-1 / RISE, -1 / RISE, 1 / RISE, 1 / RISE]  # the factors of an edge's two ends, then of the corners beside it
# The two triangles at an edge make a rhombus. For each kind: is its top row odd, and its corners as (row, column).
RHOMBI = [
    (0, [(1, 0), (1, 1), (0, 1), (2, 1)]),
    (1, [(1, 0), (1, 1), (0, 0), (2, 0)]),
    (0, [(0, 1), (1, 1), (0, 2), (1, 0)]),
    (1, [(0, 1), (1, 1), (0, 0), (1, 2)]),
    (0, [(0, 1), (1, 0), (0, 0), (1, 1)]),
    (1, [(0, 0), (1, 1), (0, 1), (1, 0)]),
]


class HexPatch(Mesh):
    """Rows of vertices, every other one shifted by half a step, that just cover [0, width] × [0, height]."""

    boundary = "free"
    stiffness = STIFFNESS

    def __init__(self, width: float, height: float, spacing: float) -> None:
        self.spacing = spacing
        self.columns = int(np.ceil(width / spacing + 0.5)) + 1
        self.rows = max(int(np.ceil(height / spacing / RISE)), 2) + 1
        self.grid = self.rows, self.columns
        self.corner = (np.array([width, height]) - spacing * np.array([self.columns - 0.5, RISE * (self.rows - 1)])) / 2

    def under(self, window: Window) -> tuple["HexPatch", Window]:
        """The part under these rows and columns of pixels, measured from their corner; and where it lies in `grid`.

        The spacing must be 1. The part starts at an even row, so that the same rows are shifted.
        """
        rows, columns = window
        first = math.floor((rows.start - self.corner[1]) / RISE) // 2 * 2
        last = math.ceil((rows.stop - self.corner[1]) / RISE)
        first, last = max(first, 0), min(max(last, first + 2), self.rows - 1)
        part = HexPatch(columns.stop - columns.start, rows.stop - rows.start, self.spacing)
        part.rows = last + 1 - first
        part.grid = part.rows, part.columns
        part.corner[1] = self.corner[1] + RISE * first - rows.start
        return part, np.s_[first : last + 1, columns.start : columns.start + part.columns]

    def __len__(self) -> int:
        return self.rows * self.columns

    @property
    def lines(self) -> tuple[Array, Array]:
        """The x of the vertices in an even and in an odd row, and the y of each row."""
        xs = self.corner[0] + self.spacing * (np.arange(self.columns) + np.array([[0], [0.5]]))
        return xs, self.corner[1] + self.spacing * (RISE * np.arange(self.rows))

    @cached_property
    def vertices(self) -> Array:
        xs, ys = self.lines
        return np.stack(np.broadcast_arrays(xs[np.arange(self.rows) % 2], ys[:, None]), axis=-1).reshape(-1, 2)

    @cached_property
    def triangles(self) -> Array:
        return self._corners(np.arange(2 * (self.columns - 1) * (self.rows - 1), dtype=np.int32))

    def _corners(self, triangle: Array) -> Array:
        """Triangles count strip by strip, from the left. Corners come in the order that `in_cell` expects."""
        n = self.columns
        row, along = np.divmod(triangle, 2 * (n - 1))
        shapes = np.array([[0, 1, n], [n + 1, n, 1], [n + 1, n, 0], [0, 1, n + 1]], np.int32)
        return (n * row + along // 2)[:, None] + shapes[2 * (row % 2) + along % 2]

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
    def stencil(self) -> Stencil:
        """L, with a block for each of the RHOMBI."""
        return Stencil(self.grid, [self._folds(parity, corners) for parity, corners in RHOMBI])

    def _folds(self, parity: int, corners: list[tuple[int, int]]) -> Block:
        """One kind of rhombus, in every other row, wherever all four of its corners exist."""
        down, right = map(max, zip(*corners))
        shape = len(range(parity, self.rows - down, 2)), self.columns - right

        def window(i: int, j: int) -> Window:
            return np.s_[parity + i : self.rows - down + i : 2, j : j + shape[1]]

        terms = [Term(weight, window(i, j)) for weight, (i, j) in zip(FOLD, corners)]
        if down == 2:
            return Block(shape, terms)
        # It has two corners in each of two rows, so it is the difference of two steps to the right.
        steps = [Term(weight, window(i, j - 1)) for weight, (i, j) in zip(FOLD, corners) if (i, j - 1) in corners]
        return Block(shape, terms, steps)

    @cached_property
    def edges(self) -> Array:
        numbers = np.arange(len(self), dtype=np.int32).reshape(self.grid)
        ends = [[numbers[term.source].ravel() for term in block.terms[:2]] for block in self.stencil.blocks]
        return np.hstack(ends).T

    @cached_property
    def L(self) -> sparse.csr_array:
        return self.stencil.tocsr()

    def torus(self) -> Torus:
        """Sliding each row left by half its number gives all vertices the same neighbours.

        A fold is then a difference along one of the lattice's three directions of a difference along another.
        """
        shape = padded(self.grid)
        row, column = np.ogrid[: self.rows, : self.columns]
        places = row * shape[1] + (column - row // 2) % shape[1]
        down, across = frequencies(shape)
        a, b, c = map(difference_power, (down, across, down - across))
        return Torus(shape, places.reshape(1, -1), (a * b + b * c + c * a) / RISE**2)
