"""Cut the triangles of a mesh: at points on their sides, or along the outline of the data."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial import ConvexHull

from ..inputs import Array

ON_THE_LINE = 1e-9  # of the data's extent: a vertex this close to a cut counts as on it, so that it leaves no sliver


def split_sides(triangles: Array, vertex_between: Callable[[Array, Array], Array]) -> Array:
    """Join each vertex that lies on a triangle's side to the corner opposite.

    vertex_between(b, c) gives that vertex for each side (b, c), or −1 if there is none.
    """
    for _ in range(3):  # each pass looks at the side opposite corner 0, and then turns the corners
        a, b, c = triangles.T
        between = vertex_between(b, c)
        cut = between >= 0
        whole = np.column_stack([b, c, a])[~cut]
        first_halves = np.column_stack([between, a, b])[cut]
        second_halves = np.column_stack([between, c, a])[cut]
        triangles = np.vstack([whole, first_halves, second_halves])
    return triangles


def crop_to_hull(vertices: Array, triangles: Array, points: Array) -> tuple[Array, Array]:
    """The vertices and triangles of the part of a mesh that lies in the convex hull of the points."""
    origin = points.min(axis=0)
    extent = np.ptp(points, axis=0)
    vertices = (vertices - origin) / extent
    for *normal, offset in ConvexHull((points - origin) / extent).equations:
        vertices, triangles = _crop_to_half_plane(vertices, triangles, vertices @ normal + offset)
    used, renumbered = np.unique(triangles, return_inverse=True)
    return origin + extent * vertices[used], renumbered.reshape(-1, 3)


def _crop_to_half_plane(vertices: Array, triangles: Array, beyond: Array) -> tuple[Array, Array]:
    """`beyond` is each vertex's distance from the line, positive on the side that goes."""
    outside = beyond > ON_THE_LINE
    inside = beyond < -ON_THE_LINE
    whole = triangles[~outside[triangles].any(axis=1)]
    crossed = triangles[outside[triangles].any(axis=1) & inside[triangles].any(axis=1)]

    sides = {(i, j) for corners in crossed.tolist() for i in corners for j in corners if inside[i] and outside[j]}
    start, end = np.array(sorted(sides), int).reshape(-1, 2).T
    share = beyond[start] / (beyond[start] - beyond[end])
    crossings = vertices[start] + share[:, None] * (vertices[end] - vertices[start])
    numbers = {frozenset(side): len(vertices) + k for k, side in enumerate(sorted(sides))}

    pieces = split_sides(crossed, partial(_look_up, numbers))
    outside = np.append(outside, np.zeros(len(crossings), bool))
    return np.vstack([vertices, crossings]), np.vstack([whole, pieces[~outside[pieces].any(axis=1)]])


def _look_up(numbers: dict[frozenset[int], int], start: Array, end: Array) -> Array:
    return np.array([numbers.get(frozenset(side), -1) for side in zip(start, end)], int)
