"""An independent answer for every ℓ1 problem, from Clarabel."""

import clarabel
import numpy as np
from scipy import sparse


def cost(H, y, L, lam, c):
    return np.sum((H @ c - y) ** 2) + lam * np.abs(L @ c).sum()


def minimiser(H, y, L, lam):
    """Of ‖Hc − y‖² + λ‖Lc‖₁, with the residual r and the bounds t ≥ |Lc| as extra unknowns."""
    H, L = sparse.csc_array(H), sparse.csc_array(L)
    (M, n), rows = H.shape, L.shape[0]
    P = sparse.diags_array(np.concatenate([np.zeros(n), np.full(M, 2.0), np.zeros(rows)]), format="csc")
    q = np.concatenate([np.zeros(n + M), np.full(rows, lam)])
    one = sparse.eye_array(rows)
    A = sparse.block_array([[H, -sparse.eye_array(M), None], [L, None, -one], [-L, None, -one]], format="csc")
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    cones = [clarabel.ZeroConeT(M), clarabel.NonnegativeConeT(2 * rows)]
    solver = clarabel.DefaultSolver(P, q, A, np.concatenate([y, np.zeros(2 * rows)]), cones, settings)
    return np.array(solver.solve().x[:n])


def optimum(H, y, L, lam):
    return cost(H, y, L, lam, minimiser(H, y, L, lam))
