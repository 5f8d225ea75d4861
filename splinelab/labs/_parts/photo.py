"""A picture that is too large to fit while a slider moves: its crops, and a thumbnail that shows where one lies."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from PIL import Image

from ...inputs import Array
from ...inputs.pictures import Picture, as_picture, as_stored, for_display, to_pil
from ...spaces.stencil import Window
from .._engine.controls import slider
from .._engine.screen import Screen
from .._engine.touch import Pointer
from .holes import hatched

SAMPLES_PER_PIXEL = 4  # along each side of a thumbnail's pixel: enough to average, and quick on any photo
OVERVIEW = 110  # pixels along the longer side. A finer one would be the largest part of every frame that is sent
MOST_OBLONG = 5  # a panorama's thumbnail is squeezed to this ratio of its sides
SIDES = "left", "top"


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

    def crop(self, window: Window) -> Array:
        return as_picture(self.pixels[window], name="picture")[0]

    def thumbnail(self, height: int, width: int) -> Image.Image:
        down = max(1, self.shape[0] // (SAMPLES_PER_PIXEL * height))
        across = max(1, self.shape[1] // (SAMPLES_PER_PIXEL * width))
        return to_pil(as_picture(self.pixels[::down, ::across], name="picture")[0]).resize((width, height))


class Crop:
    """Where the crop lies. Its sliders hold that, and a drag on the thumbnail moves them."""

    def __init__(self, photo: Photo, shape: tuple[int, int], corner: tuple[int, int] | None) -> None:
        """`corner` is its first (left, top). By default it lies in the middle."""
        self.shape = shape
        self._size = np.array(shape[::-1])
        self._room = np.array(photo.shape[::-1]) - self._size
        self._first = self._grasp = self._room // 2 if corner is None else np.array(corner)
        self.sliders = {
            name: slider(f"crop's {name}", 0, int(room), int(first), width=320)
            for name, room, first in zip(SIDES, self._room, self._first)
            if room
        }

    @property
    def _corner(self) -> Array:
        return np.array([self.sliders[name].value if name in self.sliders else 0 for name in SIDES])

    def window(self, zoom: int = 1) -> Window:
        """Or its middle, which is `zoom` times smaller."""
        size = self._size // zoom
        (left, top), (width, height) = (self._corner + (self._size - size) // 2).tolist(), size.tolist()
        return np.s_[top : top + height, left : left + width]

    def follow(self, pointer: Pointer) -> bool:
        """A drag holds the crop where it was pressed. One that begins beside it holds its middle."""
        if pointer.first:
            pressed = pointer.path[0] - self._corner
            self._grasp = pressed if np.all((pressed >= 0) & (pressed <= self._size)) else self._size / 2
        return self._move(pointer.path[-1] - self._grasp)

    def centre(self, pointer: Pointer) -> bool:
        return self._move(pointer.path[-1] - self._size / 2)

    def reset(self) -> None:
        self._move(self._first)

    def _move(self, corner: Array) -> bool:
        before = self._corner
        for name, value in zip(SIDES, corner.clip(0, self._room)):
            if name in self.sliders:
                self.sliders[name].value = round(value)
        return bool(np.any(self._corner != before))


class Overview:
    """The thumbnail, with a frame round the crop. On a large photo that is tiny, so four lines point at it."""

    def __init__(self, screen: Screen, ax: Axes, photo: Photo) -> None:
        self._height, self._width = photo.shape
        ax.set(title=f"all {self._width} × {self._height} pixels", xticks=[], yticks=[])
        ax.set(xlim=(0, self._width), ylim=(self._height, 0))
        aspect = np.clip(self._height / self._width, 1 / MOST_OBLONG, MOST_OBLONG)
        ax.set_box_aspect(aspect)
        thumbnail = photo.thumbnail(round(OVERVIEW * min(aspect, 1)), round(OVERVIEW / max(aspect, 1)))
        self._thumbnail = np.asarray(thumbnail) / 255
        self._picture = screen.picture(ax)
        self._picture.show(self._thumbnail)
        outlined = [withStroke(linewidth=2.5, foreground="black")]  # to show on any picture
        self._pointers = screen.line(ax, color="white", linewidth=0.8, path_effects=outlined)
        self._frame = screen.line(ax, color="white", linewidth=1.5, path_effects=outlined)

    def show_holes(self, holes: Array) -> None:
        rows, columns = np.divmod(np.flatnonzero(holes), self._width)
        height, width = self._thumbnail.shape[:2]
        small = np.zeros((height, width), bool)
        small[rows * height // self._height, columns * width // self._width] = True
        self._picture.show(hatched(self._thumbnail, small))

    def mark(self, window: Window) -> None:
        (top, bottom), (left, right) = ((each.start, each.stop) for each in window)
        x, y = (left + right) / 2, (top + bottom) / 2
        gap = np.nan  # matplotlib lifts the pen there
        self._frame.set_data([left, right, right, left, left], [top, top, bottom, bottom, top])
        self._pointers.set_data(
            [0, left, gap, right, self._width, gap, x, x, gap, x, x],
            [y, y, gap, y, y, gap, 0, top, gap, bottom, self._height],
        )
