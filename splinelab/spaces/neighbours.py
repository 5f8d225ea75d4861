"""What a sample's nearest neighbours tell: how dense the samples are, and how rough the surface is between them."""

import numpy as np
from scipy.spatial import KDTree

from ..inputs import Array

PROBES = 1000  # samples, which are enough to judge the rest by
NEIGHBOURS = 10  # enough to fit a plane to, with some noise
RIDGE = 1e-3  # keeps a plane level where the neighbours do not tell its slope
IN_LINE = 0.1  # neighbours that spread less than this across a line, as down one column of a grid, say nothing of 2-D


def pooled(points: Array, values: Array, weights: Array) -> tuple[Array, Array]:
    """The distinct points that count and the mean value at each, so that copies act as a weight does."""
    used = weights > 0
    _, first, site = np.unique(points[used] @ [1, 1j], return_index=True, return_inverse=True)
    return points[used][first], np.bincount(site, (weights * values)[used]) / np.bincount(site, weights[used])


def some_of(rows: Array, count: int = PROBES) -> Array:
    """At most so many, at random but always the same. Every n-th could be one column of a grid."""
    return rows[np.random.default_rng(0).permutation(len(rows))[:count]]


def distance_to_neighbour(tree: KDTree, places: Array, k: int) -> Array:
    """From each place to its k-th nearest sample."""
    return tree.query(places, [min(k, tree.n)])[0][:, 0]


def neighbour_error(sites: Array, values: Array) -> float:
    """The mean error at a sample of the plane through its nearest neighbours: infinite if they determine none."""
    if len(sites) <= NEIGHBOURS:
        return np.inf
    probes = some_of(np.arange(len(sites)))
    distances, nearest = KDTree(sites).query(sites[probes], range(2, NEIGHBOURS + 2))  # the first is the probe itself
    offsets = (sites[nearest] - sites[probes, None]) / distances[:, -1, None, None]
    length, width = np.linalg.svd(offsets, compute_uv=False).T
    if np.median(width / length) < IN_LINE:
        return np.inf
    A = np.dstack([np.ones(nearest.shape), offsets])
    planes = np.linalg.solve(A.mT @ A + np.diag([0, RIDGE, RIDGE]), A.mT @ values[nearest, None])
    return float(np.abs(planes[:, 0, 0] - values[probes]).mean())
