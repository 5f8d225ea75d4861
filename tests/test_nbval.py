"""nbval ignores pictures and widgets. Show that it still catches a broken solver and a broken lab."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
SABOTAGE = {
    "prox": ("sl.solvers.L1.prox = lambda self, v, tau: v - v.clip(-tau / 2, tau / 2)", "mismatch 'stdout'"),
    "lab": ("labs._gtv.SplinePanel.draw = lambda self, fit: 1 / 0", "ZeroDivisionError"),
}


@pytest.mark.parametrize(("code", "symptom"), SABOTAGE.values(), ids=SABOTAGE)
def test_nbval_fails_on_a_broken(tmp_path, code, symptom):
    book = nbformat.read(ROOT / "chapters/03_gtv_bsplines.ipynb", 4)
    next(cell for cell in book.cells if cell.cell_type == "code").source += f"\n{code}"
    nbformat.write(book, tmp_path / "broken.ipynb")
    command = [sys.executable, "-m", "pytest", "-x", "--color=no", "--nbval", "--nbval-current-env", "broken.ipynb"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 1 and symptom in result.stdout, result.stdout
