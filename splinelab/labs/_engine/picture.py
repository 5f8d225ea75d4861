"""An artist for pixels that fill a panel."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from PIL import Image

from ...inputs import Array
from ...inputs.pictures import to_pil


class Picture(Artist):
    """It scales its pixels once for each size of frame, where imshow would do so for every frame."""

    def show(self, pixels: Array) -> None:
        self._source = to_pil(pixels[::-1])
        self._scaled: dict[tuple[int, int], Array] = {}

    def draw(self, renderer: RendererBase) -> None:
        if self.axes is None or not self.get_visible():
            return
        left, bottom, width, height = map(round, self.axes.bbox.bounds)
        size = width, height
        if size not in self._scaled:
            scaled = np.array(self._source.resize(size, Image.Resampling.BOX).convert("RGBA"))
            newest = list(self._scaled.items())[-1:]  # a coarse size and a sharp one are enough
            self._scaled = dict([*newest, (size, scaled)])
        renderer.draw_image(renderer.new_gc(), left, bottom, self._scaled[size])
