"""An interior-point method for the SVM's dual: min ½αᵀQα − Σα with 0 ≤ α ≤ cap, and perhaps signsᵀα = 0."""

from collections.abc import Callable, Iterator

import numpy as np

from ..inputs import Array

SIDES = np.array([[1.0], [-1.0]])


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
    for _ in range(100):
        solve, gradient = factorise((s / x).sum(axis=0)), times_Q(x[0]) - 1
        along_signs, target = None if signs is None else solve(signs), np.zeros_like(x)
        for _ in "predict", "correct":
            step, shift = (
                solve(target[0] / x[0] - target[1] / x[1] - gradient - (0 if signs is None else offset * signs)),
                0.0,
            )
            if signs is not None and along_signs is not None:
                shift = float(signs @ (step + x[0]) / (signs @ along_signs))
                step = step - shift * along_signs
            dx = SIDES * step
            ds = (target - s * dx) / x - s
            length = -1 / min((dx / x).min() / 0.995, (ds / s).min() / 0.995, -1)
            mean = np.vdot(x, s) / x.size
            target = (np.vdot(x + length * dx, s + length * ds) / x.size / mean) ** 3 * mean - dx * ds
        vanishing = dx[0] / x[0] < np.minimum(ds[0] / s[0], -0.5)
        x, s, offset = x + length * dx, s + length * ds, offset + length * shift
        yield x[0], vanishing, offset
