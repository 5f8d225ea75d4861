"""A panel with labelled points to touch, over a map of what a classifier makes of them."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import Colormap
from PIL import Image

from ...inputs import Array
from ...plots.labels import label_plane, relabel
from ...plots.maps import feature_window, plot_classes
from .._engine.controls import choice
from .._engine.screen import Screen
from .._engine.touch import Pointer, Touch
from .labelled import MOVE, TOOLS, LabelledPoints, brush_radii

PIXELS = 80  # to a side of the grid on which the classifier is asked
HINT = "Drag a point, or choose a tool to paint and erase."
SMALLEST_DOT, LARGEST_DOT = 2.5, 5  # points
CIRCLE = np.column_stack([wave(np.linspace(0, 2 * np.pi, 41)) for wave in (np.cos, np.sin)])
GRIP = 0.6  # brush radii: the ring round a point that a drag would move


class Shades(Artist):
    """Values from 0 to 1 that fill a panel, interpolated and then coloured. imshow takes five times as long."""

    def __init__(self, colours: Colormap) -> None:
        super().__init__()
        self._table = colours(np.linspace(0, 1, 256), bytes=True).view(np.uint32).ravel()
        self.values = np.full((2, 2), 0.5)  # the lowest row first

    def draw(self, renderer: RendererBase) -> None:
        if self.axes is None or not self.get_visible():
            return
        left, bottom, right, top = map(round, self.axes.bbox.extents)
        coarse = Image.fromarray(256 * self.values.astype(np.float32))
        fine = np.asarray(coarse.resize((right - left, top - bottom), Image.Resampling.BILINEAR))
        pixels = self._table.take(fine.clip(0, 255).astype(np.uint8))
        renderer.draw_image(renderer.new_gc(), left, bottom, pixels[..., None].view(np.uint8))


class ClassMap:
    """Its `tool` goes among a lab's tools, and its `touch` among the lab's touches."""

    def __init__(
        self, screen: Screen, ax: Axes, points: LabelledPoints, colours: Colormap, labels: tuple[str | None, str | None]
    ) -> None:
        self.ax = ax
        self.tool = choice("tool", TOOLS, MOVE, width=170)
        self.touch = Touch(ax, hint=HINT, drag=self._drag, click=self._click, hover=self._hover)
        self._shades = screen.moving(Shades(colours))
        ax.add_artist(self._shades)
        self._dots = [
            screen.moving(dots) for dots in plot_classes(points.places, points.second, ax, points.classes).lines
        ]
        for dots in self._dots:
            dots.set_markersize(np.clip(dots.get_markersize(), SMALLEST_DOT, LARGEST_DOT))
        self._brush = screen.line(ax, color="black", linewidth=1, gid="clipped")
        for spine in ax.spines.values():  # or the shades would cover half of each
            screen.moving(spine)
        ax.ticklabel_format(axis="y", style="plain", useOffset=False)  # an offset would sit under the legend
        label_plane(ax, points.names, points.features.axes)
        relabel(ax, *labels)
        self._frame(points)

    def use(self, points: LabelledPoints) -> None:
        """Other points, with their own limits. Without ticks, nothing in the background shows those."""
        if points is not self.points:
            was_stale = self.ax.figure.stale
            self._frame(points)
            self.ax.figure.stale = was_stale or len(self.ax.get_xticks()) > 0

    def _frame(self, points: LabelledPoints) -> None:
        self.points = points
        self.grid, _ = feature_window(points.features, PIXELS)
        self.ax.set(xlim=points.limits[0], ylim=points.limits[1])

    def draw(self, values: Array) -> None:
        """`values` has one for each row of `grid`: 0 or less deep in the first class, 1 or more in the second."""
        self._shades.values = values.reshape(PIXELS, PIXELS)
        places = self.points.places
        for side, dots in enumerate(self._dots):
            dots.set_data(*places[self.points.second == side].T)

    def _drag(self, pointer: Pointer) -> bool:
        self._ring(None if pointer.last or self.tool.value == MOVE else np.array([pointer.x, pointer.y]))
        self.points.drag(self.tool.value, pointer)
        return True  # the brush has moved, if nothing else has

    def _click(self, pointer: Pointer) -> bool:
        return self.points.click(self.tool.value, pointer)

    def _hover(self, pointer: Pointer | None) -> bool:
        if pointer is None:
            return self._ring(None)
        if self.tool.value != MOVE:
            return self._ring(np.array([pointer.x, pointer.y]))
        nearest = pointer.nearest(self.points.places)
        return self._ring(None if nearest is None else self.points.places[nearest], GRIP)

    def _ring(self, centre: Array | None, size: float = 1) -> bool:
        """Show what a drag would take hold of. Returns whether that has changed."""
        ring = CIRCLE[:0] if centre is None else centre + size * brush_radii(self.ax) * CIRCLE
        changed = not np.array_equal(ring, self._brush.get_xydata())
        self._brush.set_data(*ring.T)
        return changed
