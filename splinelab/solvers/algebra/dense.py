"""Dense linear algebra that is indifferent to the units of each column."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from ...inputs import Array
from .cholesky import with_lifted_diagonal


def triangular(matrix: Array) -> Array:
    """The R of its QR factorisation: fewer rows, with the same inner products between the columns."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def positive_solver(matrix: Array, diagonal: Array | float) -> Callable[[Array], Array]:
    """Solves with matrix + diag(diagonal), which must be positive definite but for rounding."""
    if not len(matrix):  # LAPACK refuses a system with no unknowns
        return np.copy

    def factorise(lifted: float) -> Array:
        total = matrix.copy()
        np.fill_diagonal(total, lifted * matrix.diagonal() + diagonal)
        # On the small systems of a Newton step, cho_factor and cho_solve spend most of their time on checks.
        factor, failed = lapack.dpotrf(total.T, lower=True, overwrite_a=True, clean=False)
        if failed:
            raise ArithmeticError("the matrix is not positive definite")
        return factor

    return partial(_solve_with_factor, with_lifted_diagonal(factorise))


def _solve_with_factor(factor: Array, b: Array) -> Array:
    solution, _ = lapack.dpotrs(factor, b, lower=True)  # its flag only reports arguments of the wrong shape
    return solution


def compressed(H: sparse.csr_array, y: Array, weights: Array) -> tuple[Array, Array]:
    """R and b with no more rows than H has columns, and ‖Rc − b‖² = Σ weights·(Hc − y)² − a constant."""
    weighted = H * weights[:, None]
    factor, pivots, rank, _ = lapack.dpstrf((H.T @ weighted).toarray())  # Cholesky, for a matrix that may be singular
    R = np.triu(factor[:rank])
    order = pivots - 1
    b = solve_triangular(R[:, :rank], (weighted.T @ y)[order[:rank]], trans="T")
    return R[:, np.argsort(order)], b


def row_space(X: Array) -> Array | None:
    """Orthonormal columns that span the rows of X, or None if they span everything.

    A squared penalty keeps the weights inside this space, and there X has independent columns.
    """
    lengths = np.linalg.norm(X, axis=0)
    scaled = X / np.where(lengths > 0, lengths, 1)
    if len(X) > X.shape[1]:
        scaled = triangular(scaled)
    V, singular, _ = np.linalg.svd(scaled.T, full_matrices=False)
    rank = np.sum(singular > np.finfo(float).eps * max(X.shape) * singular[0])
    return None if rank == X.shape[1] else np.linalg.qr(lengths[:, None] * V[:, :rank])[0]
