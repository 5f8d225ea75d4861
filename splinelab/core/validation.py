"""Choose λ by five-fold cross-validation."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Protocol, Self

import numpy as np
from tqdm import tqdm

from ..inputs import Array
from ..solvers import Iterate
from ..solvers.unpenalised import Undetermined
from .fit import Solution
from .folds import FOLDS, deal_folds, without

ENOUGH = 1000  # held-out samples: once that many have been judged, further folds add time but little else
STEPS_PER_DECADE = 3
TIE = 1e-3  # errors this close, in relative terms, are equal as far as the folds can tell


class Refittable(Protocol):
    """What cross-validation needs of a Problem."""

    y: Array
    weights: Array

    @property
    def lam_range(self) -> tuple[float, float]: ...

    def sites(self) -> Array: ...

    def reweighted(self, weights: Array) -> Self: ...

    def rough_solutions(self, lam: float, start: Iterate | None) -> Iterator[Solution]: ...

    def losses(self, solution: Solution) -> Array: ...


class Validation(NamedTuple):
    lams: Array  # decreasing
    errors: Array  # mean loss on held-out samples

    @property
    def best(self) -> float:
        """Of the λ that tie for the smallest error, the largest."""
        return float(self.lams[np.argmax(self.errors <= self.errors.min() * (1 + TIE))])


class _Fold:
    """The problem without some samples, solved for one λ after another."""

    def __init__(self, problem: Refittable, held_out: Array) -> None:
        kept = without(problem.weights, held_out)
        self.training = problem.reweighted(kept * problem.weights.sum() / kept.sum())  # λ keeps its meaning
        self.held_out = held_out
        self.weights = problem.weights[held_out]
        self.start: Iterate | None = None

    def total_error(self, lam: float) -> float:
        solution = deque(self.training.rough_solutions(lam, self.start), maxlen=1).pop()
        self.start = solution.state
        return float(self.weights @ self.training.losses(solution)[self.held_out])


def cross_validate(problem: Refittable, seed: int = 0) -> Validation:
    """Walk down `problem.lam_range`, three steps a decade, until the held-out error has clearly turned."""
    if not hasattr(problem, "reweighted"):
        name = type(problem).__name__
        raise ValueError(f"problem must be a convex model, such as a GTVProblem, got {name}. Try its choose_lam()")
    low, high = problem.lam_range
    folds = _folds(problem, seed)
    if not folds:
        return Validation(np.array([high]), np.zeros(1))

    decades = np.arange(0, np.log10(high / low) + 0.1, 1 / STEPS_PER_DECADE)
    lams = high / 10**decades
    total_weight = sum(fold.weights.sum() for fold in folds)
    errors: list[float] = []
    for lam in tqdm(lams, "choosing lam", delay=5, leave=False):
        errors.append(sum(fold.total_error(lam) for fold in folds) / total_weight)
        if _has_turned(errors):
            break
    return Validation(lams[: len(errors)], np.array(errors))


def _folds(problem: Refittable, seed: int) -> list[_Fold]:
    sites = problem.sites()
    samples = np.count_nonzero(problem.weights)
    if samples < 2:
        return []
    folds = []
    for held_out in deal_folds(sites, problem.y, problem.weights, seed)[: math.ceil(ENOUGH * FOLDS / samples)]:
        if len(held_out):
            with suppress(Undetermined):  # too few samples are left
                folds.append(_Fold(problem, held_out))
    return folds


def _has_turned(errors: list[float]) -> bool:
    """Fine detail shows no gain until λ is small, so a plateau is no reason to stop."""
    past_the_best = np.argmin(errors) < len(errors) - STEPS_PER_DECADE
    has_learnt = min(errors) < errors[0] / 2
    is_overfitting = errors[-1] > 1.5 * errors[0]
    return bool(past_the_best and (has_learnt or is_overfitting))
