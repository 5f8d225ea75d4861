"""Every convex model on data as people bring them, with its objective recomputed from the function that it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer

import splinelab as sl
from splinelab import datasets


@dataclass
class Model:
    fit: Callable  # (x, y, lam, weights=)
    x: np.ndarray
    y: np.ndarray
    penalty: Callable  # (fit)
    loss: Callable = lambda predicted, y: (predicted - y) ** 2
    mean: bool = False  # the losses are averaged and halved, as in ridge and the LASSO
    pair: bool = False

    def solve(self, lam, weights=None, data=None):
        return self.fit(*data or (self.x, self.y), (lam, lam) if self.pair else lam, weights=weights)

    @property
    def size(self):
        """Of the objective when nothing is fitted."""
        total = len(self.y) if self.loss in (hinge, logistic) else np.sum((self.y - self.y.mean(axis=0)) ** 2)
        return total / len(self.y) if self.mean else total

    def objective(self, fit, lam):
        losses = self.loss(fit(self.x), self.y)
        return (losses.mean() / 2 if self.mean else losses.sum()) + lam * self.penalty(fit)


def jumps(fit):
    return np.abs(fit.jumps).sum()


def smooth_and_sparse(fit):
    sparse, smooth = fit.components
    t = np.unique(smooth.bspline.t.clip(*smooth.domain_offsets))
    nodes, weights = np.polynomial.legendre.leggauss(2)
    points = (t[:-1] + t[1:])[:, None] / 2 + np.diff(t)[:, None] / 2 * nodes
    return jumps(sparse) + np.diff(t) / 2 @ (smooth.bspline(points, 2) ** 2 @ weights)


def kernel_norm(fit):
    if fit.kernel.name == "linear":  # read the weights off the function
        origin = fit.features.X.mean(axis=0)
        steps = fit.features.X.std(axis=0)
        return np.sum(((fit(origin + np.diag(steps)) - fit(origin[None])) / steps) ** 2)
    return fit.dual_coef @ fit.kernel(fit.features.X, fit.features.X) @ fit.dual_coef


def hinge(scores, labels):
    return np.maximum(1 - scores * (2 * labels - 1), 0)


def logistic(scores, labels):
    return np.logaddexp(0, -scores * (2 * labels - 1))


def fit_curve(t, points, lam, **options):
    return sl.fit_curve(points, lam, **options)


def models(seed=0):
    rng = np.random.default_rng(seed)
    unlike_units = np.column_stack([rng.normal(5e4, 2e4, 80), rng.random(80)])
    noisy = unlike_units[:, 1] + 0.1 * rng.normal(size=80)
    cancer, malignant = (each[seed::5] for each in load_breast_cancer(return_X_y=True))
    moons, sides, _ = datasets.moons(60, seed=seed)
    x, y, _ = datasets.bent_line(seed=seed)
    far = np.append(np.sort(rng.random(59)), 30)
    series = {
        "bent line": (x, y),
        "years": (1990 + 30 * x, 1e4 * y),
        "far point": (far, np.sin(6 * far) + noisy[:60] / 5),
    }
    found = {}

    def add(name, fit, data, penalty, **options):
        found[name] = Model(fit, *data, penalty, **options)

    for name, data in ("unlike units", (unlike_units, noisy)), ("cancer", (cancer[:, 1:], cancer[:, 0])):
        add(f"ridge, {name}", sl.fit_ridge, data, lambda fit: fit.coef @ fit.coef, mean=True)
        add(f"lasso, {name}", sl.fit_lasso, data, lambda fit: np.abs(fit.coef).sum(), mean=True)
        add(f"linear kernel ridge, {name}", partial(sl.fit_kernel_ridge, kernel="linear"), data, kernel_norm)
    labelled = {
        "unlike units": (unlike_units, noisy > 0.5),
        "cancer": (cancer, malignant),
        "moons": (moons + 10, sides),
    }
    for name, data in labelled.items():
        add(f"logistic, {name}", sl.fit_logistic, data, lambda fit: fit.coef @ fit.coef / 2, loss=logistic)
        for kernel in "linear", "gaussian", "polynomial":
            svm = partial(sl.fit_svm, kernel=kernel)
            add(f"{kernel} svm, {name}", svm, data, lambda fit: kernel_norm(fit) / 2, loss=hinge)
    for name, data in series.items():
        for order in 1, 2, 3, 4:
            add(f"gtv {order}, {name}", partial(sl.fit_gtv, order=order), data, jumps)
        for order in (1, 2), (3, 4):
            hybrid = partial(sl.fit_hybrid, order=order)
            add(f"hybrid {order}, {name}", hybrid, data, lambda fit: sum(map(jumps, fit.components)), pair=True)
        add(f"sparse smooth, {name}", sl.fit_sparse_smooth, data, smooth_and_sparse, pair=True)
        add(f"tv2, {name}", sl.fit_tv2, data, jumps)
        add(f"tv2 limited, {name}", partial(sl.fit_tv2, max_slope=2 * np.ptp(data[1]) / np.std(data[0])), data, jumps)
        add(f"lipschitz, {name}", sl.fit_lipschitz, data, lambda fit: fit.lipschitz)
        add(f"multikernel, {name}", partial(sl.fit_multikernel, cells=64), data, lambda fit: np.abs(fit.coef).sum())
        for kernel in "gaussian", "laplace":
            add(f"{kernel} kernel ridge, {name}", partial(sl.fit_kernel_ridge, kernel=kernel), data, kernel_norm)
    add("htv, planes", sl.fit_htv, datasets.planes(60, seed=seed)[:2], lambda fit: fit.htv)
    add("htv, terrain", sl.fit_htv, datasets.terrain(60, seed=seed)[:2], lambda fit: fit.htv)
    outline = np.arange(60), datasets.glyph("G", 60, 0.2, seed)
    for order in 2, 3, 4, (2, 4):
        for norm in 1, 2:
            curve = partial(fit_curve, order=order, norm=norm)
            penalty = partial(lambda fit, p: np.linalg.norm(fit.jumps, p, axis=1).sum(), p=norm)
            add(f"curve {order}, norm {norm}", curve, outline, penalty, pair=order == (2, 4))
    return found
