"""Samples of a function of one variable, which the student can drag, add and remove."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
from matplotlib.axes import Axes

from ...inputs import Array, Names
from ...inputs.positions import Axis
from ...plots.curves import plot_samples
from ...plots.labels import label_graph
from ...plots.style import GREY, padded
from .._engine.screen import Screen
from .._engine.touch import Pointer, Touch

P = TypeVar("P")

HINT = "Drag a sample. Click to add one, or on one to remove it."
MOST_MOVING = 2000  # samples. More than these belong to the background, which a slider need not draw again
INSIDE = 1e-9  # of the domain. Samples stay this far within it, so that rounding cannot put them outside


@dataclass(frozen=True, kw_only=True, eq=False)
class Data:
    x: Array  # offsets along the axis
    y: Array
    weights: Array

    def moved(self, index: int, x: float, y: float) -> Self:
        is_it = np.arange(len(self.x)) == index
        return replace(self, x=np.where(is_it, x, self.x), y=np.where(is_it, y, self.y))

    def added(self, x: float, y: float) -> Self:
        weights = np.append(self.weights, np.median(self.weights))
        return replace(self, x=np.append(self.x, x), y=np.append(self.y, y), weights=weights)

    def without(self, index: int) -> Self:
        kept = np.arange(len(self.x)) != index
        return replace(self, x=self.x[kept], y=self.y[kept], weights=self.weights[kept])


class Samples(Generic[P]):
    """It frames and labels the panel, and draws the dots. Give `touches` and `reset` to the lab.

    `problem` is `first` until the samples change, and from then on pose(x, y, weights), with x as the caller wrote it.
    `offsets` and `domain` are measured along `axis`. With no `offsets` there are no samples to draw or touch.
    A later fit has an axis of its own, so draw it at samples.axis.drawn_for(fit.axis, offsets).
    """

    def __init__(
        self,
        screen: Screen,
        ax: Axes,
        *,
        first: P,
        pose: Callable[[Any, Any, Array], P],
        axis: Axis,
        offsets: Array | None,
        y: Array,
        names: Names,
        weights: Array | None = None,
        domain: tuple[float, float] | None = None,
        fewest: int = 2,
    ) -> None:
        self.problem = self._first = first
        self.touches: list[Touch] = []
        self.axis = axis
        self._pose = pose
        self._names = names
        self._fewest = fewest
        self._held: int | None = None
        self._ringed: int | None = None
        x = np.empty(0) if offsets is None else offsets
        self.data = self._original = Data(x=x, y=y, weights=np.ones(len(y)) if weights is None else weights)
        self.domain = domain or (x.min(), x.max())

        ax.set(xlim=padded(axis.drawn(np.array(self.domain)), 0.02), ylim=padded(y, 0.25))
        label_graph(ax, axis, names)
        screen.elastic(ax)
        if offsets is not None:
            self._dots = plot_samples(ax, axis.drawn(x), y)
            if len(x) <= MOST_MOVING:
                screen.moving(self._dots)
            self._ring = screen.line(ax, "o", color=GREY, fillstyle="none", markersize=13)
            self.touches = [Touch(ax, hint=HINT, drag=self.drag, click=self.click, hover=self.hover)]

    def reset(self) -> None:
        if self.touches:
            self.problem = self._first
            self._show(self._original, ringed=None)

    def under(self, pointer: Pointer) -> int | None:
        return pointer.nearest(self._dots.get_xydata())

    def drag(self, pointer: Pointer) -> bool:
        if pointer.first:
            self._held = self.under(pointer)
        if self._held is None:
            return False
        ringed = None if pointer.last else self._held
        self._change(self.data.moved(self._held, self.axis.undrawn(pointer.x), pointer.y), ringed)
        return True

    def click(self, pointer: Pointer) -> None:
        index = self.under(pointer)
        if index is None:
            self._change(self.data.added(self.axis.undrawn(pointer.x), pointer.y))
        else:
            self._change(self.data.without(index))

    def hover(self, pointer: Pointer | None) -> bool:
        before = self._ringed
        self._ring_sample(None if pointer is None else self.under(pointer))
        return self._ringed != before

    def _change(self, data: Data, ringed: int | None = None) -> None:
        """Nothing changes unless the new samples make a problem."""
        data = replace(data, x=np.clip(data.x, *padded(np.array(self.domain), -INSIDE)))
        if len(np.unique(data.x)) < self._fewest:
            raise ValueError(f"this lab needs samples at {self._fewest} different places")
        x = _named(self.axis.positions(data.x), *self._names.inputs[:1])
        self.problem = self._pose(x, _named(data.y, self._names.output), data.weights)
        self._show(data, ringed)

    def _show(self, data: Data, ringed: int | None) -> None:
        self.data = data
        self._dots.set_data(self.axis.drawn(data.x), data.y)
        self._ring_sample(ringed)

    def _ring_sample(self, index: int | None) -> None:
        self._ringed = index
        chosen = [] if index is None else [index]
        self._ring.set_data(self.axis.drawn(self.data.x[chosen]), self.data.y[chosen])


def _named(values: Array, name: object = None) -> Any:
    """As a column, if the caller's had a name, so that the new fit knows it too."""
    if name is None:
        return values
    import pandas as pd

    return pd.Series(values, name=name)
