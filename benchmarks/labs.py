"""Each lab in a real JupyterLab on one core: from a jump of its first slider to a new frame, and to the last one.

python benchmarks/labs.py [lab names]. SPLINELAB_PYTHON names another environment's interpreter to serve from.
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
from jupyterlab_driver import PICTURE, STATUS, browser_page, close_kernels, drag, open_lab, server  # noqa: E402

WATCH = """([picture, status]) => {
    const text = () => document.querySelector(status).innerText;
    const begin = () => { window.move = {at: performance.now(), was: text(), frames: []} };
    document.addEventListener("mousedown", begin, true);
    document.querySelector(picture).addEventListener("load", () => move.frames.push(performance.now() - move.at));
    window.settled = () => text() !== move.was && !text().startsWith("running");
}"""


def measure(page):
    page.evaluate(WATCH, [PICTURE, STATUS])
    track, times = page.locator(".noUi-base").first.bounding_box(), []
    for fraction in 0.1, 0.9, 0.3, 0.7, 0.2, 0.5, 0.02, 0.6, 0.4, 0.8:
        x = track["x"] + fraction * track["width"]
        if abs(x - page.locator(".noUi-handle").first.bounding_box()["x"] - 8) < 14:
            continue  # a click on the handle moves nothing
        page.mouse.click(x, track["y"] + 2)
        page.wait_for_function("settled()", polling=100)
        page.wait_for_timeout(250)
        frames = page.evaluate("move.frames")
        times += [(frames[0] / 1000, frames[-1] / 1000)] if frames else []
    drag(page, 0.9, 0.45, 40)
    page.wait_for_function("settled()", polling=100)
    return [f"{duration(np.median(each))} ({duration(each.max())})" for each in np.transpose(times)]


header("lab", "first frame: median (worst)", "settled: median (worst)")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    with server(folder) as jupyter, browser_page() as page:
        psutil.Process(jupyter["pid"]).cpu_affinity([0])  # its kernels inherit this
        for lab in sys.argv[1:] or labs.ALL:
            open_lab(page, jupyter, folder, lab)
            row(f"`{lab}`", *measure(page))
            if shots := os.environ.get("SPLINELAB_SCREENSHOTS"):
                page.wait_for_timeout(300)
                page.screenshot(path=Path(shots) / f"{lab}.png")
            close_kernels(page, jupyter)
