"""Where the samples lie among the nodes of a grid. All lengths are in units of the grid's spacing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inputs import Array
from .nodes import local_gaps

TIE_BREAK = 0.3  # of a cell. It parts two nodes that are equally near the middle of a gap
WIDE = 30  # times its neighbours. Chance leaves about one such gap among 100,000 random samples


@dataclass(frozen=True, kw_only=True, eq=False)
class Places:
    ticks: Array  # where the nodes are
    node: Array  # for each sample, the last node that is not beyond it, or else the first
    beyond: Array  # and how far the sample is from that node

    @cached_property
    def cell(self) -> Array:
        """For each sample. The last cell holds both its ends."""
        return np.minimum(self.node, len(self.ticks) - 2)

    @cached_property
    def within(self) -> Array:
        """How far each sample is from the left end of its cell."""
        within = self.beyond.copy()
        within[self.node > self.cell] += self.ticks[-1] - self.ticks[-2]
        return within

    def moments_of_weights(self, weights: Array, order: int) -> Array:
        """As many as the product of two polynomials of that order has terms."""
        return self.moments(weights, 2 * order - 1)

    def moments(self, weights: Array, count: int) -> Array:
        """Row j holds Σ weight·(x − node)ʲ, over the samples from each node up to the next."""
        moments = np.zeros((count, len(self.ticks)))
        for j in range(count):
            moments[j] = np.bincount(self.node, weights, len(self.ticks))
            weights = weights * self.beyond
        return moments

    def spread(self, occupied: Array) -> tuple[Array, Array]:
        """For each node, how far apart the `occupied` nodes are around it, and whether it borders on a wide gap."""
        ticks = self.ticks
        borders = np.zeros(len(ticks), bool)
        if len(occupied) < 2:
            return np.full(len(ticks), ticks[-1] - ticks[0]), borders
        gaps = local_gaps(ticks[occupied])
        between = np.minimum(gaps[:-1], gaps[1:])
        wide = np.flatnonzero(np.diff(ticks[occupied]) > WIDE * between)
        # The first sample after the gap may lie deep in its cell, so both ends of that cell count.
        borders[np.minimum([occupied[wide] + 1, occupied[wide + 1], occupied[wide + 1] + 1], len(ticks) - 1)] = True
        return between.repeat(np.diff(np.concatenate([[0], occupied[1:-1], [len(ticks)]]))), borders

    def off_centre(self) -> Array:
        """For each interior node, from 0 in the middle of its gap between samples to 1 at the ends of that gap."""
        ticks = self.ticks
        nodes = ticks[1:-1]
        widths = np.diff(ticks[:-1])
        samples = np.concatenate([[ticks[0] - widths[0]], np.sort(ticks[self.node] + self.beyond), ticks[-1:]])
        after = np.searchsorted(samples, nodes)
        left = nodes - samples[after - 1]
        right = samples[after] - nodes
        return ((left - right - TIE_BREAK * widths) / (left + right + widths)) ** 2

    def middle_nodes(self, weights: Array) -> Array:
        """For each two neighbouring samples that have a weight and lie in different cells, the node halfway."""
        used = weights > 0
        x = np.sort((self.ticks[self.node] + self.beyond)[used])
        cell = np.sort(self.cell[used])
        left = np.flatnonzero(cell[1:] > cell[:-1])
        halfway = np.interp((x[left] + x[left + 1]) / 2, self.ticks, np.arange(len(self.ticks)))
        return np.round(halfway + TIE_BREAK / 2).astype(int).clip(cell[left] + 1, cell[left + 1])
