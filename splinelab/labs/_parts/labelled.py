"""Points of two classes, which the student can move, paint and erase."""

import math

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ...inputs import Array, Names, as_labels, check_lengths
from ...inputs.positions import Features
from ...plots.maps import map_limits
from .._engine.touch import Pointer
from .strokes import along, length

MOVE, ERASE = "move", "erase"
PAINTS = "paint blue", "paint orange"  # the first class, and the second
TOOLS = MOVE, *PAINTS, ERASE
BRUSH = 0.06  # its radius, as a fraction of the panel's height
DABS_PER_RADIUS = 4
SPACING = 0.75  # radii. Paint adds a point only where none is this near, so going over a place twice adds nothing


class LabelledPoints:
    """A copy of X, with two columns, and of y, with two labels. Its gestures return whether they changed anything."""

    def __init__(self, X: ArrayLike, y: ArrayLike) -> None:
        self.names = Names.of(X=X, y=y)
        self.features = Features(X)
        classes, indices = as_labels("y", y)
        check_lengths(X=self.features.X, y=indices)
        if self.features.X.shape[1] != 2:
            raise ValueError(f"X must have 2 columns, got {self.features.X.shape[1]}")
        if len(classes) != 2:
            raise ValueError(f"y must hold exactly 2 different labels, got {len(classes)}")
        self.classes, indices = as_labels("y", classes[indices])  # in the order that a fit of `self.y` will have
        self.limits = map_limits(self.features.drawn(self.features.X))  # of the panel, which no edit changes
        self._row_limits = map_limits(self.features.X)
        self._original = self.features.X.copy(), indices == 1
        self.reset()

    def reset(self) -> None:
        self.rows, self.second = self._original
        self.edits = 0
        self._held: int | None = None

    @property
    def X(self) -> Array:
        """As the caller would write it, with its dates and its columns' names."""
        return self.features.restore(self.rows)

    @property
    def y(self) -> Array:
        return self.classes[self.second.astype(int)]

    @property
    def places(self) -> Array:
        """Where the points are drawn."""
        return self.features.drawn(self.rows)

    def drag(self, tool: str, pointer: Pointer) -> bool:
        if tool == MOVE:
            return self._move(pointer)
        radii = brush_radii(pointer.ax)
        dabs = _dabs(pointer.path[-len(pointer.fresh) - 1 :], radii)
        brushed = np.any([_distances(self.places, dab, radii) <= 1 for dab in dabs], axis=0)
        if tool == ERASE:
            return self._become(self.rows[~brushed], self.second[~brushed])
        places = self.places
        for dab in dabs:
            if _distances(places, dab, radii).min() > SPACING:
                places = np.vstack([places, dab])
        return self._paint(tool, brushed, added=places[len(self.rows) :])

    def click(self, tool: str, pointer: Pointer) -> bool:
        """Paint adds one point, and the eraser removes one."""
        if tool in PAINTS:
            return self._paint(tool, np.zeros_like(self.second), added=np.array([[pointer.x, pointer.y]]))
        nearest = pointer.nearest(self.places)
        if tool == MOVE or nearest is None:
            return False
        return self._become(np.delete(self.rows, nearest, axis=0), np.delete(self.second, nearest))

    def _move(self, pointer: Pointer) -> bool:
        if pointer.first:
            self._held = pointer.nearest(self.places)
        if self._held is None:
            raise ValueError("there is no point here to move; to add some, choose a paint")
        rows = self.rows.copy()
        rows[self._held] = self._rows_at(np.array([pointer.x, pointer.y]))
        return self._become(rows, self.second)

    def _paint(self, tool: str, brushed: Array, added: Array) -> bool:
        side = tool == PAINTS[1]
        second = np.append(np.where(brushed, side, self.second), np.full(len(added), side))
        return self._become(np.vstack([self.rows, self._rows_at(added)]), second)

    def _rows_at(self, places: Array) -> Array:
        """The inverse of `features.drawn`."""
        fractions = (places - self.limits[:, 0]) / np.ptp(self.limits, axis=1)
        return self._row_limits[:, 0] + fractions * np.ptp(self._row_limits, axis=1)

    def _become(self, rows: Array, second: Array) -> bool:
        if second.all() or not second.any():
            raise ValueError("each class must keep at least one point")
        if np.array_equal(rows, self.rows) and np.array_equal(second, self.second):
            return False
        self.rows = rows
        self.second = second
        self.edits += 1
        return True


def brush_radii(ax: Axes) -> Array:
    """Along each axis, in its own units, of a brush that is round on the screen."""
    return BRUSH * ax.bbox.height * np.divide(ax.viewLim.size, ax.bbox.size)


def _distances(places: Array, centre: Array, radii: Array) -> Array:
    """In brush radii."""
    return np.linalg.norm((places - centre) / radii, axis=1)


def _dabs(stroke: Array, radii: Array) -> Array:
    """Places all along the stroke, so that a quick hand leaves no gaps."""
    count = math.ceil(DABS_PER_RADIUS * length(stroke / radii)) + 1
    return along(stroke / radii, count) * radii
