"""The mesh for a caller who gives none: a lattice, graded if the samples are uneven, and stretched if an axis is."""

import numpy as np
from scipy.spatial import KDTree

from ..inputs import Array
from .graded import graded_mesh
from .lattice import HexLattice
from .mesh import Mesh, check_spread
from .neighbours import distance_to_neighbour, pooled, some_of
from .stretch import StretchedMesh, find_stretch

VERTICES_PER_POINT = 3  # so that few samples share a triangle
VERTICES = (1500, 20_000)  # the least and the most: fine enough to draw, and solved within a second
FOR_CLUSTERS = 12_000  # further vertices, at most: enough for some twenty small clusters far apart
CROWD = 8  # samples. The distance to so many neighbours varies little by chance
DENSEST = 0.1  # the share of the samples by whose spacing a lattice is judged
TOO_COARSE = 1.5  # times that spacing. Evenly scattered samples give 1 or less


def default_mesh(points: Array, values: Array, weights: Array) -> Mesh:
    check_spread("points", points)
    sites, means = pooled(points, values, weights)
    if stretch := find_stretch(sites, means):
        return StretchedMesh(_mesh_over(stretch.undo(sites), angle=0), stretch)
    return _mesh_over(sites)


def _mesh_over(sites: Array, angle: float | None = None) -> Mesh:
    """A lattice, unless its vertices would be much further apart than the samples."""
    vertices = int(np.clip(VERTICES_PER_POINT * len(sites), *VERTICES))
    lattice = HexLattice.covering(sites, vertices, angle=angle)
    radii = distance_to_neighbour(KDTree(sites), some_of(sites), CROWD + 1)
    sample_spacing = np.quantile(radii, DENSEST) * np.sqrt(np.pi / CROWD)
    rationed = np.sqrt(max(VERTICES_PER_POINT * len(sites) / vertices, 1))  # any mesh of that size is this much coarser
    if lattice.spacing <= TOO_COARSE * rationed * sample_spacing:
        return lattice
    return graded_mesh(sites, vertices, most=vertices + FOR_CLUSTERS)
