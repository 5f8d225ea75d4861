"""Chapter 07."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, signed


@exercise
def psnr_8bit(rng: Generator) -> Case:
    first, second = rng.integers(0, 256, (2, 2, count(rng, 3, 4)), dtype=np.uint8)
    squared = np.mean((first / 255 - second / 255) ** 2)
    wrapped = np.mean((first - second) ** 2) / 255**2
    slips = {
        "8-bit arithmetic wraps round at 256: convert to floats first.": -10 * np.log10(wrapped),
        "Convert to floats before subtracting, or the difference wraps round.": (
            -10 * np.log10(np.mean(((first - second) / 255) ** 2))
        ),
        "Decibels use the logarithm to base 10.": -10 * np.log(squared),
        "White is 255 here, not 1.": -10 * np.log10(255**2 * squared),
    }
    return Case((first, second), -10 * np.log10(squared), "Divide 255² by the mean squared error.", slips)


@exercise
def output_centres(rng: Generator) -> Case:
    pixels, factor = count(rng, 1, 4), count(rng, 2, 4)
    edges = np.linspace(0, pixels, pixels * factor + 1)
    slips = {"Those are the pixels' left edges, so the picture would shift.": edges[:-1]}
    hint = "Both pictures cover the interval from 0 to count, and each output pixel is 1/factor wide."
    return Case((pixels, factor), (edges[:-1] + edges[1:]) / 2, hint, slips)


@exercise
def bias_and_variance(rng: Generator) -> Case:
    fits = signed(rng, count(rng, 2, 4), count(rng, 2, 4))
    truth = signed(rng, fits.shape[1])
    total = np.mean((fits - truth) ** 2)
    variance = np.mean((fits - fits.mean(axis=0)) ** 2)
    slips = {
        "Average the fits first, then square the error.": (total, variance),
        "Divide by the number of fits, not by one less.": (total - variance, fits.var(axis=0, ddof=1).mean()),
        "Take the variance across the fits only, with axis=0.": (total - variance, fits.var()),
    }
    return Case((fits, truth), (total - variance, variance), "Work pixel by pixel, and average last.", slips)
