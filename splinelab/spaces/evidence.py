"""How well a kernel explains the data.

Kernel ridge gives the most probable f if y is Gaussian, with the covariance s·C, where C = K + λ/weights. The first
term is that of f, and the second that of the noise. The *evidence* is how probable this makes the M values seen:

    −2·ln(evidence) = yᵀC⁻¹y/s + M·ln s + ln det C + a constant.

We call this the surprise. The best s is yᵀC⁻¹y/M, and one eigendecomposition of K serves every λ. So it costs far less
than cross-validation. And it holds no sample out, so an isolated one cannot sway it.
"""

import numpy as np

from ..inputs import Array
from .kernels import Kernel, spread

RIDGES = np.geomspace(1e-8, 1, 25)  # the λ that are tried, over the trace of K. Cross-validation reaches them all
LAPLACE_REACH = 1e-4  # that kernel's λ can usefully be this much smaller, as its K is much further from singular
THINNED = 300  # samples from all over the data, which show its broad shape. Their K takes 3 ms to decompose
PATCH = 100  # neighbouring samples at most, which show the detail that thinning hides
LABEL_NOISE = 0.15  # of their variance, at least. Only a label's sign matters, so f need not follow their jumps


class Evidence:
    """Judges kernels on the distinct samples, each with the mean of its y and the sum of its weights.

    A large K is slow to decompose. So many samples are judged in small groups, as if those were independent.
    """

    def __init__(self, X: Array, y: Array, weights: Array, *, intercept: bool, labels: bool, seed: int) -> None:
        used = weights > 0
        y = y[used] - np.median(y[used]) if intercept else y[used]
        y = y / (np.abs(y).max() or 1.0)
        self.X, place_of = np.unique(X[used], axis=0, return_inverse=True)
        totals = np.bincount(place_of.ravel(), weights[used])
        self.y = np.bincount(place_of.ravel(), weights[used] * y) / totals
        self.weights = totals / totals.mean()
        self.least_noise = LABEL_NOISE * spread(self.y[:, None], self.weights) ** 2 if labels else 0.0
        self.intercept = intercept
        self.units = _column_units(self.X)
        rows = np.arange(len(self.X))
        if len(rows) <= THINNED:
            self.groups = [rows]
        else:
            thinned = np.random.default_rng(seed).choice(rows, THINNED, replace=False)
            self.groups = [thinned, *_patches(self.X / self.units, rows)]

    def surprise(self, kernel: Kernel) -> float:
        """At the best λ and s."""
        ridges = RIDGES * (self.weights @ kernel.diagonal(self.X))
        if kernel.name == "laplace":
            ridges = np.union1d(ridges, LAPLACE_REACH * ridges)
        squares, log_dets = np.sum([self._terms(kernel, rows, ridges) for rows in self.groups], axis=0)
        count = sum(len(rows) - self.intercept for rows in self.groups)
        s = np.maximum(squares / count, self.least_noise / ridges)
        return float(np.min(squares / s + count * np.log(s) + log_dets))

    def _terms(self, kernel: Kernel, rows: Array, ridges: Array) -> tuple[Array, Array]:
        """yᵀC⁻¹y and ln det C, for each ridge. Multiplied by √weights on both sides, every C is diagonal in V."""
        root = np.sqrt(self.weights[rows])
        eigenvalues, V = np.linalg.eigh(root[:, None] * kernel(self.X[rows], self.X[rows]) * root)
        C = eigenvalues + ridges[:, None]  # a diagonal in each row
        y = (root * self.y[rows]) @ V
        log_det = np.log(C).sum(axis=1)
        if self.intercept:  # take out the best constant, and with it that direction of C
            one = root @ V
            precision = np.sum(one**2 / C, axis=1)
            constant = np.sum(one * y / C, axis=1) / precision
            y = y - np.outer(constant, one)
            log_det += np.log(precision)
        return np.sum(y**2 / C, axis=1), log_det


def _column_units(X: Array) -> Array:
    """The range of the middle half of each column's distinct values. Neither outliers nor many zeros can spoil it."""
    ranges = np.array([np.ptp(np.quantile(np.unique(column), [0.25, 0.75])) for column in X.T])
    return np.where(ranges > 0, ranges, ranges.max() or 1.0)


def _patches(X: Array, rows: Array) -> list[Array]:
    """Halve these rows of X across their longest side, again and again."""
    if len(rows) <= PATCH:
        return [rows]
    longest = np.ptp(X[rows], axis=0).argmax()
    halves = np.array_split(rows[np.argsort(X[rows, longest], kind="stable")], 2)
    return [patch for half in halves for patch in _patches(X, half)]
