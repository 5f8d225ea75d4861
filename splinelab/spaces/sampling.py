"""What the 1-D models on a grid share: reading where y was measured, and choosing the grid."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..inputs import Array, as_count, as_vector, as_weights, check_lengths, weighted_samples
from ..inputs.positions import Axis
from .bsplines import MAX_CELLS, BSplineGrid
from .measurements import FourierSamples, Measurements, as_interval

Where = ArrayLike | FourierSamples | Measurements

FEWEST_CELLS = 256  # of a default grid
MOST_CELLS = 1024
FINEST_DENSE = 4096  # cells, where refining stops if y does not hold point samples


class Sampling:
    """The measurements ν and their results y. Positions are offsets from axis.origin."""

    points: Array | None = None  # only if y holds the values of f at points
    nu: Array | FourierSamples | Measurements
    axis: Axis
    domain: tuple[float, float]
    sites: Array  # a row for each measurement, which tells it from the others

    def __init__(
        self, x: Where, y: ArrayLike, cells: int | None, domain: ArrayLike | None, weights: ArrayLike | None
    ) -> None:
        if isinstance(x, FourierSamples | Measurements):
            self.y = as_vector("y", y)
            check_lengths(x=x, y=self.y)
            self.weights = as_weights(weights, len(self.y))
            gaps = self._read_fourier(x, domain) if isinstance(x, FourierSamples) else self._read_matrix(x, domain)
        else:
            weights, points, y = weighted_samples(weights, x=x, y=y)
            gaps = self._read_points(points, domain)
            self.y = as_vector("y", y)
            check_lengths(x=self.sites, y=self.y)
            self.weights = as_weights(weights, len(self.y))
        # A multiple of the number of gaps, so that evenly spaced samples sit on nodes.
        doublings = max(math.ceil(math.log2(FEWEST_CELLS / gaps)), 0)
        self.cells = min(gaps * 2**doublings, MOST_CELLS) if cells is None else cells

    def _read_points(self, x: ArrayLike, domain: ArrayLike | None) -> int:
        self.axis = Axis(x)
        self.points = self.nu = as_vector("x", self.axis.offsets(x))
        self.sites = self.points[:, None]
        self.domain = self._covering(self.points, domain)
        return max(self.distinct_up_to(MOST_CELLS + 1) - 1, 1)

    def _read_fourier(self, samples: FourierSamples, domain: ArrayLike | None) -> int:
        if domain is not None:
            raise ValueError("domain must be left out, as the Fourier samples have their own")
        self.axis = Axis([0.0])
        self.nu = samples
        self.sites = np.column_stack([samples.omega, samples.phase])
        self.domain = samples.domain
        return 1

    def _read_matrix(self, measurements: Measurements, domain: ArrayLike | None) -> int:
        self.axis = measurements.axis
        self.nu = Measurements(measurements.A, measurements.offsets)
        self.sites = measurements.A @ np.vander(measurements.offsets, 3)
        self.domain = self._covering(measurements.offsets, domain)
        return max(len(np.unique(measurements.offsets)) - 1, 1)

    def _covering(self, offsets: Array, domain: ArrayLike | None) -> tuple[float, float]:
        if domain is None:
            return 0.0, offsets.max() or 1.0
        start, end = as_interval(self.axis.offsets(domain, "domain"))
        if start > 0 or end < offsets.max():
            raise ValueError(f"domain must contain every x, got {domain!r}")
        return start, end

    def distinct_up_to(self, limit: int) -> int:
        """How many different measurements there are, or `limit` if there are more."""
        if self.points is None:
            return min(len(self.sites), limit)
        if len(np.unique(self.points[: 2 * limit])) >= limit:  # that saves sorting a million
            return limit
        return min(len(np.unique(self.points)), limit)

    def grid(self, order: int) -> BSplineGrid:
        distinct = self.distinct_up_to(as_count("order", order, 1, 4))
        if distinct < order:
            raise ValueError(f"x must hold at least {order} distinct values for order {order}, got {distinct}")
        return BSplineGrid(self.cells, order, self.domain)

    @property
    def finest(self) -> int:
        """The most cells that refining may reach."""
        return FINEST_DENSE if self.points is None else MAX_CELLS

    def H(self, grid: BSplineGrid) -> sparse.csr_array:
        return grid.H(self.nu)

    def too_few(self, terms: int) -> str:
        """The error for measurements that cannot tell all the polynomials with that many terms apart."""
        remedy = "omega = 0 with phase 0" if isinstance(self.nu, FourierSamples) else "a plain average of f"
        return f"x must determine a polynomial of degree {terms - 1}: add measurements, such as {remedy}"

    def in_cells(self, cells: int) -> Array:
        """The points at which f is read, counted in cells. Fourier samples have none."""
        if isinstance(self.nu, FourierSamples):
            return np.empty(0)
        points = self.nu.offsets if isinstance(self.nu, Measurements) else self.nu
        return BSplineGrid(cells, 1, self.domain).in_cells(points)

    @property
    def drawn(self) -> tuple[Array, Array] | None:
        """The samples, if they can be drawn beside f."""
        return None if self.points is None else (self.points, self.y)
