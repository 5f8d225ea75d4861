"""The functions that cost no penalty, such as constants, lines or planes, as the samples see them."""

import numpy as np
from scipy.linalg import qr

from ..inputs import Array

NEGLIGIBLE = 1e-13  # of a vector's length: what rounding leaves when the vector is projected away
TALL = 3000  # rows. From here on, a QR factorisation first saves more time than its call takes
DEPENDENT = 1e-10  # a singular value this small, for the size of the matrix, counts as 0


class Undetermined(ValueError):
    """The samples do not pin down the functions that cost no penalty."""


def column_lengths(A: Array) -> Array:
    return np.sqrt(np.einsum("mk,mk->k", A, A))


def _thin_svd(A: Array) -> tuple[Array, Array, Array]:
    if len(A) < TALL:
        return np.linalg.svd(A, full_matrices=False)
    Q, R = qr(A, mode="economic", check_finite=False)
    U, singular, Vt = np.linalg.svd(R)
    return Q @ U, singular, Vt


class Unpenalised:
    """Least squares on the columns of `basis`, which are the measurements of those functions."""

    def __init__(self, basis: Array, size: float = 0.0) -> None:
        """`size` is what a column would measure if nothing in it cancelled."""
        self.Q, singular, Vt = _thin_svd(basis)
        rank = np.sum(singular > DEPENDENT * singular.max(initial=size))
        if rank < basis.shape[1]:
            raise Undetermined("the samples must determine the functions that cost no penalty")
        self._inverse = Vt.T / singular

    def fit(self, values: Array) -> Array:
        """The coefficients of the best fit."""
        return self._inverse @ (self.Q.T @ values)

    def remove(self, values: Array) -> Array:
        """What the best fit leaves."""
        for _ in range(2):  # the second pass removes the rounding errors of a large offset
            values = values - self.Q @ (self.Q.T @ values)
        return values

    def remove_from_atoms(self, atoms: Array) -> Array:
        """These functions are always fitted exactly, so only the rest of each column counts."""
        lengths = column_lengths(atoms)
        if np.all(column_lengths(self.Q.T @ atoms) <= NEGLIGIBLE * lengths):
            return atoms
        rest = self.remove(atoms)
        rest[:, column_lengths(rest) <= NEGLIGIBLE * lengths] = 0
        return rest
