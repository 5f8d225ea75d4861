"""Set up a private environment in .venv, then run one of:

python run.py lab       open the course in JupyterLab
python run.py test      check the code, the library and every chapter
python run.py refresh   rerun the chapters (or those named) and save their outputs

Further arguments go to JupyterLab, pytest or nbconvert.
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
RECORD = VENV / "installed.txt"  # absent while pip is at work
NO_WHEEL = """
The install failed; pip says why above. Run the same command to try again.
If it found no cvxopt for this system (macOS before 15, Windows on ARM), use conda-forge:

    conda env create -f binder/environment.yml
    conda activate splinelab
    pip install --no-deps .
    jupyter lab --LabApp.default_url=/lab/tree/chapters/00_start_here.ipynb
"""


def run(*arguments: str, **variables: str) -> int:
    """Run a module of the private environment, as if that were activated."""
    path = f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}"
    # Jupyter would otherwise prefer a kernel called python3 from the user's own folders.
    environment = {**os.environ, "PATH": path, "JUPYTER_PREFER_ENV_PATH": "1", **variables}
    return subprocess.call([str(PYTHON), "-m", *arguments], cwd=ROOT, env=environment)


def install(requirements: str) -> None:
    """Do nothing if these pins are in place. Rebuild if the last install was cut short or the folder has moved."""
    pins = b"".join(file.read_bytes() for file in (ROOT / requirements, ROOT / "pyproject.toml"))
    place, wanted = hashlib.sha256(os.fsencode(ROOT)).hexdigest(), hashlib.sha256(pins).hexdigest()
    done = RECORD.read_text().split() if RECORD.exists() and PYTHON.exists() else []
    if place in done and wanted in done:
        return
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    RECORD.unlink(missing_ok=True)
    if place not in done:
        done = [place]
        if subprocess.call([sys.executable, "-m", "venv", "--clear", str(VENV)]):
            sys.exit("Could not create .venv; the reason is above.")
    if run("pip", "install", "--only-binary=cvxopt", "-r", requirements, "-e", "."):
        sys.exit(NO_WHEEL)
    RECORD.write_text("\n".join([*done, wanted]))


def lab(arguments: list[str]) -> int:
    install("requirements.txt")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is JupyterLab's: it asks before it shuts down
    # Naming the file instead would leave it out of the printed address, and the source out of the file browser.
    return run("jupyterlab", "--LabApp.default_url=/lab/tree/chapters/00_start_here.ipynb", *arguments)


def test(arguments: list[str]) -> int:
    install("requirements-dev.txt")
    if arguments:
        return run("pytest", "--nbval", *arguments)
    everything = "pytest", "--nbval", "-n", "auto", "--maxprocesses=4", "--dist=loadgroup", "tests", "chapters"
    checks = ("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), everything
    return int(any([run(*check) for check in checks]))


def refresh(arguments: list[str]) -> int:
    install("requirements.txt")
    chapters = arguments or sorted(map(str, ROOT.glob("chapters/*.ipynb")))
    options = "--ExecutePreprocessor.store_widget_state=False", "--ExecutePreprocessor.record_timing=False"
    return run("nbconvert", "--execute", "--inplace", *options, *chapters, TQDM_DISABLE="1")


if __name__ == "__main__":
    commands = {"lab": lab, "test": test, "refresh": refresh}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"splinelab needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    sys.exit(commands[sys.argv[1]](sys.argv[2:]))
