"""The widget that shows a lab's frames and reports its pointer. `canvas.js` is its other half."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import anywidget
import traitlets

Message = dict[str, Any]


class Canvas(anywidget.AnyWidget):
    """Boxes are (left, bottom, width, height), as fractions of the picture."""

    _esm = files(__package__).joinpath("canvas.js").read_text("utf-8")
    _css = files(__package__).joinpath("canvas.css").read_text("utf-8")

    frame = traitlets.Bytes().tag(sync=True)  # a PNG or a JPEG
    frames = traitlets.Int().tag(sync=True)  # how many coarse ones there have been. A sharp one should follow the last
    aspect = traitlets.Float(1).tag(sync=True)
    alt = traitlets.Unicode().tag(sync=True)
    zones = traitlets.Tuple().tag(sync=True)  # boxes that take gestures
    photos = traitlets.Tuple().tag(sync=True)  # boxes that keep their colours in a dark theme
    hovers = traitlets.Bool().tag(sync=True)  # whether anything listens to a pointer that is not pressed
    state = traitlets.Unicode().tag(sync=True)  # the status line's first words
    details = traitlets.Unicode().tag(sync=True)  # and the rest of it
    waiting = traitlets.Bool().tag(sync=True)  # whether a cell is keeping the kernel busy
    tip = traitlets.Unicode().tag(sync=True)
    readings = traitlets.Tuple().tag(sync=True)  # each slider's name and value, for screen readers
    answered = traitlets.Unicode().tag(
        sync=True
    )  # the browser sends its next message when it sees the last one's serial

    def __init__(self, receive: Callable[[Message], None]) -> None:
        super().__init__()
        self._receive = receive
        self._serial = ""
        self.on_msg(self._received)

    def show(self, **traits: object) -> None:
        """All in one message, since each costs the server and the browser a few milliseconds."""
        with self.hold_sync():
            for name, value in traits.items():
                setattr(self, name, value)
            self.answered = self._serial

    def _received(self, widget: object, message: Message, buffers: object) -> None:
        self._serial = message["serial"]
        try:
            self._receive(message)
        finally:
            self.show(waiting=False)
