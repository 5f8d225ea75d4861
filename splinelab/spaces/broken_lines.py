"""Broken lines with a node at each distinct sample. The coefficients are the values z at the nodes."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline

from ..inputs import Array
from .band import band_matrix
from .nodes import SHORTEST_FEATURE, local_gaps, node_before

RESOLUTION = 1e-13  # of the span. Samples that are closer than this differ only by rounding, and share a node


class BrokenLines:
    """Beyond the first and last node, a line goes straight on."""

    def __init__(self, x: Array) -> None:
        x = np.sort(x)
        apart = np.diff(x) > RESOLUTION * (x[-1] - x[0])
        self.nodes = x[np.concatenate([[True], apart])]
        self._last_samples = x[np.concatenate([apart, [True]])]  # of those that share each node
        self.size = len(self.nodes)
        self.spacing = np.diff(self.nodes)
        self.span = float(self.nodes[-1] - self.nodes[0])

    @property
    def crowding(self) -> float:
        """How many times closer the nodes lie where they are densest, than on average."""
        return float(self.spacing.mean() / local_gaps(self.nodes, SHORTEST_FEATURE).min())

    def H(self, x: Array) -> sparse.csr_array:
        """Hz holds the line's values at x. For the samples themselves, each row picks out one node."""
        node = node_before(self.nodes, x)
        shares_node = (self.nodes[node] <= x) & (x <= self._last_samples[node])
        x = np.where(shares_node, self.nodes[node], x)
        left = np.minimum(node, self.size - 2)
        fraction = (x - self.nodes[left]) / self.spacing[left]
        return band_matrix(np.column_stack([1 - fraction, fraction]), left, self.size)

    @property
    def D(self) -> sparse.csr_array:
        """Dz holds the slopes between the nodes."""
        per_length = 1 / self.spacing
        return band_matrix(np.column_stack([-per_length, per_length]), np.arange(self.size - 1), self.size)

    @property
    def L(self) -> sparse.csr_array:
        """Lz holds the jumps of the slope at the inner nodes."""
        before = 1 / self.spacing[:-1]
        after = 1 / self.spacing[1:]
        return band_matrix(np.column_stack([before, -before - after, after]), np.arange(self.size - 2), self.size)

    @property
    def constants(self) -> Array:
        """The null space of D."""
        return np.ones((self.size, 1))

    @property
    def lines(self) -> Array:
        """The null space of L."""
        return np.column_stack([np.ones(self.size), (self.nodes - self.nodes[0]) / self.span])


class Corners(NamedTuple):
    """One broken line, through the points (x, z). Its slope jumps by a at each, and the first and last a are 0."""

    x: Array
    z: Array
    a: Array

    def without_straight_nodes(self) -> "Corners":
        kept = self.a != 0
        kept[[0, -1]] = True
        return Corners(self.x[kept], self.z[kept], self.a[kept])

    def steepest_slope(self) -> float:
        """Over a very short piece, the last digit of each z would pass for a slope."""
        rises = np.abs(np.diff(self.z)) - 2 * np.spacing(np.abs(self.z).max())
        return max(float((rises / np.diff(self.x)).max()), 0.0)

    def to_scipy(self) -> BSpline:
        return BSpline.construct_fast(np.concatenate([self.x[:1], self.x, self.x[-1:]]), self.z, 1)
