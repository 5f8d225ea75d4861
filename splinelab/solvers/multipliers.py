"""The method of multipliers for the support vector machine, with Newton's method inside.

With the shortfall s = 1 − y·f(x), the hinge is the largest α·s over 0 ≤ α ≤ 1. At the optimum these α solve the dual
problem. Charge (α − guess)²/2σ for leaving a guess, and the best α becomes

    α = clip(guess + σ·s, 0, 1),

which rounds off the hinge's corner. Newton's method minimises the rounded objective, and its α is the next guess. The
guesses converge for any σ, and faster as σ grows. Only the samples with 0 < α < 1 have any curvature. They are near
the margin and usually few, so each Newton step is a small system.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .base import Solver
from .iterate import Iterate
from .losses import Hinge
from .newton_step import NewtonSystem, Step, newton_system, step_length
from .objective import Objective
from .penalties import SquaredNorm

# Newton's method is quick while the corner is wide enough to hold the samples that will end up on the margin.
FIRST_SIGMA = 0.9  # below 1, every sample starts in the corner, and the first step is a ridge regression on the labels
FIRST_STIFFNESS = 1e4  # the most for σ·k(x, x)/ridge. A tiny λ is thus approached by way of larger ones
AFTER_SUBSET = 5.0  # σ over the mean α, to carry on with more samples
AFTER_OTHER_LAM = 0.3  # the same, to carry on with another λ
GROWTH = 3.0  # of σ from round to round
LARGEST_SIGMA = 1e10  # σ·s then still has six digits

SMALLEST_SUBSET = 150  # samples. With fewer, a step takes no less time
SUBSET_RATIO = 4
SUBSET_ROUNDS = 2

# Aim for margins this share of `tol` above 1. A margin that is short by a rounding error pays the full hinge, which at
# a small λ can be more than `tol` of the whole objective.
OVERSHOOT = 0.2
LOOSEST = 1e-2  # a larger `tol` widens the margin no further

MAX_ROUNDS = 120
MAX_CLAIMS = 8  # if the certificate refuses this many solutions, it is rounding that stands in the way
MAX_STEPS = 60  # in one round
SLACK = 1e-9  # how far rounding may take α outside [0, 1], relative to the largest α


@dataclass(frozen=True)
class Multipliers(Solver):
    """For the hinge loss with a squared penalty. It solves the primal and the dual problem together."""

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("the method of multipliers", SquaredNorm, Hinge)
        search = _Search(newton_system(objective, lam), tol)
        if start is None or start.pull is None:
            for weights in _subsets(objective.weights):
                yield from search.rounds(weights, SUBSET_ROUNDS)
                search.forget_guess()
        else:
            search.carry_on(start)
        yield from search.rounds(objective.weights, MAX_ROUNDS)


def _subsets(weights: Array) -> Iterator[Array]:
    """Weights for growing random subsets. Each shows roughly where the margin is, so the next can ignore the rest."""
    (used,) = np.nonzero(weights)
    sizes = []
    size = len(used)
    while (size := size // SUBSET_RATIO) >= SMALLEST_SUBSET:
        sizes.append(size)
    order = np.random.default_rng(0).permutation(used) if sizes else used
    for size in reversed(sizes):
        subset = np.zeros(len(weights))
        subset[order[:size]] = weights[order[:size]]
        yield subset


class _Search:
    """The state of the method: c, the guess and σ."""

    def __init__(self, system: NewtonSystem, tol: float) -> None:
        self.system = system
        self.objective = system.objective
        self.y = system.objective.y
        self.tol = tol
        self.aim = 1 + OVERSHOOT * min(tol, LOOSEST) + system.blur
        self.weights = self.objective.weights
        self.c = np.zeros(self.objective.H.shape[1])
        self.fitted = np.zeros(len(self.y))
        self.guess = np.zeros(len(self.y))
        self.sigma = min(FIRST_SIGMA, FIRST_STIFFNESS * system.ridge / system.size)

    def carry_on(self, start: Iterate) -> None:
        assert start.pull is not None
        self.c = start.c
        self.guess = np.where(self.weights > 0, self.y * start.pull, 0).clip(0, 1)
        if isinstance(start.memory, float) and self.guess.max() < 1 - SLACK:  # a hard margin: α is proportional to λ
            self.guess = np.minimum(self.guess * self.system.ridge / start.memory, 1)
        self.sigma = AFTER_OTHER_LAM * self._mean_alpha()

    def forget_guess(self) -> None:
        self.sigma = AFTER_SUBSET * self._mean_alpha()
        self.guess = np.zeros(len(self.y))

    def _mean_alpha(self) -> float:
        return float(self.guess[self.guess > 0].mean()) if self.guess.any() else 1.0

    def rounds(self, weights: Array, count: int) -> Iterator[Iterate]:
        self.weights = weights
        claims = 0
        for _ in range(count):
            iterate = self._minimise()
            yield iterate
            if iterate.ready and (claims := claims + 1) == MAX_CLAIMS:
                return
            self.guess = self._alpha()
            self.sigma = min(GROWTH * self.sigma, LARGEST_SIGMA, self.system.most_curvature)

    def _minimise(self) -> Iterate:
        """Take Newton steps until they matter less than the coming change of the guess."""
        self.fitted = self.objective.H @ self.c  # afresh, as adding up the steps also adds up their rounding errors
        for count in range(1, MAX_STEPS + 1):
            is_prediction = count == 1 and np.any((self.guess > 0) & (self.guess < 1))
            step = self._newton_step(self.guess if is_prediction else self._unclipped())
            length = step_length(step, self._loss_slope(step), if_uphill=0.0 if is_prediction else 1.0)
            self.c = self.c + length * step.d
            self.fitted = self.fitted + length * step.Hd
            ready = length == 1 and self._is_optimal(self.y * step.pull)
            change = self.weights @ (self._alpha() - self.guess) ** 2 / self.sigma
            if ready or (not is_prediction and step.decrement <= change):
                break
        return self.system.iterate("multipliers", self.c, step.pull, ready=ready, steps=count)

    def _newton_step(self, place: Array) -> Step:
        """Suppose that each sample stays on the piece of the rounded hinge where α = clip(place, 0, 1) is.

        A new guess and σ throw most samples out of the corner for a moment, so at first the guess is the better place.
        """
        used = self.weights > 0
        in_corner = used & (place > 0) & (place < 1)
        alpha = np.where(in_corner, self._unclipped(), used & (place >= 1))
        curvature = np.where(in_corner, self.sigma, 0.0)
        if not in_corner.any():  # nothing would hold the intercept, so lend the nearest sample some curvature
            distances = np.where(used, np.abs(place - 0.5), np.inf)
            curvature[distances.argmin()] = self.sigma
        return self.system.step(self.c, self.weights, self.y * alpha, curvature)

    def _loss_slope(self, step: Step) -> Callable[[float], float]:
        """The slope of the rounded losses at c + t·d, as a function of t."""
        unclipped = self._unclipped()
        gain = self.y * step.Hd  # of each sample's margin
        weighted_gain = self.weights * gain
        fall = self.sigma * gain  # of its α
        return lambda t: -float(weighted_gain @ (unclipped - t * fall).clip(0, 1))

    def _unclipped(self) -> Array:
        return self.guess + self.sigma * (self.aim - self.y * self.fitted)

    def _alpha(self) -> Array:
        return np.where(self.weights > 0, self._unclipped().clip(0, 1), 0.0)

    def _is_optimal(self, alpha: Array) -> bool:
        """α balances the penalty. It must also lie in [0, 1], be 0 outside the margin, and be 1 inside it."""
        slack = SLACK * alpha.max()
        if self.weights is not self.objective.weights or alpha.min() < -slack or alpha.max() > 1 + slack:
            return False
        margins = self.y * self.fitted
        hinge = np.maximum(1 - margins, 0)
        outside = self.weights @ (alpha * np.maximum(margins - self.aim, 0))
        inside = self.weights @ ((1 - alpha) * hinge)
        value = self.weights @ hinge + self.system.penalty(self.c, self.fitted)
        return bool(outside + inside <= self.tol / 2 * value)  # their sum is the duality gap, but for the overshoot
