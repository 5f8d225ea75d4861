"""Drive a real JupyterLab in headless Chromium. The browser tests and the lab benchmarks share this.

SPLINELAB_PYTHON names another environment's interpreter to serve from, such as Binder's.
"""

import ast
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

PYTHON = os.environ.get("SPLINELAB_PYTHON", sys.executable)
BROWSER = os.environ.get("SPLINELAB_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
LAB, PICTURE, STATUS = ".splinelab-live", ".splinelab-picture", ".splinelab-status"
ZONE = ".splinelab-zone"
ENDED = re.compile("^(settled|not converged|diverging|failed)")
PATIENCE = 240_000  # milliseconds: the longest cell, on a busy machine
expect.set_options(timeout=60_000)


def free_port():
    """Servers that start together would otherwise race for Jupyter's default port, and one would exit."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server(folder, command=(PYTHON, "-m", "jupyterlab")):
    """Yields the server's description: url, token, port and pid."""
    private = {f"JUPYTER{name}_DIR": str(folder / name) for name in ("_RUNTIME", "_CONFIG", "_DATA", "LAB_WORKSPACES")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={free_port()}"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly", "--LabApp.expose_app_in_browser=True"]
    change_setting(folder, "notification", fetchNews="false")  # or a prompt covers the lab
    path = os.path.dirname(command[0]) + os.pathsep + os.environ["PATH"]
    with open(folder / "server.log", "w") as log:
        environment = {**os.environ, **private, "PATH": path}
        process = subprocess.Popen([*command, *options], cwd=folder, env=environment, stderr=log)
    description = {"pid": process.pid}
    try:
        for _ in range(1200):
            time.sleep(0.1)
            if "Use Control-C" in (folder / "server.log").read_text():
                break
        description = json.loads(next((folder / "_RUNTIME").glob("jpserver-*.json")).read_text())
        yield description
    finally:
        if process.poll() is None:
            os.kill(description["pid"], signal.SIGTERM)  # the server itself, which a launcher may have started
        process.wait(60)


def change_setting(folder, plugin, **values):
    """As a user would in the settings editor."""
    settings = folder / "_CONFIG/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True, exist_ok=True)
    (settings / f"{plugin}.jupyterlab-settings").write_text(json.dumps(values))


@contextmanager
def browser_page(**options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}, **options})
        page.set_default_timeout(60_000)
        page.on("dialog", lambda dialog: dialog.accept())  # "leave this page?"
        yield page
        browser.close()


