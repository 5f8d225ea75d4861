"""Chapter 00."""

from collections.abc import Iterator

import numpy as np

from .. import datasets
from ..models import GTVProblem, fit_gtv
from ._check import Case, exercise


@exercise
def misfit() -> Iterator[Case]:
    slips = {"Add the squares up; do not average them.": 2.5, "Square each residual before adding.": 3.0}
    yield Case((np.array([1.0, 2]), np.array([0.0, 4])), 5.0, "Add up the squared differences.", slips)
    yield Case((np.array([1.0, 1, 1]), np.array([1.0, 4, 0])), 10.0, "It must work for any length.")


@exercise
def total_bending() -> Iterator[Case]:
    slips = {"Bends to the left and right must not cancel: take absolute values.": 0.0}
    yield Case((np.array([1.0, -2, 1]),), 6.0, "Add up the sizes of the changes from one slope to the next.", slips)
    yield Case((np.array([3.0, 3]),), 0.0, "A straight line is free, however steep.")


@exercise
def first_straight() -> Iterator[Case]:
    x, y, _ = datasets.bent_line(seed=1)
    lams = GTVProblem(x, y).lam_range[1] * np.array([0.1, 0.5, 2, 10])
    expected = min(lam for lam in lams if not len(fit_gtv(x, y, lam).knots))
    slips = {"That λ has no knots, but a smaller one in the list has none either.": lams[-1]}
    yield Case((x, y, lams), expected, "Count knots with len(sl.fit_gtv(x, y, lam).knots).", slips)
