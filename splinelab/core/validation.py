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
from .choosing import has_clearly_risen, merits, safest, simplest_within
from .fit import Lam, Solution
from .folds import deal_folds, given_folds, originals, without
from .running import QUIET_SECONDS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENOUGH = 1000  # held-out samples: once that many have been judged, further folds add time but little else
STEP = 1 / 3  # of a decade, from one λ to the next
STRIDE = 3  # steps at a time, until it is known where to look
WORTH_A_LOOK = 0.2  # of the largest merit. The neighbours of a lesser λ would hardly move the choice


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
    """The problem without some samples."""

    def __init__(self, problem: Refittable, held_out: Array) -> None:
        kept = without(problem.weights, held_out)
        self.training = problem.reweighted(kept * problem.weights.sum() / kept.sum())  # λ keeps its meaning
        self.held_out = held_out

    def solve(self, lam: Lam, start: Iterate | None) -> Solution:
        return deque(self.training.rough_solutions(lam, start), maxlen=1).pop()

    def losses(self, solution: Solution) -> Array:
        return self.training.losses(solution)[self.held_out]


Place = tuple[int, ...]  # for each λ, its number of steps down from the top of its range


class _Search:
    """The errors at the places tried so far."""

    def __init__(self, problem: Refittable, folds: list[_Fold], by_fold: bool) -> None:
        self.folds = folds
        lows, self.highs = np.transpose(problem.lam_ranges)
        self.last_steps = np.round(np.log10(self.highs / lows) / STEP).astype(int).tolist()
        rows = np.concatenate([fold.held_out for fold in folds])
        self.weights = problem.weights[rows] / problem.weights[rows].sum()
        firsts, original = originals(problem.sites()[rows], problem.y[rows])
        self.samples = len(firsts)
        # The caller's blocks or groups are independent of one another, but the samples in one are not.
        fold_numbers = np.arange(len(folds)).repeat([len(fold.held_out) for fold in folds])
        self.units = fold_numbers if by_fold and len(folds) > 1 else original
        self.errors: dict[Place, float] = {}
        self.standard_errors: dict[Place, float] = {}
        self.starts: dict[Place, list[Iterate]] = {}

    def walk(self, fixed: Place = ()) -> float:
        """Lower the next λ until the error has clearly risen, and for each value do so with the λ after it."""
        if len(fixed) == len(self.highs):
            return self.error(fixed)
        last = self.last_steps[len(fixed)]
        errors = []
        for step in *range(0, last, STRIDE), last:
            errors.append(self.walk((*fixed, step)))
            if has_clearly_risen(np.array(errors), self.samples):
                break
        return min(errors)

    def look_closer(self) -> None:
        """Try the neighbours of every place that counts in the choice, and of the least error."""
        while True:
            places = list(self.errors)
            errors = np.array(list(self.errors.values()))
            counts = merits(self.lams(places), errors, self.samples) >= WORTH_A_LOOK
            counts[errors.argmin()] = True
            new = {near for place in itertools.compress(places, counts) for near in self.neighbours(place)} - {*places}
            if not new:
                return
            for place in sorted(new):
                self.error(place)

    def neighbours(self, place: Place) -> Iterator[Place]:
        ranges = [range(max(step - 1, 0), min(step + 1, last) + 1) for step, last in zip(place, self.last_steps)]
        return itertools.product(*ranges)

    def lams(self, places: Place | list[Place]) -> Array:
        return self.highs / 10 ** (STEP * np.array(places))

    def error(self, place: Place) -> float:
        lams = self.lams(place).tolist()
        lam = lams[0] if len(lams) == 1 else tuple(lams)
        nearest = min(self.starts, key=lambda other: math.dist(other, place), default=place)
        starts = self.starts.get(nearest) or [None] * len(self.folds)
        solutions = [fold.solve(lam, start) for fold, start in zip(self.folds, starts)]
        losses = np.concatenate([fold.losses(solution) for fold, solution in zip(self.folds, solutions)])

        self.errors[place] = mean = float(self.weights @ losses)
        shares = np.bincount(self.units, self.weights * (losses - mean))
        self.standard_errors[place] = math.sqrt(shares @ shares * len(shares) / max(len(shares) - 1, 1))
        self.starts[place] = [solution.state for solution in solutions]
        worth_keeping = place, min(self.errors, key=self.errors.__getitem__)  # all of them could fill the memory
        self.starts = {kept: self.starts[kept] for kept in worth_keeping}
        self.progress.update()
        return mean

    def run(self) -> Validation:
        with tqdm(desc="choosing lam", unit=" tried", delay=QUIET_SECONDS, leave=False) as self.progress:
            self.walk()
            self.look_closer()
        places = sorted(self.errors)
        return Validation(
            lams=_as_rows(self.lams(places)),
            errors=np.array([self.errors[place] for place in places]),
            standard_errors=np.array([self.standard_errors[place] for place in places]),
            samples=self.samples,
        )


def cross_validate(problem: Refittable, seed: int = 0, *, folds: int | ArrayLike | None = None) -> Validation:
    """Walk down `problem.lam_range` until the held-out error has clearly risen, then look closely where it was low.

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

    return _Search(problem, usable, by_fold=folds is not None and np.ndim(folds) > 0).run()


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
