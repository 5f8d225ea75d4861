"""Choose a kernel and its widths for the data, by their evidence.

Kernel ridge gives the most probable f if y is Gaussian, with the covariance s·C, where C = K + λ/weights. The first
term is that of f, and the second that of the noise. The *evidence* is how probable this makes the M values seen:

    −2·ln(evidence) = yᵀC⁻¹y/s + M·ln s + ln det C + a constant.

We call this the surprise. It holds no sample out, so an isolated one cannot sway it. The best s is yᵀC⁻¹y/M, and one
eigendecomposition of K serves every λ.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from ..inputs import Array
from .kernels import Kernel, spread

RIDGES = np.geomspace(1e-8, 1, 25)  # the λ that are tried, over the trace of K. Cross-validation reaches them all
FEWEST = 4  # distinct samples. With fewer, all kernels explain them equally well
THINNED = 300  # samples from all over the data, which show its broad shape. Their K takes 3 ms to decompose
PATCH = 100  # neighbouring samples at most, which show the detail that thinning hides
WIDEST = 4  # times the spread of the samples. A wider kernel is a polynomial in all but name
LABEL_NOISE = 0.15  # of their variance. Only the sign of a label matters, so f need not follow the jump between two
ALIKE = 1.5  # columns whose sizes are within this factor gain nothing from widths of their own
CLEARLY = 6  # less surprise by this much is 20 times the evidence, which chance seldom gives


class Evidence:
    """Judges kernels on the distinct samples, each with the mean of its y and the sum of its weights.

    A large K is slow to decompose. So many samples are judged in small groups, as if those were independent.
    """

    def __init__(self, X: Array, y: Array, weights: Array, *, intercept: bool, labels: bool, seed: int) -> None:
        used = weights > 0
        self.X, place_of = np.unique(X[used], axis=0, return_inverse=True)
        totals = np.bincount(place_of.ravel(), weights[used])
        y = y[used] - intercept * np.median(y[used])
        self.y = np.bincount(place_of.ravel(), weights[used] * y / (np.abs(y).max() or 1.0)) / totals
        self.weights = totals / totals.mean()
        self.least_noise = LABEL_NOISE * spread(self.y[:, None], self.weights) ** 2 if labels else 0.0
        self.intercept = intercept
        self.units = column_units(self.X)
        rows = np.arange(len(self.X))
        if len(rows) <= THINNED:
            self.groups = [rows]
        else:
            thinned = np.random.default_rng(seed).choice(rows, THINNED, replace=False)
            self.groups = [thinned, *patches(self.X / self.units, rows)]

    def surprise(self, kernel: Kernel) -> float:
        """At the best λ and s."""
        ridges = RIDGES * (self.weights @ kernel.diagonal(self.X))
        squares, log_dets = np.sum([self._terms(kernel, rows, ridges) for rows in self.groups], axis=0)
        count = sum(len(rows) - self.intercept for rows in self.groups)
        s = np.maximum(squares / count, self.least_noise / ridges)
        return float(np.min(squares / s + count * np.log(s) + log_dets))

    def _terms(self, kernel: Kernel, rows: Array, ridges: Array) -> tuple[Array, Array]:
        """yᵀC⁻¹y and ln det C, for each ridge. Multiplied by √weights on both sides, all these C share a basis."""
        root = np.sqrt(self.weights[rows])
        eigenvalues, V = np.linalg.eigh(root[:, None] * kernel(self.X[rows], self.X[rows]) * root)
        C = eigenvalues + ridges[:, None]
        y = (root * self.y[rows]) @ V
        log_det = np.log(C).sum(axis=1)
        if self.intercept:  # take out the best constant, and with it that direction of C
            one = root @ V
            precision = (1 / C) @ one**2
            y = y - np.outer((1 / C) @ (one * y) / precision, one)
            log_det += np.log(precision)
        return np.sum(y**2 / C, axis=1), log_det

    def best_kernel(self, default: Kernel, names: Sequence[str]) -> Kernel:
        """The first of the `names`, with one width for all columns, unless another kernel is clearly better."""
        if len(self.y) < FEWEST or np.ptp(self.y) == 0:
            return default
        shapes = [np.ones(len(self.units))]
        if self.units.max() > ALIKE * self.units.min():
            shapes.append(self.units)
        best, least = default, np.inf
        for name in names:
            for shape in shapes:
                kernel, surprise = self._best_width(replace(default, name=name, widths=shape))
                if surprise < least - CLEARLY:
                    best, least = kernel, surprise
        return best

    def _best_width(self, shape: Kernel) -> tuple[Kernel, float]:
        """The widest multiple of this kernel that is not clearly worse than another, and the least surprise of any.

        A trend with a season has two good widths, with poor ones between them. So the walk never stops early.
        """
        X = self.X / shape.widths
        widest = WIDEST * spread(X, np.ones(len(X)))
        if shape.name == "laplace":  # its λ sets how much it smooths. Narrowing it only makes f sag between samples
            return shape.widened(widest), self.surprise(shape.widened(widest))
        halvings = np.arange(math.log2(widest / typical_gap(X, self.groups[0])) + 1)
        tried = {factor: self.surprise(shape.widened(factor)) for factor in widest / 2**halvings}
        coarse = min(tried, key=tried.__getitem__)
        for factor in coarse * math.sqrt(2), coarse / math.sqrt(2):
            tried[factor] = self.surprise(shape.widened(factor))
        least = min(tried.values())
        return shape.widened(max(factor for factor in tried if tried[factor] <= least + CLEARLY)), least


def column_units(X: Array) -> Array:
    """The range of the middle half of each column's distinct values. Neither outliers nor many zeros can spoil it."""
    ranges = np.array([np.ptp(np.quantile(np.unique(column), [0.25, 0.75])) for column in X.T])
    return np.where(ranges > 0, ranges, ranges.max() or 1.0)


def patches(X: Array, rows: Array) -> list[Array]:
    """Halve these rows of X across their longest side, again and again."""
    if len(rows) <= PATCH:
        return [rows]
    longest = np.ptp(X[rows], axis=0).argmax()
    halves = np.array_split(rows[np.argsort(X[rows, longest], kind="stable")], 2)
    return [patch for half in halves for patch in patches(X, half)]


def typical_gap(X: Array, rows: Array) -> float:
    """The median distance from one of these rows of X to the nearest other row."""
    distances = cdist(X[rows], X)
    return float(np.median(distances.min(axis=1, where=distances > 0, initial=distances.max())))
