"""What each sample's neighbours tell about a series: how noisy it is, and which of its swings are real."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from ..inputs import Array

MEDIAN_SQUARE = 0.455  # of a Gaussian of variance 1
WINDOW = 5  # distinct x. Two outliers can be neighbours by chance
WORST = 50  # residuals are kept of each fit. Where more are wild, the held-out samples show it too


class Blur(NamedTuple):
    """The worst squared residuals of a fit at its own samples, other than those of outliers.

    Held-out samples say little about a tall step or a narrow spike, as no fit predicts those. These residuals do.
    """

    x: Array
    squares: Array
    shares: Array  # of the total weight

    def beyond(self, x: Array, limits: Array) -> float:
        """What is left of them beyond the limits, which are given at these increasing x."""
        return float(self.shares @ np.maximum(self.squares - np.interp(self.x, x, limits) ** 2, 0))


class Series:
    def __init__(self, x: Array, y: Array, weights: Array) -> None:
        order = np.argsort(x)
        self.rows = order[weights[order] > 0]
        self.unsorted_x = x
        self.x = x[self.rows]
        self.y = y[self.rows]

    @property
    def noise_variance(self) -> float:
        """An error that no λ can beat. It takes the median, so that steps and spikes count as signal.

        That errs on the low side, which only costs time.
        """
        residuals, share = self._off_the_line()
        squares = residuals**2 / (1 + share**2 + (1 - share) ** 2)
        return float(np.median(squares) / MEDIAN_SQUARE) if len(squares) else 0.0

    @property
    def error_of_joined_dots(self) -> float:
        """An error that any good fit comes near."""
        residuals, _ = self._off_the_line()
        return float(np.mean(residuals**2)) if len(residuals) else np.inf

    def blur(self, squares: Array, weights: Array) -> Blur:
        """From a fit's squared residuals, and the weights that it was made with."""
        squares = np.where(self._is_backed & (weights > 0), squares, 0)
        place = max(len(squares) - WORST, 0)
        least = np.partition(squares, place)[place]
        worst = np.flatnonzero(squares > least)
        return Blur(self.unsorted_x[worst], squares[worst], weights[worst] / weights.sum())

    @cached_property
    def _is_backed(self) -> Array:
        """False for outliers. The running median stays near a step or a peak, but a lone sample is far from it."""
        place = np.cumsum(np.append(0, np.diff(self.x) > 0))
        means = np.bincount(place, self.y) / np.bincount(place)
        median = median_filter(means, WINDOW, mode="mirror")
        swing = maximum_filter1d(means, WINDOW) - minimum_filter1d(means, WINDOW)
        is_backed = np.zeros(len(self.unsorted_x), bool)
        is_backed[self.rows] = np.abs(self.y - median[place]) <= swing[place] / 2
        return is_backed

    def _off_the_line(self) -> tuple[Array, Array]:
        """Each inner sample's residual from the line through its neighbours, and the right one's share in that."""
        x, y = self.x, self.y
        spans = x[2:] - x[:-2]
        share = np.divide(x[1:-1] - x[:-2], spans, out=np.full(len(spans), 0.5), where=spans > 0)
        return y[1:-1] - (1 - share) * y[:-2] - share * y[2:], share
