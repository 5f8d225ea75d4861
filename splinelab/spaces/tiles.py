"""Cut a large picture into tiles. Each is fitted with a margin around it, and fades into those above and left of it."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..inputs import Array
from .stencil import Window

SIDE = 480  # pixels. The tensors of a larger tile no longer fit in a processor's cache
FADE = 8  # pixels
OVERRUN = 0.25  # pixels. Without it, rounding could leave a vertex that lies on a cut to neither tile
STRIP = 500_000  # pixels that are read or written at a time


class Span(NamedTuple):
    """A tile's rows or columns, from `start` up to `stop`, in a picture that has `length` of them."""

    start: int
    stop: int
    length: int

    def widened(self, margin: int) -> slice:
        return slice(max(self.start - FADE - margin, 0), min(self.stop + margin, self.length))

    def share(self, positions: Array) -> Array:
        """It rises from 0 to 1 just before the start, and ends at the stop. At the picture's border it stays 1."""
        rise = np.interp(positions, [self.start - FADE, self.start], [0, 1]) if self.start else np.ones(len(positions))
        return rise * (positions < self.stop + OVERRUN) if self.stop < self.length else rise


class Tile(NamedTuple):
    rows: Span
    columns: Span

    def window(self, margin: int) -> Window:
        return self.rows.widened(margin), self.columns.widened(margin)

    def share(self, points: Array, window: Window) -> Array:
        """How much of the function comes from this tile, at points (x, y) that are measured from a window's corner."""
        x, y = points.T
        return self.columns.share(x + window[1].start) * self.rows.share(y + window[0].start)


def tile_rows(height: int, width: int) -> list[list[Tile]]:
    """Those of a narrow picture are longer, so that they hold as many pixels."""
    down = _spans(height, SIDE**2 // min(width, SIDE))
    across = _spans(width, SIDE**2 // min(height, SIDE))
    return [[Tile(rows, columns) for columns in across] for rows in down]


def strips(height: int, width: int, multiple: int = 1) -> list[Window]:
    """Windows of whole rows that cover the picture once. All but the last have a multiple of that many."""
    step = multiple * math.ceil(STRIP / width / multiple)
    return [np.s_[top : min(top + step, height), 0:width] for top in range(0, height, step)]


def _spans(length: int, most: int) -> list[Span]:
    cuts = np.linspace(0, length, math.ceil(length / most) + 1).round().astype(int).tolist()
    return [Span(start, stop, length) for start, stop in pairwise(cuts)]
