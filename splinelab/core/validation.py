"""Cross-validation: hold some samples out, fit the rest, and see which λ predicts them best."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from tqdm import tqdm

from ..inputs import Array, as_count
from ..solvers import Iterate, Penalty, SquaredNorm
from ..solvers.losses import Loss, Squared
from ..solvers.unpenalised import Undetermined
from .choosing import Validation
from .fit import Lam, Solution
from .folds import deal_folds, given_folds, originals, without
from .running import QUIET_SECONDS
from .series import Blur, Series
from .wild import wild_limits, without_wild_residuals

ENOUGH = 1000  # held-out samples: once that many have been judged, further folds add time but little else
PLENTY = 10_000  # below this, a second fold is worth its time: the first may miss the peak of a rare spike
STEP = 1 / 3  # of a decade, from one λ to the next
STRIDE = 3  # steps at a time, until it is known where to look
CLEAR_RISE = 1.25  # a season that is not yet fitted can lift the error by 15% before it falls
CHANCE = 5  # over √samples: how far two estimates of one variance can differ, at three standard deviations
WORTH_A_LOOK = 0.2  # of the largest merit. The neighbours of a lesser λ would hardly move the choice
MOST_KEPT = 500_000  # fitted values and coefficients, in all the fits that are kept to start from

Place = tuple[int, ...]  # for each λ, its number of steps down from the top of its range


class Refittable(Protocol):
    """What cross-validation needs of a Problem."""

    y: Array
    weights: Array
    loss: Loss
    penalty: Penalty

    @property
    def lam_ranges(self) -> list[tuple[float, float]]: ...

    def sites(self) -> Array: ...

    def reweighted(self, weights: Array) -> Self: ...

    def rough_solutions(self, lam: Lam, start: Iterate | None) -> Iterator[Solution]: ...

    def still_serves(self, solution: Solution, lam: tuple[float, ...]) -> bool: ...

    def losses(self, solution: Solution) -> Array: ...


def cross_validate(problem: Refittable, seed: int = 0, *, folds: int | ArrayLike | None = None) -> Validation:
    """Walk down `problem.lam_range` until the held-out error has clearly risen, then look closely where it was low.

    docs/defaults.md says how the folds are dealt, and how the best λ is chosen.

    Args:
        problem: Any `Problem` but a picture's. Pictures and networks have only `choose_lam`.
        seed: It deals the folds.
        folds: A count of at least 2, or a label for each entry of `problem.y`, such as its group or its block of a
            series; −1 is never held out. By default there are five, of which large data need only the first few.

    Returns:
        A `Validation`.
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
        zero = np.zeros(1)
        return Validation(
            lams=_squeezed(highs),
            errors=zero,
            standard_errors=zero,
            training_errors=zero,
            robust_errors=zero,
            samples=0,
        )

    search = _Search(problem, usable, are_given=folds is not None and np.ndim(folds) > 0)
    places = itertools.chain(search.survey(), search.closer_looks())
    for place in tqdm(places, "choosing lam", delay=QUIET_SECONDS, leave=False):
        search.judge(place)
    return search.validation()


def _held_out(problem: Refittable, folds: int | ArrayLike | None, seed: int) -> list[Array]:
    sites = problem.sites()
    if folds is None:
        dealt = deal_folds(sites, problem.y, problem.weights, seed)
        distinct = len(originals(sites[dealt[0]], problem.y[dealt[0]])[0])
        return dealt[: max(math.ceil(ENOUGH / max(distinct, 1)), 1 if distinct > PLENTY else 2)]
    if np.ndim(folds) == 0:
        count = as_count("folds", folds, 2, int(np.count_nonzero(problem.weights)))
        return deal_folds(sites, problem.y, problem.weights, seed, count)
    return given_folds(folds, problem.weights)


