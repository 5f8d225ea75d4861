"""A figure that redraws only what moves."""

import io
import zlib
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from ..inputs import Array
from ..inputs.pictures import to_pil

A = TypeVar("A", bound=Artist)
WIDTH, HEIGHT = 900, 340  # pixels: with its controls, a lab fits JupyterLab on a 1280×720 projector
WHITE = 0xFFFFFFFF  # as four bytes
WHITE_INDEX = 255  # the last colour of a palette
CAPTION_POINTS = 10  # or less, if a caption would not fit


class Picture(Artist):
    """Pixels that fill a panel. It scales them once, where imshow would do so for every frame."""

    _scaled: Array | None = None

    def show(self, pixels: Array) -> None:
        self._source = to_pil(pixels[::-1])
        self._scaled = None

    def draw(self, renderer: RendererBase) -> None:
        if self.axes is None or not self.get_visible():
            return
        left, bottom, width, height = map(round, self.axes.bbox.bounds)
        if self._scaled is None:
            self._scaled = np.array(self._source.resize((width, height), Image.Resampling.BOX).convert("RGBA"))
        renderer.draw_image(renderer.new_gc(), left, bottom, self._scaled)


class Screen:
    """One row of panels, as wide as `widths` says. Axes and labels are drawn once and kept as a background."""

    def __init__(self, *widths: float, mode: str = "P") -> None:
        """Frames have 256 colours, which keeps them small. Photographs need the `mode` "L" (grey) or "RGB"."""
        self._mode = mode
        self.figure = Figure(figsize=(WIDTH / 90, HEIGHT / 90), dpi=90, facecolor="white")
        self.figure.set_layout_engine("constrained", rect=(0, 0, 1, 0.94))
        self.canvas = FigureCanvasAgg(self.figure)
        self.axes: Sequence[Axes] = self.figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        self._moving: list[Artist] = []
        self._background: object = None
        self._caption = self.figure.text(0.5, 0.99, "", ha="center", va="top", parse_math=False, animated=True)

    def moving(self, artist: A) -> A:
        """Redraw this artist in every frame."""
        artist.set_animated(True)
        self._moving.append(artist)
        return artist

    def line(self, ax: Axes, *style: str, **options: Any) -> Line2D:
        """A moving line, empty for now."""
        return self.moving(ax.plot([], [], *style, scalex=False, scaley=False, **options)[0])

    def picture(self, ax: Axes) -> Picture:
        """Moving pixels that fill the panel, once `show` has given them."""
        picture = Picture()
        ax.add_artist(picture)
        return self.moving(picture)

    def invalidate(self) -> None:
        """Draw the background again, after a change to limits or labels."""
        self._background = None

    def _set_caption(self, caption: str) -> None:
        self._caption.set(text=caption, fontsize=CAPTION_POINTS)
        if caption:
            overflow = self._caption.get_window_extent().width / (0.96 * WIDTH)
            self._caption.set_fontsize(CAPTION_POINTS / max(overflow, 1))

    def render(self, caption: str = "") -> bytes:
        if self._background is None:
            for artist in self._moving:  # matplotlib draws animated images even so
                artist.set_visible(False)
            self.canvas.draw()
            for artist in self._moving:
                artist.set_visible(True)
            self.figure.set_layout_engine("none")  # from now on the panels stay put
            self._background = self.canvas.copy_from_bbox(self.figure.bbox)
        self.canvas.restore_region(self._background)
        self._set_caption(caption)
        for artist in *self._moving, self._caption:
            self.figure.draw_artist(artist)
        pixels = np.asarray(self.canvas.buffer_rgba())
        picture = _with_palette(pixels) if self._mode == "P" else Image.fromarray(pixels).convert(self._mode)
        picture.save(
            png := io.BytesIO(), "png", compress_level=3, compress_type=-1 if self._mode == "P" else zlib.Z_RLE
        )
        return png.getvalue()


def _with_palette(rgba: Array) -> Image.Image:
    """In 256 colours. Most of a figure is white, and choosing colours for the rest alone is several times faster."""
    packed = rgba.view(np.uint32).ravel()
    inked = np.flatnonzero(packed != WHITE)
    ink = Image.frombuffer("RGBA", (len(inked), 1), packed[inked]).convert("RGB")
    ink = ink.quantize(WHITE_INDEX, Image.Quantize.FASTOCTREE)
    indices = np.full(len(packed), WHITE_INDEX, np.uint8)
    indices[inked] = np.asarray(ink).ravel()
    palette = ink.getpalette() or []
    picture = Image.fromarray(indices.reshape(rgba.shape[:2]))
    picture.putpalette(palette + [255] * (3 * 256 - len(palette)))
    return picture
