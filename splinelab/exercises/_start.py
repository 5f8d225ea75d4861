"""Chapter 00."""

import numpy as np
from numpy.random import Generator

from .. import datasets
from ..models import GTVProblem
from ._cases import Case, count, exercise, signed


@exercise
def misfit(rng: Generator) -> Case:
    fitted, y = signed(rng, 2, count(rng))
    residual = fitted - y
    slips = {
        "Add the squares up; do not average them.": residual @ residual / len(y),
        "Square each residual before adding.": np.abs(residual).sum(),
        "Square each residual first, and add them up afterwards.": residual.sum() ** 2,
        "That is the length of the residual; the misfit is its square.": np.linalg.norm(residual),
    }
    return Case((fitted, y), residual @ residual, "Add up the squared differences.", slips)


@exercise
def total_bending(rng: Generator) -> Case:
    slopes = signed(rng, count(rng))
    bends = slopes[1:] - slopes[:-1]
    slips = {
        "Bends to the left and right must not cancel: take absolute values.": bends.sum(),
        "Take absolute values before adding, or the bends cancel.": abs(bends.sum()),
        "A straight line is free, however steep: only changes of slope count.": np.abs(slopes).sum(),
    }
    return Case((slopes,), np.abs(bends).sum(), "Add up the sizes of the changes from one slope to the next.", slips)


@exercise
def first_straight(rng: Generator) -> Case:
    x, y, _ = datasets.bent_line(8, noise=0.3, seed=count(rng, 0, 999))
    threshold = GTVProblem(x, y).lam_range[1]  # the λ at which the last knot goes
    lams = threshold * rng.permutation([0.1, 0.9, 1.2, 3, 9])[: count(rng, 3, 4)]
    slips = {"That λ has no knots, but a smaller one in the list has none either.": lams.max()}
    hint = "Count knots with len(sl.fit_gtv(x, y, lam).knots). The list is in no particular order."
    return Case((x, y, lams), lams[lams > threshold].min(), hint, slips)
