"""What the line through each sample's two neighbours tells about a series, before anything is fitted."""

import numpy as np

from ..inputs import Array

MEDIAN_SQUARE = 0.455  # of a Gaussian of variance 1


def noise_variance(x: Array, y: Array, weights: Array) -> float:
    """An error that no λ can beat. It takes the median, so that steps and spikes count as signal.

    That errs on the low side, which only costs time.
    """
    residuals, share = _off_the_line(x, y, weights)
    squares = residuals**2 / (1 + share**2 + (1 - share) ** 2)
    return float(np.median(squares) / MEDIAN_SQUARE) if len(squares) else 0.0


def error_of_joined_dots(x: Array, y: Array, weights: Array) -> float:
    """An error that any good fit comes near: the mean squared residual."""
    residuals, _ = _off_the_line(x, y, weights)
    return float(np.mean(residuals**2)) if len(residuals) else np.inf


def _off_the_line(x: Array, y: Array, weights: Array) -> tuple[Array, Array]:
    """The residual of each inner sample, and the share of its right neighbour in the line."""
    order = np.argsort(x)
    order = order[weights[order] > 0]
    x, y = x[order], y[order]
    spans = x[2:] - x[:-2]
    share = np.divide(x[1:-1] - x[:-2], spans, out=np.full(len(spans), 0.5), where=spans > 0)
    return y[1:-1] - (1 - share) * y[:-2] - share * y[2:], share
