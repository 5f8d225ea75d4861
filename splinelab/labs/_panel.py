"""A lab's widgets: its controls, the playback buttons, the picture and the status line."""

import html
from collections.abc import Collection, Iterator, Mapping

import ipywidgets as widgets

from ._controls import Control
from ._screen import WIDTH


class Panel:
    def __init__(self, controls: Mapping[str, Control], playback: bool) -> None:
        self.pause = widgets.ToggleButton(description="Pause")
        self.step = widgets.Button(description="Step", tooltip="One iteration. To begin, Pause and Restart from cold.")
        self.restart = widgets.Button(description="Restart from cold")
        self.slow = widgets.Checkbox(description="slow motion", indent=False)
        self.image = widgets.Image(format="png", layout={"width": f"{WIDTH}px", "max_width": "100%"})
        self.status = widgets.HTML()
        self.status.add_class("splinelab-status")
        buttons = _row([self.pause, self.step, self.restart, self.slow])
        buttons.layout.display = None if playback else "none"
        self.widget = widgets.VBox([_row(list(controls.values())), buttons, self.image, self.status])
        self._usable = {name: control for name, control in controls.items() if not getattr(control, "disabled", True)}
        for part in _parts(self.widget):
            _spare_figures(part)

    def show(self, status: str, *, running: bool, idle: Collection[str]) -> None:
        """Grey out whatever would do nothing: the `idle` controls, and Step when no iteration is left."""
        self.status.value = html.escape(status)
        self.pause.description = "Resume" if self.pause.value else "Pause"
        self.step.disabled = not running
        for name, control in self._usable.items():
            control.disabled = name in idle

    def close(self) -> None:
        for part in list(_parts(self.widget)):
            part.close()


def _row(children: list[widgets.Widget]) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap"})


def _parts(widget: widgets.Widget) -> Iterator[widgets.Widget]:
    """A widget with its children, layouts and styles, which are all widgets too."""
    for part in *getattr(widget, "children", ()), getattr(widget, "layout", None), getattr(widget, "style", None):
        if part is not None:
            yield from _parts(part)
    yield widget


def _spare_figures(widget: widgets.Widget) -> None:
    """Take the widget's messages without firing IPython's end-of-cell event.

    Where JupyterLab sends them to a subshell they arrive in mid-cell, and on that event matplotlib would throw away
    the cell's figures. jupyter-config/ turns subshells off, but cannot reach a server in another environment.
    """
    if widget.comm is not None:
        widget.comm.handle_msg = widget._handle_msg
