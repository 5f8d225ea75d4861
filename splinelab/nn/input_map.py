"""How a network sees its inputs: each column goes to [−1, 1] along a rising broken line.

Usually the line is straight. But a skewed column, or one with a far outlier, would then have most of its samples in
one cell of an activation's grid. Its line bends, to give the samples room.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..inputs import Array

CROWDED = 0.35  # a value's rank and its place in the range differ by up to 0.3 if normal, and 0.5 if exponential
FOLLOWED = 0.05  # a bent line follows the ranks this closely. Any closer, and it would follow their noise


@dataclass(frozen=True, kw_only=True, eq=False)
class ColumnMap:
    """The broken line through (knots, levels), continued at both ends."""

    knots: Array
    levels: Array

    @classmethod
    def of(cls, column: Array) -> Self:
        values = np.unique(column)
        if len(values) == 1:  # nothing can be learnt about this column, so it is ignored
            return cls(knots=values[0] + np.array([0, 1 + abs(values[0])]), levels=np.zeros(2))
        ranks = np.linspace(0, 1, len(values))
        places = (values - values[0]) / (values[-1] - values[0])
        crowded = np.abs(ranks - places).max() > CROWDED
        corners = _corners(values, ranks) if crowded else [0, -1]
        # Half of the room goes by rank, and half by distance, so that a far sample stays apart from the rest.
        return cls(knots=values[corners], levels=(ranks + places - 1)[corners])

    @property
    def slopes(self) -> Array:
        return np.diff(self.levels) / np.diff(self.knots)

    def __call__(self, x: Array) -> Array:
        piece = np.searchsorted(self.knots[1:-1], x) if len(self.knots) > 2 else 0
        return self.levels[piece] + self.slopes[piece] * (x - self.knots[piece])


def _corners(values: Array, ranks: Array) -> list[int]:
    """Add the point that is furthest from the broken line through those so far, until all are near it."""
    corners = [0, len(values) - 1]
    while True:
        offsets = np.abs(ranks - np.interp(values, values[corners], ranks[corners]))
        if offsets.max() <= FOLLOWED:
            return corners
        corners = sorted([*corners, int(offsets.argmax())])
