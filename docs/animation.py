"""Record lab.gif for the README, by dragging a real lab in JupyterLab: python docs/animation.py"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from splinelab import datasets

DOCS = Path(__file__).parent
sys.path.insert(0, str(DOCS.parent / "tests"))
from jupyterlab_driver import LAB, browser_page, open_lab, server  # noqa: E402

ARROW = np.array([(0, 0), (0, 18), (5, 14), (8, 21), (11, 20), (8, 13), (14, 13)])
FRAME_MILLISECONDS = 60
SAMPLE = 15

frames: list[Image.Image] = []


def glide(start: np.ndarray, end: np.ndarray, count: int) -> None:
    """Move the mouse, gently at both ends, and photograph the lab at each step. A screenshot has no pointer."""
    for share in (1 - np.cos(np.linspace(0, np.pi, count))) / 2:
        place = start + share * (end - start)
        page.mouse.move(*place)
        notebook.wait_for_labs()
        page.wait_for_timeout(150)
        frame = Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB")
        ImageDraw.Draw(frame).polygon((ARROW + place - (box["x"], box["y"])).ravel().tolist(), "black", "white")
        frames.append(frame)


def drag(*stops: np.ndarray) -> None:
    page.mouse.down()
    for start, end in zip(stops, stops[1:]):
        glide(start, end, 18)
    page.mouse.up()


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    with server(folder) as jupyter, browser_page() as page:
        notebook = open_lab(page, jupyter, folder, "sparse_spline", arguments="lam=0.005")
        box = page.locator(LAB).bounding_box()
        x, y, _ = datasets.bent_line()
        sample = np.array(notebook.on_page((x[SAMPLE], y[SAMPLE])))
        lifted = np.array(notebook.on_page((x[SAMPLE] + 0.03, 1.22)))
        handle = page.locator(".noUi-handle").bounding_box()
        slider = np.array([handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2])

        glide(slider, sample, 8)
        drag(sample, lifted, sample)
        glide(sample, slider, 8)
        drag(slider, slider - (170, 0), slider + (220, 0), slider)

palette = frames[len(frames) // 4].quantize(64, Image.Quantize.MAXCOVERAGE)
first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
first.save(DOCS / "lab.gif", save_all=True, append_images=others, duration=FRAME_MILLISECONDS, loop=0)
