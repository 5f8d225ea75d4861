"""Chapter 8's three fits against general solvers, then alone on 200,000 samples. Arguments replace the sizes."""

from common import duration, header, row  # isort: skip

import sys

import numpy as np
from peers import Races, l1_program, processor_time
from scipy import sparse

import splinelab as sl

SIZES = [int(size) for size in sys.argv[1:]] or [40, 400, 1500, 4000]
WITHIN_LIMIT = 1 + 1e-6  # a peer may exceed the slope limit by this factor


def samples(count, even):
    rng = np.random.default_rng(7)
    x = np.linspace(0, 1, count) if even else np.sort(rng.random(count))
    return x, np.sin(9 * x) + np.abs(x - 0.4) + 0.1 * rng.normal(size=count)  # slopes of up to 10


def size_class(count):
    return "up to 400" if count <= 400 else "over 400"


def rises(count):
    return sparse.eye_array(count - 1, count, k=1, format="csr") - sparse.eye_array(count - 1, count)


def tv2(x, y, lam, limit):
    """The peers get their rows scaled to about 1, and no limit is divided by a spacing."""
    M = len(x)

    def build():
        slopes = sparse.diags_array(1 / np.diff(x)) @ rises(M)
        P, q, G, h = l1_program(sparse.eye_array(M), y, (slopes[1:] - slopes[:-1]) / M, lam * M)
        if limit is None:
            return P, q, G, h
        limits = sparse.hstack([sparse.vstack([rises(M), -rises(M)]), sparse.csr_array((2 * M - 2, M - 2))])
        return P, q, sparse.vstack([G, limits]), np.append(h, np.tile(limit * np.diff(x), 2))

    def cost(v):
        slopes = np.diff(v[:M]) / np.diff(x)
        if limit is not None and np.abs(slopes).max() > limit * WITHIN_LIMIT:
            return np.inf
        return np.sum((v[:M] - y) ** 2) + lam * np.abs(np.diff(slopes)).sum()

    group = "`fit_tv2`" if limit is None else "`fit_tv2`, slope limit", size_class(M)
    return races.run(group, lambda: sl.fit_tv2(x, y, lam, max_slope=limit), build, cost)


def lipschitz(x, y, lam):
    M = len(x)

    def build():
        bound = -M * np.diff(x)[:, None]  # the last unknown is the steepest slope over M
        G = sparse.block_array([[rises(M), bound], [-rises(M), bound]])
        return sparse.diags_array(np.append(np.full(M, 2.0), 0)), np.append(-2 * y, lam * M), G, np.zeros(2 * M - 2)

    def cost(v):
        return np.sum((v[:M] - y) ** 2) + lam * np.abs(np.diff(v[:M]) / np.diff(x)).max()

    return races.run(("`fit_lipschitz`", size_class(M)), lambda: sl.fit_lipschitz(x, y, lam), build, cost)


races = Races()
header("function", "samples", "x", "λ / largest useful λ", *Races.COLUMNS)
for count in SIZES:
    for even in True, False:
        x, y = samples(count, even)
        case = f"{count:,}", "even" if even else "random"
        largest = sl.TV2Problem(x, y).lam_range[1]
        for limit in None, 20, 4:
            for fraction in 1e-2, 1e-5, 1e-8:
                name = "`fit_tv2`" if limit is None else f"`fit_tv2`, limit {limit}"
                row(name, *case, f"{fraction:g}", *tv2(x, y, fraction * largest, limit))
        largest = sl.LipschitzProblem(x, y).lam_range[1]
        for fraction in 1e-1, 1e-3, 1e-4, 1e-5:
            row("`fit_lipschitz`", *case, f"{fraction:g}", *lipschitz(x, y, fraction * largest))
races.summary()

header("200,000 random points", "λ / largest useful λ", "time", "knots")
x, y = samples(200_000, even=False)
shuffled = np.random.default_rng(7).permutation(len(x))
x, y = x[shuffled], y[shuffled]
for name, problem, fractions in [
    ("`fit_tv2`", lambda: sl.TV2Problem(x, y), (1e-2, 1e-7, 1e-10, 1e-13)),
    ("`fit_tv2`, limit 20", lambda: sl.TV2Problem(x, y, max_slope=20), (1e-7, 1e-13)),
    ("`fit_tv2`, limit 4", lambda: sl.TV2Problem(x, y, max_slope=4), (1e-2, 1e-13)),
    ("`fit_lipschitz`", lambda: sl.LipschitzProblem(x, y), (1e-1, 1e-5, 1e-9)),
]:
    largest = problem().lam_range[1]
    for fraction in fractions:
        seconds, fit = processor_time(lambda problem=problem, lam=fraction * largest: problem().solve(lam))
        assert fit.converged
        row(name, f"{fraction:g}", duration(seconds), f"{len(fit.knots):,}")
