"""A hexagonal lattice that is fine where the samples are dense, and coarse where they are not.

One triangle around all the samples is quartered again and again, until everywhere

    side ≤ ½ · (distance from the triangle's centre to its k-th nearest sample).

That distance changes no faster than the place does, so neighbouring triangles differ by at most one halving.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..inputs import Array
from .cutting import split_sides
from .lattice import directions, long_axis
from .mesh import NEXT, PREVIOUS, Mesh
from .neighbours import distance_to_neighbour, some_of

SIDE_PER_DISTANCE = 0.5  # above 0.65, neighbours could be two halvings apart
VERTICES_PER_DISC = 29  # about so many lie within that distance, as most sides are well below their limit
SLACK = 1.15  # where samples are typically dense, sides are this far below their limit, so few stay twice as long
FEWEST_NEIGHBOURS = 4  # with fewer, samples that are close by chance would draw the vertices to themselves
HALVINGS = 30  # at most, so that the sum of two vertices' names fits in 63 bits
ROW = 2 ** (HALVINGS + 1)  # vertex (i, j) of the finest lattice has the name i·ROW + j, so midpoints are means
BEARINGS = np.radians(np.arange(0, 360, 30))  # they include the normals of the triangles' sides


class Outline(NamedTuple):
    """A convex polygon: the points x with x·normal ≤ reach, for each of its sides."""

    normals: Array  # as columns
    reach: Array


def graded_mesh(points: Array, vertices: int, most: int) -> Mesh:
    """A mesh over the distinct points with roughly that many vertices among them.

    The way down to each dense cluster takes more. If that would make more than `most`, clusters count as single places.
    """
    origin = np.median(points, axis=0)
    tree = KDTree(some_of(points, vertices) - origin)  # more would take longer, and show the same density
    k = max(round(VERTICES_PER_DISC * tree.n / vertices), FEWEST_NEIGHBOURS)
    while True:
        typical = np.median(distance_to_neighbour(tree, some_of(tree.data), k + 1))
        typical_side = SIDE_PER_DISTANCE * typical / SLACK
        outline = _outline(points - origin, margin=2 * typical_side)
        side = _first_side(typical_side, outline.reach.max())
        names, triangles = np.unique(_quartered(side, outline, tree, k), return_inverse=True)
        if len(names) <= most or k >= tree.n:
            break
        k *= 2
    # Where a triangle meets two smaller ones, their common corner lies on its side.
    triangles = split_sides(triangles.reshape(-1, 3), partial(_midpoints, names))
    return Mesh(origin + side * _places(names), triangles)


def _outline(points: Array, margin: float) -> Outline:
    """With two sides along the cloud, so that a thin one has a thin outline at any bearing."""
    bearings = np.append(BEARINGS, long_axis(points) + np.radians([90, 270]))
    normals = np.array([np.cos(bearings), np.sin(bearings)])
    return Outline(normals=normals, reach=(points @ normals).max(axis=0) + margin)


def _first_side(typical_side: float, radius: float) -> float:
    """The typical side, doubled until the triangle surrounds a circle. That takes 3.46 radii."""
    return typical_side * 2 ** math.ceil(np.log2(4 * radius / typical_side))


def _places(names: Array) -> Array:
    """Where these vertices lie, if the first triangle has sides of 1 and its centre at 0."""
    return (np.stack(np.divmod(names, ROW), axis=-1) / 2**HALVINGS - 1 / 3) @ directions(0)


def _quartered(side: float, outline: Outline, tree: KDTree, k: int) -> Array:
    """The names of the corners of the triangles that are small enough, and that reach into the outline."""
    triangles = 2**HALVINGS * np.array([[0, ROW, 1]])
    finished = []
    for halvings in range(HALVINGS):
        corners = side * _places(triangles)
        within = ((corners @ outline.normals).min(axis=1) <= outline.reach).all(axis=1)
        triangles = triangles[within]
        limit = SIDE_PER_DISTANCE * distance_to_neighbour(tree, corners[within].mean(axis=1), k)
        small = side / 2**halvings <= limit
        finished.append(triangles[small])
        triangles = _quarters(triangles[~small])
    return np.vstack([*finished, triangles])


def _quarters(triangles: Array) -> Array:
    middles = (triangles[:, NEXT] + triangles[:, PREVIOUS]) // 2
    tips = np.stack([triangles, middles[:, PREVIOUS], middles[:, NEXT]], axis=-1)
    return np.vstack([tips.reshape(-1, 3), middles])


def _midpoints(names: Array, start: Array, end: Array) -> Array:
    """The number of the vertex halfway between each two, or −1. `names` is sorted."""
    twice = names[start] + names[end]
    found = np.searchsorted(2 * names, twice)
    return np.where(2 * names[found] == twice, found, -1)
