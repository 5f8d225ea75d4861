"""fit_curve against general solvers. With norm=2 it is a cone program, which of the three only Clarabel takes.

Give numbers of points and cells to run only those: python benchmarks/closed_curves.py 200x200 4000x4000
"""

from common import header, row  # isort: skip

import sys
from functools import partial

import clarabel
import numpy as np
from peers import PEERS, Races, l1_program, with_clarabel
from scipy import sparse

import splinelab as sl
from splinelab import datasets
from splinelab.spaces.periodic import PeriodicGrid

SIZES = ["200x200", "2000x400", "20000x400", "1000x1000", "4000x4000", "20000x4000"]
SECOND_LAM = 50  # times the first, in a hybrid: the ratio of chapter 12


def operators(M, cells, orders):
    grids = [PeriodicGrid(cells, order, M) for order in orders]
    H = sparse.hstack([grid.H(np.arange(M)) for grid in grids], "csr")
    return H, sparse.block_diag([grid.L for grid in grids], "csr")


def cone_program(H, points, L, prices):
    """The unknowns are the two columns of c, then t, with each (t_k, row k of Lc) in a second-order cone."""
    K = L.shape[0]
    gram = 2 * H.T @ H
    P = sparse.block_diag([gram, gram, sparse.csr_array((K, K))])
    G = -sparse.block_array([[None, None, sparse.eye_array(K)], [L, None, None], [None, L, None]], format="csr")
    cone_by_cone = np.arange(3 * K).reshape(3, -1).T.ravel()
    return P, np.append(-2 * (H.T @ points).T, prices), G[cone_by_cone], np.zeros(3 * K)


def task(points, lams, orders, norm, cells):
    """What builds the program, what prices a solution of it, and the peers that take it."""
    points = points - points.mean(axis=0)
    prices = np.repeat(lams, cells)
    H, L = operators(len(points), cells, orders)

    def build():
        H, L = operators(len(points), cells, orders)
        if norm == 2:
            return cone_program(H, points, L, prices)
        return l1_program(sparse.block_diag([H, H]), points.T.ravel(), sparse.block_diag([L, L]), np.tile(prices, 2))

    def cost(x):
        c = x[: 2 * len(prices)].reshape(2, -1).T
        return np.sum((H @ c - points) ** 2) + prices @ np.linalg.norm(L @ c, norm, axis=1)

    def with_cones(*program):
        return with_clarabel(*program, cones=[clarabel.SecondOrderConeT(3)] * len(prices))

    return build, cost, {"Clarabel": with_cones} if norm == 2 else PEERS


def case(races, M, cells, orders, norm, lam):
    points = datasets.glyph("K", M, 0.4, seed=7)
    lams = (lam, SECOND_LAM * lam)[: len(orders)]
    given_lam, order = (lams, orders) if len(orders) == 2 else (lam, *orders)
    solve = partial(sl.fit_curve, points, given_lam, order=order, norm=norm, cells=cells)
    group = "`fit_curve`, hybrid" if len(orders) == 2 else "`fit_curve`", f"{M:,} × {cells:,}"
    row(M, cells, order, norm, f"{lam:g}", *races.run(group, solve, *task(points, lams, orders, norm, cells)))


if __name__ == "__main__":
    races = Races()
    header("points", "cells", "order", "norm", "λ", *Races.COLUMNS)
    for size in sys.argv[1:] or SIZES:
        for orders in (2,), (3,), (4,), (2, 4):
            for norm in 2, 1:
                for lam in 0.01, 1, 200, 1e5:
                    case(races, *map(int, size.split("x")), orders, norm, lam)
    races.summary()
