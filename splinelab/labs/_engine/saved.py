"""How a lab appears in a notebook: live while its kernel is there, and otherwise as a picture.

JupyterLab prefers a widget to a picture in the same output, even a dead one. So a lab emits three outputs: its
picture, a hint, and its widget. A style sheet in the hint shows either the first two or the last.
"""

import asyncio
import base64
from collections.abc import Callable

from IPython.display import DisplayHandle, display
from ipywidgets import DOMWidget

HINT = "This is a saved picture. To make the lab live, run the notebook in JupyterLab from the top down to this cell."
QUIET_SECONDS = 1.0  # the picture follows the lab after this long at rest, so that it never competes with a drag

# Each selector names its classes, and none asks what the whole notebook has: that would cost 25 ms in every frame.
OUTPUT = ".jp-OutputArea-child"
LIVE = ".splinelab-live:not(.jupyter-widgets-disconnected)"
OUT_OF_REACH = ", ".join(f"[data-status={word}]" for word in ("unknown", "connecting", "disconnected", "dead"))
NO_KERNEL = f".jp-NotebookPanel-toolbar:has(.jp-Notebook-ExecutionIndicator:is({OUT_OF_REACH})) ~ .jp-Notebook"
PICTURE_OUTPUT = f"{OUTPUT}:has(+ {OUTPUT} .splinelab-hint)"
HINT_OUTPUT = f"{OUTPUT}:has(.splinelab-hint)"
STYLE = f"""<style>
{PICTURE_OUTPUT}:has(+ {OUTPUT} + {OUTPUT} {LIVE}):not({NO_KERNEL} {OUTPUT}),
{HINT_OUTPUT}:has(+ {OUTPUT} {LIVE}):not({NO_KERNEL} {OUTPUT}),
{HINT_OUTPUT} + {OUTPUT}:not(:has({LIVE})),
{NO_KERNEL} {HINT_OUTPUT} + {OUTPUT} {{ display: none }}
</style>"""


class SavedPicture:
    """The picture that is stored with the notebook. render() draws it."""

    def __init__(self, name: str, render: Callable[[], bytes]) -> None:
        self._name = name
        self._render = render
        self._outputs: list[DisplayHandle] = []
        self._timer: asyncio.TimerHandle | None = None

    def show_with(self, widget: DOMWidget) -> None:
        widget.add_class("splinelab-live")
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        self._outputs.append(display(self._picture(), raw=True, display_id=True))
        display({"text/plain": HINT, "text/html": f'{STYLE}<p class="splinelab-hint"><em>{HINT}</em></p>'}, raw=True)
        display({"text/plain": "", "application/vnd.jupyter.widget-view+json": view}, raw=True)

    def update_soon(self, loop: asyncio.AbstractEventLoop | None) -> None:
        self.cancel()
        if loop and self._outputs:
            self._timer = loop.call_later(QUIET_SECONDS, self._update)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _update(self) -> None:
        picture = self._picture()
        for output in self._outputs:
            output.update(picture, raw=True)

    def _picture(self) -> dict[str, str]:
        return {"text/plain": self._name, "image/png": base64.b64encode(self._render()).decode()}
