"""The one engine behind every lab: controls restart a generator, and its newest value is drawn."""

import asyncio
import atexit
import gc
import threading
import time
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, Generic, NoReturn, Self, TypeVar, cast

from IPython import get_ipython
from traitlets import Bunch

from ._controls import Control, check_value
from ._panel import Panel
from ._saved import SavedPicture
from ._screen import Screen
from ._status import settled_if_converged

SLICE = 0.015  # seconds of solving before the kernel may look at the controls again
BREATH = 0.002  # seconds for which it looks
BLOCKING_SLICE = 0.5  # seconds between frames while a caller waits for the result
BYTES_PER_SECOND = 150_000  # frames in mid-solve are paced for a slow link
SLOW_MOTION = 0.08  # seconds for each iteration

F = TypeVar("F")  # what a lab's steps yield: a fit, or anything else that its `draw` can show

_OPEN: "weakref.WeakSet[Lab[Any]]" = weakref.WeakSet()


@atexit.register
def _close_all() -> None:
    """Tell the browser when the kernel shuts down, or it would take the next kernel for the labs' own."""
    for lab in list(_OPEN):
        lab.close()


def _running_cell() -> tuple[str | None, str | None]:
    """The notebook cell that is running, and which run of it this is."""
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")


def _event_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Lab(Generic[F]):
    """A live figure.

    steps(previous, **values) yields fits for the controls' values; `previous` is the fit on screen, or None for
    a cold start. draw(fit) updates the screen's moving artists and returns the status line. idle(**values) names
    the controls that would do nothing at those values, and ending(fit) says in a word how a solve has ended.
    playback=True adds pause, step and restart. With blocking=True a move solves to the end at once, as Colab needs.
    """

    def __init__(
        self,
        name: str,
        controls: Mapping[str, Control],
        steps: Callable[..., Iterable[F]],
        screen: Screen,
        draw: Callable[[F], str],
        *,
        idle: Callable[..., Collection[str]] = lambda **values: (),
        ending: Callable[[F], str] = settled_if_converged,
        playback: bool = False,
        blocking: bool = False,
        device: str = "cpu",
    ) -> None:
        self.name = name
        self.controls = controls
        self.blocking = blocking
        self.device = device
        self.fit: F | None = None
        self.error: Exception | None = None
        self.state = "running"  # then "stopped", "failed", "closed", or what ending(fit) says

        self._steps = steps
        self._screen: Screen | None = screen  # until the lab is closed
        self._draw = draw
        self._idle = idle
        self._ending = ending
        self._run: Iterator[F] = iter(())
        self._task: asyncio.Task[None] | None = None
        self._turn = 0  # a background task ends when a later one has begun
        self._frame_due = 0.0
        self._summary = ""
        self._setting = False
        self._lock = threading.RLock()  # JupyterLab's subshells, where they are on, call back from another thread

        self._saved = SavedPicture(repr(self), self._captioned)
        self.panel = Panel(controls, playback)
        self._connect()
        self._replace_earlier_labs()
        self.restart()

    def _connect(self) -> None:
        for control in self.controls.values():
            control.observe(self._moved, "value")
        self.panel.pause.observe(lambda change: self._play(), "value")
        self.panel.step.on_click(lambda button: self.step())
        self.panel.restart.on_click(lambda button: self.restart())
        self.panel.slow.observe(self._replay_slowly, "value")
        self.panel.slow.disabled = self.blocking

    def _replace_earlier_labs(self) -> None:
        """Running a cell again closes the labs that it made."""
        self._cell, self._cell_run = _running_cell()
        for lab in list(_OPEN):
            if self._cell and lab._cell == self._cell and lab._cell_run != self._cell_run:
                lab.close()
                gc.collect()  # figures are full of reference cycles
        _OPEN.add(self)

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    @property
    def png(self) -> bytes:
        return bytes(self.panel.image.value)

    @property
    def status(self) -> str:
        if self.error:
            return f"{self.state}: {type(self.error).__name__}: {self.error}"
        details = f"{self._summary} · {self.device}"
        if not self.panel.pause.value:
            return f"{self.state} · {details}"
        if self.state == "running":
            return f"paused · {details}"
        return f"{self.state} · {details} · the next solve will start paused"

    def set(self, **values: Any) -> Self:
        """Move controls from code. The solve starts at once; `wait` finishes it."""
        for name, value in values.items():
            if name not in self.controls:
                raise ValueError(f"{name} is not a control of this lab; it has {', '.join(self.controls)}")
            check_value(name, self.controls[name], value)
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
        self.panel.pause.value = False
        self._finish()
        if self.error:
            raise self.error
        return self

    def pause(self) -> Self:
        """Hold this solve where it is, and later ones at their first iteration."""
        self.panel.pause.value = True
        return self

    def step(self) -> Self:
        """Pause, and take one iteration. A solve that has ended stays as it is."""
        if self.state == "running":
            self.pause()
            self._advance(0, show=True)
        return self

    def restart(self) -> Self:
        """Solve again from cold."""
        return self._start(None)

    def close(self) -> None:
        """Free the figure, the solver, the fit and the widgets."""
        with self._lock:
            self.state = "closed"
            # The notebook's output history keeps the lab itself alive, so it must let go of all that is large.
            self._run = iter(())
            self._steps = self._draw = self._idle = self._ending = _closed
            self.fit = self._screen = self._task = None
            self._saved.cancel()
            self.panel.close()
            _OPEN.discard(self)

    def _moved(self, change: Bunch) -> None:
        with self._lock:
            if not self._setting:
                self._start(self.fit)

    def _replay_slowly(self, change: Bunch) -> None:
        if change.new and self.state != "running":
            self.panel.pause.value = False
            self.restart()

    def _start(self, previous: F | None) -> Self:
        def run(values: dict[str, Any]) -> Iterator[F]:  # a generator, so that errors in the set-up are caught too
            yield from self._steps(previous, **values)

        with self._lock:
            if self.state == "closed":
                _closed()
            self._run = run(self.values)
            self.state = "running"
            self.error = None
            # Drawing before the callback returns makes the browser hold back moves that we cannot keep up with.
            first = SLICE if self.device == "cpu" else 2 * SLICE  # a GPU often finishes in that, which saves a frame
            self._advance(0 if self.panel.pause.value or self.panel.slow.value else first, show=True)
            self._play()
        return self

    def _advance(self, seconds: float, show: bool = False) -> None:
        """Solve for about that long, then draw if a frame is wanted or due. Every solve goes through here."""
        with self._lock:
            if self.state != "running":
                return
            try:
                finished = self._iterate(seconds)
                if finished or show or time.perf_counter() >= self._frame_due:
                    self._show_frame()
                if finished:
                    self.state = self._ending(cast(F, self.fit))
            except Exception as error:
                self.state = "failed"
                self.error = error
            except KeyboardInterrupt:
                self.state = "stopped"
                raise
            finally:
                self._show_status()

    def _iterate(self, seconds: float) -> bool:
        """Take one iteration, and more while the time lasts. Returns whether none is left."""
        deadline = time.perf_counter() + seconds
        for fit in self._run:
            self.fit = fit
            if time.perf_counter() >= deadline:
                return False
        return True

    def _show_frame(self) -> None:
        self._summary = self._draw(cast(F, self.fit))
        self.panel.image.value = frame = self._render()
        self._frame_due = time.perf_counter() + len(frame) / BYTES_PER_SECOND
        self._saved.update_soon(_event_loop())

    def _render(self, caption: str = "") -> bytes:
        if self._screen is None:
            _closed()
        return self._screen.render(caption)

    def _show_status(self) -> None:
        self.panel.show(self.status, running=self.state == "running", idle=self._idle(**self.values))

    def _finish(self) -> None:
        try:
            while self.state == "running":
                self._advance(BLOCKING_SLICE)
        except KeyboardInterrupt:
            self.state = "stopped"
            self._show_status()
            raise

    def _play(self) -> None:
        """Carry on in the background if there is an event loop to do it on."""
        self._turn += 1
        self._show_status()
        if self.state != "running" or self.panel.pause.value:
            return
        loop = _event_loop()
        if self.blocking or loop is None:
            self._finish()
        else:
            self._task = loop.create_task(self._animate(self._turn))

    async def _animate(self, turn: int) -> None:
        while True:
            slow = self.panel.slow.value
            await asyncio.sleep(SLOW_MOTION if slow else BREATH)
            if turn != self._turn or self.state != "running":
                return
            self._advance(0 if slow else SLICE, show=slow)

    def _captioned(self) -> bytes:
        with self._lock:
            return self._render(self._summary if self.state == "settled" else self.status)

    def __repr__(self) -> str:
        return f"<lab {self.name}>"

    def _ipython_display_(self) -> None:
        if self.state == "closed":
            print(self)
        else:
            self._saved.show_with(self.panel.widget)


def _closed(*args: object, **kwargs: object) -> NoReturn:
    raise RuntimeError("this lab is closed, or was replaced when its cell ran again")
