"""The ground that some samples cover. Beyond it a fit means little, and so it is not drawn."""

from collections import defaultdict

import numpy as np
from scipy.spatial import ConvexHull, Delaunay, KDTree

from ..inputs import Array
from ..spaces.mesh import NEXT, PREVIOUS, cross
from ..spaces.neighbours import distance_to_neighbour

# The hull will do, unless some place in it is far from every sample: both for its extent, and for their spacing.
FAR = 0.14  # of the extent
UNLIKELY = 1.5  # times the usual distance to NEIGHBOURS others. Evenly scattered samples seldom leave such a gap
NEIGHBOURS = 4
BRIDGED = 0.06  # of the extent: otherwise, the radius of the narrowest gap that is left open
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
    spacings = distance_to_neighbour(tree, sites, NEIGHBOURS + 1)
    far = max(FAR * extent, UNLIKELY * np.median(spacings))
    mesh = Delaunay((sites[:, None] + VERGE * extent * AROUND).reshape(-1, 2), qhull_options="QJ")
    corners = mesh.points[mesh.simplices]
    if not np.any(tree.query(corners[_wider_than(corners, far)].mean(axis=1))[0] > far):
        return hull(points)
    radius = max(BRIDGED * extent, np.quantile(spacings, 0.95))
    while True:  # what lies between separate groups or lines of samples is wanted, so they are joined up
        loops = _shores(mesh, _wider_than(corners, radius))
        if sum(cross(loop, np.roll(loop, -1, axis=0)).sum() > 0 for loop in loops) <= 1:  # a hole runs clockwise
            return loops
        radius *= 2


def _shores(mesh: Delaunay, empty: Array) -> list[Array]:
    """The loops around the triangles that are not empty."""
    shore = ~empty[:, None] & np.append(empty, True)[mesh.neighbors]  # the last entry is the outside, neighbour −1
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
