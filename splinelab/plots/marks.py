"""What is drawn on a surface, in the caller's coordinates. A view in 3-D needs the height as a third."""

from typing import NamedTuple

import numpy as np

from ..inputs import Array
from ..spaces.neighbours import some_of
from .style import BLUE, ORANGE

MOST_SAMPLES = 1000  # more would hide the surface
INK = 36  # the dots of n samples are this many points wide, over √n, so that together they cover about the same area
WEIGHTS = 6  # so many widths of line stand for the sizes of folds


class Dots(NamedTuple):
    points: Array  # a row each
    size: float  # in points
    colour: str = "black"
    always: bool = False  # whether they show in full even behind the surface


class Lines(NamedTuple):
    ends: Array  # (lines, 2 ends, coordinates)
    width: float  # in points
    colour: str = "black"


Mark = Dots | Lines


def sample_dots(points: Array, values: Array) -> Dots:
    shown = some_of(np.column_stack([points, values]), MOST_SAMPLES)
    return Dots(shown, float(np.clip(INK / np.sqrt(len(shown)), 1.2, 4.5)))


def weighted_folds(ends: Array, jumps: Array, largest: float, widest: float) -> list[Lines]:
    """Valleys in blue and ridges in orange, each wider the larger its jump, up to `largest`."""
    grades = np.sign(jumps) * np.minimum(np.ceil(WEIGHTS * np.abs(jumps) / largest), WEIGHTS)
    return [
        Lines(ends[grades == grade], widest * abs(grade) / WEIGHTS, BLUE if grade > 0 else ORANGE)
        for grade in sorted(set(grades) - {0}, key=abs)
    ]
