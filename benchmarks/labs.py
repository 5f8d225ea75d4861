"""Each lab in a real JupyterLab on one core: from a slider's jump, or a move of the pointer, to a new frame.

python benchmarks/labs.py [lab names]. The screen has two pixels for each of the page's, so sharp frames are four times
as large. SPLINELAB_PYTHON names another environment's interpreter to serve from.
"""

from common import duration, header, row  # isort: skip

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import psutil

from splinelab import labs

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from jupyterlab_driver import PICTURE, STATUS, browser_page, close_kernels, open_lab, server  # noqa: E402

DENSITY = 2
WATCH = """([picture, status]) => {
    picture = document.querySelector(picture);
    window.move = {at: 0, coarse: [], sharp: []};
    const begin = event => { if (event.buttons) move = {at: event.timeStamp, coarse: [], sharp: []} };
    for (const type of ["pointerdown", "pointermove"]) document.addEventListener(type, begin, true);
    const isSharp = () => picture.naturalWidth > 1.5 * picture.clientWidth;
    picture.addEventListener("load", () => move[isSharp() ? "sharp" : "coarse"].push(performance.now() - move.at));
    window.runs = () => document.querySelector(status).textContent.startsWith("running");
    window.rests = () => move.sharp.length && isSharp() && !runs();
}"""


def jump_slider(page):
    """For each jump, the times of the first frame, of the last, and from that to the sharp one."""
    track = page.locator(".noUi-base").first.bounding_box()
    for fraction in 0.1, 0.9, 0.3, 0.7, 0.2, 0.5, 0.02, 0.6, 0.4, 0.8, 0.5:
        x = track["x"] + fraction * track["width"]
        if abs(x - page.locator(".noUi-handle").first.bounding_box()["x"] - 8) < 0.07 * track["width"] + 8:
            continue  # a click so near the handle may move nothing
        page.mouse.click(x, track["y"] + 2)
        page.wait_for_function("rests()", polling=150)
        page.wait_for_timeout(150)
        move = page.evaluate("move")
        if move["coarse"]:
            yield move["coarse"][0], move["coarse"][-1], move["sharp"][-1] - move["coarse"][-1]


def drag_pointer(page, start):
    """Along a spiral, a step at a time. For each step, the time to the next frame.

    A step waits until the last one's solve has ended, or one of that solve's frames would pass for its answer.
    """
    page.mouse.move(*start)
    page.mouse.down()
    for angle in np.linspace(0.5, 3 * np.pi, 20):
        page.mouse.move(start[0] + (12 + 3 * angle) * np.sin(angle), start[1] + 2 * angle * np.cos(angle) - 8)
        page.wait_for_timeout(70)
        for _ in range(8):
            if frames := page.evaluate("move.coarse"):
                yield frames[0]
                break
            page.wait_for_timeout(30)
        page.wait_for_function("!runs()", polling=40)
    page.mouse.up()
    page.wait_for_timeout(400)


def spread(milliseconds):
    return (
        f"{duration(np.median(milliseconds) / 1000)} ({duration(max(milliseconds) / 1000)})"
        if len(milliseconds)
        else ""
    )


header("lab", "slider to frame", "pointer to frame", "slider to settled", "settled to sharp")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    screen = {"viewport": {"width": 1280, "height": 800}, "device_scale_factor": DENSITY}
    with server(folder) as jupyter, browser_page(**screen) as page:
        psutil.Process(jupyter["pid"]).cpu_affinity([0])  # its kernels inherit this
        for lab in sys.argv[1:] or labs.ALL:
            notebook = open_lab(page, jupyter, folder, lab)
            page.evaluate(WATCH, [PICTURE, STATUS])
            drags = []
            for panel, place in notebook.grips():
                notebook.ask("lab.reset().wait().state")
                page.wait_for_timeout(400)
                drags.append(spread(list(drag_pointer(page, notebook.on_page(place, panel)))))
            notebook.ask("lab.reset().wait().state")
            page.wait_for_timeout(400)
            jumps = list(jump_slider(page)) if page.locator(".noUi-base").count() else []
            first, last, sharp = np.reshape(jumps, (-1, 3)).T
            row(f"`{lab}`", spread(first), "; ".join(drags), spread(last), spread(sharp))
            if shots := os.environ.get("SPLINELAB_SCREENSHOTS"):
                page.screenshot(path=Path(shots) / f"{lab}.png")
            close_kernels(page, jupyter)
