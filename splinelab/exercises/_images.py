"""Chapter 07."""

from collections.abc import Iterator

import numpy as np

from ._check import Case, exercise


@exercise
def psnr_8bit() -> Iterator[Case]:
    first, second = np.array([[0, 102]], np.uint8), np.array([[51, 51]], np.uint8)
    slips = {"8-bit arithmetic wraps round at 256: convert to floats first.": 10 * np.log10(255**2 / 41)}
    yield Case((first, second), 10 * np.log10(25), "Divide 255² by the mean squared error.", slips)


@exercise
def output_centres() -> Iterator[Case]:
    slips = {"Those are the pixels' left edges, so the picture would shift.": [0, 0.5, 1, 1.5]}
    yield Case((2, 2), [0.25, 0.75, 1.25, 1.75], "Both pictures cover the interval from 0 to count.", slips)
    yield Case((1, 3), [1 / 6, 0.5, 5 / 6], "Each output pixel is 1/factor wide.")


@exercise
def bias_and_variance() -> Iterator[Case]:
    fits, truth = np.array([[1.0, 0], [3, 0]]), np.array([0.0, 0])
    slips = {"Average the fits first, then square the error.": (2.5, 0.5)}
    yield Case((fits, truth), (2.0, 0.5), "Take the variance across the fits, pixel by pixel.", slips)
