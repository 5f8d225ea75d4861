"""The 1-D and curve fits against general solvers, at the chapter's size and at ten times that."""

from common import duration, header, row, timed  # isort: skip

import clarabel
import numpy as np
from peers import PEERS, against_peers, against_peers_l1, l1_program, time_peer, with_clarabel
from scipy import sparse

import splinelab as sl
from splinelab import datasets


def differences(x):
    """Slopes, and changes of slope, from the values at increasing x."""
    slopes = sparse.diags_array([-1 / np.diff(x), 1 / np.diff(x)], offsets=[0, 1], shape=(len(x) - 1, len(x))).tocsr()
    return slopes, slopes[1:] - slopes[:-1]


def l1_case(name, function, operators, y, lam):
    seconds, fit = timed(function)
    row(name, len(y), *against_peers_l1(seconds, operators, y, lam, fit.objective))


def gridless(M):
    x, y, _ = datasets.bent_line(M, seed=7, outliers=2)
    one, (D, L) = sparse.eye_array(M), differences(x)
    l1_case("`fit_tv2`", lambda: sl.fit_tv2(x, y, 0.01), lambda: (one, differences(x)[1]), y, 0.01)

    def limited():
        D, L = differences(x)
        P, q, G, h = l1_program(one, y, L, 0.002)
        limits = sparse.hstack([sparse.vstack([D, -D]), sparse.csr_array((2 * M - 2, M - 2))])
        return P, q, sparse.vstack([G, limits]), np.append(h, np.full(2 * M - 2, 4.0))

    def limited_cost(v):
        return (
            np.inf if np.abs(D @ v[:M]).max() > 4 + 4e-6 else np.sum((v[:M] - y) ** 2) + 0.002 * np.abs(L @ v[:M]).sum()
        )

    seconds, fit = timed(lambda: sl.fit_tv2(x, y, 0.002, max_slope=4))
    row("`fit_tv2`, slope limit", M, *against_peers(seconds, limited, limited_cost, fit.objective))

    def lipschitz():
        D, bound = differences(x)[0], -np.ones((M - 1, 1))
        P = sparse.diags_array(np.append(np.full(M, 2.0), 0))
        return P, np.append(-2 * y, 0.1), sparse.block_array([[D, bound], [-D, bound]]), np.zeros(2 * M - 2)

    def lipschitz_cost(v):
        return np.sum((v[:M] - y) ** 2) + 0.1 * np.abs(D @ v[:M]).max()

    seconds, fit = timed(lambda: sl.fit_lipschitz(x, y, 0.1))
    row("`fit_lipschitz`", M, *against_peers(seconds, lipschitz, lipschitz_cost, fit.objective))


def on_a_grid(M):
    (x, y, _), grid = datasets.steps_on_a_wave(M, seed=7), {"cells": 256, "domain": (0, 1)}

    def single():
        space = sl.BSplineGrid(256, 2)
        return space.H(x), space.L

    def hybrid():
        one, two = sl.BSplineGrid(256, 1), sl.BSplineGrid(256, 2)
        return sparse.hstack([one.H(x), two.H(x)]), sparse.block_diag([0.4 * one.L, 0.003 * two.L])

    def smooth():
        one, two = sl.BSplineGrid(256, 1), sl.BSplineGrid(256, 4)
        gauss = (two.nodes[:-1, None] + (1 + np.array([-1, 1]) / np.sqrt(3)) / 512).ravel()
        bending = np.sqrt(1e-4 / 512) * sl.BSplineGrid(256, 2).H(gauss) @ sl.BSplineGrid(258, 2, (0, 258)).L * 256**2
        H = sparse.block_array([[one.H(x), two.H(x)], [None, bending]])
        return H, sparse.hstack([one.L, sparse.csr_array((255, two.size))])

    l1_case("`fit_gtv`", lambda: sl.fit_gtv(x, y, 0.01, **grid), single, y, 0.01)
    l1_case("`fit_hybrid`", lambda: sl.fit_hybrid(x, y, (0.4, 0.003), **grid), hybrid, y, 1.0)
    seconds, fit = timed(lambda: sl.fit_sparse_smooth(x, y, (0.4, 1e-4), **grid))
    row("`fit_sparse_smooth`", M, *against_peers_l1(seconds, smooth, np.pad(y, (0, 512)), 0.4, fit.objective))


