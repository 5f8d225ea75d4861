"""The one engine behind every lab: controls restart a generator, and its newest value is drawn."""

import asyncio
import base64
import gc
import html
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import ipywidgets as widgets
from IPython import get_ipython

from ._controls import make_room
from ._screen import WIDTH, Screen

SLICE = 0.015  # seconds of solving before the kernel may look at the controls again
BYTES_PER_SECOND = 150_000  # frames in mid-solve are paced for a slow link
SLOW_MOTION = 0.08  # seconds for each iteration

_OPEN: "weakref.WeakSet[Lab]" = weakref.WeakSet()


def _running_cell() -> tuple[str | None, str | None]:
    """The notebook cell that is running, and which run of it this is."""
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")


class Lab:
    """A live figure.

    steps(previous, **values) yields fits for the controls' values; `previous` is the fit on screen, or None for
    a cold start. draw(fit) updates the screen's moving artists and returns the status line. playback=True adds
    pause, step and restart. With blocking=True a move solves to the end at once, as Colab needs.
    """

    def __init__(
        self,
        name: str,
        controls: dict[str, Any],
        steps: Callable[..., Iterable[Any]],
        screen: Screen,
        draw: Callable[[Any], str],
        *,
        playback: bool = False,
        blocking: bool = False,
        device: str = "cpu",
    ) -> None:
        self.name, self.controls, self.blocking, self.device = name, controls, blocking, device
        self._steps, self._draw = steps, draw
        self._screen: Any = screen
        self.fit: Any = None
        self.error: Exception | None = None
        self.state = "running"  # or "settled", "stopped", "failed", "closed"
        self._run: Iterator[Any] = iter(())
        self._task: asyncio.Task[None] | None = None
        self._lock = threading.RLock()  # JupyterLab's subshells call back from another thread
        self._turn, self._frame_due, self._summary, self._setting = 0, 0.0, "", False

        self._image = widgets.Image(format="png", layout={"width": f"{WIDTH}px", "max_width": "100%"})
        self._status = widgets.HTML()
        self.buttons = self._make_buttons()
        rows = [list(controls.values()), list(self.buttons.values()) if playback else []]
        bars = [widgets.HBox(row, layout={"flex_flow": "row wrap"}) for row in rows]
        self.widget = widgets.VBox([*bars, self._image, self._status])
        for control in controls.values():
            control.observe(self._moved, "value")

        self._cell, self._cell_run = _running_cell()
        for lab in list(_OPEN):  # running a cell again replaces the labs that it made
            if self._cell and lab._cell == self._cell and lab._cell_run != self._cell_run:
                lab.close()
                gc.collect()  # figures are full of reference cycles
        _OPEN.add(self)
        self.restart()

    def _make_buttons(self) -> dict[str, Any]:
        buttons = {
            "pause": widgets.ToggleButton(description="Pause"),
            "step": widgets.Button(description="Step"),
            "restart": widgets.Button(description="Restart from cold"),
            "slow": widgets.Checkbox(description="slow motion", indent=False),
        }
        buttons["pause"].observe(lambda change: self._play(), "value")
        buttons["step"].on_click(lambda button: self.step())
        buttons["restart"].on_click(lambda button: self.restart())
        return buttons

    @property
    def png(self) -> bytes:
        return bytes(self._image.value)

    @property
    def status(self) -> str:
        state = "paused" if self.state == "running" and self.buttons["pause"].value else self.state
        if self.error:
            return f"{state}: {type(self.error).__name__}: {self.error}"
        return f"{state} · {self._summary} · {self.device}"

    def set(self, **values: Any) -> Self:
        """Move controls from code. The solve starts at once; `wait` finishes it."""
        for name, value in values.items():
            if name not in self.controls:
                raise ValueError(f"{name} is not a control of this lab; it has {', '.join(self.controls)}")
            make_room(name, self.controls[name], value)
        with self._lock:
            self._setting = True
            try:
                for name, value in values.items():
                    self.controls[name].value = value
            finally:
                self._setting = False
        return self._start(self.fit)

    def wait(self) -> Self:
        """Finish the solve, even a paused or interrupted one, and raise whatever it raised."""
        if self.state in ("stopped", "closed"):
            self.restart()
        self.buttons["pause"].value = False
        self._finish()
        if self.error:
            raise self.error
        return self

    def pause(self) -> Self:
        self.buttons["pause"].value = True
        return self

    def step(self) -> Self:
        """Pause, and take one iteration: the first of a cold start, if there is none left."""
        self.pause()
        if self.state != "running":
            return self.restart()
        self._advance(0, show=True)
        return self

    def restart(self) -> Self:
        """Solve again from cold."""
        return self._start(None)

    def close(self) -> None:
        """Free the figure, the solver, the fit and the widgets."""
        with self._lock:
            self.state, self._run, self._task = "closed", iter(()), None
            # The notebook's output history keeps the lab itself alive, so it must let go of all that is large.
            self._steps = self._draw = _closed
            self.fit = self._screen = None
            for widget in self.widget, *self.buttons.values():
                _close_all(widget)
            _OPEN.discard(self)

    def _moved(self, change: Any) -> None:
        with self._lock:
            if not self._setting:
                self._start(self.fit)

    def _start(self, previous: Any) -> Self:
        def run() -> Iterator[Any]:  # a generator, so that errors in the set-up are caught like any other
            yield from self._steps(previous, **values)

        with self._lock:
            if self.state == "closed":
                _closed()
            values = {name: control.value for name, control in self.controls.items()}
            self._run, self.state, self.error = run(), "running", None
            # Drawing before the callback returns makes the browser hold back moves that we cannot keep up with.
            first = SLICE if self.device == "cpu" else 2 * SLICE  # a GPU often finishes in that, which saves a frame
            self._advance(0 if self.buttons["pause"].value or self.buttons["slow"].value else first, show=True)
            self._play()
        return self

    def _advance(self, seconds: float, show: bool = False) -> None:
        """Take at least one iteration, and more while the time lasts. Every solve goes through here."""
        with self._lock:
            if self.state != "running":
                return
            deadline, finished = time.perf_counter() + seconds, False
            try:
                for self.fit in self._run:  # noqa: B020
                    if time.perf_counter() >= deadline:
                        break
                else:
                    finished = True
                if not (finished or show or time.perf_counter() >= self._frame_due):
                    return
                self._summary = self._draw(self.fit)
                self._image.value = self._screen.render()
                self._frame_due = time.perf_counter() + len(self._image.value) / BYTES_PER_SECOND
                self.state = "settled" if finished else "running"
            except Exception as error:
                self.state, self.error = "failed", error
            except KeyboardInterrupt:
                self.state = "stopped"
                raise
            finally:
                self._show_status()

    def _show_status(self) -> None:
        self._status.value = html.escape(self.status)

    def _finish(self) -> None:
        try:
            while self.state == "running":
                self._advance(0.5)
        except KeyboardInterrupt:
            self.state = "stopped"
            self._show_status()
            raise

    def _play(self) -> None:
        """Carry on in the background if there is an event loop to do it on."""
        self._turn += 1
        self._show_status()
        if self.state != "running" or self.buttons["pause"].value:
            return
        try:
            loop = None if self.blocking else asyncio.get_running_loop()
        except RuntimeError:
            loop = None
        if loop is None:
            self._finish()
        else:
            self._task = loop.create_task(self._animate(self._turn))

    async def _animate(self, turn: int) -> None:
        while True:
            slow = self.buttons["slow"].value
            await asyncio.sleep(SLOW_MOTION if slow else 0.002)
            if turn != self._turn or self.state != "running":
                return
            self._advance(0 if slow else SLICE, show=slow)

    def __repr__(self) -> str:
        return f"<lab {self.name}>"

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """The live widget, and a captioned picture for readers who have no kernel."""
        if self.state == "closed":
            return {"text/plain": repr(self)}
        with self._lock:
            still = self._screen.render(self.status if self.error else self._summary)
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        return {
            "text/plain": repr(self),
            "image/png": base64.b64encode(still).decode(),
            "application/vnd.jupyter.widget-view+json": view,
        }


def _closed(*args: Any, **kwargs: Any) -> Any:
    raise RuntimeError("this lab is closed, or was replaced when its cell ran again")


def _close_all(widget: Any) -> None:
    """Closing a widget leaves its children, layout and style open."""
    for part in *getattr(widget, "children", ()), getattr(widget, "layout", None), getattr(widget, "style", None):
        if part is not None:
            _close_all(part)
    widget.close()
