"""Lines, dots and words drawn straight onto a renderer, in pixels. A Text artist alone takes a millisecond."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Bbox, IdentityTransform, TransformedPath
from matplotlib.typing import ColorType

from ..inputs import Array
from .labels import as_text
from .style import segments

FONT_POINTS = 9
MIDLINE = 0.33  # of the font size: half the height of a digit, less a little for what hangs below the line
LINE = 1.15  # of the font size: the height that a word keeps to itself
BREATH = 0.15  # of the font size: the width that it keeps clear at each end


@lru_cache(maxsize=256)
def _lettering(text: str) -> tuple[Path, float]:
    """The outlines of the text at a font size of 1, centred on (0, 0), and its width."""
    outlines = TextPath((0, 0), as_text(text), size=1)
    left, right = np.sort(np.asarray(outlines.vertices)[outlines.codes != Path.CLOSEPOLY, 0])[[0, -1]]
    return outlines.transformed(Affine2D().translate(-(left + right) / 2, -MIDLINE)), right - left


class Word(NamedTuple):
    text: str
    box: Path
    place: Affine2D


class Pen:
    """Its words stay within `bounds`, and one that would cover another is left out."""

    def __init__(self, renderer: RendererBase, bounds: Bbox) -> None:
        self.renderer = renderer
        self.bounds = bounds
        self.font = float(np.asarray(renderer.points_to_pixels(FONT_POINTS)))  # in pixels
        self.words: list[Word] = []

    def _ink(self, colour: ColorType, width: float) -> GraphicsContextBase:
        ink = self.renderer.new_gc()
        ink.set_foreground(to_rgba(colour), isRGBA=True)
        ink.set_linewidth(width)
        ink.set_capstyle("round")
        ink.set_snap(False)
        return ink

    def strokes(
        self, starts: Array, ends: Array, colour: ColorType, width: float, within: TransformedPath | None = None
    ) -> None:
        ink = self._ink(colour, width)
        ink.set_clip_path(within)
        line = np.column_stack([segments(starts[:, 0], ends[:, 0]), segments(starts[:, 1], ends[:, 1])])
        self.renderer.draw_path(ink, Path(line), IdentityTransform())

    def fill(self, loops: list[Array], colour: ColorType) -> None:
        area = Path.make_compound_path(*map(Path, loops))
        self.renderer.draw_path(self._ink(colour, 0), area, IdentityTransform(), to_rgba(colour))

    def dots(self, centres: Array, colour: ColorType, points: float) -> None:
        size = Affine2D().scale(self.font / FONT_POINTS * points / 2)
        ink = self._ink(colour, 0)
        self.renderer.draw_markers(ink, Path.unit_circle(), size, Path(centres), IdentityTransform(), to_rgba(colour))

    def width(self, text: str) -> float:
        return _lettering(text)[1] * self.font if text.strip() else 0

    def write(self, text: str, centre: Array, angle: float = 0) -> None:
        if not text.strip():
            return
        _, width = _lettering(text)
        place = Affine2D().scale(min(self.font, self.bounds.width / (width + 1))).rotate(angle).translate(*centre)
        box = place.transform(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [width / 2 + BREATH, LINE / 2])
        shift = np.maximum(self.bounds.min - box.min(axis=0), 0) + np.minimum(self.bounds.max - box.max(axis=0), 0)
        around = Path(np.vstack([box, box[:1]]) + shift)
        if not any(around.intersects_path(other.box) for other in self.words):
            self.words.append(Word(text=text, box=around, place=place.translate(*shift)))

    def finish(self) -> None:
        """The words go on last, so that nothing covers them."""
        for word in self.words:
            self.renderer.draw_path(self._ink("black", 0), _lettering(word.text)[0], word.place, to_rgba("black"))
