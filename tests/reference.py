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
    cones = [clarabel.ZeroConeT(M), clarabel.NonnegativeConeT(2 * rows)]
    return _solve(P, q, A, np.concatenate([y, np.zeros(2 * rows)]), cones)[:n]


def optimum(H, y, L, lam):
    return cost(H, y, L, lam, minimiser(H, y, L, lam))


def conic_minimiser(H, y, operators, groups, shared=False):
    """Of ‖Hc − y‖² + Σ‖(Gc)_g‖ over the operators G and groups g; Gc lists all first components, then all second…

    With `shared`, each group pays only the largest of its operators' norms.
    """
    n, bounds = H.shape[1], groups * (1 if shared else len(operators))
    rows, cones = [], []
    for k, G in enumerate(operators):
        parts = G.shape[0] // groups
        t = sparse.eye_array(groups, n + bounds, k=n + (0 if shared else k * groups))
        stacked = sparse.vstack([t, sparse.hstack([G, sparse.csr_array((G.shape[0], bounds))])], "csr")
        rows.append(-stacked[np.arange(groups * (parts + 1)).reshape(-1, groups).T.ravel()])
        cones += [clarabel.SecondOrderConeT(parts + 1)] * groups
    P = sparse.triu(sparse.block_diag([2 * H.T @ H, sparse.csc_array((bounds, bounds))]), format="csc")
    A = sparse.vstack(rows, "csc")
    return _solve(P, np.concatenate([-2 * H.T @ y, np.ones(bounds)]), A, np.zeros(A.shape[0]), cones)[:n]


def _solve(P, q, A, b, cones):
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    return np.array(clarabel.DefaultSolver(P, q, A, b, cones, settings).solve().x)