class Notebook:
    """A notebook in the server's folder, open in the page."""

    def __init__(self, page, jupyter, path):
        self.page, self.path = page, path
        self.url = f"{jupyter['url']}lab/workspaces/{path.stem}/tree/{path.name}?reset&token={jupyter['token']}"
        self.reopen()

    @classmethod
    def of(cls, page, jupyter, path, *sources):
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
        return cls(page, jupyter, path)

    def reopen(self):
        self.page.goto(self.url)
        self.wait_for_kernel()

    def wait_for_kernel(self):
        ready = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        self.page.wait_for_function(ready, polling=100, timeout=PATIENCE)

    def evaluate(self, script, argument=None):
        """The script sees the notebook as `panel`."""
        prelude = "const panel = jupyterapp.shell.currentWidget;"
        return self.page.evaluate(f"async argument => {{ {prelude} {script} }}", argument)

    def command(self, name):
        """What a menu item does, to its end."""
        self.evaluate("await jupyterapp.commands.execute(argument)", name)

    def select(self, index):
        self.evaluate("panel.content.activeCellIndex = argument; await panel.content.scrollToItem(argument)", index)
        return self.page.locator(".jp-Cell.jp-mod-active")

    def run(self, index):
        """Run one cell, and return its outputs as they would be saved."""
        self.select(index)
        self.command("notebook:run-cell")
        return self.outputs(index)

    def outputs(self, index):
        return self.evaluate("return panel.content.widgets[argument].model.outputs.toJSON()", index)

    def ask(self, expression):
        """The value of a Python expression in the kernel, as far as JSON can carry it. No cell runs."""
        script = """const request = {code: "", silent: true, user_expressions: {answer: argument}};
            return (await panel.sessionContext.session.kernel.requestExecute(request).done).content"""
        reply = self.evaluate(script, f"__import__('json').dumps({expression})")["user_expressions"]["answer"]
        assert reply["status"] == "ok", reply
        return json.loads(ast.literal_eval(reply["data"]["text/plain"]))

    def on_page(self, point, panel=0):
        """Where the page shows a point that is given in the data coordinates of `lab`'s panel."""
        to_fractions = f"(lab.screen.axes[{panel}].transData - lab.screen.figure.transFigure)"
        across, up = self.ask(f"{to_fractions}.transform({[float(each) for each in point]}).tolist()")
        box = self.page.locator(PICTURE).bounding_box()
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def grips(self):
        """For each of `lab`'s panels that takes a drag: its number, and a place to take hold of."""
        return self.ask(
            f"__import__('runpy').run_path({str(Path(__file__).with_name('lab_checks.py'))!r})['grips'](lab)"
        )

    def wait_for_size(self, density=1):
        """Until the picture on screen has a pixel for each of the screen's."""
        sharp = """([picture, density]) => [...document.querySelectorAll(picture)].every(
            each => each.clientWidth && Math.abs(each.naturalWidth / density - each.clientWidth) <= 2)"""
        self.page.wait_for_function(sharp, arg=[PICTURE, density], polling=50)

    def save(self):
        self.evaluate("await panel.context.save()")
        return nbformat.read(self.path, 4)

    def restart_kernel(self):
        self.evaluate("await panel.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def wait_for_labs(self):
        """Until the kernel has answered every move so far, and the selected cell's lab has finished its solve."""
        for _ in range(2):  # the browser holds a widget's newest move back until the last one is answered
            self.evaluate("await panel.sessionContext.session.kernel.requestExecute({code: '', silent: true}).done")
        expect(self.page.locator(f".jp-mod-active {STATUS}")).to_have_text(ENDED)


def printed(outputs):
    """The text of a cell's outputs, with any error as its name and message."""
    texts = [f"{each['ename']}: {each['evalue']}\n" if "ename" in each else each.get("text", "") for each in outputs]
    results = [each["data"]["text/plain"] for each in outputs if each["output_type"] == "execute_result"]
    return "".join("".join(text) for text in texts + results)


def open_lab(page, jupyter, folder, name, *later_cells, arguments=""):
    """Run a notebook's first cell, which shows the lab."""
    source = f"from splinelab import labs; lab = labs.{name}({arguments}); lab.wait()"
    notebook = Notebook.of(page, jupyter, folder / f"{name}.ipynb", source, *later_cells)
    notebook.run(0)
    notebook.wait_for_labs()
    notebook.wait_for_size(page.evaluate("devicePixelRatio"))
    return notebook


def stroke(page, start, end, moves=10):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=moves)
    page.mouse.up()


def click_track(slider, fraction):
    expect(slider.locator(".noUi-state-tap")).to_have_count(0)  # it ignores clicks while its handle glides
    track = slider.locator(".noUi-base")
    track.click(position={"x": track.bounding_box()["width"] * fraction, "y": 2}, force=True)


def type_into(slider, text):
    slider.locator("input").fill(text)
    slider.locator("input").press("Enter")


def drag(page, start=0.0, end=1.0, moves=40):
    """Drag the first slider's handle to `start`, then on to `end`, as fractions of its track."""
    page.locator(".noUi-handle").first.hover()
    track = page.locator(".noUi-base").first.bounding_box()
    page.mouse.down()
    for move in range(moves + 1):
        page.mouse.move(track["x"] + track["width"] * (start + (end - start) * move / moves), track["y"] + 2)
    page.mouse.up()


def close_kernels(page, jupyter):
    page.goto("about:blank")
    for session in page.request.get(f"{jupyter['url']}api/sessions?token={jupyter['token']}").json():
        page.request.delete(f"{jupyter['url']}api/sessions/{session['id']}?token={jupyter['token']}")
