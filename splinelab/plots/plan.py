"""How a piece of ground is laid on the page: to scale, unless it would then be a thin bar."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from ..inputs import Array
from ..spaces import Mesh
from ..spaces.lattice import long_axis
from .footprint import footprint, hull
from .labels import label_ruler
from .ticks import in_full, mark_in_full

TO_SCALE = 3  # the longest piece of ground, for its width, that is drawn in its true proportions
WIDENED = 1.25  # a longer one is widened to about these
WORTH_TURNING = 2  # a strip is turned to lie along the page only if that saves this factor in area
MARGIN = 0.03  # of the extent, so that no sample's dot is cut by the frame


class Plan:
    """The ground under some points, in three systems of coordinates.

    The caller's are first `turned`, if the points lie in a slanting strip: the axes then measure along and across it.
    Those are then `drawn`: centred, and with the shorter side widened if need be.
    """

    def __init__(self, points: Array, names: Sequence[str] | None = None, *, convex: bool = False) -> None:
        """With `convex`, the ground is the points' hull, even where that has wide gaps."""
        self._points = points
        self._convex = convex
        self.names = tuple(names or ("x₁", "x₂"))
        self.angle = _slant(points)
        self._turn = _rotation(self.angle)
        self._origin = np.zeros(2)
        if self.angle:  # distances count from the strip's end, and from its middle line
            along, across = (points @ self._turn).T
            self._origin = self._turn @ [along.min(), (across.min() + across.max()) / 2]
        turned = self.turned(points)
        self.box = np.column_stack([turned.min(axis=0), turned.max(axis=0)])
        self.widening = _widening(np.ptp(turned, axis=0))

    def turned(self, points: Array) -> Array:
        return (points - self._origin) @ self._turn

    def unturned(self, turned: Array) -> Array:
        return turned @ self._turn.T + self._origin

    def drawn(self, points: Array) -> Array:
        return (self.turned(points) - self.box.mean(axis=1)) * self.widening

    def undrawn(self, drawn: Array) -> Array:
        return self.unturned(drawn / self.widening + self.box.mean(axis=1))

    def covers(self, drawn: Array) -> Array:
        """Whether each of these places is on the ground: within an odd number of the outline's loops."""
        return np.sum([Path(loop).contains_points(drawn) for loop in self.outline], axis=0) % 2 == 1

    def gradients(self, mesh: Mesh, z: Array) -> Array:
        """Each triangle's slope, as it is drawn."""
        return mesh.gradients(z) @ (self._turn / self.widening)

    @property
    def size(self) -> Array:
        """The width and height of what lies within the limits, as it is drawn."""
        return np.ptp(self.limits, axis=1) * self.widening

    @property
    def limits(self) -> Array:
        """A row for each axis: the box, with a margin."""
        return self.box + MARGIN * np.ptp(self.box, axis=1, keepdims=True) * [-1, 1]

    @cached_property
    def outline(self) -> list[Array]:
        """Loops of corners around the ground, as it is drawn."""
        return (hull if self._convex else footprint)(self.drawn(self._points))

    @cached_property
    def shore(self) -> Path:
        """The same loops in turned coordinates, to clip lines by."""
        loops = [loop / self.widening + self.box.mean(axis=1) for loop in self.outline]
        return Path.make_compound_path(*(Path(np.vstack([loop, loop[:1]]), closed=True) for loop in loops))

    @property
    def labels(self) -> Sequence[str]:
        if not self.angle:
            return self.names
        bearing = in_full(float(f"{np.degrees(self.angle):.2g}"))
        return f"along, {bearing}° from {self.names[0]}", f"across, widened ×{self.widening[1]:g}"

    def frame(self, ax: Axes) -> None:
        """Give the axes these limits, proportions and labels."""
        ax.set(xlim=self.limits[0], ylim=self.limits[1], aspect=self.widening[1] / self.widening[0])
        for ruler, label in zip((ax.xaxis, ax.yaxis), self.labels):
            label_ruler(ruler, label)
            mark_in_full(ruler)

    def accept_map_coordinates(self, ax: Axes) -> None:
        """Whatever is plotted on the axes from now on is in the caller's coordinates, and is turned with the rest."""
        if self.angle:
            ax.transData = Affine2D().translate(*-self._origin).rotate(-self.angle) + by_the_ticks(ax)


def by_the_ticks(ax: Axes) -> Transform:
    """From the coordinates that the axes' ticks show, to pixels."""
    return ax.transScale + (ax.transLimits + ax.transAxes)


def _rotation(angle: float) -> Array:
    """Its columns are the directions along and across."""
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _slant(points: Array) -> float:
    """The direction of the strip that the points lie in, or 0 if the caller's axes suit them."""
    angle = long_axis(points)
    length, width = np.ptp(points @ _rotation(angle), axis=0)
    wasteful = np.ptp(points, axis=0).prod() > WORTH_TURNING * length * width
    return angle if wasteful and length > TO_SCALE * width else 0.0


def _widening(extent: Array) -> Array:
    """The factor for each axis. It has two digits at most, as a label may have to state it."""
    ratio = extent.max() / extent.min()
    factor = float(f"{ratio / WIDENED:.2g}") if ratio > TO_SCALE else 1.0
    return np.where(extent == extent.min(), factor, 1.0)
