"""Name the axes after the caller's columns, and mark dates and durations on them."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from ..inputs import Names
from ..inputs.positions import Axis


def as_text(name: object) -> str:
    """A name is not a formula, though matplotlib would read one between two dollar signs."""
    text = str(name)
    return text.replace("$", r"\$") if text.count("$") > 1 else text


def label_ruler(ruler: Ruler, name: str, axis: Axis | None = None) -> None:
    """`ruler` is ax.xaxis or ax.yaxis. With an `axis`, it shows the positions that axis.drawn gives."""
    ruler.set_label_text(as_text(f"{name} ({axis.unit})" if axis and axis.unit else name))
    if axis and axis.dated:
        ruler.axis_date(axis.zone)
        locator = AutoDateLocator(axis.zone, minticks=3, maxticks=7)  # few enough for a narrow panel
        ruler.set_major_locator(locator)
        formatter = ConciseDateFormatter(locator, axis.zone)
        if axis.zone:  # its name goes in the corner, under the date
            formatter.offset_formats = [each and each + "\n%Z" for each in formatter.offset_formats]
        ruler.set_major_formatter(formatter)


def input_name(names: Names) -> str:
    return (names.input_texts or ["x"])[0]


def label_graph(ax: Axes, axis: Axis, names: Names) -> None:
    """For an output against one input."""
    label_ruler(ax.xaxis, input_name(names), axis)
    label_ruler(ax.yaxis, names.output_text or "y")


def label_plane(ax: Axes, names: Names, axes: Sequence[Axis] = ()) -> None:
    """For two inputs, with the `axes` of their Features if they may be times."""
    for ruler, name, axis in zip((ax.xaxis, ax.yaxis), names.input_texts or ("x₁", "x₂"), axes or (None, None)):
        label_ruler(ruler, name, axis)


def relabel(ax: Axes, xlabel: str | None = None, ylabel: str | None = None) -> None:
    """Replace the labels that are given."""
    for ruler, label in (ax.xaxis, xlabel), (ax.yaxis, ylabel):
        if label is not None:
            label_ruler(ruler, label)
