"""Chapter 03."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def hat() -> Iterator[Case]:
    x = np.array([-2, -0.5, 0, 0.25, 1, 3])
    slips = {"Beyond x = 1 the slopes must cancel: you need a third ReLU.": [0, 0.5, 1, 0.75, 0, -2]}
    yield Case((x,), [0, 0.5, 1, 0.75, 0, 0], "The slope changes by +1 at −1, by −2 at 0 and by +1 at 1.", slips)


@exercise
def tv2() -> Iterator[Case]:
    slips = {"A slope is a difference divided by h.": 5.0, "Divide by h once, not twice: we add up jumps.": 20.0}
    yield Case((np.array([0.0, 1, 0, 2]), 0.5), 10.0, "Take second differences, then absolute values.", slips)
    yield Case((np.array([1.0, 3, 5]), 2.0), 0.0, "A straight line costs nothing.")


@exercise
def merge_knots() -> Iterator[Case]:
    slips = {"The heavier knot should pull harder: weight the average.": (1.5, 4.0)}
    hint = "To the right of both knots the two versions must have the same slope and the same value."
    yield Case((1.0, 1.0, 2.0, 3.0), (1.75, 4.0), hint, slips)
    yield Case((0.0, -2.0, 3.0, -1.0), (1.0, -3.0), hint)
