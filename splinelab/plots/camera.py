"""A view from far away of a box with a plan for its floor."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.transforms import Bbox

from ..inputs import Array

TALL = 0.85  # the box's height, in half diagonals of its floor


@dataclass(frozen=True, kw_only=True)
class Camera:
    """It shows the box as large as `room` allows at every azimuth, so that turning does not change its size."""

    azimuth: float  # degrees, anticlockwise from the south
    elevation: float  # degrees above the horizon
    floor: Array  # the box's width and depth. Its middle is at (0, 0)
    heights: tuple[float, float]  # of its floor and of its top
    room: Bbox  # in pixels

    @cached_property
    def tilt(self) -> float:
        """Rows for each pixel of depth."""
        return float(np.sin(np.radians(self.elevation)))

    @cached_property
    def _upright(self) -> float:
        """The box's height as it is seen, in half diagonals."""
        return TALL * float(np.cos(np.radians(self.elevation)))

    @cached_property
    def _radius(self) -> float:
        """Pixels in half a diagonal."""
        return max(min(self.room.width / 2, self.room.height / (2 * self.tilt + self._upright)), 1)

    @cached_property
    def scale(self) -> float:
        """Pixels for each unit of length on the floor."""
        return self._radius / float(np.hypot(*self.floor / 2))

    @cached_property
    def rise(self) -> float:
        """Rows for each unit of height."""
        return self._radius * self._upright / (self.heights[1] - self.heights[0])

    @cached_property
    def turn(self) -> Array:
        """Its columns are the directions, on the floor, to the right and away."""
        cos, sin = np.cos(np.radians(self.azimuth)), np.sin(np.radians(self.azimuth))
        return np.array([[cos, -sin], [sin, cos]])

    def ground(self, places: Array) -> Array:
        """The column and the depth of places on the floor, in pixels."""
        return places @ (self.scale * self.turn) + [self.room.x0 + self.room.width / 2, 0]

    def project(self, places: Array, heights: Array | float) -> Array:
        """The column and the row of the points at these heights above those places."""
        column, depth = self.ground(places).T
        floor_row = self.room.y0 + (self.room.height - self._radius * self._upright) / 2
        return np.column_stack([column, floor_row + self.tilt * depth + self.rise * (heights - self.heights[0])])

    def planes(self, places: Array, heights: Array, gradients: Array) -> Array:
        """For the planes with these gradients through these points: the row is (1, column, depth) @ this."""
        sideways, away = (gradients @ self.turn).T * self.rise / self.scale
        away = away + self.tilt
        column, depth = self.ground(places).T
        row = self.project(places, heights)[:, 1]
        return np.array([row - sideways * column - away * depth, sideways, away])
