"""Ticks for maps: coordinates are written in full, however large, and only as many as there is room for."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator

MOST = 7  # intervals
DIGIT = 0.64  # its width, in font sizes
SPACE = 1.0  # between two labels, in font sizes
LONGEST = 8  # digits: enough for any map grid. Beyond that, a power of ten is used where it is shorter
LONG = 5  # digits. Longer labels run up the y axis, as on a map, where they take less of the panel


def in_full(value: float) -> str:
    text = f"{value:.13g}"
    if len(text) > LONGEST:
        text = min(text, np.format_float_scientific(float(text), trim="-"), key=len)
    return text.replace("-", "−")


@lru_cache(maxsize=256)  # a view that is being turned asks for the same ones in every frame
def round_values(low: float, high: float, intervals: int = MOST) -> tuple[float, ...]:
    """Round numbers between the two, which cut the range into at most that many intervals."""
    values = np.asarray(MaxNLocator(intervals, steps=[1, 2, 5, 10]).tick_values(low, high))
    rounding = 1e-9 * (high - low)
    values = values[(low - rounding <= values) & (values <= high + rounding)]
    return tuple(np.where(np.abs(values) < rounding, 0.0, values.clip(low, high)).tolist())


def most_digits(low: float, high: float) -> int:
    return max(len(in_full(value)) for value in round_values(low, high))


def roomy_values(low: float, high: float, length: float, sideways: bool) -> tuple[float, ...]:
    """As many as fit on an axis of that `length`, in font sizes. `sideways` labels stand side by side."""
    digits = most_digits(low, high)
    # A long label at the very end would run into those of the other axis.
    clear = (high - low) * min(DIGIT * digits / 2 / length, 0.4) if sideways and digits > LONG else 0
    choices = [round_values(low, high, intervals) for intervals in range(MOST, 1, -1)]
    choices = [tuple(value for value in values if low + clear <= value <= high - clear) for values in choices]
    lone = choices[0][len(choices[0]) // 2 :][:1]
    choices = [values for values in choices if len(values) > 1]
    choices += [(values[0], values[-1]) for values in reversed(choices)]  # a scale needs two, even if less round
    for values in choices:
        label = DIGIT * max(len(in_full(value)) for value in values) if sideways else 1
        if (values[1] - values[0]) / (high - low) * length >= label + SPACE:
            return values
    return lone


class RoomyLocator(Locator):
    def __call__(self) -> Sequence[float]:
        ruler = self.axis
        assert isinstance(ruler, Axis)
        low, high = sorted(ruler.get_view_interval())
        level = isinstance(ruler, XAxis)
        label = ruler.majorTicks[0].label1
        pixels = ruler.axes.bbox.width if level else ruler.axes.bbox.height
        font_pixels = float(label.get_fontsize()) * ruler.axes.figure.dpi / 72
        return roomy_values(low, high, pixels / font_pixels, sideways=level or label.get_rotation() == 90)


def mark_in_full(ruler: Axis) -> None:
    ruler.set_major_locator(RoomyLocator())
    ruler.set_major_formatter(FuncFormatter(lambda value, position: in_full(value)))
    if isinstance(ruler, YAxis) and most_digits(*sorted(ruler.get_view_interval())) > LONG:
        ruler.set_tick_params(labelrotation=90)
        for label in ruler.get_majorticklabels():
            label.set_verticalalignment("center")
