"""The part of a figure that does not move, kept for each size at which frames are drawn."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ...inputs import Array


class Backgrounds:
    def __init__(self, canvas: FigureCanvasAgg) -> None:
        self._canvas = canvas
        self._kept: dict[float, Array] = {}  # for each dpi

    def clear(self) -> None:
        self._kept = {}

    def keep_only(self, dpis: Collection[float]) -> None:
        self._kept = {dpi: pixels for dpi, pixels in self._kept.items() if dpi in dpis}

    def paint(self, foreground: Sequence[Artist], *, sharp: bool) -> Array:
        """Onto the canvas, at the figure's dpi. Returns the canvas's pixels.

        Drawing axes takes a tenth of a second, so a coarse frame makes do with a sharp background, shrunk.
        """
        dpi = self._canvas.figure.dpi
        pixels = np.asarray(self._canvas.get_renderer().buffer_rgba())
        finest = max(self._kept, default=0)
        if dpi in self._kept:
            pixels[:] = self._kept[dpi]
        elif finest > dpi and not sharp:
            height, width, _ = pixels.shape
            opaque = Image.frombuffer("RGBX", self._kept[finest].shape[1::-1], self._kept[finest])
            pixels[:] = self._kept[dpi] = np.asarray(opaque.resize((width, height), Image.Resampling.BOX))
        else:
            with hidden(self._canvas.figure, foreground):  # matplotlib draws animated images even so
                self._canvas.draw()
            self._kept[dpi] = pixels.copy()
        return pixels


@contextmanager
def hidden(figure: Figure, artists: Sequence[Artist]) -> Iterator[None]:
    """All but titles, which matplotlib would then move off the figure. It leaves them out because they are animated."""
    titles = [ax.title for ax in figure.axes]
    others = [each for each in artists if each.get_visible() and each not in titles]
    for artist in others:
        artist.set_visible(False)
    try:
        yield
    finally:
        for artist in others:
            artist.set_visible(True)
