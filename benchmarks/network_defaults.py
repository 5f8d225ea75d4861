"""fit_network against scikit-learn's MLP, both with their defaults, on held-out samples.

python benchmarks/network_defaults.py [names]. The MLP gets standardised inputs and targets; we get the raw data.
"""

from common import duration, header, row  # isort: skip

import sys
import time
import warnings

import numpy as np
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from splinelab import nn

SPLITS = 5


def real(name):
    return lambda rng: getattr(datasets, f"load_{name}")(return_X_y=True)


def made(change):
    def draw(rng):
        X = rng.random((400, 2))
        return change(X), np.sin(6 * X[:, 0]) + X[:, 1] + 0.1 * rng.normal(size=400)

    return draw


def wave(rng):
    x = rng.uniform(0, 10, 300)
    return x[:, None], np.sin(2 * x) + 0.1 * rng.normal(size=300)


CLASSES = {name: real(name) for name in ("digits", "iris", "wine", "breast_cancer")}
QUANTITIES = {
    "diabetes": real("diabetes"),
    "skewed": made(lambda X: 10 ** (5 * X)),
    "outlier": made(lambda X: np.vstack([[1e4, 0.5], X[1:]])),
    "constant": made(lambda X: np.hstack([X, np.full((len(X), 3), 5e3)])),
    "wave": wave,
}


def ours(X, y, task, seed):
    return nn.fit_network(X, y, task=task, seed=seed, device="cpu")


def theirs(X, y, task, seed):
    if task == "classification":
        return make_pipeline(StandardScaler(), MLPClassifier(random_state=seed)).fit(X, y)
    regressor = TransformedTargetRegressor(MLPRegressor(random_state=seed), transformer=StandardScaler())
    return make_pipeline(StandardScaler(), regressor).fit(X, y)


def measure(train, draw, task, seed):
    """The accuracy, or the rms error over y's deviation, and the time."""
    X, y = draw(np.random.default_rng(seed))
    rest, test = train_test_split(np.arange(1, len(y)), random_state=seed)
    rows = [0, *rest]  # the outlier is always trained on
    start = time.process_time()
    model = train(X[rows], y[rows], task, seed)
    seconds = time.process_time() - start
    predicted = model.predict(X[test])
    if task == "classification":
        return np.mean(predicted == y[test]), seconds
    return np.sqrt(np.mean((predicted - y[test]) ** 2)) / y.std(), seconds


warnings.simplefilter("ignore", ConvergenceWarning)
for task, cases, figure in ("classification", CLASSES, "{:.1%}"), ("regression", QUANTITIES, "{:.3f}"):
    header("accuracy" if task == "classification" else "relative error", "`fit_network`", "time", "MLP", "time")
    for name, draw in cases.items():
        if name in sys.argv or len(sys.argv) == 1:
            means = [np.mean([measure(f, draw, task, seed) for seed in range(SPLITS)], axis=0) for f in (ours, theirs)]
            row(name, *(cell for score, seconds in means for cell in (figure.format(score), duration(seconds))))
