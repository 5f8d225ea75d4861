"""A generator of fits, run a slice at a time, so that the kernel can look at the controls in between. No threads."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar, cast

from .notebook import event_loop

FIRST_SLICE = 0.005  # seconds of solving before a move's first frame
SLICE = 0.015  # seconds of solving before the kernel may look at the controls again
BREATH = 0.002  # seconds for which it looks
BLOCKING_SLICE = 0.5  # seconds between frames while a caller waits for the result
BYTES_PER_SECOND = 150_000  # frames in mid-solve are paced for a slow link
SLOW_MOTION = 0.08  # seconds for each iteration

F = TypeVar("F")  # what a lab's steps yield: a fit, or anything else that its `draw` can show


class Interim:
    """What steps may yield before a slow set-up, to have a frame drawn first."""


class Solve(Generic[F]):
    """draw(fit) makes a frame and returns its size in bytes, and report() shows it with the state."""

    def __init__(self, draw: Callable[[F], int], report: Callable[[], None], ending: Callable[[F], str]) -> None:
        self.fit: F | None = None
        self.error: Exception | None = None
        self.state = "running"  # then "stopped", "failed", "closed", or what ending(fit) says
        self.task: asyncio.Task[None] | None = None
        self.lock = threading.RLock()  # JupyterLab's subshells, where they are on, call back from another thread
        self._draw = draw
        self._report = report
        self._ending = ending
        self._fits: Iterator[F] = iter(())
        self._turn = 0  # a background task ends when a later one has begun
        self._frame_due = 0.0
        self._is_undrawn = False  # whether `fit` is newer than the last frame

    def start(self, steps: Callable[[], Iterable[F]]) -> None:
        def fits() -> Iterator[F]:  # a generator, so that errors in the set-up are caught too
            yield from steps()

        self._fits = fits()
        self.state = "running"
        self.error = None

    def advance(self, seconds: float, show: bool = False) -> None:
        """Solve for about that long, then draw if a frame is wanted or due. Every solve goes through here."""
        with self.lock:
            if self.state != "running":
                return
            try:
                finished = self._iterate(seconds)
                if self._is_undrawn and (finished or show or time.perf_counter() >= self._frame_due):
                    self._is_undrawn = False
                    size = self._draw(cast(F, self.fit))
                    self._frame_due = time.perf_counter() + size / BYTES_PER_SECOND
                if finished:
                    self.state = self._ending(cast(F, self.fit))
            except Exception as error:
                self.fail(error)
            except KeyboardInterrupt:
                self.state = "stopped"
                raise
            finally:
                self._report()

    def _iterate(self, seconds: float) -> bool:
        """Take one iteration, and more while the time lasts. Returns whether none is left."""
        deadline = time.perf_counter() + seconds
        for fit in self._fits:
            self.fit = fit
            self._is_undrawn = True
            if time.perf_counter() >= deadline or isinstance(fit, Interim):
                return False
        return True

    def finish(self) -> None:
        try:
            while self.state == "running":
                self.advance(BLOCKING_SLICE)
        except KeyboardInterrupt:
            self.state = "stopped"
            self._report()
            raise

    def carry_on(self, slowly: Callable[[], bool]) -> None:
        """In the background if there is an event loop to do it on, and otherwise to the end."""
        self.hold()
        if loop := event_loop():
            self.task = loop.create_task(self._animate(self._turn, slowly))
        else:
            self.finish()

    def hold(self) -> None:
        self._turn += 1

    async def _animate(self, turn: int, slowly: Callable[[], bool]) -> None:
        while True:
            slow = slowly()
            await asyncio.sleep(SLOW_MOTION if slow else BREATH)
            if turn != self._turn or self.state != "running":
                return
            self.advance(0 if slow else SLICE, show=slow)

    def fail(self, error: Exception) -> None:
        self.state = "failed"
        self.error = error

    def close(self) -> None:
        self.state = "closed"
        self._fits = iter(())
        self._ending = str  # the lab's own would keep its figure alive
        self.fit = self.task = self.error = None
