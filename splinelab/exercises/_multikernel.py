"""Chapter 09."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def kernel_matrix(rng: Generator) -> Case:
    x, centres = signed(rng, 2) / 4, signed(rng, count(rng, 3, 4)) / 4
    width, alpha = positive(rng), count(rng, 3, 19) / 10
    distances = np.abs(np.subtract.outer(x, centres))
    with np.errstate(invalid="ignore"):
        unsigned = np.exp(-((np.subtract.outer(x, centres) / width) ** alpha))
    slips = {
        "Take the absolute value of the distance before the power.": unsigned,
        "The width goes inside the power.": np.exp(-(distances**alpha) / width),
    }
    hint = "One row for each x, one column for each centre."
    return Case((x, centres, width, alpha), np.exp(-(distances**alpha) / width**alpha), hint, slips)


@exercise
def first_atom(rng: Generator) -> Case:
    G = signed(rng, count(rng, 2, 3), count(rng, 4, 5))
    y = signed(rng, len(G)) + 0.01 * rng.random(len(G))  # so that no two columns tie
    pull = 2 * y @ G
    column = np.argmax(pull**2)
    slips = {
        "A negative pull counts too.": (pull.argmax(), pull.max()),
        "This misfit has no factor ½, so the pull is 2Gᵀy.": (column, abs(pull[column]) / 2),
    }
    return Case((G, y), (column, abs(pull[column])), "At a = 0 the pull on the atoms is 2Gᵀy.", slips)


@exercise
def large_coefficients(rng: Generator) -> Case:
    a = signed(rng, count(rng, 6, 9))
    a[:2] = 0, rng.choice([-1, 1]) * (count(rng, 5, 30) + 0.5)  # a tenth of that ties with no other entry
    threshold = np.linalg.norm(a, np.inf) / 10
    slips = {
        "Those are all the non-zero ones; the slides count fewer.": np.count_nonzero(a),
        "A large negative coefficient counts too.": np.sum(a > threshold),
        "The largest coefficient may be negative: compare sizes.": np.sum(np.abs(a) > a.max() / 10),
    }
    hint = "Compare sizes with a tenth of the largest size."
    return Case((rng.permutation(a),), np.sum(a**2 > threshold**2), hint, slips)
