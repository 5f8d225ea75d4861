"""Functions given by their values on a grid of pixels, for the finite-difference baselines."""

import numpy as np
from scipy import sparse

from ..inputs import Array


def pixel_centres(shape: tuple[int, int], width: float, height: float) -> Array:
    """The points (x, y) at the centres of a grid of that shape over [0, width] × [0, height], row by row."""
    rows, columns = ((np.arange(count) + 0.5) * (size / count) for count, size in zip(shape, (height, width)))
    return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)


def _difference(count: int, order: int) -> sparse.csr_array:
    """Forward differences. The samples are mirrored past the end: z[n] = z[n − 1] and z[n + 1] = z[n − 2]."""
    mirrored = sparse.eye_array(count, format="csr")[np.pad(np.arange(count), (0, order), "symmetric")]
    for _ in range(order):
        mirrored = mirrored[1:] - mirrored[:-1]
    return mirrored


class PixelGrid:
    """Bilinear between the pixel centres, and constant beyond the outermost ones."""

    def __init__(self, shape: tuple[int, int], width: float, height: float) -> None:
        self.shape, self.pixel = shape, np.array([width / shape[1], height / shape[0]])
        self.vertices = pixel_centres(shape, width, height)

    def H(self, points: Array) -> sparse.csr_array:
        last = np.array(self.shape[::-1]) - 1
        position = np.clip(points / self.pixel - 0.5, 0, last)
        corners = np.floor(position)[:, None] + [[0, 0], [1, 0], [0, 1], [1, 1]]
        weights = (1 - np.abs(position[:, None] - corners)).prod(axis=2).ravel()
        columns = (np.minimum(corners, last) @ [1, self.shape[1]]).astype(int).ravel()
        H = sparse.csr_array((weights, columns, np.arange(0, len(columns) + 1, 4)), (len(points), len(self.vertices)))
        H.eliminate_zeros()
        return H

    def _derivative(self, in_x: int, in_y: int) -> sparse.csr_array:
        return sparse.kron(_difference(self.shape[0], in_y), _difference(self.shape[1], in_x), format="csr")

    def gradient(self) -> sparse.csr_array:
        """Both components, each times the pixel's area, so that their lengths add up to the total variation."""
        return sparse.vstack([self.pixel[1] * self._derivative(1, 0), self.pixel[0] * self._derivative(0, 1)], "csr")

    def hessian(self) -> sparse.csr_array:
        """In the three coordinates of solvers.Schatten. The pixel's area cancels its side, squared."""
        xx, yy, xy = self._derivative(2, 0), self._derivative(0, 2), self._derivative(1, 1)
        return sparse.vstack([xx + yy, xx - yy, 2 * xy], "csr") / np.sqrt(2)
