"""Limits that widen when a fit outgrows them, and go back when it allows."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection

from ...inputs import Array

LEAST_GROWTH = 0.25  # of the usual span. Growth doubles from there, so that the axes change seldom
CLEARANCE = 0.02  # of the usual span, between a line and the edge that has made way for it


class Elastic:
    """One direction of a panel: 0 for x, and 1 for y."""

    def __init__(self, ax: Axes, direction: int) -> None:
        self._ax = ax
        self._direction = direction
        self._usual = self._stretched = (math.nan, math.nan)

    def stretch(self) -> None:
        ax, direction = self._ax, self._direction
        limits = (ax.get_xbound, ax.get_ybound)[direction]()
        if limits != self._stretched:  # the lab has set them itself
            self._usual = limits
        scale = (ax.xaxis, ax.yaxis)[direction].get_transform()
        low, high = scale.transform(np.array(self._usual))
        reached = scale.transform(_points(ax)[:, direction])
        reached = reached[np.isfinite(reached)]
        span = high - low
        below = _growth((low - reached.min(initial=low)) / span)
        above = _growth((reached.max(initial=high) - high) / span)
        wanted = scale.inverted().transform(np.array([low - span * below, high + span * above]))
        self._stretched = (wanted[0], wanted[1]) if below or above else self._usual
        if self._stretched != limits:
            (ax.set_xbound, ax.set_ybound)[direction](*self._stretched)


def _points(ax: Axes) -> Array:
    """Of the lines and scatters that should be seen whole."""
    lines = {line: line.get_xydata() for line in ax.lines if line.get_transform() is ax.transData}
    scatters = {dots: dots.get_offsets() for dots in ax.collections if isinstance(dots, PathCollection)}
    marks = [*lines.items(), *scatters.items()]
    shown = [points for artist, points in marks if artist.get_visible() and artist.get_gid() != "clipped"]
    return np.vstack([np.empty((0, 2)), *shown])


def _growth(excess: float) -> float:
    if excess <= 1e-9:  # rounding, in a line that ends on the edge
        return 0.0
    return max(LEAST_GROWTH, 2.0 ** math.ceil(math.log2(excess + CLEARANCE)))
