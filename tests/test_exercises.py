"""Every exercise: the blank says so, the solution passes, and a plausible mistake gets a useful hint."""

import math
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from mutants import mutants
from wrong_answers import WRONG

import splinelab as sl
from splinelab.exercises import EXERCISES, check

CHAPTERS = [nbformat.read(path, 4) for path in sorted(Path(__file__).parents[1].glob("chapters/*.ipynb"))]


def tagged(tag):
    sources = [cell.source for book in CHAPTERS for cell in book.cells if tag in cell.metadata.get("tags", [])]
    return {re.search(r"def (\w+)", source)[1]: source for source in sources}


def defined(name, source):
    namespace = {"np": np, "sl": sl, "check": check}
    exec(source, namespace)
    return namespace[name]


def test_chapters_and_checks_match():
    assert tagged("exercise").keys() == tagged("solution").keys() == EXERCISES.keys() == WRONG.keys()
    for book in CHAPTERS:
        assert sum("exercise" in cell.metadata.get("tags", []) for cell in book.cells) >= 3


def solution(name):
    return re.search(r"```python\n(.*?)```", tagged("solution")[name], re.S)[1]


def verdict_on(name, answer):
    answer.__name__ = name
    return check(answer)


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name):
    blank = check(defined(name, tagged("exercise")[name]))
    assert not blank and blank.message.startswith("Not attempted")
    assert check(defined(name, solution(name)))
    wrong, hint = WRONG[name]
    verdict = verdict_on(name, wrong)
    assert not verdict and "raised" not in verdict.message and hint in verdict.message.split("Hint:")[1]


STILL_RIGHT = {
    "linear_spline": ["np.floor(position) → position"],  # astype(int) rounds down too
    "crease_estimate": ["np.diff(z, 2, axis=1) → np.diff(z, 2)"],  # the default axis
    "longest_midpoint": ["1 → 2"],  # the other way round the triangle
    "pinned_down": ["1e-09 → 2e-09"],  # any small threshold
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("name", EXERCISES)
def test_every_small_change_to_the_printed_solution_fails(name):
    verdicts = [(change, check(defined(name, source))) for change, source in mutants(solution(name))]
    assert len(verdicts) >= 4
    assert [change for change, verdict in verdicts if verdict] == STILL_RIGHT.get(name, [])


@pytest.mark.parametrize(
    ("name", "answer", "hint"),
    [
        ("soft_threshold", lambda v, tau: np.sign(v) * max(abs(v) - tau, 0), "np.maximum"),
        ("soft_threshold", lambda v, tau: np.sign(v) * np.max(abs(v) - tau, 0), "np.maximum"),
        ("hat", lambda x: max(x + 1, 0) - 2 * max(x, 0) + max(x - 1, 0), "np.maximum"),
        ("hinge_loss", lambda scores, y: sum(max(0, 1 - y * scores)), "np.maximum"),
        ("soft_threshold", lambda v, tau: v - tau if v > tau else 0, "np.where"),
        ("kernel_ridge_weights", lambda K, y, lam: np.linalg.solve(K + np.eye(len(y)), y), "never uses lam"),
        ("pyramid_htv", lambda height, radius: 12 * height, "0.866 times"),
        ("misfit", lambda fitted, y: (fitted - y) ** 2, "must be one number"),
        ("misfit", lambda fitted, y: sum((fitted - y) ^ 2), "written **"),
        ("misfit", lambda fitted, y: print(fitted - y), "`return`"),
        ("misfit", lambda fitted, y: f"{fitted} {y}", "squared differences"),
        ("kernel_matrix", lambda x, z, width, alpha: math.exp(-(abs(x / width) ** alpha)), "NumPy's versions"),
        ("kernel_matrix", lambda x, z, w, alpha: np.exp(-(abs((z[:, None] - x) / w) ** alpha)), "transpose"),
        ("ridge_gradient", lambda X, y, w, lam: X @ (X @ w - y), "shapes do not fit"),
        ("cheapest_neuron", lambda a: (abs(a) ** 0.5, a / abs(a) ** 0.5), "wrong order"),
        ("worst_rotation", lambda a: -np.sqrt(2 * a @ a), "sign"),
        ("group_shrink", lambda V, tau: V * (1 - tau / np.hypot(*V.T)[:, None]), "dividing by 0"),
        ("hat", lambda x: 1 / 0, "slope changes"),
    ],
)
def test_the_hint_fits_the_mistake(name, answer, hint):
    verdict = verdict_on(name, answer)
    assert bool(verdict) is False and hint in verdict.message.split("Hint:")[1]


def test_an_answer_prints_only_for_the_case_that_it_fails(capsys):
    verdict_on("total_bending", lambda slopes: print("debugging") or 0)
    assert capsys.readouterr().out == "debugging\n"
