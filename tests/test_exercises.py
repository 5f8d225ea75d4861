"""Every exercise: the blank says so, the solution passes, and a plausible mistake gets a useful hint."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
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


@pytest.mark.parametrize("name", EXERCISES)
def test_exercise(name):
    assert check(defined(name, tagged("exercise")[name])).message.startswith("Not attempted")
    solution = re.search(r"```python\n(.*?)```", tagged("solution")[name], re.S)[1]
    assert check(defined(name, solution)).passed
    wrong, hint = WRONG[name]
    wrong.__name__ = name
    verdict = check(wrong)
    assert not verdict.passed and "raised" not in verdict.message and hint in verdict.message.split("Hint:")[1]


def test_a_crashing_answer_is_reported_not_raised():
    def hat(x):
        return 1 / 0

    assert "raised ZeroDivisionError" in check(hat).message
