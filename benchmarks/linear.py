"""Ridge and LASSO against scikit-learn, which gets the loosest tolerance that comes within 1e-6."""

from common import duration, header, row, timed  # isort: skip

import numpy as np
from sklearn.linear_model import Lasso, Ridge

import splinelab as sl
from splinelab import datasets


def case(name, X, y, lam):
    ours, peer = timed(lambda: sl.fit_ridge(X, y, lam))[0], timed(lambda: Ridge(2 * len(y) * lam).fit(X, y))[0]
    cells = [duration(ours), duration(peer), f"{peer / ours:.1f}×"]
    ours, fit = timed(lambda: sl.fit_lasso(X, y, lam))
    for tol in 10.0 ** -np.arange(2, 12):
        peer, model = timed(lambda tol=tol: Lasso(lam, tol=tol, max_iter=10**6).fit(X, y))
        if np.mean((model.predict(X) - y) ** 2) / 2 + lam * np.abs(model.coef_).sum() <= fit.objective * (1 + 1e-6):
            break
    row(name, lam, *cells, duration(ours), duration(peer), f"{peer / ours:.1f}×")


header("X", "λ", "`fit_ridge`", "scikit-learn", "speed-up", "`fit_lasso`", "scikit-learn", "speed-up")
x, y, _ = datasets.three_waves()
for lam in 0.1, 0.001:
    case("chapter 01, 20 × 16", datasets.cosines(x), y, lam)
rng = np.random.default_rng(7)
for shape in (200, 160), (2000, 500):
    X = rng.normal(size=shape) + rng.normal(size=(shape[0], 1))
    case("correlated, {} × {}".format(*shape), X, X[:, :10] @ rng.normal(size=10) + rng.normal(size=shape[0]), 0.03)
