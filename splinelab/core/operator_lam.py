"""Choose λ for a reconstruction by generalised cross-validation, which needs no estimate of the noise.

A fit that follows each measurement closely has a small misfit, but predicts no better for it. GCV makes up for that:

    GCV(λ) = misfit / (1 − follows)²,

where `follows` is the mean derivative of a fitted value by its own measurement. Random nudges to y estimate it.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..inputs import Array
from .image_lam import vertex
from .problem import Problem

NUDGE = 4e-3  # of the data's size. A larger one would pass for noise, and a smaller one gives an unsteady derivative
NUDGED = 12_000  # measurements in all, so that few data get several nudges
MOST_NUDGES = 6
ROUGH = 4e-3  # a tolerance that is enough to rank the λ
MOST_ITERATIONS = 250  # for each of them. The next carries on from there
FIRST = 0.03  # of the largest useful λ. The walk starts high, where solving is quick and GCV is steady
STEP = 2.5  # the factor between the λ that are tried
UNSTEADY = 0.6  # if the fit follows more closely, one rise in GCV may be chance, and the walk waits for a second
SATURATED = 0.95  # if the fit follows this closely, a smaller λ changes little, and GCV is 0/0
# GCV judges the measurements, which hide some of the picture's errors: noise if the fit follows them loosely, and
# smoothing if it follows closely. So the best λ is larger than GCV's at first, and then smaller. By trial:
CORRECTION = 1.3, 0.75  # the factor when `follows` is 0, and when it is 1


def choose_operator_lam(problem: Problem[Any], with_y: Callable[[Array], Problem[Any]], seed: int) -> float:
    """`with_y` states the same problem for other data."""
    y = problem.y.reshape(len(problem.y), 1, -1)
    count = min(math.ceil(NUDGED / y.size), MOST_NUDGES)
    nudges = NUDGE * problem.scaling.scale * np.random.default_rng(seed).choice([-1, 1], (len(y), count, y.shape[2]))
    # As columns of one problem, all take the same steps. So what a rough solve leaves undone cancels between them.
    together = with_y(np.hstack([y, y + nudges]).reshape(len(y), -1))
    fit: Any = None

    def gcv(lam: float) -> tuple[float, float]:
        """Its logarithm, and `follows`."""
        nonlocal fit
        steps = together.steps(lam, fit, tol=ROUGH)
        for fit in steps:
            if fit.iterations >= MOST_ITERATIONS:
                break
        plain, nudged = np.split(fit.solution.fitted.reshape(len(y), count + 1, -1), [1], axis=1)
        follows = np.mean((nudged - plain) / nudges)
        return np.log(np.mean((plain - y) ** 2) / (1 - follows) ** 2 + np.finfo(float).tiny), follows

    lam, follows = _walk(gcv, *problem.lam_range)
    return lam * float(np.interp(follows, [0, 1], CORRECTION))


def _walk(gcv: Callable[[float], tuple[float, float]], low: float, high: float) -> tuple[float, float]:
    """Lower λ until GCV has passed its minimum or the fit saturates. If the first λ stays the best, raise it.

    Returns the best λ, and `follows` near it.
    """
    first = FIRST * high
    risks: dict[int, float] = {}
    follows: dict[int, float] = {}

    def visit(step: int) -> None:
        risks[step], follows[step] = gcv(first * STEP**step)

    def best() -> int:
        return min(risks, key=lambda step: risks[step])

    visit(0)
    while first * STEP ** min(risks) > low:
        visit(step := min(risks) - 1)
        if follows[step] > SATURATED or best() - step > (1 if follows[step] > UNSTEADY else 0):
            break
    while best() == max(risks) and first * STEP ** (max(risks) + 1) <= high:
        visit(max(risks) + 1)
    is_inside = min(risks) < best() < max(risks)
    between = vertex(*(risks[best() + step] for step in (-1, 0, 1))) if is_inside else 0
    return first * STEP ** (best() + between), follows[best()]
