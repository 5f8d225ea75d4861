"""What a Problem checks, and what it works out for itself, when a model gives only H, L and a penalty."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..inputs import Array, as_floats, unwrap
from ..inputs.positions import Axis
from ..solvers import (
    ADMM,
    L1,
    ActiveSet,
    Blocks,
    InteriorPoint,
    Leading,
    Matrix,
    Multipliers,
    Newton,
    Objective,
    Penalty,
    Ridge,
    Solver,
    SquaredNorm,
)
from ..solvers.certificate import TRUSTED
from ..solvers.losses import Hinge, Loss, MarginLoss
from ..solvers.objective import STIFF
from ..solvers.operators import as_sparse

NULL = 1e-5  # of the size of its terms: a sum this small is 0, even from map coordinates with ten digits used up
PURIFYING_STEPS = 6  # each gains up to six digits


def check_form(y: Array, H: Matrix, L: Matrix, penalty: Penalty, loss: Loss) -> None:
    for name, matrix in ("H", H), ("L", L):
        entries = matrix.data if isinstance(matrix, sparse.csr_array) else matrix
        if isinstance(entries, np.ndarray) and not np.isfinite(entries).all():
            raise ValueError(f"{name} contains NaN or infinity")
    if not isinstance(penalty, Penalty):
        raise ValueError(f"penalty must be a Penalty, such as solvers.L1(), got {penalty!r}")
    if not isinstance(loss, Loss):
        raise ValueError(f"loss must be a Loss, such as solvers.Logistic(), got {loss!r}")
    if isinstance(loss, MarginLoss) and np.any(np.abs(y) != 1):
        raise ValueError(f"y must hold only −1 and 1 for the {type(loss).__name__} loss")
    if isinstance(penalty, Blocks) and len(penalty.blocks) != 2:
        raise ValueError(f"penalty must have 2 blocks, one for each λ of a pair, got {len(penalty.blocks)}")
    penalty.check_rows(L.shape[0])


def as_free(free: ArrayLike, L: Matrix) -> Array:
    """Taking a function out of the data changes the problem, unless it really costs nothing."""
    columns = as_floats("free", free)
    if columns.ndim not in (1, 2) or len(columns) != L.shape[1]:
        raise ValueError(f"free must have shape ({L.shape[1]}, any), one function per column, got {columns.shape}")
    columns = columns if columns.ndim == 2 else columns[:, None]
    cost = np.abs(L @ columns).max(initial=0)
    if cost and cost > NULL * np.abs(as_sparse(L).data).max() * np.abs(columns).max():
        raise ValueError("free must hold only functions that L maps to 0")
    return columns


def as_sites(sites: ArrayLike | None, samples: int) -> Array:
    """A row of numbers for each sample. Dates count in days from the first."""
    if sites is None:
        return np.arange(samples)[:, None]
    array = np.atleast_1d(unwrap("sites", sites))
    if len(array) != samples:
        raise ValueError(f"sites must have a row for each of the {samples} samples, got {len(array)}")
    numbers = array if array.dtype.kind in "iuf" else Axis(array, "sites").offsets(array, "sites")
    return numbers.reshape(samples, -1)


def general_methods(y: Array, L: Matrix, penalty: Penalty, loss: Loss) -> dict[str, Solver]:
    """The best solver that needs to know nothing more about H and L, and ADMM if that can serve too."""
    if isinstance(loss, MarginLoss):
        if not (isinstance(L, Leading) and isinstance(penalty, SquaredNorm)):
            name = type(loss).__name__
            raise ValueError(f"penalty must be SquaredNorm for the {name} loss, with L left out or a Leading")
        return {"exact": Multipliers() if isinstance(loss, Hinge) else Newton()}
    if y.ndim == 1 and isinstance(penalty, L1):
        return {"exact": ActiveSet() if isinstance(L, Leading) else InteriorPoint(), "admm": ADMM()}
    if y.ndim == 1 and isinstance(penalty, SquaredNorm) and isinstance(L, Leading):
        return {"exact": Ridge(), "admm": ADMM()}
    return {"admm": ADMM()}


def find_free(objective: Objective) -> Array | None:
    """The free function that fits y best, as a column, or None if it cannot be found to the last digit.

    Left in y, a large offset would make the solvers' scale and the certificate's rounding both far too large.
    """
    L = objective.L
    if isinstance(L, Leading):
        return np.eye(L.shape[1], L.shape[1] - L.shape[0], -L.shape[0])
    # Stiff springs on the rows of L nearly give it. Then take away what they still stretch, again and again.
    stiffness = np.full(L.shape[0], STIFF * len(objective.y) / objective.jump_size**2)
    c, _ = objective.flat
    c = c.reshape(len(c), -1)
    for _ in range(PURIFYING_STEPS):
        c = c - objective.normal.solve(stiffness, L.T @ (stiffness[:, None] * (L @ c))).reshape(c.shape)
    row_sizes = abs(as_sparse(L)).sum(axis=1)[:, None]
    for columns in c, np.ones((len(c), 1)):
        size = np.abs(columns).max(axis=0)
        columns = columns[:, size > 0] / size[size > 0]
        if columns.size and np.all(np.abs(L @ columns) <= TRUSTED * row_sizes):
            return _independent(columns, objective.H @ columns)
    return None


def _independent(columns: Array, measured: Array) -> Array:
    """Combinations of the columns that the samples can tell apart."""
    _, singular, Vt = np.linalg.svd(measured, full_matrices=False)
    return columns @ Vt[singular > NULL * singular[0]].T
