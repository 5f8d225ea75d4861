"""The linear system of kernel ridge regression. Each Newton step of a kernel SVM is one of these too."""

import numpy as np
from scipy.linalg import LinAlgError, blas, solveh_banded

from ...inputs import Array
from ..algebra.dense import positive_solver
from ..objective import norm

SMALL = 350  # up to this many unknowns, a Cholesky factorisation is quicker than any iteration
CHECK_EVERY = 4  # Lanczos steps. A check costs about as much as a step on a small matrix
EXHAUSTED = 1e-15  # a new direction this short, for the size of the matrix, is only rounding


class KernelSystem:
    """Find the coefficients a and the intercept b with

        (K + ridge/weights)·a + b = targets,    Σa = total.

    A `total` of None stands for no intercept, and no second equation. A solution lists a, and then b. Only the upper
    triangle of K is read.
    """

    def __init__(self, K: Array, weights: Array, targets: Array, total: float | None) -> None:
        self.K = K
        self.weights = weights
        self.targets = targets
        self.total = total
        self._krylov: _Krylov | None = None

    def exactly(self, ridge: float) -> Array:
        """a is linear in b, so solve for both of its parts, and choose the b that gives the total."""
        solve = positive_solver(self.K, ridge / self.weights)
        a = solve(self.targets)
        if self.total is None:
            return a
        per_unit = solve(np.ones(len(a)))
        b = (a.sum() - self.total) / per_unit.sum()
        return np.append(a - b * per_unit, b)

    def roughly(self, ridge: float, accuracy: float, most_steps: int) -> Array:
        """With a relative error below `accuracy`, by at most `most_steps` products with K, or failing that, exactly.

        Calls with different ridges share their products.
        """
        if len(self.K) <= SMALL:
            return self.exactly(ridge)
        self._krylov = self._krylov or _Krylov(self)
        solution = self._krylov.solve(ridge, accuracy, most_steps)
        return self.exactly(ridge) if solution is None else solution


class _Krylov:
    """Lanczos's method. With S = diag(√weights), write a = share + Sx, where `share` has the right total. Then

        (A + ridge·I)x = r,    A = PSKSP,    r = PS(targets − K·share),

    where P projects away √weights, the direction of the intercept. We look for x in the span of r, Ar, A²r, …, which
    is the same for every ridge. In an orthonormal basis of that span, A is tridiagonal.
    """

    def __init__(self, system: KernelSystem) -> None:
        self.K = system.K
        self.targets = system.targets
        self.root = np.sqrt(system.weights)
        self.total = system.total
        self.fractions = system.weights / system.weights.sum()
        self.share = self.fractions * (system.total or 0.0)
        r = self._project(self.root * (self.targets - self._times_K(self.share)))
        self.length = norm(r)
        self.basis = np.empty((len(r) + 1, len(r)))  # a vector in each row. Unused rows take no memory
        self.basis[0] = r / (self.length or 1.0)
        self.diagonal: list[float] = []
        self.beside: list[float] = []  # the entries next to the diagonal

    def solve(self, ridge: float, accuracy: float, most_steps: int) -> Array | None:
        if not self.diagonal:
            self._extend()
        while True:
            steps = len(self.diagonal)
            try:
                x = self._in_basis(ridge)
            except LinAlgError:  # the ridge is lost in the rounding of A
                return None
            residual = abs(self.beside[-1] * x[-1])
            if residual <= accuracy * ridge * norm(x):  # the error in x is at most residual/ridge
                return self._with_intercept(self.share + self.root * (x @ self.basis[:steps]), ridge)
            if steps >= most_steps:
                return None
            for _ in range(CHECK_EVERY):
                self._extend()

    def _extend(self) -> None:
        """Multiply the newest vector by A, and keep what is new in the product."""
        known = self.basis[: len(self.diagonal) + 1]
        product = self.root * self._times_K(self.root * known[-1])
        self.diagonal.append(product @ known[-1])
        # In exact arithmetic only the last two vectors are in the product. Rounding lets the others back in.
        for vectors in known[-2:], known:
            product = self._project(product - (vectors @ product) @ vectors)
        length = norm(product)
        is_new = length > EXHAUSTED * max(self.diagonal)
        self.beside.append(length if is_new else 0.0)
        self.basis[len(known)] = product / length if is_new else 0.0

    def _in_basis(self, ridge: float) -> Array:
        """Solve the tridiagonal system. In the basis, r is (length, 0, 0, …)."""
        r = np.zeros(len(self.diagonal))
        r[0] = self.length
        bands = np.array([np.add(self.diagonal, ridge), self.beside])
        return r / bands[0] if len(r) == 1 else solveh_banded(bands, r, lower=True, check_finite=False)

    def _with_intercept(self, a: Array, ridge: float) -> Array:
        """b is the weighted mean of what the first equation leaves."""
        if self.total is None:
            return a
        b = self.fractions @ (self.targets - self._times_K(a)) - ridge * self.total / (self.root @ self.root)
        return np.append(a, b)

    def _project(self, v: Array) -> Array:
        return v if self.total is None else v - self.root * ((self.root @ v) / (self.root @ self.root))

    def _times_K(self, v: Array) -> Array:
        return blas.dsymv(1.0, self.K.T, v, lower=True)  # it reads half of K, so it is twice as fast as K @ v
