"""fit_gtv, fit_hybrid and fit_multikernel against general solvers, from raw samples to a fit within 1e-6."""

from common import duration, header, row  # isort: skip

import tracemalloc
from functools import partial

import numpy as np
from peers import Races, l1_task, processor_time
from scipy import sparse

import splinelab as sl
from splinelab import datasets


def series(samples):
    rng = np.random.default_rng(2027)
    x = rng.random(samples)
    return x, np.sin(9 * x) + 2 * np.abs(x - 0.4) + (x > 0.7) / 2 + 0.1 * rng.normal(size=samples)


def problem_of(x, y, order, cells):
    return (sl.HybridProblem if np.ndim(order) else sl.GTVProblem)(x, y, order=order, cells=cells, domain=(0, 1))


def lam_at(problem, depth):
    """That far down each slider, on its logarithmic scale."""
    lams = [high * (low / high) ** depth for low, high in problem.lam_ranges]
    return tuple(lams) if len(lams) > 1 else lams[0]


def on_a_grid(races, samples, cells, order, depth):
    """The peers get L as plain differences, with the powers of h in λ. Unscaled, they miss far more often."""
    x, y = series(samples)
    lam = lam_at(problem_of(x, y, order, cells), depth)

    def operators():
        grids = [sl.BSplineGrid(cells, each) for each in np.ravel(order)]
        Hs, Ls = [grid.H(x) for grid in grids], [grid.L / cells ** (grid.order - 1) for grid in grids]
        return (sparse.hstack(Hs), sparse.block_diag(Ls)) if np.ndim(order) else (Hs[0], Ls[0])

    prices = np.repeat(np.ravel(lam) * cells ** (np.ravel(order) - 1.0), cells - 1)
    group = "`fit_hybrid`" if np.ndim(order) else "`fit_gtv`", f"{samples:,} × {cells:,}"
    result = races.run(group, lambda: problem_of(x, y, order, cells).solve(lam), *l1_task(operators, y, prices))
    row(f"{samples:,}", f"{cells:,}", order, *result)


def at_scale(samples, cells, order):
    x, y = series(samples)
    cells_of_row = []
    for depth in 0.2, 0.5, 0.8:
        lam = lam_at(problem_of(x, y, order, cells), depth)
        seconds, fit = processor_time(lambda lam=lam: problem_of(x, y, order, cells).solve(lam), 1)
        assert fit.converged
        cells_of_row.append(f"{duration(seconds)} ({len(fit.knots):,})")
    tracemalloc.start()
    problem_of(x, y, order, cells).solve(lam)
    row(f"{samples:,}", f"{cells:,}", order, *cells_of_row, f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
    tracemalloc.stop()


def multikernel(races, M):
    """The peers get the dual, which has M unknowns instead of thousands. Both sides get a coarser grid."""
    (x, y, _), lam, cells = datasets.cliff(M, seed=7), 0.5, 128
    solve = partial(sl.fit_multikernel, x, y, lam, cells=cells, intercept=False)
    fit = solve()
    centres, widths = np.linspace(x.min(), x.max(), cells + 1), np.ptp(x) * np.geomspace(0.3, 0.003, 10)
    G = np.hstack([np.exp(-(np.abs((x[:, None] - centres) / width) ** 1.99)) for width in widths])
    G[G < 1e-12] = 0

    def dual():
        return sparse.eye_array(M) / 2, -y, sparse.csc_array(np.vstack([G.T, -G.T])), np.full(2 * G.shape[1], lam)

    def cost(q):
        q = q * min(1, lam / np.abs(q @ G).max())
        return 2 * fit.objective - (q @ y - q @ q / 4)

    row(f"{M:,}", *races.run(("`fit_multikernel`", f"100 and 1,000 × {cells}"), solve, dual, cost))


if __name__ == "__main__":
    races = Races()
    header("samples", "cells", "order", *Races.COLUMNS)
    for size in (40, 128), (120, 256), (1200, 256), (12_000, 4096), (100_000, 256):
        for order in 1, 2, 3, 4, (1, 2), (1, 4):
            for depth in 0.2, 0.5, 0.8:
                on_a_grid(races, *size, order, depth)

    header("`fit_multikernel`: samples", *Races.COLUMNS)
    for samples in 100, 1000:
        multikernel(races, samples)
    races.summary()

    header("samples", "cells", "order", "large λ (knots)", "middling λ", "small λ", "memory")
    for size in (100_000, 40_000), (1_000_000, 100_000):
        for order in 1, 2, 3, 4:
            at_scale(*size, order)
