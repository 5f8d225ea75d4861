"""A panel that shows a surface, its folds or its mesh from above."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Bbox, TransformedPath

from ...inputs import Array
from ...plots.facets import Facets, Sheet, fineness_for, paint
from ...plots.marks import Dots, Lines, Mark
from ...plots.pen import Pen
from ...plots.plan import Plan
from ...spaces.neighbours import some_of
from .._engine.screen import Screen

GROUND = "#f4f4f4"
MOST_MOVING, MOST_SHARP = 2500, 15_000  # lines. More take too long, and are a blur in any case, so some stand for all
MOST_INK = 0.3  # of the panel. Lines that would cover more are drawn thinner


class Overhead(Artist):
    """It keeps its pixels until it is shown something new, as it has nothing to do while another panel is turned."""

    def __init__(self, screen: Screen, ax: Axes, plan: Plan, title: str, ticks: bool = True) -> None:
        super().__init__()
        self._screen = screen
        self._ax = ax
        self._plan = plan
        # Agg knows a clipping path by its address, and would take a short-lived one for another panel's.
        self._shore = TransformedPath(plan.shore, ax.transData)
        self._from_above: dict[bool, tuple[Sheet, Array]] = {}  # for coarse frames and for sharp ones
        self.show()
        ax.add_artist(screen.moving(self))
        plan.frame(ax)
        ax.set_title(title)
        if not ticks:
            ax.set(xticks=[], yticks=[], xlabel="", ylabel="")

    def show(self, surface: Facets | None = None, marks: Sequence[Mark] = ()) -> None:
        self.surface = surface
        self.marks = marks
        self._kept: dict[
            bool, tuple[object, object]
        ] = {}  # for each kind of frame: where the panel was, and its pixels

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        assert isinstance(renderer, RendererAgg)
        bounds = Bbox(np.round(self._ax.bbox.get_points()))
        place, pixels = self._kept.get(self._screen.sharp, (None, None))
        if place == bounds.bounds:
            renderer.restore_region(pixels)
            return
        pen = Pen(renderer, bounds)
        if self.surface:
            renderer.draw_image(renderer.new_gc(), *bounds.min, self._pixels(self.surface, np.array(bounds.size, int)))
        else:
            pen.fill(list(map(np.asarray, self._plan.shore.to_polygons(self._ax.transData))), GROUND)
        for mark in self.marks:
            if isinstance(mark, Dots):
                pen.dots(self._on_screen(mark.points), mark.colour, mark.size)
            else:
                self._draw_lines(pen, mark)
        around = bounds.padded(pen.font / 2)  # dots may reach over the frame
        self._kept[self._screen.sharp] = bounds.bounds, renderer.copy_from_bbox(around)

    def _on_screen(self, points: Array) -> Array:
        return self._ax.transData.transform(self._plan.turned(points[:, :2]))

    def _pixels(self, surface: Facets, size: Array) -> Array:
        sharp = self._screen.sharp
        sheet = surface.sheet(sharp)
        fineness = fineness_for(size, sharp)
        known, seen = self._from_above.get(sharp, (None, np.empty(0)))
        if known is not sheet or seen.shape != tuple(fineness * size):
            seen = sheet.from_above(fineness * size)
            self._from_above[sharp] = sheet, seen
        return paint(seen, sheet.colours(surface.z, surface.slope), fineness)

    def _draw_lines(self, pen: Pen, lines: Lines) -> None:
        starts, ends = self._on_screen(lines.ends[:, 0]), self._on_screen(lines.ends[:, 1])
        beyond = (np.minimum(starts, ends) > pen.bounds.max) | (np.maximum(starts, ends) < pen.bounds.min)
        shown = np.flatnonzero(~(beyond[:, 0] | beyond[:, 1]))
        most = MOST_SHARP if self._screen.sharp else MOST_MOVING
        if len(shown) > most:
            shown = some_of(shown, most)
        length = np.hypot(*(ends - starts)[shown].T).sum() + 1
        widest = MOST_INK * pen.bounds.width * pen.bounds.height / length * 72 / self._ax.figure.dpi  # in points
        pen.strokes(starts[shown], ends[shown], lines.colour, min(lines.width, widest), within=self._shore)
