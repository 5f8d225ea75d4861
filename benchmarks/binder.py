"""Binder's conditions: a slow link, 2 GB in all, and a student who never stops dragging.

SPLINELAB_PYTHON names the interpreter to serve from. The link is a proxy on this machine's loopback.
"""

from common import duration, header, row  # isort: skip

import asyncio
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import nbformat
import psutil
from jupyter_client import BlockingKernelClient

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from jupyterlab_driver import PICTURE, STATUS, browser_page, drag, open_lab, server, stroke  # noqa: E402

ROUND_TRIP, BYTES_PER_SECOND = 0.15, 250_000
WATCH = """picture => {
    picture = document.querySelector(picture);
    window.arrived = {};
    picture.onload = () => arrived[picture.naturalWidth > 1.5 * picture.clientWidth ? "sharp" : "coarse"] = Date.now();
}"""


class SlowLink:
    def __init__(self, port):
        self.slow, self.target, self.loop = False, port, asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        listening = asyncio.run_coroutine_threadsafe(asyncio.start_server(self.connect, "127.0.0.1", 0), self.loop)
        self.listener = listening.result()
        self.port = self.listener.sockets[0].getsockname()[1]

    async def connect(self, reader, writer):
        other_reader, other_writer = await asyncio.open_connection("127.0.0.1", self.target)
        await asyncio.gather(self.carry(reader, other_writer), self.carry(other_reader, writer), return_exceptions=True)

    async def carry(self, reader, writer):
        free = 0
        while chunk := await reader.read(4096):
            free = max(free, self.loop.time()) + len(chunk) / BYTES_PER_SECOND * self.slow
            self.loop.call_at(free + ROUND_TRIP / 2 * self.slow, writer.write, chunk)
        self.loop.call_at(max(free, self.loop.time()) + ROUND_TRIP, writer.close)


def megabytes(process):
    return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]) / 2**20


def after_letting_go(page, gesture):
    """Seconds until the last coarse frame, which is the right picture, and until the sharp one."""
    page.evaluate(WATCH, PICTURE)
    gesture()
    released = time.time()
    page.wait_for_timeout(5000)
    assert page.locator(STATUS).inner_text().startswith("settled")
    return " / ".join(
        duration(max(page.evaluate(f"arrived.{kind}") / 1000 - released, 0)) for kind in ("coarse", "sharp")
    )


def new_kernel(page, jupyter, folder):
    kernel = page.request.post(f"{jupyter['url']}api/kernels?token={jupyter['token']}").json()
    client = BlockingKernelClient(connection_file=str(folder / "_RUNTIME" / f"kernel-{kernel['id']}.json"))
    client.load_connection_file()
    client.start_channels()
    client.wait_for_ready()
    return client


def run(client, code):
    assert client.execute_interactive(code, output_hook=lambda message: None)["content"]["status"] == "ok"


with tempfile.TemporaryDirectory() as name, browser_page(device_scale_factor=2) as page:
    folder = Path(name)
    with server(folder) as jupyter:
        process = psutil.Process(jupyter["pid"])
        process.cpu_affinity([0])
        header("left open", "memory of the server and its kernels")
        for number in "00", "01", "03", "04", "06":
            client = new_kernel(page, jupyter, folder)
            for cell in nbformat.read(next(ROOT.glob(f"chapters/{number}*")), 4).cells:
                if cell.cell_type == "code":
                    run(client, cell.source)
            row(f"+ chapter {number}", f"{megabytes(process):.0f} MB")

        link = SlowLink(jupyter["port"])
        header("lab", "after a slider: right / sharp", "after a drag in the picture")
        for lab in sys.argv[1:] or ("gtv", "htv", "deep_spline", "image"):
            link.slow = False
            notebook = open_lab(page, {**jupyter, "url": f"http://127.0.0.1:{link.port}/"}, folder, lab)
            panel, place = notebook.grips()[0]
            x, y = notebook.on_page(place, panel)
            link.slow = True
            gestures = partial(drag, page, 0.15, 0.7, 120), partial(stroke, page, (x, y), (x + 40, y - 30), 120)
            row(f"`{lab}`", *(after_letting_go(page, gesture) for gesture in gestures))

        link.slow = False
        notebook = open_lab(page, jupyter, folder, "sparse_spline")
        sample = notebook.on_page(notebook.grips()[0][1])
        ends = sample, (sample[0] + 3, sample[1] - 40)

        def press_arrow(count):
            page.locator(".noUi-handle").press("ArrowLeft" if count % 40 < 20 else "ArrowRight")

        def drag_sample(count):
            stroke(page, ends[count % 2], ends[1 - count % 2], moves=2)
            page.wait_for_timeout(150 if count % 10 == 0 else 0)  # for a sharp frame

        def run_cell(count):
            page.locator(".cm-content").first.press("Control+Enter")
            time.sleep(0.8)

        header("one lab", "memory gained")
        for label, count, action in (
            ("1,000 moves of a slider", 1000, press_arrow),
            ("1,000 drags of a sample", 1000, drag_sample),
            ("50 runs of its cell", 50, run_cell),
        ):
            for k in range(count + count // 5):
                if k == count // 5:  # after warming up
                    before = megabytes(process)
                action(k)
            row(label, f"{megabytes(process) - before:+.0f} MB")
