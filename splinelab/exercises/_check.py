"""Run an answer against its cases."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Case:
    arguments: tuple[Any, ...]
    expected: Any
    hint: str
    slips: dict[str, Any] = field(default_factory=dict)  # a sharper hint for each result of a common mistake
    tolerance: float = 1e-6


@dataclass(frozen=True, repr=False)
class Verdict:
    passed: bool
    message: str

    def __repr__(self) -> str:
        return self.message


Cases = Callable[[], Iterator[Case]]
EXERCISES: dict[str, Cases] = {}


def exercise(cases: Cases) -> Cases:
    """Register the cases for the student's function of the same name."""
    EXERCISES[cases.__name__] = cases
    return cases


def _agree(got: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, tuple):
        same_length = isinstance(got, tuple | list | np.ndarray) and len(got) == len(expected)
        return same_length and all(_agree(*pair, tolerance) for pair in zip(got, expected))
    return np.shape(got) == np.shape(expected) and np.allclose(got, expected, tolerance, 1e-9)


def _brief(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_brief, value))})"
    if not isinstance(value, np.ndarray | list | float | np.number):
        return repr(value)
    array = np.asarray(value)
    if array.size > 9:
        return f"<array of shape {array.shape}>"
    return " ".join(np.array2string(array, precision=4, separator=", ", suppress_small=True).split())


def check(answer: Callable[..., Any]) -> Verdict:
    """Never raises for a wrong or missing answer, so that Run All always finishes."""
    name = getattr(answer, "__name__", repr(answer))
    if name not in EXERCISES:
        raise ValueError(f"answer must be an exercise's function, under its given name, got {name}")
    for case in EXERCISES[name]():
        call = name + _brief(case.arguments)
        try:
            got = answer(*copy.deepcopy(case.arguments))
            if got is None or got is Ellipsis:
                return Verdict(False, f"Not attempted yet: {name} returns nothing.")
            if _agree(got, case.expected, case.tolerance):
                continue
            hints = [hint for hint, slip in case.slips.items() if _agree(got, slip, case.tolerance)]
            outcome = f"gave {_brief(got)}, expected {_brief(case.expected)}"
        except Exception as error:
            hints, outcome = [], f"raised {type(error).__name__}: {error}"
        return Verdict(False, f"Not yet: {call} {outcome}.\nHint: {(hints or [case.hint])[0]}")
    return Verdict(True, "Correct.")
