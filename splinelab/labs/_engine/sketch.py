"""What a lab's `draw` plots afresh for every frame, as fit.plot(ax) does, and what must go again before the next."""

from collections.abc import Iterator, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes


def _plotted(ax: Axes) -> Iterator[Artist]:
    yield from (*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists)
    if legend := ax.get_legend():
        yield legend


def _limits(panels: Sequence[Axes]) -> list[tuple[float, ...]]:
    return [(*ax.get_xlim(), *ax.get_ylim()) for ax in panels]


class Sketch:
    def __init__(self) -> None:
        self.artists: list[Artist] = []
        self.titles: list[Artist] = []  # of their panels, which mostly change along with them
        self._sketched_on: set[Axes] = set()

    def begin(self, panels: Sequence[Axes]) -> None:
        self._limits = _limits(panels)
        for artist in self.artists:
            if isinstance(artist.axes, Axes):
                artist.axes.set_prop_cycle(None)  # or each frame would take the next colour
                if colorbar := getattr(artist, "colorbar", None):
                    colorbar.remove()
                artist.remove()
        self._before = {artist for ax in panels for artist in _plotted(ax)}

    def end(self, panels: Sequence[Axes]) -> bool:
        """Returns whether the limits are as they were."""
        added = {
            ax: [each for each in _plotted(ax) if not (each in self._before or each.get_animated())] for ax in panels
        }
        self.artists = sorted((artist for each in added.values() for artist in each), key=Artist.get_zorder)
        self._sketched_on |= {ax for ax in panels if added[ax]}
        self.titles = [ax.title for ax in self._sketched_on]
        for title in self.titles:
            title.set_animated(True)
        return _limits(panels) == self._limits

    @property
    def has_colorbar(self) -> bool:
        return any(getattr(artist, "colorbar", None) for artist in self.artists)

    @property
    def has_image(self) -> bool:
        return any(isinstance(artist.axes, Axes) and artist in artist.axes.images for artist in self.artists)
