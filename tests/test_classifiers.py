import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

import splinelab as sl
from splinelab import datasets

X, LABELS, TRUTH = datasets.moons(90, seed=4)
NEW, WEIGHTS = datasets.moons(50, seed=5).x, 0.2 + np.random.default_rng(0).random(90)
CLASSIFIERS = pytest.mark.parametrize("fit", [sl.fit_logistic, sl.fit_svm])


@pytest.mark.parametrize("lam", [0, 1e-3, 5])
@pytest.mark.parametrize("intercept", [True, False])
def test_logistic_against_scikit_learn(lam, intercept):
    fit = sl.fit_logistic(X, LABELS, lam, intercept=intercept, weights=WEIGHTS, tol=1e-10)
    peer = LogisticRegression(C=1 / max(lam, 1e-12), fit_intercept=intercept, solver="newton-cholesky", tol=1e-12)
    peer.fit(X, LABELS, sample_weight=WEIGHTS)
    assert np.allclose(fit.probability(NEW), peer.predict_proba(NEW)[:, 1], atol=1e-7)
    losses = np.logaddexp(0, (1 - 2 * LABELS) * fit(X))
    assert fit.objective == pytest.approx(WEIGHTS @ losses + lam / 2 * fit.coef @ fit.coef)


@pytest.mark.parametrize("lam", [0.02, 3])
@pytest.mark.parametrize("method", ["primal", "dual"])
@pytest.mark.parametrize(("kernel", "theirs"), [("linear", "linear"), ("gaussian", "rbf")])
def test_svm_against_scikit_learn(lam, method, kernel, theirs):
    fit = sl.fit_svm(X, LABELS, lam, kernel=kernel, width=0.5, method=method, weights=WEIGHTS, tol=1e-8)
    peer = SVC(C=1 / lam, kernel=theirs, gamma=2, tol=1e-10).fit(X, LABELS, sample_weight=WEIGHTS)
    assert np.allclose(fit(NEW), peer.decision_function(NEW), atol=1e-3)
    assert set(fit.support) == set(peer.support_)
    margins = (2 * LABELS - 1) * fit(X)
    assert not fit.alpha[margins > 1.001].any()
    assert np.allclose(fit.alpha[margins < 0.999], WEIGHTS[margins < 0.999], atol=1e-4)


def test_svm_without_intercept():
    peer = LinearSVC(C=2, loss="hinge", fit_intercept=False, tol=1e-10, max_iter=10**6).fit(X, LABELS)
    assert np.allclose(sl.fit_svm(X, LABELS, 0.5, intercept=False).coef, peer.coef_[0], atol=1e-4)


def test_separable_classes_at_zero_lam():
    x, y = [0, 1, 3, 7], [0, 0, 1, 1]
    assert sl.fit_svm(x, y, 0)([1, 2, 3]) == pytest.approx([-1, 0, 1], abs=1e-4)
    with pytest.raises(ValueError, match="no minimiser"):
        sl.fit_logistic(x, y, 0)


@CLASSIFIERS
@pytest.mark.parametrize("names", [["cat", "dog"], [False, True], [-1, 1], [2.5, 7]])
@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.Categorical])
def test_any_two_labels(fit, names, form):
    result = fit(X, form([names[label] for label in LABELS]), 1)
    assert result.predict(NEW).tolist() == [names[label] for label in fit(X, LABELS, 1).predict(NEW)]


@CLASSIFIERS
def test_place_order_and_limits(fit):
    order, chosen = np.random.default_rng(1).permutation(90), fit(X, LABELS)
    assert np.allclose(fit(X[order] + [5e5, 4.2e6], LABELS[order])(NEW + [5e5, 4.2e6]), chosen(NEW), atol=1e-4)
    assert np.mean(chosen.predict(NEW) == TRUTH(NEW)) > 0.8 and chosen.plot().has_data()
    assert (fit(X, np.arange(90) > 20, 1e14).predict(NEW)).all()
    for labels, message in (
        (np.zeros(90), "exactly 2"),
        (np.arange(90) % 3, "exactly 2"),
        (np.where(LABELS, 1, np.nan), "y contains NaN"),
        (["a", None] * 45, "y must"),
        (LABELS[1:], "same length"),
    ):
        with pytest.raises(ValueError, match=message):
            fit(X, labels, 1)


@pytest.mark.parametrize(
    ("kernel", "options"),
    [("gaussian", {"kernel": "rbf", "gamma": 2}), ("polynomial", {"kernel": "poly", "gamma": 4}), ("linear", {})],
)
def test_kernel_ridge_against_scikit_learn(kernel, options):
    y = np.sin(3 * X[:, 0]) + X[:, 1]
    fit = sl.fit_kernel_ridge(X, y, 0.1, kernel=kernel, width=0.5, intercept=False, weights=WEIGHTS)
    assert np.allclose(fit(NEW), KernelRidge(alpha=0.1, **options).fit(X, y, sample_weight=WEIGHTS).predict(NEW))


def test_kernel_ridge_with_an_intercept():
    y = 5 + np.sin(3 * X[:, 0])
    assert np.allclose(sl.fit_kernel_ridge(X, y, 9, kernel="linear")(NEW), sl.fit_ridge(X, y, 9 / 180)(NEW))
    assert np.allclose(sl.fit_kernel_ridge(X, y, 0, kernel="laplace")(X), y)
    assert np.allclose(sl.fit_kernel_ridge([0, 1, 1, 2], [0, 1, 3, 5], 0)([0, 1, 2]), [0, 2, 5], atol=0.02)
    with pytest.raises(ValueError, match="at most 5,000"):
        sl.fit_kernel_ridge(np.arange(10**5), np.zeros(10**5), 1)
