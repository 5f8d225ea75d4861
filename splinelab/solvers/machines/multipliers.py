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

from ...inputs import Array
from ..base import Solver
from ..iterate import Iterate
from ..losses import Hinge
from ..objective import Objective
from ..penalties import SquaredNorm
from .newton_step import NewtonSystem, Step, newton_system, step_length

METHOD = "method of multipliers"

# Newton's method is quick while the corner is wide enough to hold the samples that will end up on the margin. So σ
# starts small, and grows. These values took the least time on the tables of benchmarks/kernels.py.
FIRST_SIGMA = 0.9  # below 1, every sample starts in the corner, and the first step is a ridge regression on the labels
FIRST_STIFFNESS = 1e4  # the most for σ·k(x, x)/ridge. A tiny λ is thus approached by way of larger ones
AFTER_SUBSET = 5.0  # σ over the mean α, to carry on with more samples
AFTER_HARD_MARGIN = 0.5  # the same, to carry on with another λ if no α is 1
AFTER_SOFT_MARGIN = 4.0  # and if they all are
GROWTH = 3.0  # from round to round
EASY_ROUND = 3  # Newton steps. After a longer round σ stays: a still narrower corner might never let the steps settle
LARGEST_SIGMA = 1e10  # σ·s then still has six digits

SUBSET_RATIO = 4  # of each subset's size to that of the one before
SMALLEST_SUBSET = 150  # samples. With fewer, a step takes no less time
SUBSET_ROUNDS = 2  # enough to see roughly where the margin is

# Aim for margins this share of `tol` above 1. A margin that is short by a rounding error pays the full hinge, which at
# a small λ can be more than `tol` of the whole objective.
OVERSHOOT = 0.2
GAP_SHARE = 0.2  # of `tol`, for the rest of the gap. The error in f is its square root, so we stop well inside
LOOSEST = 1e-2  # a larger `tol` widens the margin no further

MAX_ROUNDS = 300  # σ can grow from 1e-40 to its largest value in a third of these
MAX_STEPS = 60  # in one round. Most rounds take two or three
MAX_FAILURES = 8  # if the certificate refuses this many solutions, it is rounding that stands in the way
NEARLY_ONE = 0.99  # an α above this was 1 before the two classes were evened out
LEVEL = 1e-13  # a slope this small, for the weights that add up to it, is 0
SLACK = 1e-9  # how far rounding may take α outside [0, 1], relative to the largest α


@dataclass(frozen=True)
class Multipliers(Solver):
    """For the `Hinge` loss with `SquaredNorm` or `KernelNorm`. It solves the primal and the dual problem together."""

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("the method of multipliers", SquaredNorm, Hinge)
        search = _Search(newton_system(objective, lam), tol)
        if start is None or start.pull is None:
            for weights in _subsets(objective.weights):
                yield from search.rounds(weights, SUBSET_ROUNDS)
                search.forget_guess()
        else:
            yield from search.carry_on(start)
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
        self.largest_sigma = min(LARGEST_SIGMA, system.most_curvature)

    def carry_on(self, start: Iterate) -> Iterator[Iterate]:
        """Take over from the solution for another λ, and offer it if it may solve this problem too."""
        assert start.pull is not None
        self.c = start.c
        self.fitted = self.objective.H @ start.c
        self.guess = np.where(self.weights > 0, self.y * start.pull, 0).clip(0, 1)
        support = self.guess[self.guess > 0]
        inside = np.mean(support > NEARLY_ONE) if len(support) else 0.0
        old_ridge = start.memory
        if not inside and isinstance(old_ridge, float):  # a hard margin: f stays as it is, and α is proportional to λ
            self.guess = np.minimum(self.guess * self.system.ridge / old_ridge, 1)
            if self._is_optimal(self.guess):
                yield self.system.iterate(METHOD, self.c, self.y * self.guess, ready=True)
        self._restart(float(np.interp(inside**2, [0, 1], [AFTER_HARD_MARGIN, AFTER_SOFT_MARGIN])))

    def forget_guess(self) -> None:
        """Keep f for a larger subset, whose new samples have no guess."""
        self._restart(AFTER_SUBSET)
        self.guess = np.zeros(len(self.y))

    def _restart(self, multiple: float) -> None:
        """Set σ to a multiple of the support vectors' mean α."""
        if self.guess.any():
            self.sigma = min(multiple * self.guess[self.guess > 0].mean(), self.largest_sigma)

    def rounds(self, weights: Array, count: int) -> Iterator[Iterate]:
        """Each round minimises the rounded objective, and then updates the guess and σ."""
        self.weights = weights
        failures = 0
        for _ in range(count):
            iterate = self._minimise()
            yield iterate
            if iterate.ready:  # and yet the certificate has refused it
                failures += 1
                if failures == MAX_FAILURES:
                    return
                self.fitted = self.objective.H @ self.c  # adding up the steps has added up their rounding errors
            self.guess = self._alpha()
            if iterate.steps <= EASY_ROUND:
                self.sigma = min(GROWTH * self.sigma, self.largest_sigma)

    def _minimise(self) -> Iterate:
        """Take Newton steps until they matter less than the coming change of the guess."""
        for count in range(1, MAX_STEPS + 1):
            is_prediction = count == 1 and np.any((self.guess > 0) & (self.guess < 1))
            step = self._newton_step(self.guess if is_prediction else self._unclipped())
            length = step_length(step, self._loss_slope(step))
            self.system.took(length)
            self.c = self.c + length * step.d
            self.fitted = self.fitted + length * step.Hd
            ready = length == 1 and self._is_optimal(self.y * step.pull)
            change = self.weights @ (self._alpha() - self.guess) ** 2 / self.sigma
            if ready or (not is_prediction and step.decrement <= change):
                break
        else:  # rounding can keep the steps from settling, so let the certificate judge
            ready = self.sigma == self.largest_sigma
        c = self._centred() if ready and self.system.has_intercept else self.c
        return self.system.iterate(METHOD, c, step.pull, ready=ready, steps=count)

    def _centred(self) -> Array:
        """c, with the intercept in the middle of its best values. They are an interval if no sample is on the margin.

        As the intercept rises, the losses' slope starts at minus the weight of the second class. It gains each sample's
        weight as that sample crosses its margin.
        """
        (used,) = np.nonzero(self.weights)
        crossings = (self.y - self.fitted)[used]
        order = np.argsort(crossings)
        falling = self.weights[self.y > 0].sum()
        slopes = np.cumsum(self.weights[used][order])[:-1] - falling
        (flat,) = np.nonzero(np.abs(slopes) <= LEVEL * falling)
        c = self.c.copy()
        if len(flat):
            c[-1] += (crossings[order[flat[0]]] + crossings[order[flat[-1] + 1]]) / 2
        return c

    def _newton_step(self, place: Array) -> Step:
        """Suppose that each sample stays on the piece of the rounded hinge where α = clip(place, 0, 1) is.

        A new guess and σ throw most samples out of the corner for a moment, so at first the guess is the better place.
        """
        used = self.weights > 0
        in_corner = used & (place > 0) & (place < 1)
        alpha = np.where(in_corner, self._unclipped(), place.clip(0, 1))
        alpha[~used] = 0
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
        gap = outside + inside  # the duality gap, but for the overshoot
        return bool(gap <= GAP_SHARE * self.tol * value)
