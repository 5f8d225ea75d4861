"""A surface in 3-D, quick enough to be turned by hand."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.transforms import Bbox

from ..inputs import Array
from .camera import Camera
from .facets import Facets, facet_colours, fineness_for, paint
from .marks import Dots, Lines, Mark
from .pen import FONT_POINTS, Pen
from .plan import Plan
from .raster import NOTHING, rasterise
from .scaffold import draw_scaffold, room_within

AZIMUTH, ELEVATION = -30.0, 28.0  # from the south-west, where the light and the orange faces show
BENEATH = 30  # points
UNDERSIDE = np.array([105, 85, 115])  # seen from below, a facet is half this colour, which none has from above
GRAZE = 0.015  # of the panel's width: a point no further than this behind the surface is on it, and shows
FAINT = 0.22  # the opacity of what is behind the surface
PIECES = 6  # to each line: every piece shows, or is hidden, as a whole


class Relief(Artist):
    """It fills its axes with `surface` and `marks`, on a floor with scales. There are no side walls to hide a face."""

    def __init__(self, plan: Plan, heights: tuple[float, float], height_name: str, sharp: Callable[[], bool]) -> None:
        """`heights` are the least that the scale spans. While sharp() is false, speed comes before smooth edges."""
        super().__init__()
        self.plan = plan
        self.height_name = height_name
        self.azimuth = AZIMUTH
        self.elevation = ELEVATION
        self.surface: Facets | None = None
        self.marks: Sequence[Mark] = ()
        self.written: list[str] = []  # the words of the last frame
        self._heights = heights
        self._sharp = sharp

    @property
    def bounds(self) -> Bbox:
        """The axes, and the strip beneath them in which other panels have their ticks and label."""
        assert self.axes is not None
        corners = self.axes.bbox.get_points() - [[0, BENEATH * self.axes.figure.dpi / 72], [0, 0]]
        return Bbox(np.round(corners))

    @property
    def camera(self) -> Camera:
        assert self.axes is not None and self.surface is not None
        low, high = self.surface.span
        heights = min(self._heights[0], low), max(self._heights[1], high)
        room = room_within(self.bounds, FONT_POINTS * self.axes.figure.dpi / 72, heights)
        return Camera(azimuth=self.azimuth, elevation=self.elevation, floor=self.plan.size, heights=heights, room=room)

    def draw(self, renderer: RendererBase) -> None:
        if self.axes is None or self.surface is None or not self.get_visible():
            return
        camera = self.camera
        pen = Pen(renderer, self.bounds)
        draw_scaffold(pen, camera, self.plan, self.height_name)
        view = _View(self.surface, camera, self._sharp())
        renderer.draw_image(renderer.new_gc(), view.corner[0], view.corner[1], view.pixels())
        for mark in self.marks:
            if isinstance(mark, Dots):
                _draw_dots(pen, view, mark)
            else:
                _draw_lines(pen, view, mark)
        pen.finish()
        self.written = [word.text for word in pen.words]


class _View:
    """The surface as one camera sees it, on a grid that may be finer than the screen's."""

    def __init__(self, surface: Facets, camera: Camera, sharp: bool) -> None:
        self.plan = surface.plan
        self.camera = camera
        self.surface = surface
        sheet = surface.sheet(sharp)
        heights = sheet.heights(surface.z)
        rim = np.vstack(self.plan.outline)
        reach = np.vstack([camera.project(rim, height) for height in surface.span])
        self.corner = np.floor(reach.min(axis=0)).astype(int) - 1
        size = np.ceil(reach.max(axis=0)).astype(int) + 1 - self.corner
        self.fineness = fineness_for(size, sharp)
        # The same camera, in the grid's own pixels, whose centres are at whole numbers.
        self._fine = replace(camera, room=Bbox((camera.room.get_points() - self.corner) * self.fineness - 0.5))
        self._gradients = sheet.gradients(heights)
        first = sheet.triangles[:, 0]
        self._planes = self._fine.planes(sheet.places[first], heights[first], self._gradients)
        outline = [self._fine.ground(loop) for loop in self.plan.outline]
        self.seen = rasterise(
            self._fine.ground(sheet.places), sheet.triangles, self._planes, outline, self.fineness * size
        )

    def pixels(self) -> Array:
        colours = facet_colours(self._gradients, self.surface.slope)
        from_below = self._planes[2] < 0  # further along it, rows get lower
        colours[from_below] = (UNDERSIDE + colours[from_below]) / 2
        return paint(self.seen, colours, self.fineness)

    def hides(self, places: Array, heights: Array) -> Array:
        """Whether the surface is in front of each of these points."""
        pixels = self._fine.project(places, heights)
        nearest = np.clip(np.round(pixels).astype(int), 0, np.array(self.seen.shape) - 1)
        facets = self.seen[tuple(nearest.T)]
        level, sideways, away = self._planes[:, facets]
        depth = self._fine.ground(places)[:, 1]
        above = pixels[:, 1] - (level + sideways * pixels[:, 0] + away * depth)  # rows, over the facet's plane
        return (facets != NOTHING) & (above * np.sign(away) < -GRAZE * self._fine.room.width * np.abs(away))


def _draw_dots(pen: Pen, view: _View, dots: Dots) -> None:
    places = view.plan.drawn(dots.points[:, :2])
    centres = view.camera.project(places, dots.points[:, 2])
    hidden = view.hides(places, dots.points[:, 2]) & (not dots.always)
    pen.dots(centres[hidden], (dots.colour, FAINT), dots.size)
    pen.dots(centres[~hidden], dots.colour, dots.size)


def _draw_lines(pen: Pen, view: _View, lines: Lines) -> None:
    starts, ends = np.dstack([view.plan.drawn(lines.ends[..., :2]), lines.ends[..., 2]]).transpose(1, 0, 2)
    cuts = np.linspace(starts, ends, PIECES + 1)
    middles = ((cuts[1:] + cuts[:-1]) / 2).reshape(-1, 3)
    shown = ~view.hides(middles[:, :2], middles[:, 2])
    pieces = cuts[:-1].reshape(-1, 3)[shown], cuts[1:].reshape(-1, 3)[shown]
    start_pixels, end_pixels = (view.camera.project(piece[:, :2], piece[:, 2]) for piece in pieces)
    pen.strokes(start_pixels, end_pixels, lines.colour, lines.width)
