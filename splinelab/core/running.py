"""Run a plan's solvers to the end, and say so if they fall short."""

import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from tqdm import tqdm

from ..inputs import unwrap
from ..solvers import Certified, Iterate, Objective
from .fit import ConvergenceWarning, Outcome, Result, counted
from .options import Plan

Shown = TypeVar("Shown", bound=Outcome | Result)
Ended = TypeVar("Ended", bound=Outcome)

QUIET_SECONDS = 5  # before a progress bar appears. Making one would double the time of a small solve
STUCK = "Rounding errors stopped it: raise lam or tol, or use fewer unknowns."
SPARSIFYING_SHARE = 0.75  # of the tolerance


def run_plan(plan: Plan, objective: Objective, lam: float, start: Iterate | None, every: bool) -> Iterator[Certified]:
    """The solver's iterates, then the sparsifier's. Unless `every`, those that cannot be the last are left out."""
    skip_until = 0 if every else plan.max_iter
    tol = plan.tol * (1 - SPARSIFYING_SHARE) if plan.sparsifier else plan.tol
    for solved in plan.solver.run(objective, lam, start, tol, skip_until=skip_until):
        yield solved
    if plan.sparsifier is None or not solved.converged or not solved.jumps.any():
        return

    on_cpu = {name: unwrap(name, getattr(solved, name)) for name in ("c", "jumps", "dual", "pull")}
    start = replace(solved, c=on_cpu["c"], jumps=on_cpu["jumps"], dual=on_cpu["dual"], pull=on_cpu["pull"])
    for sparse in plan.sparsifier.run(objective, lam, start, plan.tol, after=solved, skip_until=skip_until):
        yield sparse
    if not sparse.converged:
        message = "Sparsifying would raise the objective by more than tol, so the fit is not sparsified."
        warnings.warn(f"{message} Raise tol, or pass sparsify=False.", ConvergenceWarning, stacklevel=2)
        yield replace(solved, iteration=sparse.iteration)


def with_progress(results: Iterator[Shown]) -> Iterator[Shown]:
    quiet_until = time.perf_counter() + QUIET_SECONDS
    for result in results:
        yield result
        if time.perf_counter() > quiet_until:
            break
    else:
        return
    with tqdm(bar_format="{desc} [{elapsed}]", leave=False) as bar:
        for result in results:
            bar.set_description_str(f"{result.method}: iteration {result.iterations}, gap {result.gap:.1e}", False)
            bar.update()
            yield result


def run_to_end(
    outcomes: Iterator[Ended], max_iter: int, others: Sequence[str] = (), stuck: str = STUCK
) -> tuple[Ended, str]:
    """The last outcome if it is proved optimal, and otherwise the best. With it comes the remedy for that case.

    `others` names the methods that the caller could choose in place of this one.
    """
    best = None
    for outcome in with_progress(outcomes):
        if outcome.iterations >= max_iter:
            return outcome, "Raise max_iter or tol" + "".join(f", or pass method={name!r}" for name in others) + "."
        if best is None or outcome.objective <= best.objective:
            best = outcome
    # Once rounding takes over, later iterates can be worse than earlier ones.
    chosen = outcome if outcome.converged or best is None else best
    return chosen, stuck


def warn_unless_converged(outcome: Outcome, remedy: str) -> None:
    if not outcome.converged:
        stopped = f"{outcome.method} stopped after {counted(outcome.iterations, 'iteration')}"
        message = f"{stopped}, up to {outcome.gap:.1e} above the optimum in relative terms. {remedy}"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
