"""The ground that some samples cover. Beyond it a fit means little, and so it is not drawn."""

from collections import defaultdict

import numpy as np
from scipy.spatial import ConvexHull, Delaunay, KDTree

from ..inputs import Array
from ..spaces.mesh import NEXT, PREVIOUS, cross

GAP = 0.2  # of the extent: the radius of the largest gap that is bridged. So four lines of samples still make one area
NEIGHBOURS = 4  # among few samples gaps are wider: they are bridged up to the usual distance to so many others
DEEP = 0.7  # of that radius: unless some place in the hull is so far from every sample, the hull is tidier
VERGE = 0.025  # of the extent: the ground around each sample, so that even a road is wide enough to see
AROUND = np.column_stack([np.cos(np.arange(8) * np.pi / 4), np.sin(np.arange(8) * np.pi / 4)])


def hull(points: Array) -> list[Array]:
    """The convex hull, as a single loop of corners."""
    return [points[ConvexHull(points, qhull_options="QJ").vertices]]


def footprint(points: Array) -> list[Array]:
    """Loops around the samples: their hull, less any wide bay or hole, as inside an L or a bend in a road."""
    extent = np.ptp(points, axis=0).max()
    cells = np.round(points / (VERGE * extent / 2))
    sites = points[np.unique(cells, axis=0, return_index=True)[1]]  # more would take longer, and cover the same
    if len(sites) <= NEIGHBOURS:
        return hull(points)
    tree = KDTree(sites)
    gap = max(GAP * extent, np.median(tree.query(sites, NEIGHBOURS + 1)[0][:, -1]))
    mesh = Delaunay((sites[:, None] + VERGE * extent * AROUND).reshape(-1, 2), qhull_options="QJ")
    corners = mesh.points[mesh.simplices]
    wide = _wider_than(corners, gap)
    if not np.any(tree.query(corners[wide].mean(axis=1))[0] > DEEP * gap):
        return hull(points)
    empty = np.append(wide, True)  # the last entry is the outside, neighbour −1
    shore = ~wide[:, None] & empty[mesh.neighbors]
    return [mesh.points[loop] for loop in _loops(mesh.simplices[:, NEXT][shore], mesh.simplices[:, PREVIOUS][shore])]


def _wider_than(corners: Array, radius: float) -> Array:
    """Is the circle through each triangle's corners wider? Its radius is the product of the sides over 4 × area."""
    sides = corners[:, NEXT] - corners
    return np.linalg.norm(sides, axis=2).prod(axis=1) > 2 * radius * np.abs(cross(sides[:, 0], sides[:, 1]))


def _loops(starts: Array, ends: Array) -> list[list[int]]:
    """Join directed edges, end to start."""
    onward = defaultdict(list)
    for start, end in zip(starts, ends):
        onward[start].append(end)
    loops = []
    for here in starts:
        loop = []
        while onward[here]:
            here = onward[here].pop()
            loop.append(here)
        if loop:
            loops.append(loop)
    return loops
