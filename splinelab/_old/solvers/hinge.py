"""An interior-point method for the SVM's primal: min Σ cap·(1 − Aw)₊ + ½Σ ridge·w².

With the shortfalls ξ ≥ 0, the surpluses t = Aw − 1 + ξ ≥ 0 and the multipliers α, the optimum has

    ridge·w = Aᵀα,    α·t = 0,    (cap − α)·ξ = 0.

w is an unknown of its own. Recovering it as Aᵀα/ridge would lose every digit for a feature in large units.
"""

from collections.abc import Iterator

import numpy as np

from ...inputs import Array
from .box_qp import MAX_STEPS, balanced_start, heading_for_zero
from .dense import positive_solver
from .mehrotra import SIDES, Step, mehrotra

BALANCED = 1e-9  # a sum this small, for the size of its terms, is 0 as far as the method can tell


def hinge_path(A: Array, ridge: Array, cap: Array, signs: Array | None) -> Iterator[tuple[Array, Array, Array]]:
    """Yield w, α and a mask of the α that are heading for 0. An intercept is a column `signs` with a ridge of 0."""
    w = np.zeros(A.shape[1])
    alpha = balanced_start(cap, signs)
    x = np.array([alpha, cap - alpha])
    s = np.array([[1.0], [2.0]]).repeat(len(A), axis=1)  # t and ξ, which agree with w = 0

    def direction(target: Array | float) -> Step:
        aims = target / x
        wanted = aims[0] - aims[1] + 1 - A @ w  # A·dw + stiffness·dα must be this
        dw = solve((x[0] + wanted / stiffness) @ A - ridge * w)
        dalpha = (wanted - A @ dw) / stiffness
        correction = solve((x[0] + dalpha) @ A - ridge * (w + dw))  # dividing by a tiny stiffness has cost digits
        dx = SIDES * (dalpha - A @ correction / stiffness)
        return dx, aims - s * dx / x - s, dw + correction

    for _ in range(MAX_STEPS):
        stiffness = (s / x).sum(axis=0)
        solve = positive_solver((A.T / stiffness) @ A, ridge)
        length, (dx, ds, dw) = mehrotra(x, s, direction)
        vanishing = heading_for_zero(x, s, dx, ds)
        x = x + length * dx
        s = s + length * ds
        w = w + length * dw
        yield w, x[0], vanishing


def hinge_bound(A: Array, alpha: Array, w: Array, lam: float) -> float:
    """A lower bound on Σ cap·(1 − Aw)₊ + λ‖w‖²/2, from a feasible α: the dual's value Σα − ‖Aᵀα‖²/2λ.

    Shrinking α keeps it feasible, so we take the best multiple. As λ nears 0 the rounding in Aᵀα swamps that bound.
    Aᵀα should then be 0, and we charge twice the size of each weight for each unit by which it is not.
    """
    pull, total = alpha @ A, alpha.sum()
    shrink = min(lam * total / (pull @ pull), 1) if pull.any() else 1
    exact = shrink * total - shrink**2 * (pull @ pull) / (2 * lam) if lam else 0.0
    balanced = np.all(np.abs(pull) <= BALANCED * (alpha @ np.abs(A)))
    return float(max(exact, total - 2 * np.abs(pull) @ np.abs(w) if balanced else 0))
