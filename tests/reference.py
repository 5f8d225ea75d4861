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


def conic_minimiser(H, y, operators, groups, shared=False, box=(None, None)):
    """Of ‖Hc − y‖² + Σ‖(Gc)_g‖ over the operators G and groups g; Gc lists all first components, then all second…

    With `shared`, each group pays only the largest of its operators' norms. `box` has limits on every entry of c.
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
    b = [np.zeros(each.shape[0]) for each in rows]
    for sign, end in zip((-1, 1), box):
        if end is not None:
            rows.append(sign * sparse.eye_array(n, n + bounds))
            b.append(np.full(n, sign * end))
            cones.append(clarabel.NonnegativeConeT(n))
    q = np.concatenate([-2 * H.T @ y, np.ones(bounds)])
    return _solve(P, q, sparse.vstack(rows, "csc"), np.concatenate(b), cones)[:n]


def _solve(P, q, A, b, cones):
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-12
    return np.array(clarabel.DefaultSolver(P, q, A, b, cones, settings).solve().x)


def best_slopes(x, y, lam, max_slope=None, lipschitz=False):
    """The optimum of TV2 regression, perhaps within a slope limit, or of Lipschitz regression.

    The unknowns are the values z, the slopes v between the distinct x, and the bounds t.
    """
    sites, group = np.unique(x, return_inverse=True)
    n, h = len(sites), np.diff(sites)
    H = sparse.eye_array(n, format="csr")[group]
    one, delta = sparse.eye_array(n - 1, format="csr"), sparse.eye_array(n - 1, n, k=1) - sparse.eye_array(n - 1, n)
    R, T = (one, sparse.csr_array(np.ones((n - 1, 1)))) if lipschitz else (one[1:] - one[:-1], sparse.eye_array(n - 2))
    rows = [[delta, -sparse.diags_array(h), None], [None, R, -T], [None, -R, -T]]
    A = sparse.block_array(rows + ([] if max_slope is None else [[None, one, None], [None, -one, None]]), format="csc")
    b = np.concatenate([np.zeros(n - 1 + 2 * R.shape[0]), [] if max_slope is None else np.full(2 * n - 2, max_slope)])
    P = sparse.block_diag([2 * H.T @ H, sparse.csc_array((A.shape[1] - n,) * 2)], format="csc")
    q = np.concatenate([-2 * H.T @ y, np.zeros(n - 1), np.full(T.shape[1], lam)])
    solution = _solve(P, q, A, b, [clarabel.ZeroConeT(n - 1), clarabel.NonnegativeConeT(len(b) - n + 1)])
    v = solution[n : 2 * n - 1].clip(-(max_slope or np.inf), max_slope)
    z = solution[0] + np.concatenate([[0], np.cumsum(h * v)])
    return np.sum((H @ z - y) ** 2) + lam * (np.abs(v).max() if lipschitz else np.abs(np.diff(v)).sum())


def best_curve(points, lams, orders, norm=2):
    """The optimum over closed splines with a node at every sample, from their periodic B-spline coefficients."""
    M, shift = len(points), np.roll(np.eye(len(points)), 1, axis=1)
    at_nodes = {2: [1], 3: [0.5, 0.5], 4: [1 / 6, 4 / 6, 1 / 6]}
    H = np.hstack([sum(w * np.linalg.matrix_power(shift, k) for k, w in enumerate(at_nodes[N])) for N in orders])
    picks = np.eye(len(orders))
    Ls = [lam * np.kron(e, np.linalg.matrix_power(shift - np.eye(M), N)) for lam, N, e in zip(lams, orders, picks)]
    H, y = sparse.csr_array(np.kron(np.eye(2), H)), points.T.ravel()
    Ls = [sparse.csr_array(np.kron(np.eye(2), L)) for L in Ls]
    if norm == 1:
        return optimum(H, y, sparse.vstack(Ls), 1.0)
    c = conic_minimiser(H, y, Ls, M)
    return np.sum((H @ c - y) ** 2) + sum(np.hypot(*(L @ c).reshape(2, -1)).sum() for L in Ls)


def best_svm(X, signs, lam):
    """The optimum of the linear SVM, with the columns standardised and the penalty rescaled to match."""
    (M, D), spread = X.shape, X.std(axis=0)
    A = signs[:, None] * np.column_stack([(X - X.mean(axis=0)) / spread, np.ones(M)])
    ridge, one = np.append(lam / spread**2, 0), sparse.eye_array(M)
    P = sparse.diags_array(np.append(ridge, np.zeros(M)), format="csc")
    rows = sparse.block_array([[sparse.csr_array(-A), -one], [None, -one]], format="csc")
    q, b = np.append(np.zeros(D + 1), np.ones(M)), np.append(-np.ones(M), np.zeros(M))
    w = _solve(P, q, rows, b, [clarabel.NonnegativeConeT(2 * M)])[: D + 1]
    return np.maximum(1 - A @ w, 0).sum() + ridge @ w**2 / 2
