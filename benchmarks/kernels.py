"""The kernel machines. scikit-learn's SVC gets the loosest tolerance that comes within 1e-6 of the optimum."""

from common import duration, header, row, timed  # isort: skip

import tracemalloc
from functools import partial

import numpy as np
from sklearn.svm import SVC

import splinelab as sl
from splinelab import datasets

SAMPLES = 3000
TURNS = 3  # that we and SVC take, so that both meet the same changes in the machine's load


def tables():
    """A name, the features, and a noisy score whose sign is the label."""
    rng = np.random.default_rng(3)
    X, labels, _ = datasets.moons(SAMPLES)
    yield "moons", X, 2.0 * labels - 1
    yield "moons, 15% flipped", X, (2.0 * labels - 1) * np.where(rng.random(SAMPLES) < 0.15, -1, 1)
    for features in 10, 30:
        X = rng.normal(size=(SAMPLES, features))
        yield f"{features} features", X, X[:, 0] * X[:, 1] + X[:, 2] + 0.5 * rng.normal(size=SAMPLES)


def tuned_svc(X, signs, fit):
    """What fits it, and whether that comes within 1e-6. With its kernel in float32, SVC often cannot."""
    centred = X - fit.kernel.centre
    scale = fit.kernel.width**-2
    kernels = {"gaussian": {"gamma": scale / 2}, "polynomial": {"kernel": "poly", "gamma": scale, "coef0": 1}}
    for tol in 1e-3, 1e-4, 1e-5, 1e-6:
        peer = SVC(C=1 / fit.lam, tol=tol, **kernels[fit.kernel.name])
        run = partial(peer.fit, centred, signs)
        run()
        a = peer.dual_coef_[0]
        f = fit.kernel(X, X[peer.support_]) @ a
        objective = np.maximum(1 - signs * (f + peer.intercept_), 0).sum() + fit.lam / 2 * a @ f[peer.support_]
        if objective <= fit.objective * (1 + 1e-6):
            return run, True
    return run, False


def against_svc():
    header("3,000 samples", "kernel", "λ", "support vectors", "`fit_svm`", "SVC", "our time over SVC's")
    for name, X, scores in tables():
        signs = np.sign(scores)
        default = sl.SVMProblem(X, signs).kernel.width
        for kernel, stretch in ("gaussian", 1), ("gaussian", 3), ("polynomial", 3):
            for lam in 10, 1, 0.01:
                solve = partial(sl.fit_svm, X, signs, lam, kernel=kernel, width=stretch * default)
                fit = solve()
                svc, is_accurate = tuned_svc(X, signs, fit)
                ours, peer = np.min([[timed(each, seconds=0.1)[0] for each in (solve, svc)] for _ in range(TURNS)], 0)
                cells = duration(ours), duration(peer) + ("" if is_accurate else ", and misses"), f"{ours / peer:.2f}"
                row(name, f"{kernel}, {stretch} × default width", lam, len(fit.support), *cells)


def choosing_lam():
    header("3,000 samples, `lam=None`", "kernel", "`fit_svm`", "with its width", "`fit_kernel_ridge`", "with its width")
    for name, X, scores in tables():
        default = sl.SVMProblem(X, scores > 0).kernel.width
        for kernel in "gaussian", "laplace", "polynomial":
            fits = partial(sl.fit_svm, X, scores > 0), partial(sl.fit_kernel_ridge, X, scores)
            calls = [partial(fit, kernel=kernel, width=width) for fit in fits for width in (default, None)]
            row(name, kernel, *(duration(timed(call, most=1)[0]) for call in calls))


def choosing_width():
    header("`fit_kernel_ridge(X, y)`", "samples", "choosing the kernel", "in all")
    rng = np.random.default_rng(4)
    for samples in 300, 1000, SAMPLES:
        t = np.arange(samples)
        table = np.column_stack([rng.normal(5e4, 2e4, samples), rng.random(samples)])
        for name, X, truth in (
            ("a trend with a short wave", t, np.abs(t - samples / 2) / 50 + np.sin(t / 4)),
            ("an income and a fraction", table, table[:, 0] / 4e4 + np.sin(6 * table[:, 1])),
        ):
            y = truth + 0.1 * rng.normal(size=samples)
            search, _ = timed(partial(sl.KernelRidgeProblem(X, y).tuned, ["gaussian", "laplace"]), most=2)
            whole, _ = timed(partial(sl.fit_kernel_ridge, X, y), most=2)
            row(name, samples, duration(search), duration(whole))


def large_tables():
    header("X", "`fit_logistic`", "linear `fit_svm`")
    rng = np.random.default_rng(1)
    for shape in (100, 50_000), (100_000, 30), (1_000_000, 2):
        X = rng.normal(size=shape)
        labels = X[:, 0] + rng.normal(size=len(X)) > 0
        times = [timed(partial(fit, X, labels, 1), most=2)[0] for fit in (sl.fit_logistic, sl.fit_svm)]
        row("{:,} × {:,}".format(*shape), *map(duration, times))


def predictions():
    header("2 million predictions", "support vectors", "time", "peak memory")
    X, labels, _ = datasets.moons(SAMPLES)
    new = np.random.default_rng(2).normal(size=(2_000_000, 2))
    for kernel in "gaussian", "laplace", "polynomial", "linear":
        fit = sl.fit_svm(X, labels, 1, kernel=kernel)
        tracemalloc.start()
        seconds, _ = timed(partial(fit, new), most=1)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        row(kernel, len(fit.support), duration(seconds), f"{peak / 1e6:.0f} MB")


if __name__ == "__main__":
    against_svc()
    choosing_lam()
    choosing_width()
    large_tables()
    predictions()
