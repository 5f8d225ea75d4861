"""The `splinelab` command: copy the chapters to a folder and open them."""

import argparse
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import quote

from .editions import write_html, write_notebooks


def installed_chapters() -> list[Path]:
    files = metadata.files("splinelab") or []
    return sorted(Path(file.locate()) for file in files if file.match("splinelab/chapters/*.ipynb"))


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="splinelab", description=__doc__, epilog="Other options, such as --port=8890, go to JupyterLab."
    )
    parser.add_argument("folder", nargs="?", type=Path, default=Path("splinelab-course"), help="default: %(default)s")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    parser.add_argument("--student", action="store_true", help="leave the solutions out")
    parser.add_argument("--html", action="store_true", help="write static web pages instead of notebooks")
    parser.add_argument("--source", type=Path, help="take the chapters from this folder, not the installed ones")
    arguments, for_jupyter = parser.parse_known_args()
    folder = arguments.folder
    chapters = sorted(arguments.source.glob("*.ipynb")) if arguments.source else installed_chapters()
    if not chapters:
        parser.error(f"found no notebooks in {arguments.source or 'the installed package'}")
    if for_jupyter and (arguments.copy_only or arguments.html):
        parser.error(f"unrecognised arguments: {' '.join(for_jupyter)}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if arguments.html:
            write_html(chapters, folder, arguments.student)
            print(f"{folder}: {len(chapters)} pages written; start at {chapters[0].stem}.html")
            return 0
        new = write_notebooks(chapters, folder, arguments.student)
    except OSError as error:
        parser.error(f"cannot write to the folder {folder}: {error.strerror}")
    print(f"{folder}: {new} chapters copied, {len(chapters) - new} already there and left as they are")
    if arguments.student and new < len(chapters):
        print("Those already there may still hold solutions. For a clean student copy, name a new folder.")
    if arguments.copy_only:
        return 0
    start = f"--LabApp.default_url=/lab/tree/{quote(chapters[0].name)}"  # so that the printed address opens it too
    try:
        return subprocess.call([sys.executable, "-m", "jupyterlab", start, *for_jupyter], cwd=folder)
    except KeyboardInterrupt:
        return 130
