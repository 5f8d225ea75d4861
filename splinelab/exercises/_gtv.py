"""Chapter 03."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def hat(rng: Generator) -> Case:
    x = signed(rng, count(rng)) / 2
    tent = np.interp(x, [-1, 0, 1], [0, 1, 0])
    slips = {"Beyond x = 1 the slopes must cancel: you need a third ReLU.": tent - (x - 1).clip(0)}
    return Case((x,), tent, "The slope changes by +1 at −1, by −2 at 0 and by +1 at 1.", slips)


@exercise
def tv2(rng: Generator) -> Case:
    c, h = signed(rng, count(rng, 4, 7)), positive(rng)
    jumps = (c[:-2] - 2 * c[1:-1] + c[2:]) / h
    total = np.abs(jumps).sum()
    slips = {
        "A slope is a difference divided by h.": total * h,
        "Divide by h once, not twice: we add up jumps.": total / h,
        "Bends to the left and right must not cancel: take absolute values.": jumps.sum(),
        "Those are the slopes; we charge for their changes.": np.abs(np.diff(c)).sum() / h,
    }
    return Case((c, h), total, "Take second differences, then absolute values.", slips)


@exercise
def merge_knots(rng: Generator) -> Case:
    places = signed(rng, 2)
    weights = positive(rng, 2) * rng.choice([-1, 1])
    slips = {"The heavier knot should pull harder: weight the average.": (places.mean(), weights.sum())}
    hint = "To the right of both knots the two versions must have the same slope and the same value."
    arguments = places[0], weights[0], places[1], weights[1]
    return Case(arguments, (np.average(places, weights=weights), weights.sum()), hint, slips)
