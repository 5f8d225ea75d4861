"""One step of Newton's method on Σ weights·loss(Hc, y) + (ridge/2)·‖f‖², for features or for a kernel.

Near z = Hc, each sample's loss is a parabola with the slope −pull and some curvature. With parabolas for losses the
problem is a weighted ridge regression, and the Newton step d goes to its solution. There each sample pulls with

    pull − curvature·Hd,

and those pulls balance the penalty exactly. So they are also a dual point for the certificate.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from ...inputs import Array
from ..algebra.dense import positive_solver
from ..iterate import Iterate
from ..objective import Objective
from ..operators import Leading, as_dense
from ..penalties import SquaredNorm
from .kernel_norm import Gram, KernelNorm
from .kernel_system import KernelSystem

# A smaller ridge, 0 included, is raised to this fraction of the features' mean square.
FEATURE_RESOLUTION = 1e-14  # of the smallest feature
KERNEL_RESOLUTION = 1e-11  # of the kernel: f is a sum of terms of size 1/ridge, and keeps five digits when they cancel
BLUR_AT_THE_FLOOR = 1e-4  # so f is sure to this much
SYSTEM_RESOLUTION = 1e-14  # of the kernel: the least that counts on the diagonal of K
ROOM_FOR_ROUNDING = 1e-6  # of the kernel. Below this ridge, a product that is carried from step to step drifts too far

ARRIVED = 1e-15  # a relative change this small is rounding. Dropping it keeps the products with K sparse
STEP_ACCURACY = 0.3  # a step with this relative error still leads downhill
UNKNOWNS_PER_PRODUCT = 12  # factorising a kernel system costs as much as one product with it for every 12 unknowns
FLAT = 1e-3  # a slope that has fallen to this fraction of its first value counts as 0
HARMLESS = 1e-4  # a change in the scores, which are of size 1
LONGEST = 2.0**40  # times the Newton step. It only ends the search along a line where the objective has no minimum


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    d: Array
    Hd: Array
    pull: Array  # at the end of the step, if the parabolas are right
    penalty_slope: float  # along the step the penalty is a parabola too
    penalty_curvature: float
    decrement: float  # twice the fall in the objective that the parabolas promise


class NewtonSystem(ABC):
    """It takes the weights with each step, so that a solver can start on some of the samples."""

    ridge: float
    size: float  # the mean of k(x, x), or of ‖x‖²
    most_curvature = np.inf  # beyond it, the ridge is lost in the rounding of the system
    blur = 0.0  # the rounding in f, where that is large

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.penalised = objective.L.shape[0]  # so many entries of c. One more is the intercept
        self.has_intercept = objective.H.shape[1] > self.penalised

    @abstractmethod
    def step(self, c: Array, weights: Array, pull: Array, curvature: Array) -> Step: ...

    def took(self, length: float) -> None:  # noqa: B027
        """Learn how much of the last step was taken, if that saves work in the next."""

    @abstractmethod
    def penalty(self, c: Array, fitted: Array) -> float:
        """(ridge/2)·‖f‖²."""

    @abstractmethod
    def dual(self, forces: Array) -> Array:
        """The multipliers of Lc that balance these weighted pulls."""

    def iterate(self, method: str, c: Array, pull: Array, *, ready: bool, steps: int = 1) -> Iterate:
        """With a classifier's pulls made into a dual point: possible ones, that leave the intercept at rest."""
        objective = self.objective
        pull = objective.loss.possible(pull, objective.y)
        if self.has_intercept:
            pull = _evened_out(pull, objective.weights)
        dual = self.dual(objective.weighted(pull))
        u = c[: self.penalised]
        return Iterate(
            method=method,
            c=c,
            jumps=u,
            dual=dual,
            pull=pull,
            balanced=True,
            ready=ready,
            steps=steps,
            memory=self.ridge,
        )


class ByFeatures(NewtonSystem):
    """An unknown for each column of H:

    (Hᵀ·diag(weights·curvature)·H + ridge·LᵀL)·d = Hᵀ(weights·pull) − ridge·LᵀLc.
    """

    def __init__(self, objective: Objective, ridge: float) -> None:
        super().__init__(objective)
        self.H = objective.remember("dense H", lambda: as_dense(objective.H))
        self.columns = self.H[:, : self.penalised]
        self.size, smallest = objective.remember("feature sizes", self._sizes)
        self.ridge = max(ridge, FEATURE_RESOLUTION * smallest)
        self.diagonal = objective.Lt @ np.full(self.penalised, self.ridge)

    def _sizes(self) -> tuple[float, float]:
        """The mean of ‖x‖², and the least that any feature varies, as a mean square."""
        fractions = self.objective.weights / self.objective.weights.sum()
        spreads = fractions @ (self.columns - self.columns[fractions.argmax()]) ** 2
        size = np.sum(fractions @ self.columns**2) or 1.0
        return size, spreads[spreads > 0].min(initial=size)

    def step(self, c: Array, weights: Array, pull: Array, curvature: Array) -> Step:
        stiffness = weights * curvature
        (curved,) = np.nonzero(stiffness > 0)
        rows = np.sqrt(stiffness[curved, None]) * self.H[curved]
        downhill = (weights * pull) @ self.H - self.diagonal * c
        d = positive_solver(rows.T @ rows, self.diagonal)(downhill)
        Hd = self.H @ d
        held = self.diagonal * d
        return Step(
            d=d,
            Hd=Hd,
            pull=pull - curvature * Hd,
            penalty_slope=held @ c,
            penalty_curvature=held @ d,
            decrement=downhill @ d,
        )

    def penalty(self, c: Array, fitted: Array) -> float:
        return float(self.diagonal @ c**2 / 2)

    def dual(self, forces: Array) -> Array:
        return forces @ self.columns


