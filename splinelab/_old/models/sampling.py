"""What the 1-D models on a grid share: reading the samples, and choosing the grid."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ...inputs import Array, as_count, as_vector, as_weights, check_lengths, weighted_samples
from ...inputs.positions import Axis
from ...spaces.bsplines import BSplineGrid, FourierSamples, as_interval
from .spline_fit import Spline
from .trend import Trend

MAX_DICTIONARY = 40_000_000  # entries of a dense dictionary; a few copies must fit in 2 GB


def check_dictionary(samples: int, atoms: int) -> None:
    if samples * atoms > MAX_DICTIONARY:
        limit = f"their product may be at most {MAX_DICTIONARY:,}. Lower cells"
        raise ValueError(f"y has {samples:,} samples and the grid {atoms:,} atoms, but {limit}")


def polynomial_trend(H: Any, grid: BSplineGrid, y: Array, terms: int | None = None) -> Trend:
    """The least-squares polynomial, with `terms` coefficients or as many as the grid's order."""
    terms = terms or grid.order
    too_few = f"x must determine a polynomial of degree {terms - 1}: add samples, or omega = 0 with phase 0"
    noise = 1e-10 * float(np.linalg.norm(H.data if sparse.issparse(H) else H))
    return Trend(H @ grid.null_space[:, :terms], y, too_few, noise)


class Sampling:
    """Point samples, as offsets from the first, or Fourier samples."""

    def __init__(
        self,
        x: ArrayLike | FourierSamples,
        y: ArrayLike,
        cells: int | None,
        domain: ArrayLike | None,
        weights: ArrayLike | None,
    ) -> None:
        if not isinstance(x, FourierSamples):
            weights, x, y = weighted_samples(weights, x=x, y=y)
        self.y = as_vector("y", y)
        self.x: Array | FourierSamples
        if isinstance(x, FourierSamples):
            if domain is not None:
                raise ValueError("domain must be left out, as the Fourier samples have their own")
            self.x, self.axis, self.domain, self.distinct = x, Axis([0.0]), x.domain, len(x)
            self.sites, self.drawn, gaps = np.column_stack([x.omega, x.phase]), None, 1
        else:
            self.axis = Axis(x)
            self.x = offsets = as_vector("x", self.axis.offsets(x))
            self.distinct, last = len(np.unique(offsets)), offsets.max()
            self.domain = (0.0, last or 1.0) if domain is None else as_interval(self.axis.offsets(domain, "domain"))
            if self.domain[0] > 0 or self.domain[1] < last:
                raise ValueError(f"domain must contain every x, got {domain!r}")
            self.sites, self.drawn, gaps = offsets[:, None], (offsets, self.y), max(self.distinct - 1, 1)
        check_lengths(x=self.x, y=self.y)
        self.weights = as_weights(weights, len(self.y))
        # At least 256 cells, and a multiple of the number of gaps, so that evenly spaced samples sit on nodes.
        default = min(gaps * 2 ** max(int(np.ceil(np.log2(256 / gaps))), 0), 1024)
        self.cells = default if cells is None else cells

    def grid(self, order: int) -> BSplineGrid:
        if self.distinct < as_count("order", order, 1, 4):
            raise ValueError(f"x must hold at least {order} distinct values for order {order}, got {self.distinct}")
        return BSplineGrid(self.cells, order, self.domain)

    def tilt(self, grid: BSplineGrid, weights: Array) -> Array:
        """Where knots tie, as anywhere between two samples at order 1, prefer the middle of the gap."""
        nodes = np.arange(1, grid.cells)
        if isinstance(self.x, FourierSamples):
            return np.zeros(len(nodes))
        samples = np.concatenate([[-1], np.sort(grid.in_cells(self.x[weights > 0])), [grid.cells]])
        after = np.searchsorted(samples, nodes)
        left, right = nodes - samples[after - 1], samples[after] - nodes
        return ((left - right - 0.3) / (left + right + 1)) ** 2

    def spline(self, grid: BSplineGrid, c: Array, jumps: Array) -> Spline:
        """From its coefficients, and its jumps at all the interior nodes."""
        return Spline(self.axis, grid.to_scipy(c), grid.nodes[1:-1][jumps != 0], jumps[jumps != 0], self.drawn)
