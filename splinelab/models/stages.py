"""Join a solver to a sparsifying stage without breaking the promise that `converged` makes."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..solvers import Iterate
from .fit import ConvergenceWarning


def then_sparsify(states: Iterable[Iterate], stage: Callable[[Iterate], Iterable[Iterate]]) -> Iterator[Iterate]:
    for solved in states:
        yield solved
    if solved.converged and solved.jumps.any():
        for sparse in stage(solved):
            yield sparse
        if not sparse.converged:
            message = "Sparsifying would raise the objective by more than tol, so the fit is not sparsified."
            warnings.warn(f"{message} Raise tol, or pass sparsify=False.", ConvergenceWarning, stacklevel=2)
            yield replace(solved, iteration=sparse.iteration)
