"""fit_sparse_smooth against general solvers, from raw samples to a fit within 1e-6."""

from common import header, row  # isort: skip

from functools import partial

import numpy as np
from peers import Races, l1_task
from scipy import sparse

import splinelab as sl
from splinelab import datasets


def operators(x, cells, order, smoothing):
    """For the peers the integral is more rows of H: s₂″ at two Gauss points in each cell, whose targets are 0."""
    one, two = sl.BSplineGrid(cells, order), sl.BSplineGrid(cells, 4)
    gauss = (two.nodes[:-1, None] + (1 + np.array([-1, 1]) / np.sqrt(3)) / (2 * cells)).ravel()
    second_differences = sl.BSplineGrid(cells + 2, 2, (0, cells + 2)).L * cells**2
    bending = np.sqrt(smoothing / (2 * cells)) * sl.BSplineGrid(cells, 2).H(gauss) @ second_differences
    H = sparse.block_array([[one.H(x), two.H(x)], [None, bending]])
    return H, sparse.hstack([one.L, sparse.csr_array((cells - 1, two.size))])


def case(races, samples, cells, order, lam):
    x, y, _ = datasets.steps_on_a_wave(samples, seed=11)
    solve = partial(sl.fit_sparse_smooth, x, y, lam, order=(order, 2), cells=cells, domain=(0, 1))
    task = l1_task(partial(operators, x, cells, order, lam[1]), np.pad(y, (0, 2 * cells)), lam[0])
    group = "`fit_sparse_smooth`", "up to 1,200 × 1,024" if samples <= 1200 else "12,000 × 1,024 to 100,000 × 16,384"
    row(f"{samples:,}", f"{cells:,}", order, lam, *races.run(group, solve, *task))


CASES = [
    (120, 256, 1, (0.4, 1e-4)),
    (1200, 256, 1, (0.4, 1e-4)),
    (1200, 1024, 1, (0.4, 1e-4)),
    (12_000, 1024, 1, (2, 1e-3)),
    (12_000, 4096, 1, (0.4, 1e-4)),
    (100_000, 1024, 1, (4, 1e-3)),
    (100_000, 4096, 1, (0.4, 1e-4)),
    (100_000, 16_384, 1, (4, 1e-3)),
    (120, 256, 2, (1e-3, 1e-4)),
    (1200, 256, 2, (0.01, 1e-3)),
    (12_000, 1024, 2, (0.03, 1e-2)),
    (100_000, 4096, 2, (0.03, 1e-2)),
]

if __name__ == "__main__":
    races = Races()
    header("samples", "cells", "N₁", "λ", *Races.COLUMNS)
    for arguments in CASES:
        case(races, *arguments)
    races.summary()
