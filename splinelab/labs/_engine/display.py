"""Which picture of a lab is on show: a coarse frame while things move, and a sharp one at rest."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from matplotlib.axes import Axes

from .alt_text import describe_figure
from .layout import DPI
from .screen import Screen
from .touch import Touch, zone

F = TypeVar("F")
PRINT_DPI = 2 * DPI  # for a frame that is saved to a file


class Display(Generic[F]):
    """`traits` are what the canvas should show."""

    def __init__(self, screen: Screen, draw: Callable[[F], str], touches: Sequence[Touch]) -> None:
        self.screen = screen
        self.summary = ""
        self.frame = b""
        self.traits: dict[str, object] = {}
        self._draw = draw
        self._touches = touches
        self._frames = 0
        self._sharp_dpi: float | None = None  # of the frame on show, if that is sharp

    def move(self, fit: F) -> None:
        with self.screen.sketching():
            summary = self._draw(fit)
        self.summary = summary if isinstance(summary, str) else ""  # a draw may end with whatever fit.plot returns
        self._frames += 1
        self._render(sharp=False)

    def rest(self, held: bool = False) -> None:
        """While something is `held` the axes stay put, even if it is held still."""
        if not held:
            self.screen.come_to_rest()
        if self._sharp_dpi != self.screen.size.sharp_dpi or not self.screen.is_current:
            self._render(sharp=True)

    def still(self, caption: str, for_print: bool = False) -> bytes:
        return self.screen.render(caption, sharp=True, dpi=PRINT_DPI if for_print else self.screen.size.coarse_dpi)

    def _render(self, sharp: bool) -> None:
        screen = self.screen
        self.frame = screen.render(sharp=sharp)
        self._sharp_dpi = screen.size.sharp_dpi if sharp else None
        self.traits = {"frame": self.frame, "frames": self._frames, **self._scene()}

    def _scene(self) -> dict[str, object]:
        figure = self.screen.figure
        return {
            "aspect": figure.get_figwidth() / figure.get_figheight(),
            "alt": describe_figure(figure),
            "zones": tuple(zone(touch.ax) for touch in self._touches),
            "photos": tuple(map(_bounds, self.screen.photo_panels)),
        }


def _bounds(ax: Axes) -> tuple[float, ...]:
    """As fractions of the picture. ax.get_position() would count as a change, and so redraw the background."""
    return tuple(map(float, ax.bbox.transformed(ax.figure.transFigure.inverted()).bounds))
