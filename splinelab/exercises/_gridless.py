"""Chapter 08."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def fewest(rng: Generator) -> Case:
    signs = rng.choice([-1, -1, 0, 1, 1], count(rng, 5, 10)).tolist()

    def merged(signs: list[int]) -> int:
        text = "".join("−0+"[sign + 1] for sign in signs)
        return len(text.replace("++", "p").replace("−−", "m").replace("0", ""))

    slips = {
        "A zero ends a run: the sample there must stay on the line.": merged([sign for sign in signs if sign]),
        "Only neighbours merge: a zero ends a run, and so does a change of sign.": merged(sorted(signs)),
    }
    return Case(
        (signs,), merged(signs), "Each run of one sign needs half its length, rounded up; zeros need none.", slips
    )


@exercise
def steepest(rng: Generator) -> Case:
    x = positive(rng, count(rng)).cumsum()
    z = signed(rng, len(x))
    slopes = (z[1:] - z[:-1]) / (x[1:] - x[:-1])
    slips = {"A fall is as steep as a rise.": slopes.max()}
    return Case((x, z), np.linalg.norm(slopes, np.inf), "Only the slopes between neighbours matter.", slips)


@exercise
def cheapest_neuron(rng: Generator) -> Case:
    a = signed(rng)
    w = abs(a) ** 0.5
    slips = {
        "The product is right, but the cost is least when the two sizes are equal.": (a, 1.0),
        "The sign of a must go into v.": (w, w),
    }
    return Case((a,), (a / w, w), "Minimise (v² + w²)/2 with v·w = a and w > 0. The jump may be negative.", slips)
