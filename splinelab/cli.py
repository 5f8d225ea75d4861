"""The `splinelab` command: copy the chapters to a folder and open them."""

import argparse
import subprocess
import sys
from importlib import metadata
from pathlib import Path


def installed_chapters() -> list[Path]:
    files = metadata.files("splinelab") or []
    return sorted(Path(file.locate()) for file in files if file.match("splinelab/chapters/*.ipynb"))


def copy_chapters(chapters: list[Path], folder: Path) -> int:
    """Returns how many were new. A notebook that is already there is the student's, and is left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    new = [chapter for chapter in chapters if not (folder / chapter.name).exists()]
    for chapter in new:
        partial = folder / f".{chapter.name}.partial"  # so that an interrupted copy never passes for an edit
        partial.write_bytes(chapter.read_bytes())
        partial.rename(folder / chapter.name)
    return len(new)


def main() -> int:
    parser = argparse.ArgumentParser(prog="splinelab", description=__doc__, epilog="Other options go to JupyterLab.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path("splinelab-course"), help="default: %(default)s")
    parser.add_argument("--copy-only", action="store_true", help="do not start JupyterLab")
    arguments, for_jupyter = parser.parse_known_args()
    chapters = installed_chapters()
    try:
        new = copy_chapters(chapters, arguments.folder)
    except OSError as error:
        parser.error(f"cannot write to the folder {arguments.folder}: {error.strerror}")
    print(f"{arguments.folder}: {new} chapters copied, {len(chapters) - new} already there and left as they are")
    if arguments.copy_only:
        return 0
    try:
        return subprocess.call(
            [sys.executable, "-m", "jupyterlab", chapters[0].name, *for_jupyter], cwd=arguments.folder
        )
    except KeyboardInterrupt:
        return 130
