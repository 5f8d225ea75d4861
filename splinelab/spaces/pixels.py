"""Functions given by their values on a grid of pixels, for the finite-difference baselines."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ..inputs import Array
from .stencil import Block, Stencil, Term, Window
from .torus import Torus, difference_power, frequencies, padded

DIFFERENCES = [1], [-1, 1], [1, -2, 1]  # forward, of order 0, 1 and 2


def pixel_centres(shape: tuple[int, int], width: float, height: float) -> Array:
    """The points (x, y) at the centres of a grid of that shape over [0, width] × [0, height], row by row."""
    rows, columns = ((np.arange(count) + 0.5) * (size / count) for count, size in zip(shape, (height, width)))
    return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)


def _difference(count: int, order: int) -> list[tuple[float, slice, slice]]:
    """Weights, sources and targets. The samples are mirrored past the end: z[n] = z[n − 1] and z[n + 1] = z[n − 2]."""
    weights = DIFFERENCES[order]
    inner = max(count - order, 0)
    terms = [(float(weight), slice(k, k + inner), slice(inner)) for k, weight in enumerate(weights)]
    mirrored = np.pad(np.arange(count), (0, order), "symmetric")
    for i in range(inner, count):
        row = np.bincount(mirrored[i : i + order + 1], weights)
        terms += [(row[j], slice(j, j + 1), slice(i, i + 1)) for j in np.flatnonzero(row).tolist()]
    return terms


class PixelGrid:
    """Bilinear between the pixel centres, and constant beyond the outermost ones."""

    def __init__(self, shape: tuple[int, int], width: float, height: float) -> None:
        self.grid = shape
        self.size = width, height
        self.pixel = np.array([width / shape[1], height / shape[0]])

    def under(self, window: Window) -> tuple["PixelGrid", Window]:
        """The part under these rows and columns of pixels, and where it lies in `grid`. The pixels must have size 1."""
        height, width = (each.stop - each.start for each in window)
        return PixelGrid((height, width), width, height), window

    @property
    def lines(self) -> tuple[Array, Array]:
        """As for a HexPatch, though no row is shifted."""
        xs, ys = ((np.arange(count) + 0.5) * side for count, side in zip(self.grid[::-1], self.pixel))
        return np.array([xs, xs]), ys

    @cached_property
    def vertices(self) -> Array:
        return pixel_centres(self.grid, *self.size)

    def __len__(self) -> int:
        return self.grid[0] * self.grid[1]

    def H(self, points: Array) -> sparse.csr_array:
        last = np.array(self.grid[::-1]) - 1
        position = np.clip(points / self.pixel - 0.5, 0, last)
        corners = np.floor(position)[:, None] + [[0, 0], [1, 0], [0, 1], [1, 1]]
        weights = (1 - np.abs(position[:, None] - corners)).prod(axis=2).ravel()
        columns = (np.minimum(corners, last) @ [1, self.grid[1]]).astype(int).ravel()
        H = sparse.csr_array((weights, columns, np.arange(0, len(columns) + 1, 4)), (len(points), len(self)))
        H.eliminate_zeros()
        return H

    def _derivative(self, in_x: int, in_y: int, factor: float) -> list[Term]:
        return [
            Term(factor * down * across, (rows, columns), (to_rows, to_columns))
            for down, rows, to_rows in _difference(self.grid[0], in_y)
            for across, columns, to_columns in _difference(self.grid[1], in_x)
        ]

    def gradient(self) -> Stencil:
        """Both components, each times the pixel's area, so that their lengths add up to the total variation."""
        components = self._derivative(1, 0, self.pixel[1]), self._derivative(0, 1, self.pixel[0])
        return Stencil(self.grid, [Block(self.grid, terms) for terms in components])

    def hessian(self) -> Stencil:
        """In the three coordinates of solvers.Schatten. The pixel's area cancels its side, squared."""
        half = np.sqrt(0.5)
        trace = self._derivative(2, 0, half) + self._derivative(0, 2, half)
        stretch = self._derivative(2, 0, half) + self._derivative(0, 2, -half)
        shear = self._derivative(1, 1, 2 * half)
        return Stencil(self.grid, [Block(self.grid, terms) for terms in (trace, stretch, shear)])

    def gradient_torus(self) -> Torus:
        shape = padded(self.grid)
        row, column = np.ogrid[: self.grid[0], : self.grid[1]]
        down, across = map(difference_power, frequencies(shape))
        symbol = self.pixel[0] ** 2 * down + self.pixel[1] ** 2 * across
        return Torus(shape, (row * shape[1] + column).reshape(1, -1), symbol)

    def hessian_torus(self) -> Torus:
        """The last second differences reach into the mirror image, so the torus is four mirrored copies of the grid."""
        rows, columns = self.grid
        shape = 2 * rows, 2 * columns
        numbers = np.arange(4 * len(self)).reshape(shape)
        places = [numbers[::i, ::j][:rows, :columns].ravel() for i in (1, -1) for j in (1, -1)]
        down, across = map(difference_power, frequencies(shape))
        return Torus(shape, np.array(places), 2 * (down + across) ** 2)  # the grid has its last one twice
