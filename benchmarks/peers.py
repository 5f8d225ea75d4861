"""General solvers on our problems, each at the loosest tolerance that reaches our accuracy."""

import clarabel
import numpy as np
import osqp
import piqp
from common import duration, timed
from scipy import sparse

TIME_LIMIT = 2  # seconds, for OSQP, which would otherwise iterate for hours


def l1_program(H, y, L, lam):
    """‖Hc − y‖² + λ‖Lc‖₁ as min ½xᵀPx + qᵀx subject to Gx ≤ h, with x = (c, t) and t ≥ |Lc|."""
    H, L = sparse.csc_array(H), sparse.csc_array(L)
    rows, one = L.shape[0], sparse.eye_array(L.shape[0])
    P = sparse.block_diag([2 * H.T @ H, sparse.csc_array((rows, rows))])
    q = np.concatenate([-2 * H.T @ y, np.broadcast_to(lam, rows)])
    return P, q, sparse.block_array([[L, -one], [-L, -one]]), np.zeros(2 * rows)


def with_piqp(P, q, G, h, tol):
    solver = piqp.SparseSolver()
    settings = solver.settings
    settings.eps_abs = settings.eps_rel = settings.eps_duality_gap_abs = settings.eps_duality_gap_rel = tol
    solver.setup(sparse.csc_matrix(P), q, G=sparse.csc_matrix(G), h_u=h)
    solver.solve()
    return solver.result.x


def with_clarabel(P, q, G, h, tol, cones=None):
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = tol
    cones = cones or [clarabel.NonnegativeConeT(len(h))]
    return np.array(clarabel.DefaultSolver(sparse.triu(P, format="csc"), q, G.tocsc(), h, cones, settings).solve().x)


def with_osqp(P, q, G, h, tol):
    solver = osqp.OSQP()
    options = {"eps_abs": tol, "eps_rel": tol, "max_iter": 10**7, "time_limit": TIME_LIMIT, "polishing": True}
    solver.setup(sparse.csc_matrix(sparse.triu(P)), q, sparse.csc_matrix(G), None, h, verbose=False, **options)
    return solver.solve(raise_error=False).x


PEERS = {"PIQP": with_piqp, "Clarabel": with_clarabel, "OSQP": with_osqp}


def time_peer(solve, build, cost, optimum):
    """Building the program counts, as it does for us. Infinite if no tolerance comes within 1e-6."""
    for tol in 10.0 ** -np.arange(3, 12):
        seconds, x = timed(lambda tol=tol: solve(*build(), tol), most=1)
        if cost(x) <= optimum * (1 + 1e-6):
            return min(seconds, timed(lambda tol=tol: solve(*build(), tol), 0.5)[0])
        if solve is with_osqp and seconds > 0.9 * TIME_LIMIT:
            break
    return np.inf


def against_peers(ours, build, cost, optimum):
    """Table cells: our time, each peer's, and the fastest peer's over ours."""
    times = [time_peer(solve, build, cost, optimum) for solve in PEERS.values()]
    return duration(ours), *map(duration, times), f"{min(times) / ours:.1f}×" if min(times) < np.inf else "—"


def against_peers_l1(ours, operators, y, lam, optimum):
    """`operators` builds H and L."""
    H, L = operators()

    def build():
        H, L = operators()
        return l1_program(H, y, L, lam)

    def cost(x):
        c = x[: H.shape[1]]
        return np.sum((H @ c - y) ** 2) + np.sum(lam * np.abs(L @ c))

    return against_peers(ours, build, cost, optimum)