def multikernel(M):
    """The peers get the dual, which has M unknowns instead of thousands. Both sides get a coarser grid."""
    (x, y, _), lam, cells = datasets.cliff(M, seed=7), 0.5, 128
    seconds, fit = timed(lambda: sl.fit_multikernel(x, y, lam, cells=cells, intercept=False))
    centres, widths = np.linspace(x.min(), x.max(), cells + 1), np.ptp(x) * np.geomspace(0.3, 0.003, 10)
    G = np.hstack([np.exp(-(np.abs((x[:, None] - centres) / width) ** 1.99)) for width in widths])
    G[G < 1e-12] = 0

    def dual():
        return sparse.eye_array(M) / 2, -y, sparse.csc_array(np.vstack([G.T, -G.T])), np.full(2 * G.shape[1], lam)

    def cost(q):
        q = q * min(1, lam / np.abs(q @ G).max())
        return 2 * fit.objective - (q @ y - q @ q / 4)

    row("`fit_multikernel`", M, *against_peers(seconds, dual, cost, fit.objective))


def curve(M):
    """A cone program, which of the three only Clarabel takes."""
    points, lam = datasets.glyph("K", M, 0.4, seed=7), 200 * (M / 200) ** 2
    seconds, fit = timed(lambda: sl.fit_curve(points, lam, cells=200))
    space, wrap = sl.BSplineGrid(200, 2, (0, M)), sparse.eye_array(200, format="csr")[np.arange(202) % 200]
    H, L = space.H(np.arange(M)) @ wrap[:201], sl.BSplineGrid(201, 2, (0, M * 201 / 200)).L @ wrap

    def program():
        P = sparse.block_diag([2 * H.T @ H, 2 * H.T @ H, sparse.csr_array((200, 200))])
        G = -sparse.block_array([[None, None, sparse.eye_array(200)], [L, None, None], [None, L, None]], format="csr")
        return (
            P,
            np.append(-2 * (H.T @ points).T, np.full(200, lam)),
            G[np.arange(600).reshape(3, -1).T.ravel()],
            np.zeros(600),
        )

    def cost(v):
        C = v[:400].reshape(2, -1).T
        return np.sum((H @ C - points) ** 2) + lam * np.linalg.norm(L @ C, axis=1).sum()

    def solve(*arguments):
        return with_clarabel(*arguments, cones=[clarabel.SecondOrderConeT(3)] * 200)

    peer = time_peer(solve, program, cost, fit.objective)
    row("`fit_curve`", M, duration(seconds), "—", duration(peer), "—", f"{peer / seconds:.1f}×")


header("fit", "samples", "ours", *PEERS, "speed-up")
for case, size in (gridless, 40), (on_a_grid, 120), (multikernel, 100), (curve, 200):
    case(size)
    case(10 * size)

header("`fit_tv2`, 200,000 random points: λ / largest useful λ", "time", "knots")
rng = np.random.default_rng(7)
x = rng.random(200_000)
y = np.sin(9 * x) + np.abs(x - 0.4) + 0.1 * rng.normal(size=len(x))
largest = sl.TV2Problem(x, y).lam_range[1]
for fraction in 1e-2, 1e-7, 1e-10, 1e-13:
    seconds, fit = timed(lambda fraction=fraction: sl.fit_tv2(x, y, fraction * largest))
    assert fit.converged
    row(f"{fraction:g}", duration(seconds), f"{len(fit.knots):,}")
