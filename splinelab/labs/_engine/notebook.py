"""What labs must know of the notebook: which cell made them, whether a cell is running, and when the kernel ends."""

import asyncio
import atexit
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary, WeakMethod

from IPython import get_ipython

from .canvas import Canvas


@dataclass(frozen=True, kw_only=True)
class Entry:
    cell: str | None
    run: str | None  # which run of that cell
    close: "WeakMethod[Callable[[], None]]"


_OPEN: "WeakKeyDictionary[Canvas, Entry]" = WeakKeyDictionary()


def event_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


def running_cell() -> tuple[str | None, str | None]:
    """The notebook cell that is running, and which run of it this is."""
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("metadata", {}).get("cellId"), request.get("header", {}).get("msg_id")


def enrol(canvas: Canvas, close: Callable[[], None]) -> None:
    """Note a new lab. Running a cell again closes the labs that it made."""
    cell, run = running_cell()
    _close([each for each, entry in _OPEN.items() if cell and entry.cell == cell and entry.run != run])
    _OPEN[canvas] = Entry(cell=cell, run=run, close=WeakMethod(close))
    _watch_cells()
    canvas.waiting = cell is not None


def _close(canvases: list[Canvas]) -> None:
    for canvas in canvases:
        if close := _OPEN.pop(canvas).close():
            close()


@atexit.register
def _close_all() -> None:
    """Tell the browser when the kernel shuts down, or it would take the next kernel for the labs' own."""
    _close(list(_OPEN))


@cache
def _watch_cells() -> None:
    """A busy kernel can say nothing, so it says beforehand that it will be busy."""
    if shell := get_ipython():
        shell.events.register("pre_run_cell", lambda info: _set_waiting(True))
        shell.events.register("post_run_cell", lambda result: _set_waiting(False))


def _set_waiting(waiting: bool) -> None:
    for canvas in list(_OPEN):
        canvas.waiting = waiting
