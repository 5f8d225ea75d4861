"""A panel that shows a surface in 3-D, and that a drag turns."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes

from ...inputs import Array, Names
from ...plots.facets import Facets
from ...plots.labels import as_text
from ...plots.marks import Mark
from ...plots.plan import Plan
from ...plots.relief import AZIMUTH, BENEATH, ELEVATION, Relief
from .._engine.screen import Screen
from .._engine.touch import Pointer, Touch

F = TypeVar("F")
DEGREES = np.array([240, 150])  # of azimuth and elevation, for a drag right across the panel
ELEVATIONS = 3, 90  # from lower down, a level face would be only a line


class ReliefPanel:
    """Its coordinates run from 0 to 1 each way."""

    def __init__(
        self, screen: Screen, ax: Axes, plan: Plan, heights: tuple[float, float], name: str, azimuth: float = AZIMUTH
    ) -> None:
        """`heights` are the least that the height scale spans, `name` is its label, and `azimuth` the first view."""
        self._azimuth = azimuth
        self.ax = ax
        self.view = screen.moving(Relief(plan, heights, name, sharp=lambda: screen.sharp))
        ax.add_artist(self.view)
        widened = (
            "" if plan.angle or plan.widening.max() == 1 else f", with {plan.names[plan.widening.argmax()]} widened"
        )
        ax.set(title=as_text(f"in 3-D{widened}"), frame_on=False, xticks=[], yticks=[])
        ax.set_xlabel(" ", labelpad=BENEATH, size=1)  # it makes the layout keep room for the scales
        self.reset()
        self.touch = Touch(ax, hint="Drag the 3-D view to turn it.", drag=self.turn, solves=False)

    def show(self, surface: Facets, marks: Sequence[Mark] = ()) -> None:
        self.view.surface = surface
        self.view.marks = marks

    def turn(self, pointer: Pointer) -> None:
        """The near side follows the pointer."""
        if pointer.first:
            self._pressed_at = np.array([self.view.azimuth, self.view.elevation])
        azimuth, elevation = self._pressed_at - DEGREES * pointer.travel
        self.view.azimuth = azimuth
        self.view.elevation = np.clip(elevation, *ELEVATIONS)

    def reset(self) -> None:
        self.view.azimuth = self._azimuth
        self.view.elevation = ELEVATION

    def where(self, points: Array, heights: Array) -> Array:
        """The panel's coordinates of these points, as it is turned now."""
        pixels = self.view.camera.project(self.view.plan.drawn(points), heights)
        return self.ax.transData.inverted().transform(pixels)


def axis_names(names: Names, xlabel: str | None, ylabel: str | None) -> list[str]:
    """The labels that are given, or else the names of the data's columns."""
    usual = names.input_texts or ("x₁", "x₂")
    return [name if label is None else label for name, label in zip(usual, (xlabel, ylabel))]


def height_name(names: Names) -> str:
    return names.output_text or "height"


def for_new_fits(draw: Callable[[F], str]) -> Callable[[F], str]:
    """Turning a view asks for the same fit to be drawn again. There is nothing to work out then."""
    last: list[tuple[F, str]] = []

    def draw_if_new(fit: F) -> str:
        if not last or last[0][0] is not fit:
            last[:] = [(fit, draw(fit))]
        return last[0][1]

    return draw_if_new
