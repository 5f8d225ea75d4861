"""Where a lab's panels go, and how large its text is, at a given width of the notebook.

Lengths are in the design's pixels, of which a full row has 900. On a wider screen each of them is larger.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.ticker import AutoLocator

DPI = 90
WIDTH, HEIGHT = 900, 340  # with its controls, a lab fits JupyterLab on a 1280×720 projector
LEAST_ZOOM = 0.9  # smaller text could not be read, so narrower windows get a narrower figure
LEAST_PANEL = 250  # in a narrower figure, panels that would get less than this go on to another row
SHORT_ROW = 0.85  # of the height, for each row of such a figure
STRIP = 85  # the height that a strip adds to its row
STRIP_SHARE = 0.42  # of the height of the panel above it
CAPTION = 20  # room at the top, for the saved picture's status line
DIGIT = 8  # the width of a tick label's character
MOST_PIXELS = 3200  # across the sharp frame: a projector's width on a dense screen


@dataclass(frozen=True, kw_only=True)
class Size:
    width: float = WIDTH  # of the figure
    coarse_dpi: float = DPI
    sharp_dpi: float = DPI

    @classmethod
    def for_screen(cls, width: float, density: float) -> Self:
        """`width` is in the browser's pixels, each of which the screen shows with `density` of its own."""
        zoom = max(width / WIDTH, LEAST_ZOOM)
        sharp_zoom = zoom * min(density, MOST_PIXELS / width)
        return cls(width=round(width / zoom), coarse_dpi=DPI * min(zoom, 1), sharp_dpi=DPI * sharp_zoom)


def _rows(panels: int, width: float) -> list[list[int]]:
    """The panels of each row. The first row is the least crowded, since it has the main panel."""
    columns = panels if width >= WIDTH else max(int(width // LEAST_PANEL), 1)
    backwards = np.array_split(np.arange(panels)[::-1], math.ceil(panels / columns))
    return [sorted(row.tolist()) for row in reversed(backwards)]


def arrange(
    figure: Figure,
    panels: Sequence[Axes],
    strips: Mapping[Axes, Axes],
    widths: Sequence[float],
    width: float,
    height: float,
) -> None:
    """Put the panels in rows, each with its strip beneath it, and make the figure as high as they need."""
    rows = _rows(len(panels), width)
    has_strip = [any(panels[index] in strips for index in row) for row in rows]
    row_height = height if width >= WIDTH else SHORT_ROW * height
    total = len(rows) * row_height + STRIP * sum(has_strip)
    heights = [share for striped in has_strip for share in ([1, STRIP_SHARE] if striped else [1])]
    columns = len(rows[-1])
    grid = GridSpec(
        len(heights), columns, figure, height_ratios=heights, width_ratios=widths if len(rows) == 1 else None
    )
    top = 0
    for row, striped in zip(rows, has_strip):
        bottom = top + 1 + striped
        for index, span in zip(row, np.array_split(np.arange(columns), len(row))):
            panel = panels[index]
            across = slice(span[0], span[-1] + 1)
            if panel in strips:
                panel.set_subplotspec(grid[top, across])
                strips[panel].set_subplotspec(grid[top + 1, across])
            else:
                panel.set_subplotspec(grid[top:bottom, across])
        top = bottom
    for panel in panels:
        if type(panel.xaxis.get_major_locator()) is AutoLocator:
            panel.xaxis.set_major_locator(RoomyTicks(panel))
    figure.set_size_inches(width / DPI, total / DPI)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - CAPTION / total))


class RoomyTicks(AutoLocator):
    """For an x axis. matplotlib's own ticks allow for three digits, and for only one of the panels that share them."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax

    def __call__(self) -> Sequence[float]:
        ax = self._ax
        width = min(each.bbox.width for each in ax.get_shared_x_axes().get_siblings(ax)) * DPI / ax.figure.dpi
        for bins in "auto", 6, 4, 3, 2, 1:
            self.set_params(nbins=bins)
            ticks = super().__call__()
            digits = max(map(len, ax.xaxis.get_major_formatter().format_ticks(list(ticks))))
            if width * (ticks[1] - ticks[0]) / np.ptp(ax.get_xlim()) >= DIGIT * (digits + 1):
                break
        return ticks


def room_for_labels(figure: Figure) -> list[object]:
    """The shapes of their ticks, and their lines of text. While this stays the same, the panels can stay put."""

    def room(ax: Axes) -> object:
        lines = [len(text.splitlines()) for text in (ax.get_title(), ax.get_xlabel(), ax.get_ylabel())]
        return _tick_shapes(ax.xaxis), _tick_shapes(ax.yaxis), *lines

    return [room(ax) for ax in figure.axes]


def _tick_shapes(ruler: Axis) -> set[str]:
    low, high = sorted(ruler.get_view_interval())
    ticks = list(ruler.get_majorticklocs())
    labels = ruler.get_major_formatter().format_ticks(ticks)
    return {re.sub(r"\d", "0", label) for tick, label in zip(ticks, labels) if low <= tick <= high}
