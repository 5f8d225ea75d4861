"""A grid, laid on a larger one whose opposite sides are joined. There LᵀL is a convolution, which an FFT can undo."""

import math
from typing import NamedTuple

import numpy as np
from scipy.fft import next_fast_len

from ..inputs import Array

GAP = 0.1  # of the longer side. Across a narrower gap, the grid's opposite rims would hold each other back
LEAST_GAP = 4  # entries


class Torus(NamedTuple):
    """Put c at `places` and anything elsewhere. Then ‖Lc‖² is at most Σ symbol·|FFT|², for a unitary FFT."""

    shape: tuple[int, int]
    places: Array  # (copies, unknowns): where each unknown goes, counting row by row
    symbol: Array  # at the frequencies of rfft2


def padded(grid: tuple[int, int]) -> tuple[int, int]:
    gap = int(GAP * max(grid))
    least = np.add(grid, np.clip(grid, LEAST_GAP, max(gap, LEAST_GAP)))
    rows, columns = (4 * next_fast_len(math.ceil(count / 4)) for count in least)  # FFTs are quickest at such lengths
    return rows, columns


def frequencies(shape: tuple[int, int]) -> tuple[Array, Array]:
    """Down and across, in radians for each step."""
    return 2 * np.pi * np.fft.fftfreq(shape[0])[:, None], 2 * np.pi * np.fft.rfftfreq(shape[1])


def difference_power(frequency: Array) -> Array:
    """|1 − exp(iω)|²: the factor by which a difference multiplies a wave's energy."""
    return 4 * np.sin(frequency / 2) ** 2
