"""Join solvers together, one after the other or side by side."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from ..solvers import Iterate
from .fit import ConvergenceWarning


def then_sparsify(states: Iterable[Iterate], stage: Callable[[Iterate], Iterable[Iterate]]) -> Iterator[Iterate]:
    """If the stage breaks the promise that `converged` makes, end with the solver's own result."""
    for solved in states:
        yield solved
    if solved.converged and solved.jumps.any():
        for sparse in stage(solved):
            yield sparse
        if not sparse.converged:
            message = "Sparsifying would raise the objective by more than tol, so the fit is not sparsified."
            warnings.warn(f"{message} Raise tol, or pass sparsify=False.", ConvergenceWarning, stacklevel=2)
            yield replace(solved, iteration=sparse.iteration)


def side_by_side(*runs: Iterable[Any]) -> Iterator[list[Any]]:
    """Advance several solvers together. One that has finished keeps its last value."""
    latest: list[Any] = [None] * len(runs)
    for values in zip_longest(*runs):
        latest = [new or old for new, old in zip(values, latest)]
        yield latest
