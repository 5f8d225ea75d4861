"""What a few products with H tell about an inverse problem: its units, its step sizes and a place to start."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from ..inputs import Array
from .objective import norm
from .operators import Operator
from .penalties import inner

LANCZOS_STEPS = 12  # they find ‖H‖² to within a few percent, however crowded the top of the spectrum is
MARGIN = 1.05  # for those few percent
GRADIENT_STEPS = 6  # enough to find the picture's contrast, and too few to magnify much noise
LEAST_LAM = 1e-7  # for a picture of size 1. The λ that suits a noise of 1e-4 is larger
SEEN = 0.02  # of ‖H‖. If H measures constants more weakly than this, their best fit says little about the picture


class Gauge(NamedTuple):
    gain: float  # a number above ‖H‖²
    sees_constants: bool
    typical: float  # the size of the data over that of the picture, both without the best constant
    rough: Array  # a rough picture, without that constant, in units in which the data have size 1


def gauge(H: Operator, y: Array) -> Gauge:
    gain = MARGIN * _squared_norm(H)
    if not gain:
        raise ValueError("operator maps every picture to 0")
    level = H @ np.ones(H.shape[1])
    sees_constants = inner(level, level) > SEEN**2 * gain * H.shape[1]
    rest = y - np.multiply.outer(level, level @ y) / inner(level, level) if sees_constants else y
    size = np.sqrt(np.mean(rest**2))
    rough = _least_squares(H, rest / (size or 1.0))
    contrast = np.sqrt(np.mean(rough**2)) or gain**-0.5
    return Gauge(gain=gain, sees_constants=sees_constants, typical=1 / contrast, rough=rough / contrast)


def _squared_norm(H: Operator) -> float:
    """The largest eigenvalue of HᵀH, by Lanczos's method."""
    v = np.random.default_rng(0).standard_normal(H.shape[1]) + 1  # the constants are often the top, and rare by chance
    v, before = v / norm(v), 0 * v
    diagonal, beside = [], [0.0]
    for _ in range(min(LANCZOS_STEPS, H.shape[1])):
        w = H.T @ (H @ v)
        diagonal.append(inner(w, v))
        w -= diagonal[-1] * v + beside[-1] * before
        beside.append(norm(w))
        if not beside[-1]:
            break
        v, before = w / beside[-1], v
    return float(eigvalsh_tridiagonal(diagonal, beside[1:-1])[-1])


def _least_squares(H: Operator, y: Array) -> Array:
    """The first steps of conjugate gradients on HᵀHc = Hᵀy."""
    slope = direction = H.T @ y
    c = np.zeros_like(slope)
    steepness = first = inner(slope, slope)
    for _ in range(GRADIENT_STEPS):
        if steepness <= 1e-8 * first:
            break
        moved = H @ direction
        length = steepness / inner(moved, moved)
        c = c + length * direction
        slope = slope - length * (H.T @ moved)
        steepness, before = inner(slope, slope), steepness
        direction = slope + steepness / before * direction
    return c
