"""Cross-validation: hold some samples out, fit the rest, and see which λ predicts them best."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..inputs import Array, as_count
from ..solvers import Iterate
from ..solvers.unpenalised import Undetermined
from .choosing import has_clearly_risen, safest, simplest_within
from .fit import Lam, Solution
from .folds import deal_folds, given_folds, originals, without
from .running import QUIET_SECONDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENOUGH = 1000  # held-out samples: once that many have been judged, further folds add time but little else
STEP = 1 / 3  # of a decade, from one λ to the next
COARSE = 3  # steps at a time, in the first search for a pair


class Refittable(Protocol):
    """What cross-validation needs of a Problem."""

    y: Array
    weights: Array

    @property
    def lam_ranges(self) -> list[tuple[float, float]]: ...

    def sites(self) -> Array: ...

    def reweighted(self, weights: Array) -> Self: ...

    def rough_solutions(self, lam: Lam, start: Iterate | None) -> Iterator[Solution]: ...

    def losses(self, solution: Solution) -> Array: ...


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Validation:
    lams: Array  # decreasing. With two components, each row is a pair
    errors: Array  # the mean loss on held-out samples
    standard_errors: Array  # of those means
    samples: int  # how many were held out, not counting copies

    @property
    def best(self) -> Lam:
        """The λ that fits use: that of the least error, or a larger one if the folds can hardly tell them apart."""
        return self._lam(safest(self.lams, self.errors, self.samples))

    @property
    def least(self) -> Lam:
        """The λ of the least error."""
        return self._lam(int(self.errors.argmin()))

    @property
    def one_standard_error(self) -> Lam:
        """The largest λ whose error is within one standard error of the least. Its fit is simpler, and more biased."""
        return self._lam(simplest_within(self.lams, self.errors, self.standard_errors[self.errors.argmin()]))

    def _lam(self, row: int) -> Lam:
        return float(self.lams[row]) if self.lams.ndim == 1 else tuple(self.lams[row].tolist())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.validation import plot_validation

        return plot_validation(self, ax)

    def __repr__(self) -> str:
        best, simple = (
            ", ".join(f"{each:.3g}" for each in np.ravel(lam)) for lam in (self.best, self.one_standard_error)
        )
        form = "{}" if self.lams.ndim == 1 else "({})"
        return f"Validation(best={form.format(best)}, one_standard_error={form.format(simple)}, {len(self.lams)} tried)"


class _Fold:
    """The problem without some samples, solved for one λ after another."""

    def __init__(self, problem: Refittable, held_out: Array) -> None:
        kept = without(problem.weights, held_out)
        self.training = problem.reweighted(kept * problem.weights.sum() / kept.sum())  # λ keeps its meaning
        self.held_out = held_out
        self.start: Iterate | None = None

    def losses(self, lam: Lam) -> Array:
        solution = deque(self.training.rough_solutions(lam, self.start), maxlen=1).pop()
        self.start = solution.state
        return self.training.losses(solution)[self.held_out]


Place = tuple[int, ...]  # for each λ, its number of steps down from the top of its range


class _Trials:
    """The errors at the λ tried so far."""

    def __init__(self, problem: Refittable, folds: list[_Fold], by_fold: bool) -> None:
        self.folds = folds
        self.lows, self.highs = np.transpose(problem.lam_ranges)
        self.last_steps = (np.log10(self.highs / self.lows) / STEP + 0.25).astype(int)
        rows = np.concatenate([fold.held_out for fold in folds])
        self.weights = problem.weights[rows] / problem.weights[rows].sum()
        firsts, original = originals(problem.sites()[rows], problem.y[rows])
        self.samples = len(firsts)
        # The caller's blocks or groups are independent of one another, but the samples in one are not.
        fold_numbers = np.arange(len(folds)).repeat([len(fold.held_out) for fold in folds])
        self.units = fold_numbers if by_fold and len(folds) > 1 else original
        self.results: dict[Place, tuple[float, float]] = {}

    def lams(self, places: ArrayLike) -> Array:
        return self.highs / 10 ** (STEP * np.asarray(places))

    def error(self, place: Place) -> float:
        if place not in self.results:
            lams = self.lams(place).tolist()
            losses = np.concatenate([fold.losses(lams[0] if len(lams) == 1 else tuple(lams)) for fold in self.folds])
            mean = self.weights @ losses
            shares = np.bincount(self.units, self.weights * (losses - mean))
            self.results[place] = mean, np.linalg.norm(shares) * math.sqrt(len(shares) / max(len(shares) - 1, 1))
        return self.results[place][0]

    def walk(self, fixed: Place, stride: int) -> float:
        """Lower the next λ until the error has clearly risen, and for each value do so with the λ after it."""
        if len(fixed) == len(self.highs):
            return self.error(fixed)
        errors = []
        steps = range(0, self.last_steps[len(fixed)] + 1, stride)
        for step in steps if fixed else tqdm(steps, "choosing lam", delay=QUIET_SECONDS, leave=False):
            errors.append(self.walk((*fixed, step), stride))
            if has_clearly_risen(np.array(errors), self.samples):
                break
        return min(errors)

    def descend(self) -> None:
        """Try the neighbours of the best place, until none is better."""
        centre = None
        while centre != (centre := min(self.results, key=self.error)):
            around = [range(max(at - 1, 0), min(at + 1, last) + 1) for at, last in zip(centre, self.last_steps)]
            for place in itertools.product(*around):
                self.error(place)

    def validation(self) -> Validation:
        places = sorted(self.results)
        errors, standard_errors = np.transpose([self.results[place] for place in places])
        return Validation(
            lams=_as_rows(self.lams(places)), errors=errors, standard_errors=standard_errors, samples=self.samples
        )


def cross_validate(problem: Refittable, seed: int = 0, *, folds: int | ArrayLike | None = None) -> Validation:
    """Walk down `problem.lam_range`, three steps a decade, until the held-out error has clearly risen.

    `folds` is a count, or a label for each sample, such as its group or its block of a series; −1 is never held out.
    By default there are five, of which large data need only the first few. `seed` deals them.
    """
    if not hasattr(problem, "reweighted"):
        name = type(problem).__name__
        raise ValueError(f"problem must be a convex model, such as a GTVProblem, got {name}. Try its choose_lam()")
    usable = []
    for held_out in _held_out(problem, folds, seed):
        if 0 < len(held_out) < np.count_nonzero(problem.weights):
            with suppress(Undetermined):  # too few samples are left
                usable.append(_Fold(problem, held_out))
    if not usable:
        if folds is not None:
            raise ValueError("folds must leave enough samples to fit, but none does. Use more folds, or more samples")
        highs = np.array([[high for _, high in problem.lam_ranges]])
        return Validation(lams=_as_rows(highs), errors=np.zeros(1), standard_errors=np.zeros(1), samples=0)

    trials = _Trials(problem, usable, by_fold=folds is not None and np.ndim(folds) > 0)
    trials.walk((), stride=1 if len(trials.highs) == 1 else COARSE)
    trials.descend()
    return trials.validation()


def _held_out(problem: Refittable, folds: int | ArrayLike | None, seed: int) -> list[Array]:
    sites = problem.sites()
    samples = int(np.count_nonzero(problem.weights))
    if folds is None:
        dealt = deal_folds(sites, problem.y, problem.weights, seed)
        distinct = len(originals(sites[dealt[0]], problem.y[dealt[0]])[0])
        return dealt[: math.ceil(ENOUGH / max(distinct, 1))]
    if np.ndim(folds) == 0:
        return deal_folds(sites, problem.y, problem.weights, seed, as_count("folds", folds, 2, samples))
    return given_folds(folds, problem.weights)


def _as_rows(lams: Array) -> Array:
    return lams[:, 0] if lams.shape[1] == 1 else lams
