"""What the 1-D models on a grid share: reading where y was measured, and choosing the grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..inputs import Array, Names, as_count, as_vector, as_weights, check_lengths, weighted_samples
from ..inputs.positions import Axis
from .bsplines import MAX_CELLS, ON_NODE, BSplineGrid
from .grid import Grid
from .measurements import FourierSamples, Measurements, as_interval
from .nodes import CLOSE, FEWEST_CELLS, SHORTEST_FEATURE, default_nodes, distinct, local_gaps
from .places import Places
from .pooling import Pooled, pool

Where = ArrayLike | FourierSamples | Measurements

# Beyond these sizes, a default grid has a node at every few points only.
MOST_CURVED = 400_000  # cells × order, unless there are only steps. Choosing λ on more would take over 1 GB
MOST_DENSE = 10_000_000  # cells × measurements, if those are not point samples. Their dictionary is dense
FINEST_DENSE = 4096  # cells, where refining stops if y does not hold point samples
VERY_UNEVEN = 1000  # the mean gap, over that where the samples are densest
INTERPOLATING = 1e-6  # if a wiggle between neighbouring samples costs this little, it is fitted to five digits
# Pooling saves more time than it takes from this many samples on, plus CROWDED for each row that it leaves.
WORTH_POOLING = 3000
CROWDED = 1.5


class Space(Protocol):
    """One spline, or a sum of them, on one grid."""

    @property
    def orders(self) -> Sequence[int]: ...

    @property
    def cells(self) -> int: ...

    def locate(self, x: Array) -> Places: ...

    def H(self, x: FourierSamples) -> sparse.csr_array: ...

    def H_at(self, places: Places) -> sparse.csr_array: ...


@dataclass(frozen=True, kw_only=True, eq=False)
class Rows:
    """The misfit is Σ weights·(Hc − y)²."""

    H: sparse.csr_array
    y: Array
    weights: Array
    places: Places  # where f is read

    @property
    def is_pooled(self) -> bool:
        return isinstance(self.places, Pooled)


class Sampling:
    """The measurements ν and their results y. Positions are offsets from axis.origin."""

    points: Array | None = None  # only if y holds the values of f at points
    read_at: Array  # the points at which the measurements read f. Fourier samples have none
    nu: Array | FourierSamples | Measurements
    axis: Axis
    domain: tuple[float, float]
    sites: Array  # a row for each measurement, which tells it from the others

    def __init__(
        self, x: Where, y: ArrayLike, cells: int | None, domain: ArrayLike | None, weights: ArrayLike | None
    ) -> None:
        self.names = Names.of(weights, x=x, y=y)
        if isinstance(x, FourierSamples | Measurements):
            self.y = as_vector("y", y)
            check_lengths(x=x, y=self.y)
            self.weights = as_weights(weights, len(self.y))
            if isinstance(x, FourierSamples):
                self._read_fourier(x, domain)
            else:
                self._read_matrix(x, domain)
        else:
            weights, points, y = weighted_samples(weights, x=x, y=y)
            self._read_points(points, domain)
            self.y = as_vector("y", y)
            check_lengths(x=self.sites, y=self.y)
            self.weights = as_weights(weights, len(self.y))
        self.cells = cells

    def _read_points(self, x: ArrayLike, domain: ArrayLike | None) -> None:
        self.axis = Axis(x)
        self.points = self.read_at = self.nu = as_vector("x", self.axis.offsets(x))
        self.sites = self.points[:, None]
        self.domain = self._covering(self.points, domain)

    def _read_fourier(self, samples: FourierSamples, domain: ArrayLike | None) -> None:
        if domain is not None:
            raise ValueError("domain must be left out, as the Fourier samples have their own")
        self.axis = Axis([0.0])
        self.nu = samples
        self.sites = np.column_stack([samples.omega, samples.phase])
        self.domain = samples.domain
        self.read_at = np.empty(0)

    def _read_matrix(self, measurements: Measurements, domain: ArrayLike | None) -> None:
        self.axis = measurements.axis
        self.nu = Measurements(measurements.A, measurements.offsets)
        self.sites = measurements.A @ np.vander(measurements.offsets, 3)
        self.domain = self._covering(measurements.offsets, domain)
        self.read_at = measurements.offsets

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
        if len(set(self.points[: 2 * limit].tolist())) >= limit:  # that saves sorting a million
            return limit
        return min(len(np.unique(self.points)), limit)

    def grid(self, *orders: int) -> Grid:
        """For a spline of the first order. The others are those of the splines that are added to it, on its nodes."""
        order = orders[0]
        self.check_order(order)
        if self.cells is not None or isinstance(self.nu, FourierSamples):
            return BSplineGrid(FEWEST_CELLS if self.cells is None else self.cells, order, self.domain)
        most = MAX_CELLS if orders == (1,) else MOST_CURVED // max(orders)
        if self.points is None:
            most = min(max(MOST_DENSE // len(self.y), FEWEST_CELLS), FINEST_DENSE)
        grid = Grid(default_nodes(self.read_at, self.domain, orders, most), order)
        even = np.linspace(*self.domain, grid.cells + 1)
        is_uniform = np.abs(grid.nodes - even).max() < ON_NODE * (even[1] - even[0])
        return BSplineGrid(grid.cells, order, self.domain) if is_uniform else grid

    def check_order(self, order: int) -> None:
        count = self.distinct_up_to(as_count("order", order, 1, 4))
        if count < order:
            raise ValueError(f"x must hold at least {order} distinct values for order {order}, got {count}")

    def free(self, grid: Grid) -> Array:
        """The polynomials, in a basis that suits where f is read."""
        return grid.null_space if isinstance(grid, BSplineGrid) else grid.free_at(self.read_at)

    def pieces(self, grid: Grid) -> int:
        """How many times the finest feature that the samples can show, and the grid can hold, fits into the domain."""
        if isinstance(grid, BSplineGrid):
            return min(len(self.y), grid.cells)
        return round((self.domain[1] - self.domain[0]) / self._finest_gap)

    def interpolating_price(self, grid: Grid, power: int) -> float:
        """Below it nothing is left to gain, for data of size 1 and a penalty in units of 1/length**power.

        It matters where voids make up most of the domain, so that `pieces` is far more than the samples can fill.
        """
        return 0.0 if isinstance(grid, BSplineGrid) or self.points is None else INTERPOLATING * self._finest_gap**power

    @property
    def is_very_uneven(self) -> bool:
        return self.domain[1] - self.domain[0] > VERY_UNEVEN * len(self.y) * self._finest_gap

    def gaps(self, weights: Array) -> tuple[Array, Array, Array, Array]:
        """The samples of weight 0 that lie between two others; those two; and how far along from left to right."""
        x = self.read_at
        ascending = np.argsort(x)
        kept = ascending[weights[ascending] > 0]
        between = ascending[((weights == 0) & (x > x[kept[0]]) & (x < x[kept[-1]]))[ascending]]
        place = np.searchsorted(x[kept], x[between])
        left, right = kept[place - 1], kept[place]
        return between, left, right, (x[between] - x[left]) / (x[right] - x[left])

    @cached_property
    def _finest_gap(self) -> float:
        return float(local_gaps(distinct(self.read_at, self.domain, CLOSE), SHORTEST_FEATURE).min())

    @property
    def measurements(self) -> int | None:
        """How many there are, unless they are point samples."""
        return len(self.y) if self.points is None else None

    @property
    def finest(self) -> int:
        """The most cells that refining may reach."""
        return FINEST_DENSE if self.points is None else MAX_CELLS

    def rows(self, space: Space, weights: Array) -> Rows:
        """What a solver is to see. A crowded cell's samples are pooled into a few rows that have the same misfit."""
        places = space.locate(self.read_at)
        terms = max(space.orders)
        if isinstance(self.nu, FourierSamples):
            H = space.H(self.nu)
        elif isinstance(self.nu, Measurements):
            H = self.nu.A @ space.H_at(places)
        elif len(self.y) < WORTH_POOLING + CROWDED * terms * space.cells:
            H = space.H_at(places)
        else:
            pooled = pool(places, self.y, weights, terms)
            A, points = pooled.as_measurements()
            return Rows(H=A @ space.H_at(points), y=pooled.y, weights=pooled.weights, places=pooled)
        return Rows(H=H, y=self.y, weights=weights, places=places)

    def too_few(self, terms: int) -> str:
        """The error for measurements that cannot tell all the polynomials with that many terms apart."""
        remedy = "omega = 0 with phase 0" if isinstance(self.nu, FourierSamples) else "a plain average of f"
        return f"x must determine a polynomial of degree {terms - 1}: add measurements, such as {remedy}"

    @property
    def drawn(self) -> tuple[Array, Array] | None:
        """The samples, if they can be drawn beside f."""
        return None if self.points is None else (self.points, self.y)
