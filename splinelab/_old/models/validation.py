"""Choose λ by five-fold cross-validation."""

from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ...inputs import Array
from .trend import Undetermined

if TYPE_CHECKING:
    from .problem import Problem

FOLDS = 5
ENOUGH = 1000  # held-out samples: once that many have been judged, further folds add time but little else


class Validation(NamedTuple):
    lams: Array  # decreasing
    errors: Array  # mean loss on held-out samples

    @property
    def best(self) -> float:
        """Of the λ that tie for the smallest error, the largest."""
        return float(self.lams[np.argmax(self.errors <= self.errors.min() * (1 + 1e-3))])


def cross_validate(problem: "Problem[Any]", seed: int = 0) -> Validation:
    """Walk down `problem.lam_range`, three steps a decade, until the held-out error has clearly turned."""
    if not hasattr(problem, "reweighted"):
        name = type(problem).__name__
        raise ValueError(
            f"problem must be a convex model, such as a GTVProblem, got {name}. A network has choose_lam()"
        )
    low, high = problem.lam_range
    sites = problem.sites()
    weights, folds = problem.weights, []
    # Deal from sorted samples, so that their order does not matter.
    deck = np.lexsort([problem.y.real, *sites.T])
    deck = np.random.default_rng(seed).permutation(deck[weights[deck] > 0])
    parts = np.array_split(deck, min(FOLDS, len(deck))) if len(deck) > 1 else []
    for held_out in parts[: -(-ENOUGH * FOLDS // len(deck))]:
        kept = weights.copy()
        kept[held_out] = 0
        with suppress(Undetermined):  # keeping the total weight keeps the meaning of λ
            folds.append((problem.reweighted(kept * weights.sum() / kept.sum()), held_out))
    if not folds:
        return Validation(np.array([high]), np.zeros(1))

    lams, errors, fits = high / 10 ** np.arange(0, np.log10(high / low) + 0.1, 1 / 3), [], [None] * len(folds)
    for lam in tqdm(lams, "choosing lam", delay=5, leave=False):
        error = 0.0
        for k, (training, held_out) in enumerate(folds):
            fits[k] = deque(training.steps(lam, fits[k], **problem.quick), maxlen=1).pop()
            error += weights[held_out] @ problem.errors(fits[k])[held_out]
        errors.append(error / sum(weights[held_out].sum() for _, held_out in folds))
        # Fine detail shows no gain until λ is small, so a plateau is no reason to stop.
        if np.argmin(errors) < len(errors) - 3 and (min(errors) < errors[0] / 2 or errors[-1] > 1.5 * errors[0]):
            break
    return Validation(lams[: len(errors)], np.array(errors))
