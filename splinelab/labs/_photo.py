"""A picture that is too large to fit while a slider moves: its crops, and a thumbnail that shows where one lies."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from PIL import Image

from ..inputs import Array
from ..inputs.pictures import Picture, as_picture, as_stored, for_display, to_pil
from ._screen import Screen

SAMPLES_PER_PIXEL = 4  # along each side of a thumbnail's pixel: enough to average, and quick on any photo
OVERVIEW = 110  # pixels along the longer side. A finer one would be the largest part of every frame that is sent
MOST_OBLONG = 5  # a panorama's thumbnail is squeezed to this ratio of its sides


class Photo:
    """A copy of the picture. Pixels of 8 or 16 bits stay so, and only a crop becomes floats."""

    def __init__(self, picture: Picture) -> None:
        stored = as_stored("picture", picture)
        if stored.dtype in (np.uint8, np.uint16):
            self.pixels = stored.copy()
        else:
            self.pixels = for_display(as_picture(picture, name="picture")[0])
        self.shape = self.pixels.shape[:2]
        self.is_grey = self.pixels.ndim == 2

    def crop(self, top: int, left: int, height: int, width: int) -> Array:
        return as_picture(self.pixels[top : top + height, left : left + width], name="picture")[0]

    def thumbnail(self, height: int, width: int) -> Image.Image:
        down = max(1, self.shape[0] // (SAMPLES_PER_PIXEL * height))
        across = max(1, self.shape[1] // (SAMPLES_PER_PIXEL * width))
        return to_pil(as_picture(self.pixels[::down, ::across], name="picture")[0]).resize((width, height))


class Overview:
    """The thumbnail, with a frame round the crop. On a large photo that is tiny, so four lines point at it."""

    def __init__(self, screen: Screen, ax: Axes, photo: Photo) -> None:
        self._height, self._width = photo.shape
        ax.set(title=f"all {self._width} × {self._height} pixels", xticks=[], yticks=[])
        ax.set(xlim=(0, self._width), ylim=(self._height, 0))
        aspect = np.clip(self._height / self._width, 1 / MOST_OBLONG, MOST_OBLONG)
        ax.set_box_aspect(aspect)
        thumbnail = photo.thumbnail(round(OVERVIEW * min(aspect, 1)), round(OVERVIEW / max(aspect, 1)))
        screen.picture(ax).show(np.asarray(thumbnail) / 255)
        outlined = [withStroke(linewidth=2.5, foreground="black")]  # to show on any picture
        self._pointers = screen.line(ax, color="white", linewidth=0.8, path_effects=outlined)
        self._frame = screen.line(ax, color="white", linewidth=1.5, path_effects=outlined)

    def mark(self, top: int, left: int, height: int, width: int) -> None:
        bottom, right = top + height, left + width
        x, y = left + width / 2, top + height / 2
        gap = np.nan  # matplotlib lifts the pen there
        self._frame.set_data([left, right, right, left, left], [top, top, bottom, bottom, top])
        self._pointers.set_data(
            [0, left, gap, right, self._width, gap, x, x, gap, x, x],
            [y, y, gap, y, y, gap, 0, top, gap, bottom, self._height],
        )
