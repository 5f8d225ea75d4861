"""The mesh for a caller who gives none: a lattice, graded if the samples are uneven, and stretched if an axis is."""

import numpy as np
from scipy.spatial import KDTree

from ..inputs import Array
from .graded import PROBES, distance_to_neighbour, graded_mesh, some_of
from .lattice import HexLattice
from .mesh import Mesh, check_spread
from .stretch import StretchedMesh, find_stretch

VERTICES_PER_POINT = 3  # so that few samples share a triangle
VERTICES = (1500, 20_000)  # the least and the most: fine enough to draw, and solved within a second
CROWD = 8  # samples. The distance to so many neighbours varies little by chance
DENSEST = 0.1  # the share of the samples by whose spacing a lattice is judged
TOO_COARSE = 1.5  # times that spacing. Evenly scattered samples give 1 or less


def default_mesh(points: Array, values: Array, weights: Array) -> Mesh:
    check_spread("points", points)
    sites, means = _pooled(points, values, weights)
    if stretch := find_stretch(sites, means):
        return StretchedMesh(_mesh_over(stretch.undo(sites), angle=0), stretch)
    return _mesh_over(sites)


def _pooled(points: Array, values: Array, weights: Array) -> tuple[Array, Array]:
    """The distinct points and the mean value at each, so that copies count as a weight does."""
    _, first, site = np.unique(points @ [1, 1j], return_index=True, return_inverse=True)
    return points[first], np.bincount(site, weights * values) / np.bincount(site, weights)


def _mesh_over(sites: Array, angle: float | None = None) -> Mesh:
    """A lattice, unless its vertices would be much further apart than the samples."""
    vertices = int(np.clip(VERTICES_PER_POINT * len(sites), *VERTICES))
    lattice = HexLattice.covering(sites, vertices, angle=angle)
    radii = distance_to_neighbour(KDTree(sites), some_of(sites, PROBES), CROWD + 1)
    sample_spacing = np.quantile(radii, DENSEST) * np.sqrt(np.pi / CROWD)
    return lattice if lattice.spacing <= TOO_COARSE * sample_spacing else graded_mesh(sites, vertices)
