"""A lab's picture in words, for those who cannot see it."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure


def describe_figure(figure: Figure) -> str:
    """From what its panels are called. The status line, which follows it, has the numbers."""
    return " ".join(f"Panel {number}: {_describe(ax)}." for number, ax in enumerate(figure.axes, 1))


def _describe(ax: Axes) -> str:
    rulers = " against ".join(filter(str.strip, [ax.get_ylabel(), ax.get_xlabel()]))
    legend = ax.get_legend()
    keys = "showing " + ", ".join(text.get_text() for text in legend.get_texts()) if legend else ""
    return "; ".join(filter(None, [ax.get_title(), rulers, keys])).replace("\n", " ") or "a plot"
