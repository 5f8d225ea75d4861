"""General solvers on our problems, each at the loosest tolerance that reaches our accuracy."""

import time
from collections import defaultdict
from functools import partial

import clarabel
import numpy as np
import osqp
import piqp
from common import duration, header, row, timed
from scipy import sparse

TIME_LIMIT = 2  # seconds, for OSQP, which would otherwise iterate for hours
SHORTEST_LIMIT = 0.05  # seconds. OSQP's limit is on the wall clock, which also runs while other processes do
HOPELESS = 3  # times the fastest so far. A peer that takes this long is not tried at a tighter tolerance
TURNS = 5  # that we and the fastest peer take, so that both meet the same changes in the machine's load
TURN = 0.04  # seconds

processor_time = partial(timed, clock=time.process_time)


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


def with_osqp(P, q, G, h, tol, time_limit=TIME_LIMIT):
    solver = osqp.OSQP()
    options = {"eps_abs": tol, "eps_rel": tol, "max_iter": 10**7, "time_limit": time_limit, "polishing": True}
    solver.setup(sparse.csc_matrix(sparse.triu(P)), q, sparse.csc_matrix(G), None, h, verbose=False, **options)
    return solver.solve(raise_error=False).x


PEERS = {"PIQP": with_piqp, "Clarabel": with_clarabel, "OSQP": with_osqp}


def accurate_run(solve, build, cost, optimum, patience=np.inf):
    """The run with the loosest tolerance that comes within 1e-6, and its time. Building the program counts."""
    clock = time.process_time
    if solve is with_osqp:
        clock = time.perf_counter  # the one that its time limit reads
        patience = min(max(patience, SHORTEST_LIMIT), TIME_LIMIT)
        solve = partial(with_osqp, time_limit=patience)
    for tol in 10.0 ** -np.arange(3, 12):

        def run(tol=tol):
            return solve(*build(), tol)

        seconds, x = timed(run, most=1, clock=clock)
        if cost(x) <= optimum * (1 + 1e-6):
            return run, min(seconds, processor_time(run, TURN)[0])
        if seconds > 0.9 * patience:
            break
    return None, np.inf


def l1_task(operators, y, lam):
    """What builds the program, and what prices a solution of it. `operators` builds H and L."""
    H, L = operators()

    def build():
        H, L = operators()
        return l1_program(H, y, L, lam)

    def cost(x):
        c = x[: H.shape[1]]
        return np.sum((H @ c - y) ** 2) + np.sum(lam * np.abs(L @ c))

    return build, cost


def speed_up(ours, peer):
    return f"{peer / ours:.1f}×" if peer < np.inf else "—"


def against_peers_l1(ours, operators, y, lam, optimum):
    """Table cells: our time, each peer's, and the fastest peer's over ours."""
    runs = [accurate_run(solve, *l1_task(operators, y, lam), optimum) for solve in PEERS.values()]
    times = [min(seconds, timed(run, 0.5)[0]) if run else np.inf for run, seconds in runs]
    return duration(ours), *map(duration, times), speed_up(ours, min(times))


def meets_aim(ours, peer):
    """Twice the peer's speed where it takes over 10 ms, and elsewhere 5 ms or the peer's time."""
    return ours <= (peer / 2 if peer > 0.01 else max(peer, 0.005))


class Races:
    """Fits against the fastest peer, in processor time. `summary` has a row for each group of them."""

    COLUMNS = "fit", "ours", "fastest peer", "speed-up", "aim"

    def __init__(self):
        self.groups = defaultdict(list)

    def run(self, group, solve, build, cost, peers=PEERS):
        """Table cells, under COLUMNS. `solve` makes our fit."""
        fit = solve()
        assert fit.converged
        fastest, least, name = None, np.inf, "all"
        for each, peer in peers.items():
            run, seconds = accurate_run(peer, build, cost, fit.objective, HOPELESS * least)
            if seconds < least:
                fastest, least, name = run, seconds, each
        ours = theirs = np.inf
        for _ in range(TURNS if least < 1 else 1):
            ours = min(ours, processor_time(solve, TURN)[0])
            if fastest:
                theirs = min(theirs, processor_time(fastest, TURN)[0])
        self.groups[group].append((ours, theirs))
        verdict = "met" if meets_aim(ours, theirs) else "missed"
        return fit.complexity, duration(ours), f"{duration(theirs)} ({name})", speed_up(ours, theirs), verdict

    def summary(self):
        header("fit", "samples × cells", "ours", "speed-up", "cases that meet the aim")
        for group, times in self.groups.items():
            ours, theirs = np.array(times).T
            ratios = (theirs / ours)[theirs < np.inf]
            spread = (
                f"{ratios.min():.1f} to {ratios.max():.1f}× (median {np.median(ratios):.1f}×)" if len(ratios) else "—"
            )
            met = sum(map(meets_aim, ours, theirs))
            row(*group, f"{duration(ours.min())} to {duration(ours.max())}", spread, f"{met} of {len(ours)}")
