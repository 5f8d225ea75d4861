"""An interior-point method for the SVM's dual: min ½αᵀQα − Σα with 0 ≤ α ≤ cap, and perhaps signsᵀα = 0."""

from collections.abc import Iterator

import numpy as np

from ...inputs import Array
from .dense import positive_solver
from .mehrotra import SIDES, Step, mehrotra

MAX_STEPS = 100


def balanced_start(cap: Array, signs: Array | None) -> Array:
    """An α well inside its box, with signsᵀα = 0."""
    if signs is None:
        return cap / 2
    totals = np.array([cap[signs < 0].sum(), cap[signs > 0].sum()])
    return cap / 2 * totals.min() / totals[(signs > 0).astype(int)]


def heading_for_zero(x: Array, s: Array, dx: Array, ds: Array) -> Array:
    """Where α more than halves in a step, and falls faster than its multiplier."""
    return dx[0] / x[0] < np.minimum(ds[0] / s[0], -0.5)


def box_qp(Q: Array, cap: Array, signs: Array | None) -> Iterator[tuple[Array, Array, float]]:
    """Yield α, a mask of the entries that are heading for 0, and the multiplier of the equality.

    Every α yielded is feasible.
    """
    alpha, offset = balanced_start(cap, signs), 0.0
    x = np.array([alpha, cap - alpha])  # the distances to both bounds, and s their multipliers
    gradient = Q @ alpha - 1
    s = np.maximum(SIDES * gradient, 0) + 0.3 * np.abs(gradient).mean() + 0.1

    def direction(target: Array | float) -> Step:
        aims = target / x
        step = solve(aims[0] - aims[1] - gradient)
        shift = 0.0 if signs is None else float(signs @ (step + x[0]) / (signs @ along_signs))
        dx = SIDES * (step - shift * along_signs)
        return dx, aims - s * dx / x - s, shift

    for _ in range(MAX_STEPS):
        solve = positive_solver(Q.copy(), (s / x).sum(axis=0))
        gradient = Q @ x[0] - 1 + (0 if signs is None else offset * signs)
        along_signs = 0 * cap if signs is None else solve(signs)
        length, (dx, ds, shift) = mehrotra(x, s, direction)
        vanishing = heading_for_zero(x, s, dx, ds)
        x, s, offset = x + length * dx, s + length * ds, offset + length * shift
        yield x[0], vanishing, offset
