"""A panel that shows a surface, its folds or its mesh from above."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.transforms import Bbox

from ..inputs import Array
from ..plots.facets import Facets, Sheet, fineness_for, paint
from ..plots.marks import Dots, Lines, Mark
from ..plots.pen import Pen
from ..plots.plan import Plan
from ._screen import Screen

GROUND = "#f4f4f4"
MOST_MOVING, MOST_SHARP = 2500, 15_000  # lines. More take too long, and are a blur in any case, so some stand for all
CROWDED = 2000  # lines. More are drawn thinner, so that the panel does not go solid


class Overhead(Artist):
    """It keeps its pixels until it is shown something new, as it has nothing to do while another panel is turned."""

    def __init__(self, screen: Screen, ax: Axes, plan: Plan, title: str, ticks: bool = True) -> None:
        super().__init__()
        self._screen = screen
        self._ax = ax
        self._plan = plan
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
        self._kept: tuple[object, object] = None, None  # the kind of frame, and the pixels

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible():
            return
        assert isinstance(renderer, RendererAgg)
        bounds = Bbox(np.round(self._ax.bbox.get_points()))
        frame = bounds.bounds, self._screen.sharp
        if self._kept[0] == frame:
            renderer.restore_region(self._kept[1])
            return
        pen = Pen(renderer, bounds)
        shore = self._plan.shore.transformed(self._ax.transData)
        if self.surface:
            renderer.draw_image(renderer.new_gc(), *bounds.min, self._pixels(self.surface, bounds.size.astype(int)))
        else:
            pen.fill(list(map(np.asarray, shore.to_polygons())), GROUND)
        for mark in self.marks:
            if isinstance(mark, Dots):
                pen.dots(self._on_screen(mark.points), mark.colour, mark.size)
            else:
                ends, width, colour = self._thinned(mark)
                pen.strokes(self._on_screen(ends[:, 0]), self._on_screen(ends[:, 1]), colour, width, within=shore)
        self._kept = frame, renderer.copy_from_bbox(bounds.padded(pen.font / 2))  # dots may reach over the frame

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

    def _thinned(self, lines: Lines) -> Lines:
        """Those that reach into the panel, or some of them."""
        places = self._plan.drawn(lines.ends[..., :2])
        reach = self._plan.size / 2
        beyond = ((places[:, 0] > reach) & (places[:, 1] > reach)) | ((places[:, 0] < -reach) & (places[:, 1] < -reach))
        ends = lines.ends[~(beyond[:, 0] | beyond[:, 1])]
        stride = max(math.ceil(len(ends) / (MOST_SHARP if self._screen.sharp else MOST_MOVING)), 1)
        return Lines(ends[::stride], stride * lines.width / math.sqrt(max(len(ends) / CROWDED, 1)), lines.colour)
