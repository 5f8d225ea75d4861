"""Drive a real JupyterLab in headless Chromium. The browser test and the lab benchmark share this."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

BROWSER = os.environ.get("SPLINELAB_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PICTURE, STATUS = "img.widget-image", ".widget-html-content"


@contextmanager
def server(folder, python=sys.executable):
    """Yields the server's description: url, token, port and pid."""
    private = {f"JUPYTER{name}_DIR": str(folder / name) for name in ("_RUNTIME", "_CONFIG", "_DATA", "LAB_WORKSPACES")}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--IdentityProvider.token={secrets.token_hex(8)}"]
    options += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    options += ["--LabApp.extension_manager=readonly"]
    settings = folder / "_CONFIG/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')  # or a prompt covers the lab
    path = os.path.dirname(python) + os.pathsep + os.environ["PATH"]
    with open(folder / "server.log", "w") as log:
        environment = {**os.environ, **private, "PATH": path}
        process = subprocess.Popen([python, "-m", "jupyterlab", *options], cwd=folder, env=environment, stderr=log)
    try:
        for _ in range(600):
            time.sleep(0.1)
            if "is running at" in (folder / "server.log").read_text():
                break
        yield json.loads(next((folder / "_RUNTIME").glob("jpserver-*.json")).read_text())
    finally:
        process.terminate()
        process.wait(30)


@contextmanager
def browser_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        yield browser.new_page(viewport={"width": 1280, "height": 720})
        browser.close()


def open_lab(page, jupyter, folder, name):
    """Run a one-cell notebook that shows the lab, and wait until it has settled."""
    cell = nbformat.v4.new_code_cell(f"from splinelab import labs; labs.{name}().wait()")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), folder / f"{name}.ipynb")
    page.goto(f"{jupyter['url']}lab/workspaces/{name}/tree/{name}.ipynb?token={jupyter['token']}")
    page.get_by_text("| Idle").wait_for(timeout=60_000)
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(STATUS)).to_contain_text("settled", timeout=60_000)


def drag(page, start=0.0, end=1.0, moves=40):
    """Drag the first slider's handle to `start`, then on to `end`, as fractions of its track."""
    track = page.locator(".noUi-base").first.bounding_box()
    page.locator(".noUi-handle").first.hover()
    page.mouse.down()
    for move in range(moves + 1):
        page.mouse.move(track["x"] + track["width"] * (start + (end - start) * move / moves), track["y"] + 2)
    page.mouse.up()


def close_kernels(page, jupyter):
    page.goto("about:blank")
    for session in page.request.get(f"{jupyter['url']}api/sessions?token={jupyter['token']}").json():
        page.request.delete(f"{jupyter['url']}api/sessions/{session['id']}?token={jupyter['token']}")
