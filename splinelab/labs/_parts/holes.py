"""The holes that a student paints in a picture."""

from itertools import pairwise

import numpy as np

from ...inputs import Array
from ...spaces.stencil import Window

STRIPE = 2  # pixels


class Holes:
    """`mask` covers the whole picture, so they stay in place when the crop moves."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mask = np.zeros(shape, bool)
        self.changes = 0

    def paint(self, stroke: Array, width: float, window: Window, is_hole: bool) -> bool:
        """Along the places (x, y), but only in the window. Returns whether anything changed."""
        rows, columns = np.ogrid[window]
        centres = columns + 0.5 + 1j * (rows + 0.5)
        places = stroke @ [1, 1j]
        covered = np.zeros(centres.shape, bool)
        for start, end in pairwise([places[0], *places]):
            along = ((centres - start) / (end - start)).real.clip(0, 1) if end != start else 0
            covered |= np.abs(centres - start - along * (end - start)) <= width / 2
        if np.all(self.mask[window][covered] == is_hole):
            return False
        self.mask[window][covered] = is_hole
        self.changes += 1
        return True

    def clear(self) -> None:
        self.mask = np.zeros_like(self.mask)
        self.changes += 1


def hatched(picture: Array, holes: Array) -> Array:
    """Black and white stripes show on any picture, and need no colour."""
    rows, columns = np.nonzero(holes)
    marked = picture.copy()
    channels = np.atleast_3d(marked)
    channels[rows, columns] = ((rows + columns) // STRIPE % 2)[:, None]
    if channels.shape[2] in (2, 4):
        channels[rows, columns, -1] = 1
    return marked
