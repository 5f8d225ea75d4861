"""fit_network with nothing but data."""

import random

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import load_diabetes, load_digits, load_iris
from sklearn.linear_model import RidgeCV
from sklearn.neural_network import MLPClassifier

import splinelab as sl
from splinelab import labs, nn

IRIS, SPECIES = load_iris(return_X_y=True)
NAMES = np.array(["setosa", "versicolor", "virginica"])[SPECIES]


@pytest.mark.parametrize(
    "y", [NAMES, pd.Series(NAMES), pd.Categorical(SPECIES), pd.Series(SPECIES, dtype="category").to_frame()]
)
def test_plain_classes(y):
    fit = nn.fit_network(IRIS, y, 1e-2, epochs=100, weights=np.ones(150))
    chances = fit.probability(IRIS)
    assert np.mean(fit.predict(IRIS) == np.ravel(y)) > 0.95
    assert chances.shape == (150, 3) and np.allclose(chances.sum(axis=1), 1)
    assert np.array_equal(fit.classes[chances.argmax(axis=1)], fit.predict(IRIS))


@pytest.mark.parametrize("y", [SPECIES, 1.0 * SPECIES, 10 * SPECIES - 3, np.arange(150) // 3])
def test_classes_or_counts_are_asked_about(y):
    with pytest.raises(ValueError, match="Pass task='classification' or task='regression'"):
        nn.fit_network(IRIS, y)
    assert set(nn.fit_network(IRIS, y, 1e-3, task="classification", epochs=2).predict(IRIS)) <= set(y)
    with pytest.raises(ValueError, match="this is a regression"):
        nn.fit_network(IRIS, y, 1e-3, task="regression", epochs=2).probability(IRIS)


def test_evident_targets_are_not():
    for y in SPECIES > 0, SPECIES.clip(0, 1):
        assert nn.NetworkProblem(IRIS, y).classes.tolist() == [0, 1]
    for y in IRIS[:, 0], np.arange(150), np.round(100 * IRIS[:, 0]), np.full(150, 3):
        assert nn.NetworkProblem(IRIS, y).classes is None


def test_digits_are_within_two_points_of_scikit_learn():
    X, y = load_digits(return_X_y=True)
    test = np.random.default_rng(0).random(len(y)) < 0.3
    ours = nn.fit_network(X[~test], y[~test], task="classification")
    theirs = MLPClassifier(random_state=0, max_iter=500).fit(X[~test], y[~test])
    assert np.mean(ours.predict(X[test]) == y[test]) > theirs.score(X[test], y[test]) - 0.02


def test_noisy_data_are_not_overfitted():
    X, y = load_diabetes(return_X_y=True)
    errors = [
        np.std(fit.predict(X[300:]) - y[300:])
        for fit in (nn.fit_network(X[:300], y[:300]), RidgeCV().fit(X[:300], y[:300]))
    ]
    assert errors[0] < 1.1 * errors[1]


@pytest.mark.parametrize("kind", ["skewed", "outlier", "constant"])
def test_awkward_columns(kind):
    rng = np.random.default_rng(0)
    u = rng.random(400)
    X = np.column_stack([10 ** (5 * u) if kind == "skewed" else u, rng.random(400), np.full(400, 5e3)])
    truth = np.sin(6 * u) + X[:, 1]
    X[0, 0] += 1e6 * (kind == "outlier")
    X[300:, 2] += 1e3 * (kind == "constant")
    fit = nn.fit_network(X[:300], truth[:300] + 0.1 * rng.normal(size=300), 1e-3)
    assert np.sqrt(np.mean((fit(X[300:]) - truth[300:]) ** 2)) < 0.07


def test_htv_counts_the_bends_of_a_skewed_columns_map():
    x = np.geomspace(1, 1e3, 100)
    fit = nn.fit_network(np.column_stack([x, np.zeros(100)]), np.log(x), 1e-3, hidden=[3], epochs=50)
    fit.network.double()  # or rounding would swamp the second differences
    line = np.linspace(-50, 1100, 200_001)
    slopes = np.diff(fit(np.column_stack([line, 0 * line]))) / np.diff(line)
    assert sl.htv(fit, [(-50, 1100), (0, 2)]) == pytest.approx(2 * np.abs(np.diff(slopes)).sum(), rel=0.01)


@pytest.mark.parametrize("activation", ["spline", "box", "prelu"])
def test_under_a_float64_default(activation):
    torch.set_default_dtype(torch.float64)
    try:
        fit = nn.fit_network(IRIS, NAMES, activation=activation, hidden=[4], starts=2, epochs=60)
        assert fit.network(torch.zeros(1, 4)).dtype == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
    assert np.mean(fit.predict(IRIS) == NAMES) > 0.9


def test_no_global_generator_is_read_or_moved(monkeypatch):
    def states():
        return torch.get_rng_state().tolist(), np.random.get_bit_generator().state["state"]["pos"], random.getstate()

    monkeypatch.delattr(torch, "set_rng_state")  # borrowing one and putting it back would disturb another thread
    before = states()
    first = nn.fit_network(IRIS, NAMES, epochs=3)
    labs.deep_spline(device="cpu").wait()
    assert states() == before
    torch.rand(1)
    assert np.array_equal(nn.fit_network(IRIS, NAMES, epochs=3)(IRIS), first(IRIS))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "classify"}, "task must be one of"),
        ({"hiden": [3]}, "hiden is not an option"),
        ({"hidden": [0]}, "each width in hidden"),
        ({"activation": "relu", "slope_range": (0, 1)}, "slope_range is not an option"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        nn.fit_network(IRIS, NAMES, **options)


def test_tables_keep_their_names_and_the_order_of_their_classes():
    table = pd.DataFrame({"petal": IRIS[:, 2], "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(IRIS[:, 0], "D")})
    swapped, sizes = table[["day", "petal"]], ["small", "middling", "large"]
    size = pd.Series(pd.Categorical.from_codes(SPECIES, sizes, ordered=True))
    fit = nn.fit_network(table, size, 1e-3, epochs=50)
    assert fit.classes.tolist() == sizes and np.mean(fit.predict(swapped) == size) > 0.9
    assert nn.fit_network(table, IRIS[:, 3], 1e-3, epochs=2).plot().get_xlabel() == "petal"
    lab = labs.deep_spline(table, SPECIES > 0, test=(swapped, SPECIES > 0), device="cpu").wait()
    assert "100.0% right in testing" in lab.status