class ByKernel(NewtonSystem):
    """An unknown for each centre that has curvature. With c = (a, b) and d = (Δa, Δb), the pulls balance if

        ridge·(a + Δa) = weights·(pull − curvature·(KΔa + Δb)),    Σ(a + Δa) = 0.

    Where the curvature is 0 this gives Δa at once. The other rows, divided by weights·curvature, are a KernelSystem.
    """

    def __init__(self, objective: Objective, K: Gram, ridge: float) -> None:
        super().__init__(objective)
        self.K = K
        self.size = K.pool(objective.weights) @ K.diagonal / objective.weights.sum()
        self.ridge = max(ridge, KERNEL_RESOLUTION * self.size)
        self.most_curvature = self.ridge / (SYSTEM_RESOLUTION * self.size)
        self.blur = BLUR_AT_THE_FLOOR if self.ridge > ridge else 0.0
        self._known = self._K_known = np.zeros(self.penalised)  # of the last step: what is still to be taken

    def step(self, c: Array, weights: Array, pull: Array, curvature: Array) -> Step:
        K = self.K
        a = c[: self.penalised]
        forces = K.pool(weights * pull)
        stiffness = K.pool(weights * curvature)
        (curved,) = np.nonzero(stiffness > 0)

        known = forces / self.ridge - a
        known[curved] = 0
        known, K_known = self._with_product(known, rounding=ARRIVED * np.abs(forces) / self.ridge)
        excess = forces[curved] - self.ridge * a[curved]
        system = KernelSystem(
            K.block(curved),
            weights=stiffness[curved],
            targets=excess / stiffness[curved] - K_known[curved],
            total=-np.sum(a + known) if self.has_intercept else None,
        )
        solution = system.roughly(self.ridge, STEP_ACCURACY, len(curved) // UNKNOWNS_PER_PRODUCT)
        solved = np.zeros(len(a))
        solved[curved] = solution[: len(curved)]
        delta_b = solution[len(curved) :]

        delta_a = known + solved
        K_delta = K_known + K @ solved
        Hd = K_delta[K.centre_of] + delta_b.sum()
        penalty_curvature = self.ridge * max(K_delta @ delta_a, 0.0)
        # The pulls are read off a + Δa, and not off Hd, whose rounding errors a large curvature would magnify.
        moved = np.zeros(len(a))
        moved[curved] = (excess - self.ridge * solved[curved]) / stiffness[curved]
        return Step(
            d=np.concatenate([delta_a, delta_b]),
            Hd=Hd,
            pull=pull - curvature * moved[K.centre_of],
            penalty_slope=self.ridge * (K_delta @ a),
            penalty_curvature=penalty_curvature,
            decrement=(weights * curvature) @ Hd**2 + penalty_curvature,
        )

    def _with_product(self, known: Array, rounding: Array) -> tuple[Array, Array]:
        """Most of `known` is what the last step left undone, so only a few rows of K need to be read."""
        is_new = np.abs(known - self._known) > rounding
        known = np.where(is_new, known, self._known)
        self._K_known = self._K_known + self.K @ (known - self._known)
        self._known = known
        return known, self._K_known

    def took(self, length: float) -> None:
        kept = 1 - length if self.ridge > ROOM_FOR_ROUNDING * self.size else 0.0
        self._known = kept * self._known
        self._K_known = kept * self._K_known

    def penalty(self, c: Array, fitted: Array) -> float:
        """aᵀKa, from the values of f that are known already."""
        Ka = np.empty(self.penalised)
        Ka[self.K.centre_of] = fitted - c[self.penalised :].sum()
        return float(self.ridge * (c[: self.penalised] @ Ka) / 2)

    def dual(self, forces: Array) -> Array:
        return self.K.pool(forces)


def newton_system(objective: Objective, lam: float) -> NewtonSystem:
    penalty = objective.penalty
    assert isinstance(penalty, SquaredNorm)
    ridge = 2 * lam * penalty.factor
    if isinstance(penalty, KernelNorm):
        return ByKernel(objective, penalty.K, ridge)
    if not isinstance(objective.L, Leading) or objective.H.shape[1] > objective.L.shape[0] + 1:
        raise ValueError("L must be left out for Newton's method, or be a Leading that frees only an intercept")
    return ByFeatures(objective, ridge)


def step_length(step: Step, loss_slope: Callable[[float], float]) -> float:
    """The t that minimises the objective at c + t·d, or 1 if that is as good. loss_slope(t) is the losses' slope.

    A step that leads uphill is not taken, unless it is so short that its slope is only rounding.
    """

    def slope(t: float) -> float:
        return loss_slope(t) + step.penalty_slope + t * step.penalty_curvature

    first = slope(0.0)
    if first >= 0:
        return 1.0 if np.abs(step.Hd).max() < HARMLESS else 0.0
    t = 1.0
    while (last := slope(t)) < first / 2 and t < LONGEST:
        t *= 2
    if last <= -FLAT * first:
        return t
    return brentq(slope, 0.0, t, xtol=np.finfo(float).tiny, rtol=FLAT, maxiter=200, disp=False)


def _evened_out(pull: Array, weights: Array) -> Array:
    """Weaken the side that pulls harder, until the two cancel."""
    up = weights @ np.maximum(pull, 0)
    down = weights @ np.maximum(-pull, 0)
    if up > down:
        return np.where(pull > 0, pull * (down / up), pull)
    return np.where(pull < 0, pull * (up / down), pull) if down > up else pull
