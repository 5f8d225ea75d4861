"""An interior-point method for the SVM's dual: min ½αᵀQα − Σα with 0 ≤ α ≤ cap, and perhaps signsᵀα = 0."""

from collections.abc import Callable, Iterator

import numpy as np

from ..inputs import Array
from .mehrotra import SIDES, Step, mehrotra


def box_qp(
    times_Q: Callable[[Array], Array],
    factorise: Callable[[Array], Callable[[Array], Array]],
    cap: Array,
    signs: Array | None,
) -> Iterator[tuple[Array, Array, float]]:
    """Yield α, a mask of the entries that are heading for 0, and the multiplier of the equality.

    factorise(d) returns a function that solves with Q + diag(d). Every α yielded is feasible.
    """
    alpha, offset = cap / 2, 0.0
    if signs is not None:
        totals = np.array([cap[signs < 0].sum(), cap[signs > 0].sum()])
        alpha = alpha * totals.min() / totals[(signs > 0).astype(int)]
    x = np.array([alpha, cap - alpha])  # the distances to both bounds, and s their multipliers
    gradient = times_Q(alpha) - 1
    s = np.maximum(SIDES * gradient, 0) + 0.3 * np.abs(gradient).mean() + 0.1

    def direction(target: Array | float) -> Step:
        aims = target / x
        step = solve(aims[0] - aims[1] - gradient)
        shift = 0.0 if signs is None else float(signs @ (step + x[0]) / (signs @ along_signs))
        dx = SIDES * (step - shift * along_signs)
        return dx, aims - s * dx / x - s, shift

    for _ in range(100):
        solve = factorise((s / x).sum(axis=0))
        gradient = times_Q(x[0]) - 1 + (0 if signs is None else offset * signs)
        along_signs = 0 * cap if signs is None else solve(signs)
        length, (dx, ds, shift) = mehrotra(x, s, direction)
        vanishing = dx[0] / x[0] < np.minimum(ds[0] / s[0], -0.5)
        x, s, offset = x + length * dx, s + length * ds, offset + length * shift
        yield x[0], vanishing, offset