class _Fold:
    """The problem without some samples."""

    def __init__(self, problem: Refittable, held_out: Array) -> None:
        kept = without(problem.weights, held_out)
        self.training = problem.reweighted(kept * problem.weights.sum() / kept.sum())  # λ keeps its meaning
        self.held_out = held_out

    def solve(self, lam: Lam, start: Iterate | None) -> Solution:
        return deque(self.training.rough_solutions(lam, start), maxlen=1).pop()

    def mean(self, losses: Array) -> float:
        """Over the samples that are fitted."""
        return float(losses @ self.training.weights / self.training.weights.sum())


@dataclass(frozen=True, kw_only=True, eq=False)
class _Verdict:
    """What the folds say of one place."""

    losses: Array  # of the held-out samples
    standard_error: float
    training_error: float
    blurs: list[Blur]  # for each fold, on a series


class _Search:
    """The held-out losses at the places tried so far, and where to try next."""

    def __init__(self, problem: Refittable, folds: list[_Fold], are_given: bool) -> None:
        self.folds = folds
        lows, self.highs = np.transpose(problem.lam_ranges)
        self.last_steps = np.round(np.log10(self.highs / lows) / STEP).astype(int).tolist()
        rows = np.concatenate([fold.held_out for fold in folds])
        self.weights = problem.weights[rows] / problem.weights[rows].sum()
        self.firsts, self.original = originals(problem.sites()[rows], problem.y[rows])
        self.held_out_x = problem.sites()[rows[self.firsts], 0]  # increasing
        # The caller's blocks or groups are independent of one another, but the samples in one are not.
        fold_numbers = np.arange(len(folds)).repeat([len(fold.held_out) for fold in folds])
        self.units = fold_numbers if are_given and len(folds) > 1 else self.original
        self.are_squares = isinstance(problem.loss, Squared)
        self.is_ridge = self.are_squares and isinstance(problem.penalty, SquaredNorm)
        is_series = self.are_squares and problem.sites().shape[1] == 1 and problem.y.ndim == 1
        self.series = Series(problem.sites()[:, 0], problem.y, problem.weights) if is_series else None
        self.noise = self.series.noise_variance if self.series else 0.0
        self.verdicts: dict[Place, _Verdict] = {}
        self.foreseen: dict[Place, _Verdict] = {}  # at places that would give the same fits as one that was tried
        self.starts: dict[Place, list[Iterate]] = {}

    def survey(self) -> Iterator[Place]:
        """Stride down the range. Fine detail shows no gain until λ is small, so a plateau is no reason to stop.

        The error of a pair has ridges between its valleys, so its whole range is tried.
        """
        strides = [[*range(0, last, STRIDE), last] for last in self.last_steps]
        for place in itertools.product(*strides):
            yield place
            if len(place) == 1 and self.has_clearly_risen():
                return

    def has_clearly_risen(self) -> bool:
        """By a quarter, or on a long series by more than is left to gain."""
        found = self.validation()
        least = found.robust_errors.min()
        chance = CHANCE * least / math.sqrt(found.samples)
        left_to_gain = max(found.errors.min() - self.noise, 0) + chance
        rise = found.robust_errors[-1] - least
        return bool(rise > min((CLEAR_RISE - 1) * least, left_to_gain) and found.merits[-1] == 0)

    def closer_looks(self) -> Iterator[Place]:
        """The neighbours of every place that counts in the choice, and of the floor of every deep valley."""
        while True:
            places = sorted(self.verdicts)
            found = self.validation()
            is_near = cdist(places, places, "chebyshev") <= STRIDE
            is_floor = np.where(is_near, found.untied_errors, np.inf).argmin(axis=1) == np.arange(len(places))
            is_deep = found.robust_errors <= CLEAR_RISE * found.robust_errors.min()
            counts = (found.merits >= WORTH_A_LOOK) & (found.lams.ndim == 1)
            centres = itertools.compress(places, counts | (is_floor & is_deep))
            untried = {near for centre in centres for near in self.neighbours(centre)} - set(places)
            if not untried:
                return
            yield from sorted(untried)

    def neighbours(self, place: Place) -> Iterator[Place]:
        ranges = [range(max(step - 1, 0), min(step + 1, last) + 1) for step, last in zip(place, self.last_steps)]
        return itertools.product(*ranges)

    def lams(self, places: list[Place]) -> Array:
        return _squeezed(self.highs / 10 ** (STEP * np.array(places)))

    def judge(self, place: Place) -> None:
        if place in self.foreseen:
            self.verdicts[place] = self.foreseen[place]
            return
        (lam,) = self.lams([place])
        nearest = min(self.starts, key=lambda other: math.dist(other, place), default=place)
        starts = self.starts.get(nearest, itertools.repeat(None))
        solutions = [fold.solve(tuple(lam) if lam.ndim else lam, start) for fold, start in zip(self.folds, starts)]
        self.verdicts[place] = self.verdict(solutions)
        self.keep_as_starts(place, solutions)
        if len(place) > 1:
            self.foreseen |= dict.fromkeys(self.served_by(place, solutions), self.verdicts[place])

    def verdict(self, solutions: list[Solution]) -> _Verdict:
        judged = [(fold, fold.training.losses(solution)) for fold, solution in zip(self.folds, solutions)]
        held_out = np.concatenate([losses[fold.held_out] for fold, losses in judged])
        return _Verdict(
            losses=held_out,
            standard_error=self.standard_error(held_out),
            training_error=fmean(fold.mean(losses) for fold, losses in judged),
            blurs=[self.series.blur(losses, fold.training.weights) for fold, losses in judged] if self.series else [],
        )

    def keep_as_starts(self, place: Place, solutions: list[Solution]) -> None:
        self.starts[place] = [solution.state for solution in solutions]
        size = sum(len(solution.state.fitted) + len(solution.state.c) for solution in solutions)
        if len(self.starts) * size > MOST_KEPT:
            best = min(self.starts, key=lambda other: self.verdicts[other].losses @ self.weights)
            self.starts = {kept: self.starts[kept] for kept in (place, best)}

    def served_by(self, place: Place, solutions: list[Solution]) -> Iterator[Place]:
        """While a component is empty, its λ makes no difference. Most pairs are like that, and need no solving."""

        def is_served(other: Place) -> bool:
            (lam,) = self.lams([other])
            return all(fold.training.still_serves(each, tuple(lam)) for fold, each in zip(self.folds, solutions))

        for axis, last in enumerate(self.last_steps):
            line = [(*place[:axis], step, *place[axis + 1 :]) for step in range(last + 1)]
            yield from itertools.takewhile(is_served, line[place[axis] + 1 :])
            yield from itertools.takewhile(is_served, reversed(line[: place[axis]]))

    def standard_error(self, losses: Array) -> float:
        shares = np.bincount(self.units, self.weights * (losses - losses @ self.weights))
        return math.sqrt(shares @ shares * len(shares) / max(len(shares) - 1, 1))

    def robust_errors(self, squares: Array, places: list[Place]) -> Array:
        """The held-out errors, less what no λ could predict, plus the steps and spikes that a fit has blurred."""
        errors, limits = without_wild_residuals(squares, self.weights, self.limits_of)
        if self.series is None:
            return errors
        limits = limits[self.firsts]
        blurs = [[blur.beyond(self.held_out_x, limits) for blur in self.verdicts[place].blurs] for place in places]
        return errors + np.mean(blurs, axis=1)

    def limits_of(self, residuals: Array) -> Array:
        """Copies of a row count once."""
        return wild_limits(residuals[self.firsts], self.series is not None)[self.original]

    def validation(self) -> Validation:
        places = sorted(self.verdicts)
        verdicts = [self.verdicts[place] for place in places]
        losses = np.array([verdict.losses for verdict in verdicts])
        errors = losses @ self.weights
        return Validation(
            lams=self.lams(places),
            errors=errors,
            standard_errors=np.array([verdict.standard_error for verdict in verdicts]),
            training_errors=np.array([verdict.training_error for verdict in verdicts]),
            robust_errors=self.robust_errors(losses, places) if self.are_squares else errors,
            samples=len(self.firsts),
            is_ridge=self.is_ridge,
        )


def _squeezed(lams: Array) -> Array:
    """Rows of one λ become plain numbers."""
    return lams[:, 0] if lams.shape[1] == 1 else lams
