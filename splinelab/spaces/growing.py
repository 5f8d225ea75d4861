"""A coarse mesh to start from, and how to add vertices where a fit is poor."""

import numpy as np

from ..inputs import Array
from .graded import graded_mesh
from .lattice import HexLattice
from .mesh import Mesh
from .stretch import OBLONG, StretchedMesh

MEDIAN_SQUARE = 0.455  # of Gaussian noise with variance 1
SHORTEST = 3e-6  # of the mesh's extent. With a shorter edge, rounding can spoil a Delaunay triangulation
FIRST_GRADED = 300  # vertices: enough to reach down to a dense town, or along a strip


def first_mesh(points: Array, like: Mesh, limit: int) -> Mesh:
    """A coarse mesh that is stretched if `like` is, and graded unless that is a compact lattice."""
    if isinstance(like, StretchedMesh):
        return StretchedMesh(first_mesh(like.squeeze(points), like.squeezed, limit), like.stretch)
    if not isinstance(like, HexLattice) or max(like.shape) > OBLONG * min(like.shape):
        graded = graded_mesh(np.unique(points, axis=0), min(FIRST_GRADED, limit // 3), most=limit)
        if len(graded) <= limit:
            return graded
    return _five_by_five(points)


def _five_by_five(points: Array) -> Mesh:
    """5 × 5 vertices around the points, unevenly: if four shared a circle, rounding would pick their diagonal."""
    across = [0, 0.26, 0.49, 0.77, 1]
    up = [0, 0.23, 0.52, 0.74, 1]
    unit = np.stack(np.meshgrid(across, up), axis=-1)
    unit[1:-1, 1:-1] += 0.02 * np.sin(np.arange(18)).reshape(3, 3, 2)
    return Mesh(points.min(axis=0) + np.ptp(points, axis=0) * unit.reshape(-1, 2))


def split_worst(mesh: Mesh, points: Array, errors: Array, share: float = 0.15) -> Mesh:
    """Add the midpoint of the longest edge of the triangles with the most squared error, and triangulate again."""
    if isinstance(mesh, StretchedMesh):
        return StretchedMesh(split_worst(mesh.squeezed, mesh.squeeze(points), errors, share), mesh.stretch)
    start, end = mesh.vertices[mesh.edges.T]
    if np.linalg.norm(end - start, axis=1).min() < SHORTEST * np.ptp(mesh.vertices, axis=0).max():
        return mesh
    triangle, _ = mesh.find(points)
    inside = triangle >= 0
    noise = np.median(errors) / MEDIAN_SQUARE  # no vertex can remove it
    totals = np.bincount(triangle[inside], errors[inside] - noise, len(mesh.triangles))
    worst = np.argsort(-totals)[: int(share * len(totals)) + 1]

    corners = mesh.vertices[mesh.triangles[worst]]
    sides = np.roll(corners, 1, axis=1) - corners
    longest = np.linalg.norm(sides, axis=2).argmax(axis=1)
    midpoints = (corners + sides / 2)[np.arange(len(worst)), longest]
    return Mesh(np.vstack([mesh.vertices, midpoints]))
