"""A picture that stays in the caller's own type. As floats, a colour photo of 50 megapixels would take 1.2 GB."""

import numpy as np

from .arrays import Array
from .pictures import as_intensities


class LargePicture:
    def __init__(self, stored: Array, known: Array) -> None:
        if stored.dtype.kind == "f" and not np.isfinite(stored)[known].all():
            as_intensities("image", stored, known)  # its error has the index in the whole picture
        self.stored = stored
        self.known = known
        self.shape = known.shape[0], known.shape[1]

    def __getitem__(self, window: tuple[slice, slice] | tuple[Array, ...]) -> Array:
        """Floats, with 0 for the unknown pixels."""
        return as_intensities("image", self.stored[window], self.known[window])

    def block_sums(self, window: tuple[slice, slice], side: int) -> tuple[Array, Array]:
        """Of the intensities in each square block of the window, and of its known pixels. Both have a last axis."""
        sums = np.atleast_3d(self[window]), np.atleast_3d(self.known[window]).astype(float)
        for axis in 0, 1:
            starts = np.arange(0, sums[0].shape[axis], side)
            sums = np.add.reduceat(sums[0], starts, axis), np.add.reduceat(sums[1], starts, axis)
        return sums
