"""The thesis's second stage: among the functions with the same measurements, a vertex with the least ‖Lc‖₁."""

from dataclasses import replace

import cvxopt
import numpy as np
from cvxopt import glpk
from scipy import sparse

from ...inputs import Array
from .objective import Iterate, Objective, within

MAX_SIMPLEX_ROWS = 4000  # GLPK cannot be interrupted, and its time grows about as the cube of this


def _to_cvxopt(matrix: sparse.sparray) -> cvxopt.spmatrix:
    entries = matrix.tocoo()
    return cvxopt.spmatrix(entries.data, entries.row.astype(int), entries.col.astype(int), entries.shape)


def check_simplex_size(objective: Objective) -> None:
    if (rows := objective.L.shape[0]) > MAX_SIMPLEX_ROWS:
        raise ValueError(f"the simplex takes at most {MAX_SIMPLEX_ROWS:,} edges, got {rows:,}; use sparsify=True")


def simplex(objective: Objective, lam: float, start: Iterate, tol: float = 1e-6) -> Iterate:
    """Solve min 1ᵀ(s + t) subject to Lc = s − t, Hc = H·start.c and s, t ≥ 0."""
    objective.require_l1("the simplex")
    check_simplex_size(objective)
    (rows, size), H, L = objective.L.shape, objective.H, objective.L
    identity = sparse.eye_array(rows)
    status, solution, *_ = glpk.lp(
        cvxopt.matrix(np.concatenate([np.zeros(size), np.ones(2 * rows)])),
        _to_cvxopt(-sparse.eye_array(2 * rows, size + 2 * rows, k=size)),
        cvxopt.matrix(np.zeros(2 * rows)),
        _to_cvxopt(sparse.block_array([[L, -identity, identity], [H, None, None]])),
        cvxopt.matrix(np.concatenate([np.zeros(rows), H @ start.c])),
        options={"msg_lev": "GLP_MSG_OFF", "meth": "GLP_DUALP", "tol_bnd": 1e-10, "tm_lim": 120_000},
    )
    if status != "optimal":
        return replace(start, converged=False, method="simplex")
    c, s, t = np.split(np.asarray(solution).ravel(), [size, size + rows])
    # The program copies the errors of `start` faithfully, with tiny jumps that are not worth counting.
    jumps = np.where(np.abs(s - t) > 1e-5 * np.abs(s - t).max(), s - t, 0.0)
    value = objective(c, lam)
    converged = within(value, start.bound, tol, objective.y)
    return replace(start, c=c, jumps=jumps, objective=value, converged=converged, method="simplex")


def is_vertex(objective: Objective, jumps: Array) -> bool:
    """Do the measurements and the flat edges leave no freedom? A dense rank test, for small problems."""
    constraints = sparse.vstack([objective.H, objective.L[jumps == 0]]).toarray()
    return bool(np.linalg.matrix_rank(constraints) == constraints.shape[1])
