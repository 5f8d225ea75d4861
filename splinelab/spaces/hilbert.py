"""The functions f of a kernel's Hilbert space, plus a constant, as far as some samples can tell them apart.

By the representer theorem, the best f is a sum of kernels at the samples: f = Σ a_j·k(·, x_j), with ‖f‖² = aᵀKa.
For the linear kernel that is f(x) = xᵀw with ‖f‖ = ‖w‖, and w is the better unknown.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .affine import Affine
from .kernel_matrix import KernelMatrix, KernelValues
from .kernels import Kernel


@dataclass(frozen=True, kw_only=True, eq=False)
class Expansion:
    """f(x) = Σ_m dual_coef[m]·k(x, X[m]) + intercept. With the linear kernel that is x @ coef + intercept."""

    kernel: Kernel
    X: Array
    dual_coef: Array
    intercept: float
    coef: Array | None = None  # summing the kernels instead would lose the features with the smallest units

    def __call__(self, points: Array) -> Array:
        if self.coef is not None:
            return points @ self.coef + self.intercept
        used = self.dual_coef != 0
        return self.kernel.expansion(points, self.X[used], self.dual_coef[used]) + self.intercept


class KernelSpace:
    """c lists a, with an entry for each distinct sample, and then the intercept if there is one."""

    def __init__(self, kernel: Kernel, X: Array, weights: Array, intercept: bool) -> None:
        self.kernel = kernel
        self.X = X
        self.K = KernelMatrix(kernel, X)
        self.H = KernelValues(self.K, intercept)
        self.penalised = len(self.K.centres)
        self.sizes = np.array([self.K.pool(weights) @ self.K.diagonal])  # as if the kernel were a single feature

    def expansion(self, c: Array, weights: Array) -> Expansion:
        """Samples at one place share its coefficient in proportion to their weights."""
        a, intercept = np.split(c, [self.penalised])
        totals = self.K.pool(weights)
        totals[totals == 0] = 1
        dual_coef = weights * (a / totals)[self.K.centre_of]
        return Expansion(kernel=self.kernel, X=self.X, dual_coef=dual_coef, intercept=float(intercept.sum()))


class LinearSpace:
    """c lists w, and then the value at the samples' centre if there is an intercept.

    A squared penalty keeps w in the span of the samples. If that is not everything, as with repeated columns or more
    columns than rows, c holds the coordinates of w in an orthonormal basis of it. `row_space` finds that basis.
    """

    def __init__(
        self, kernel: Kernel, X: Array, weights: Array, intercept: bool, row_space: Callable[[Array], Array | None]
    ) -> None:
        self.kernel = kernel
        self.X = X
        self.affine = Affine(X, weights, intercept)
        self.H = self.affine.H
        columns, ones = np.hsplit(self.H, [X.shape[1]])
        self.sizes = weights @ columns**2  # of each feature
        self.basis = row_space(columns)
        if self.basis is not None:
            self.H = np.hstack([columns @ self.basis, ones])
        self.penalised = self.H.shape[1] - intercept

    def expansion(self, c: Array, forces: Array, ridge: float) -> Expansion:
        """At the optimum ridge·w = Xᵀ·forces. With no ridge, the dual coefficients are the smallest that give w."""
        w, at_centre = np.split(c, [self.penalised])
        dual_coef = forces / ridge if ridge else np.linalg.lstsq(self.H.T, np.append(w, 0 * at_centre))[0]
        coef = w if self.basis is None else self.basis @ w
        intercept = self.affine.intercept(np.append(coef, at_centre))
        return Expansion(kernel=self.kernel, X=self.X, dual_coef=dual_coef, intercept=intercept, coef=coef)
