"""Newton's method for logistic regression, also known as iteratively reweighted least squares."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...inputs import Array
from ..base import Solver
from ..iterate import Iterate
from ..losses import Logistic
from ..objective import Objective
from ..penalties import SquaredNorm
from .newton_step import newton_system, step_length

MAX_STEPS = 200  # separable classes take about three for each decade by which λ falls, and others ten in all
LEAST_CURVATURE = 1e-200  # far from the boundary the true one underflows to 0, which would leave the intercept loose


@dataclass(frozen=True)
class Newton(Solver):
    """Newton's method, for the `Logistic` loss with `SquaredNorm` or `KernelNorm`."""

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        objective.require("Newton's method", SquaredNorm, Logistic)
        system = newton_system(objective, lam)
        loss = Logistic()
        c = np.zeros(objective.H.shape[1]) if start is None else start.c
        for _ in range(MAX_STEPS):
            fitted = objective.H @ c
            value = objective.total(loss.value(fitted, objective.y)) + system.penalty(c, fitted)
            curvature = np.maximum(loss.curvature(fitted), LEAST_CURVATURE)
            step = system.step(c, objective.weights, loss.pull(fitted, objective.y), curvature)
            length = step_length(step, partial(_loss_slope, objective, fitted, step.Hd))
            system.took(length)
            c = c + length * step.d

            # The parabolas promised half of this. If that was little, the step has made c accurate too.
            yield system.iterate("Newton", c, step.pull, ready=step.decrement <= tol * value)


def _loss_slope(objective: Objective, fitted: Array, Hd: Array, t: float) -> float:
    return -objective.total(objective.loss.pull(fitted + t * Hd, objective.y) * Hd)
