"""The facets of a surface over a plan, and their colours."""

from functools import cached_property

import numpy as np
from PIL import Image

from ..inputs import Array
from ..spaces import HexLattice, Mesh
from .plan import Plan
from .raster import rasterise

LEVEL = 150  # the grey of level ground
# What a face that looks due west adds to its red, green and blue, and one that looks due south. No colour is then
# lighter than about 210, so that none is lost on a white page.
TINTS = np.array([[60, 60, 55], [88, 12, -100]])
STEEP = 1.5  # times the typical slope: a face so steep has about 70% of its full tint
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])  # of a box, anticlockwise
VERTICES_PER_FACET = 0.7  # a lattice has half as many as it has triangles, but a third of it lies outside a box
# Facets that can be drawn within the time for a frame, moving and at rest. More would each be only a pixel or two.
MOST_MOVING, MOST_SHARP = 8_000, 40_000
SMOOTHED = 400_000  # pixels: edges are smoothed in a picture up to this size. A larger one is for a dense screen
RIM_STEPS = 100  # to the plan's longer side: so densely is the outline searched for the highest and lowest points


def typical_slope(plan: Plan, mesh: Mesh, z: Array, points: Array) -> float:
    triangles, _ = mesh.find(points)
    return float(np.sqrt(np.mean(plan.gradients(mesh, z)[triangles] ** 2))) or 1.0


def facet_colours(gradients: Array, slope: float) -> Array:
    """One colour for each normal: light facing west, dark facing east, orange facing south, blue facing north."""
    lengths = np.sqrt(gradients[:, :1] ** 2 + gradients[:, 1:] ** 2 + (STEEP * slope) ** 2)
    return np.clip(LEVEL + gradients / lengths @ TINTS, 0, 255).astype(np.uint8)


def fineness_for(size: Array, sharp: bool) -> int:
    return 2 if sharp and size.prod() <= SMOOTHED else 1


def paint(seen: Array, colours: Array, fineness: int = 1) -> Array:
    """RGBA rows from the bottom, for what `rasterise` has seen. Squares of `fineness` pixels to a side are averaged."""
    palette = np.zeros((len(colours) + 1, 4), np.uint8)  # the last is for NOTHING, and is clear
    palette[:-1, :3] = colours
    palette[:-1, 3] = 255
    columns = palette.view(np.uint32).ravel().take(seen, mode="wrap")
    picture = Image.frombuffer("RGBa", seen.shape[::-1], columns, "raw", "RGBa", 0, 1).reduce(fineness)
    return np.array(picture.transpose(Image.Transpose.TRANSPOSE).convert("RGBA"))


class Sheet:
    """The triangles of a mesh that reach into a plan. If they are more than `most`, a coarser lattice stands in."""

    def __init__(self, plan: Plan, mesh: Mesh, most: float = np.inf) -> None:
        self.plan = plan
        self.mesh = mesh
        places = plan.drawn(mesh.vertices)
        triangles = _reaching(plan, places, mesh.triangles)
        self.exact = len(triangles) <= most
        if not self.exact:
            places, triangles = _lattice_as_drawn(plan, most)
        self._used, self.triangles = _renumbered(triangles)
        self.places = places[self._used]
        self._sampling = None if self.exact else mesh.nearest(plan.undrawn(self.places))[0]

    @cached_property
    def _rise_to_gradient(self) -> Array:
        """For each triangle, the inverse of the matrix whose rows are two of its sides."""
        first, second, third = self.places[self.triangles.T]
        (a, b), (c, d) = (second - first).T, (third - first).T
        return np.array([[d, -b], [-c, a]]) / (a * d - b * c)

    def heights(self, z: Array) -> Array:
        """At `places`, for the surface with the values z at the mesh's vertices."""
        z = z * self.mesh.unknowns
        return z[self._used] if self._sampling is None else self._sampling @ z

    def gradients(self, heights: Array) -> Array:
        corners = heights[self.triangles.T]
        return np.einsum("dkt,kt->td", self._rise_to_gradient, corners[1:] - corners[0])

    def colours(self, z: Array, slope: float) -> Array:
        return facet_colours(self.gradients(self.heights(z)), slope)

    def from_above(self, size: Array) -> Array:
        """The facet at each [column, row] of a picture that fills the plan's limits."""
        scale = size / self.plan.size
        middle = (np.array(size) - 1) / 2
        planes = np.zeros((3, len(self.triangles)))
        planes[2] = 1  # the row is the depth
        outline = [middle + scale * loop for loop in self.plan.outline]
        return rasterise(middle + scale * self.places, self.triangles, planes, outline, size)


class Facets:
    """A mesh over a plan, with its present heights `z`. `slope` is the typical one, which sets the colours' scale."""

    def __init__(self, plan: Plan, mesh: Mesh, slope: float) -> None:
        self.plan = plan
        self.mesh = mesh
        self.slope = slope
        self.z = np.zeros(len(mesh))
        self._coarse = Sheet(plan, mesh, MOST_MOVING)

    @cached_property
    def _fine(self) -> Sheet:
        return self._coarse if self._coarse.exact else Sheet(self.plan, self.mesh, MOST_SHARP)

    def sheet(self, sharp: bool) -> Sheet:
        return self._fine if sharp else self._coarse

    @cached_property
    def _on_the_ground(self) -> tuple[Array, Array, Array]:
        """The vertices within the outline; and for places along it, their triangles' corners and weights."""
        rim = self.plan.undrawn(
            np.vstack([_along(loop, self.plan.size.max() / RIM_STEPS) for loop in self.plan.outline])
        )
        triangles, weights = self.mesh.find(rim)
        inside = self.plan.covers(self.plan.drawn(self.mesh.vertices))
        return inside, self.mesh.triangles[triangles[triangles >= 0]], weights[triangles >= 0]

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest that is drawn."""
        inside, corners, weights = self._on_the_ground
        heights = np.append(self.z[inside], np.sum(self.z[corners] * weights, axis=1))
        return heights.min(), heights.max()


def lattice_over(plan: Plan, facets: int) -> Mesh:
    """A mesh of about that many triangles, on which to draw any function over the plan."""
    places, triangles = _lattice_as_drawn(plan, facets)
    used, triangles = _renumbered(triangles)
    return Mesh(plan.undrawn(places[used]), triangles)


def _lattice_as_drawn(plan: Plan, facets: float) -> tuple[Array, Array]:
    lattice = HexLattice.covering(plan.size / 2 * CORNERS, int(facets * VERTICES_PER_FACET), angle=0)
    return lattice.vertices, _reaching(plan, lattice.vertices, lattice.triangles)


def _renumbered(triangles: Array) -> tuple[Array, Array]:
    """The vertices that the triangles use, and the triangles in terms of those alone."""
    used = np.bincount(triangles.ravel()) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[triangles]


def _along(loop: Array, step: float) -> Array:
    """The loop's corners, and places between them that are at most a step apart."""
    closed = np.vstack([loop, loop[:1]])
    distances = np.append(0, np.cumsum(np.linalg.norm(np.diff(closed, axis=0), axis=1)))
    wanted = np.append(distances, np.arange(0, distances[-1], step))
    return np.column_stack([np.interp(wanted, distances, coordinate) for coordinate in closed.T])


def _reaching(plan: Plan, places: Array, triangles: Array) -> Array:
    """The triangles that do not lie wholly beyond one side of the plan's box."""
    reach = plan.size / 2
    beyond = np.hstack([places > reach, places < -reach]) @ [1, 2, 4, 8]  # a bit for each side
    first, second, third = beyond[triangles.T]
    return triangles[first & second & third == 0]
