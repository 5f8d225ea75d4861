"""Chapter 02."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed
from ._hints import ELEMENTWISE


@exercise
def hinge_loss(rng: Generator) -> Case:
    scores = signed(rng, count(rng))
    y = rng.choice([-1, 1], len(scores))
    shortfall = 1 - y * scores
    total = shortfall.clip(0).sum()
    slips = {
        "A sample beyond the margin earns no credit: clip at 0.": shortfall.sum(),
        "Add the losses up; do not average them.": total / len(y),
        f"np.max takes the largest entry. {ELEMENTWISE}": shortfall.max(),
    }
    return Case((scores, y), total, "The margin is the label times the score.", slips)


@exercise
def quadratic_features(rng: Generator) -> Case:
    x = signed(rng, 2)
    products = np.outer(x, x)[[0, 0, 1], [0, 1, 1]]
    slips = {
        "The mixed term appears twice in the square: share the 2 between the two points.": products,
        "Both points bring their factor, so a 2 on each makes 4.": products * [1, 2, 1],
    }
    return Case((x,), products * [1, np.sqrt(2), 1], "Multiply out (x₁z₁ + x₂z₂)².", slips)


@exercise
def kernel_ridge_weights(rng: Generator) -> Case:
    M = count(rng, 2, 4)
    features = signed(rng, M, M + 1)
    K, y, lam = features @ features.T, signed(rng, M), positive(rng)
    ridge = lam * np.eye(M)
    slips = {
        "λ goes on the diagonal only.": np.linalg.solve(K + lam, y),
        "This misfit is a plain sum, so λ is not multiplied by M.": np.linalg.solve(K + M * ridge, y),
        "That penalises ‖α‖², but the penalty is αᵀKα.": np.linalg.solve(K @ K + ridge, K @ y),
    }
    hint = "Set the gradient of ‖Kα − y‖² + λ·αᵀKα to zero."
    return Case((K, y, lam), np.linalg.solve(K + ridge, y), hint, slips)
