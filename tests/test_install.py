"""The wheel, the `splinelab` command and run.py."""

import os
import runpy
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_copies_chapters_and_never_overwrites(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    folder = tmp_path / "my course"

    def splinelab():
        command = [sys.executable, "-c", "from splinelab.publish.cli import main; main()", folder, "--copy-only"]
        subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "site")}, check=True)

    for shipped in "splinelab_server.py", "splinelab/labs/_engine/canvas.js", "splinelab/labs/_engine/canvas.css":
        assert (tmp_path / "site" / shipped).exists()
    splinelab()
    chapters = sorted(ROOT.glob("chapters/*.ipynb"))
    assert sorted(path.name for path in folder.iterdir()) == [chapter.name for chapter in chapters]
    (folder / chapters[0].name).write_text("my edits")
    (folder / chapters[1].name).unlink()
    splinelab()
    assert (folder / chapters[0].name).read_text() == "my edits"
    assert (folder / chapters[1].name).read_bytes() == chapters[1].read_bytes()


def test_run_py_rebuilds_only_when_it_must(tmp_path, monkeypatch):
    for name in "run.py", "requirements.txt", "pyproject.toml":
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    script, calls, pip_status = runpy.run_path(str(tmp_path / "run.py")), [], [1, 0, 0]

    def call(command, **options):
        calls.append(command[2])
        script["SCRIPTS"].mkdir(parents=True, exist_ok=True)
        script["PYTHON"].touch()
        return pip_status.pop(0) if command[2] == "pip" else 0

    monkeypatch.setattr(subprocess, "call", call)
    with pytest.raises(SystemExit, match="conda-forge"):
        script["install"]("requirements.txt")
    script["install"]("requirements.txt")
    script["install"]("requirements.txt")
    assert calls == ["venv", "pip", "venv", "pip"]
    (tmp_path / "requirements.txt").write_text("newer pins")
    script["install"]("requirements.txt")
    assert calls[4:] == ["pip"]
