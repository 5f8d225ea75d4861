"""A lab's widgets: its controls, its buttons, and the canvas with the picture and the status line."""

from collections.abc import Collection, Iterator, Mapping

import ipywidgets as widgets

from .canvas import Canvas
from .controls import Control, Slider


class Panel:
    def __init__(self, controls: Mapping[str, Control], canvas: Canvas, *, playback: bool, resettable: bool) -> None:
        self.canvas = canvas
        self.pause = widgets.ToggleButton(description="Pause")
        self.step = widgets.Button(description="Step", tooltip="One iteration. To begin, Pause and Restart from cold.")
        self.restart = widgets.Button(description="Restart from cold")
        self.slow = widgets.Checkbox(description="slow motion", indent=False)
        self.reset = widgets.Button(description="Reset", tooltip="Undo all that was done in the picture.")
        for button in self.pause, self.step, self.restart, self.slow:
            button.layout.display = None if playback else "none"
        self.reset.layout.display = None if resettable else "none"
        for button in self.restart, self.slow, self.reset:
            button.layout.width = "auto"
        buttons = [self.pause, self.step, self.restart, self.slow, self.reset]
        rows = [[*controls.values()], buttons] if playback else [[*controls.values(), *buttons]]
        self.widget = widgets.VBox([*map(_row, rows), canvas])
        self._sliders = [part for part in _parts(self.widget) if isinstance(part, Slider)]
        self._usable = {name: control for name, control in controls.items() if not getattr(control, "disabled", True)}
        for part in _parts(self.widget):
            _spare_figures(part)

    def show(self, status: str, *, running: bool, idle: Collection[str], **picture: object) -> None:
        """Grey out whatever would do nothing: the `idle` controls, and Step when no iteration is left."""
        state = status.split(" · ")[0]
        readings = tuple((slider.handle.description, slider.box.value) for slider in self._sliders)
        self.canvas.show(state=state, details=status.removeprefix(state), readings=readings, **picture)
        self.pause.description = "Resume" if self.pause.value else "Pause"
        if self.step.layout.display is None:
            self.step.disabled = not running
        for name, control in self._usable.items():
            control.disabled = name in idle

    def close(self) -> None:
        for part in list(_parts(self.widget)):
            part.close()
        self.canvas.frame = b""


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
