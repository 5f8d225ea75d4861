"""Meshes of long triangles, for axes in unlike units.

A square that is stretched along one axis and a true strip have the same points. Only the values tell them apart: in the
first they change slowly along the cloud. So we squeeze the cloud by several factors, and see at which of them a sample
is best predicted by its nearest neighbours. The mesh is built there and stretched back. The penalty is not rescaled:
it is the HTV in the caller's units, on whatever mesh.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..inputs import Array
from .lattice import long_axis
from .mesh import Mesh
from .neighbours import neighbour_error, some_of

OBLONG = 2.5  # a cloud that is less long than this, for its width, is fitted well by equilateral triangles
CLEARLY_BETTER = 0.9  # a smaller gain in the error can be chance
# On long triangles, the edges that run lengthwise are four times as dear to fold as the others. Making the
# triangles longer by this factor makes up for that, by trial.
LONGER = 1.5
THINNEST = 60  # samples. Of so few, ten neighbours reach beyond one of four lines
CLOUDS = 4  # from all the samples down to those. More would take longer, and choose alike


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """By `factor`, along the direction `angle`. In the squeezed plane that direction is the first axis."""

    angle: float
    factor: float

    @property
    def matrix(self) -> Array:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[self.factor * cos, self.factor * sin], [-sin, cos]])

    def undo(self, points: Array) -> Array:
        return points @ np.linalg.inv(self.matrix)


class StretchedMesh(Mesh):
    """Another mesh, stretched. Its triangles are the same, and so is the work of finding a point's triangle."""

    def __init__(self, squeezed: Mesh, stretch: Stretch) -> None:
        self._squeezed = squeezed
        self.stretch = stretch
        self.boundary = squeezed.boundary
        self.fold_size = stretch.factor / 2  # on average, over the three directions of the edges
        self._vertices = squeezed.vertices @ stretch.matrix
        self._triangles = squeezed.triangles

    @property
    def sweep(self) -> Array | None:
        return self.squeezed.sweep

    @cached_property
    def null_space(self) -> Array:
        return self.squeezed.null_space

    @property
    def squeezed(self) -> Mesh:
        return self._squeezed

    def squeeze(self, points: Array) -> Array:
        return self.stretch.undo(points)

    def find(self, points: Array) -> tuple[Array, Array]:
        return self.squeezed.find(self.squeeze(points))


def find_stretch(points: Array, values: Array) -> Stretch | None:
    """The stretch that suits these distinct points and their values, or None if they need none."""
    centred = points - np.median(points, axis=0)
    candidates = _candidates(centred)
    if not candidates:
        return None
    plane = np.column_stack([np.ones(len(points)), centred / np.abs(centred).max(axis=0)])
    rest = values - plane @ np.linalg.lstsq(plane, values)[0]
    if np.allclose(rest, 0, atol=1e-9 * np.abs(values).max()):  # a plane is a plane on any mesh
        return None
    clouds = _clouds(max(candidates, key=lambda stretch: stretch.factor).undo(centred))
    errors = [_error(stretch.undo(centred), rest, clouds) for stretch in candidates]
    if min(errors) >= CLEARLY_BETTER * _error(centred, rest, clouds):
        return None
    best = candidates[np.argmin(errors)]
    return Stretch(angle=best.angle, factor=LONGER * best.factor)


def _clouds(squeezed: Array) -> list[Array]:
    """The rows of ever thinner clouds, less those in which neighbours tell nothing of 2-D.

    Where samples lie close along a few lines, only a thin cloud has neighbours on the next line.
    """
    counts = np.geomspace(len(squeezed), THINNEST, CLOUDS).round().astype(int)
    clouds = [some_of(np.arange(len(squeezed)), count) for count in counts]
    return [rows for rows in clouds if neighbour_error(squeezed[rows], np.zeros(len(rows))) < np.inf] or clouds


def _error(points: Array, rest: Array, clouds: list[Array]) -> float:
    """How well neighbours predict what the plane leaves, or the plane alone if that is better: a geometric mean."""
    errors = [neighbour_error(points[rows], rest[rows]) for rows in clouds]
    return float(np.prod(np.minimum(errors, np.abs(rest).mean()) ** (1 / len(clouds))))


def _candidates(points: Array) -> list[Stretch]:
    """Along each axis and along the cloud itself, if it is long that way: from twice its aspect ratio down."""
    candidates = []
    for angle in 0.0, np.pi / 2, long_axis(points):
        turned = Stretch(angle=angle, factor=1).undo(points)
        length, width = np.ptp(np.percentile(turned, [5, 95], axis=0), axis=0)  # whatever a few far points do
        if length > OBLONG * width > 0:
            factors = 2 * length / width / 2 ** np.arange(np.log2(length / width))
            candidates += [Stretch(angle=angle, factor=factor) for factor in factors]
    return candidates
