"""The Delaunay triangulation of any points, even repeated or lined-up ones."""

import numpy as np
from scipy.spatial import Delaunay, KDTree

from ..inputs import Array

MERGE = 1e-7  # distances below this fraction of the points' extent count as 0


def delaunay(points: Array) -> tuple[Array, Array]:
    """The distinct points, in their order, and the triangles between them."""
    points = points[np.sort(np.unique(points, axis=0, return_index=True)[1])]
    scaled = (points - points.min(axis=0)) / np.ptp(points, axis=0).max()
    repeats = KDTree(scaled).query_pairs(MERGE, output_type="ndarray")[:, 1]
    points, scaled = np.delete(points, repeats, axis=0), np.delete(scaled, repeats, axis=0)
    triangulation = Delaunay(scaled)
    corners = scaled[triangulation.simplices] @ [1, 1j]
    sides = np.roll(corners, 1, axis=1) - np.roll(corners, 2, axis=1)  # side k is opposite corner k
    heights = np.abs((sides[:, 0].conj() * sides[:, 1]).imag) / np.abs(sides).max(axis=1)
    # Points that are in line along the hull give slivers there, whose folds would be all rounding. Peel them off.
    behind = triangulation.neighbors[np.arange(len(sides)), np.abs(sides).argmax(axis=1)]
    gone = np.append(np.zeros(len(sides), bool), True)  # the last entry is the outside, neighbour −1
    while (peeled := (heights < MERGE) & gone[behind] & ~gone[:-1]).any():
        gone[:-1] |= peeled
    # Qhull leaves out a point that it cannot tell from its neighbours, as in a dense cluster far from the rest.
    used, triangles = np.unique(triangulation.simplices[~gone[:-1]], return_inverse=True)
    return points[used], triangles.reshape(-1, 3)
