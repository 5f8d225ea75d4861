"""What would make a lab's picture hard to read, found from where its artists are."""

from contextlib import suppress
from itertools import combinations

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.transforms import Bbox

SLACK = 1.5  # pixels


def ends(control):
    values = getattr(control, "notches", None) or control.options
    return values[0], values[-1]


def _words(ax):
    """Titles, labels, ticks and the legend, each with its box."""
    texts = [ax.title, *ax.texts]
    for ruler in (ax.xaxis, ax.yaxis) if ax.axison else ():
        low, high = sorted(ruler.get_view_interval())
        ticks = ruler.get_major_ticks(len(ruler.get_majorticklocs())) + ruler.get_minor_ticks()
        inside = [tick for tick in ticks if tick.get_loc() is not None and low <= tick.get_loc() <= high]
        texts += [ruler.label, ruler.offsetText, *(label for tick in inside for label in (tick.label1, tick.label2))]
    words = [(text.get_text(), text.get_window_extent()) for text in texts if text.get_visible() and text.get_text()]
    return words + ([("legend", ax.get_legend().get_window_extent())] if ax.get_legend() else [])


def _marks(ax):
    """The points of each line and scatter on screen, with some along each stroke."""
    for line in ax.lines:
        if line.get_visible() and line.get_transform() is ax.transData:
            points = ax.transData.transform(line.get_xydata())
            if line.get_linestyle() != "None" and len(points) > 1:
                points = np.vstack([points, np.linspace(points[:-1], points[1:], 6).reshape(-1, 2)])
            yield line, points[np.isfinite(points).all(axis=1)]
    for dots in ax.collections:
        if dots.get_visible() and isinstance(dots, PathCollection):
            yield dots, ax.transData.transform(np.asarray(dots.get_offsets()))


def _inside(box, points):
    return ((box.min <= points) & (points <= box.max)).all(axis=1)


def faults(lab):
    """A list of sentences, which is empty if the picture at rest is in order."""
    assert lab.png
    figure, found = lab.screen.figure, []
    words = [word for ax in figure.axes if ax.get_visible() for word in _words(ax)]
    for text, box in words:
        if not _inside(figure.bbox.padded(SLACK), box.get_points()).all():
            found.append(f"{text!r} is cut off")
    for (one, box), (other, other_box) in combinations(words, 2):
        overlap = Bbox.intersection(box, other_box)
        if overlap and min(overlap.size) > 2 * SLACK:
            found.append(f"{one!r} is printed over {other!r}")
    for index, ax in enumerate(figure.axes):
        if min(ax.bbox.size) < 0.4 * figure.dpi and ax.get_label() != "<colorbar>":
            found.append(f"panel {index} is a sliver")
        for artist, points in _marks(ax):
            within = _inside(ax.bbox.padded(SLACK), points)
            if not within.all() and artist.get_gid() != "clipped":
                found.append(f"{artist.get_label()!r} runs off panel {index}")
            if ax.get_legend() and _inside(ax.get_legend().get_window_extent().padded(-SLACK), points[within]).any():
                found.append(f"{artist.get_label()!r} runs under the legend of panel {index}")
    return found


def grips(lab):
    """For each panel that takes a drag: its number, and a place at which the pointer takes hold of something."""
    found = []
    for touch in lab.touches:
        ax = touch.ax
        marks = [line.get_xydata() for line in ax.lines if line.get_marker() != "None" and len(line.get_xydata())]
        middle = (ax.transAxes - ax.transData).transform((0.5, 0.5))
        for place in [*(each[len(each) // 3] for each in marks), middle] if touch.drag else []:
            target = ax.transData.inverted().transform(ax.transData.transform(place) + (15, 10))
            panel, frames = ax.figure.axes.index(ax), lab.panel.canvas.frames
            with suppress(ValueError):
                lab.drag(place, target, panel=panel)
            holds = lab.panel.canvas.frames != frames
            lab.reset().wait()
            if holds:
                found.append((panel, place.tolist()))
                break
    return found
