"""A spline of one variable, alone and as the result of a fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import BSpline

from ...inputs import Array
from ...inputs.positions import Axis
from .fit import Fit, counted


@dataclass(frozen=True, repr=False, eq=False)
class Spline:
    """Inside, positions are offsets from axis.origin, so that dates and huge numbers lose no digits."""

    axis: Axis
    bspline: BSpline
    knot_offsets: Array
    jumps: Array  # of the last derivative that is not 0, at each knot
    samples: tuple[Array, Array] | None  # offsets and values, to draw

    def __call__(self, x: ArrayLike) -> Array:
        return self.at_offsets(self.axis.offsets(x))

    def at_offsets(self, offsets: Array) -> Array:
        t, degree = self.bspline.t, self.bspline.k
        # A step has its upper value at its knot, and rounding must not change that.
        return self.bspline(offsets + (0 if degree else 1e-9 * (t[1] - t[0])))

    @property
    def domain_offsets(self) -> tuple[float, float]:
        return self.bspline.t[self.bspline.k], self.bspline.t[-self.bspline.k - 1]

    @property
    def knots(self) -> Array:
        return self.axis.positions(self.knot_offsets)

    def to_scipy(self) -> BSpline:
        """The same function as a SciPy spline. For dates, its argument is the number of days since 1970."""
        return BSpline(self.bspline.t + self.axis.shift, np.array(self.bspline.c), self.bspline.k)

    @property
    def complexity(self) -> str:
        return counted(len(self.jumps), "knot")

    def plot(self, ax: Any = None) -> Any:
        from ...plots import plot_spline

        return plot_spline(self, ax)

    def __repr__(self) -> str:
        return f"Spline(degree {self.bspline.k}, {self.complexity})"


@dataclass(frozen=True, repr=False, eq=False)
class SplineFit(Spline, Fit):
    __repr__ = Fit.__repr__
