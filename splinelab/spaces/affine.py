"""Affine functions of a table's columns: f(x) = xᵀw + w₀."""

import numpy as np

from ..inputs import Array


class Affine:
    """c lists w and then, with an intercept, the value at the samples' centre.

    Measuring from the centre keeps the digits of a column with a large offset.
    """

    def __init__(self, X: Array, weights: Array, intercept: bool) -> None:
        samples, self.features = X.shape
        self.size = self.features + intercept
        self.H = np.empty((samples, self.size))
        self.H[:, self.features :] = 1
        columns = self.H[:, : self.features]
        # Go via one sample, so that a constant column becomes exactly 0.
        self.centre = X[weights.argmax()] if intercept else np.zeros(self.features)
        np.subtract(X, self.centre, out=columns)
        if intercept:
            mean = weights @ columns / weights.sum()
            columns -= mean
            self.centre = self.centre + mean
        self.null_space = np.eye(self.size, int(intercept), -self.features)

    def coef(self, c: Array) -> Array:
        return c[: self.features]

    def intercept(self, c: Array) -> float:
        return float(c[self.features :].sum() - self.centre @ self.coef(c))
