import tracemalloc

import numpy as np
import pandas as pd
import pytest
from reference import best_svm
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

import splinelab as sl
from splinelab import datasets
from splinelab.solvers import Ridge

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


def noisy_table(samples, features):
    rng = np.random.default_rng(features)
    table = rng.normal(size=(samples, features))
    return table, table[:, 0] * table[:, 1] + table[:, 1] + 0.5 * rng.normal(size=samples)


@pytest.mark.parametrize("features", [2, 20])
@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "polynomial"])
def test_a_larger_svm_from_cold_and_along_a_path(kernel, features):
    """Large enough to start on a subset, and with 20 features, for Lanczos's method on the samples at the margin."""
    table, scores = noisy_table(700, features)
    problem = sl.SVMProblem(table, scores > 0, kernel=kernel)
    K = problem.kernel(table, table)
    lams = K.diagonal().mean() * np.array([10, 1, 0.03, 0.01, 3])
    for lam, warm in zip(lams, problem.path(lams)):
        peer = SVC(C=1 / lam, kernel="precomputed", tol=1e-7).fit(K, scores > 0)
        for fit in warm, problem.solve(lam):
            assert np.allclose(fit(table), peer.decision_function(K), atol=5e-3)
            assert np.allclose(np.sign(scores) * fit.alpha, lam * fit.dual_coef, atol=1e-8)


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(("kernel", "features"), [("gaussian", 2), ("laplace", 20), ("polynomial", 2)])
def test_kernel_ridge_shares_its_work_between_lams(kernel, features, intercept):
    table, y = noisy_table(500, features)
    weights = np.random.default_rng(0).choice([0, 0.5, 1, 1, 3], 500)
    problem = sl.KernelRidgeProblem(table, y, kernel=kernel, intercept=intercept, weights=weights)
    used = weights > 0
    K = problem.kernel(table[used], table[used])
    for lam in 100, 1, 1e-2, 3:
        system = np.pad(K + np.diag(lam / weights[used]), (0, int(intercept)), constant_values=1)
        system[len(K) :, len(K) :] = 0
        solution = np.linalg.solve(system, np.pad(y[used], (0, int(intercept))))
        expected = K @ solution[: len(K)] + solution[len(K) :].sum()
        assert np.allclose(problem.solve(lam)(table[used]), expected, atol=1e-6)
        assert np.allclose(problem.solve(lam, solver=Ridge(many_lams=True))(table[used]), expected, atol=2e-3)


def test_an_svm_with_samples_repeated_under_both_labels():
    table, scores = noisy_table(200, 2)
    table = table.round()
    peer = SVC(C=2, gamma=0.5, tol=1e-9).fit(table, scores > 0)
    fit = sl.fit_svm(table, scores > 0, 0.5, kernel="gaussian", width=1)
    assert np.allclose(fit(table), peer.decision_function(table), atol=1e-3)


@pytest.mark.parametrize("shape", [(3000, 3), (60, 40), (30, 200)])
@pytest.mark.parametrize("lam", [1e-3, 10])
def test_a_linear_svm_on_tall_and_wide_tables(shape, lam):
    table, scores = noisy_table(*shape)
    assert sl.fit_svm(table, scores > 0, lam).objective == pytest.approx(
        best_svm(table, np.sign(scores), lam), rel=2e-6
    )


@pytest.mark.parametrize("kernel", ["gaussian", "laplace"])
def test_a_hard_margin_with_a_kernel(kernel):
    fit = sl.fit_svm(X, LABELS, 0, kernel=kernel, width=0.2)
    margins = (2 * LABELS - 1) * fit(X)
    assert margins.min() >= 1 and np.allclose(margins[fit.support], 1, atol=1e-3)


@pytest.mark.parametrize(
    "fit", [sl.fit_svm, sl.fit_logistic, lambda *data: sl.fit_kernel_ridge(*data, kernel="linear")]
)
def test_features_that_never_vary(fit):
    assert np.all(fit(np.ones((5, 2)), [0, 1, 1, 1, 0], 1)(NEW) > 0)


@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "polynomial", "linear"])
def test_predictions_never_hold_the_whole_kernel_matrix(kernel):
    fit, points = sl.fit_kernel_ridge(X, LABELS, 1, kernel=kernel), np.zeros((100_000, 2))
    tracemalloc.start()
    fit(points)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5 * points.nbytes


@pytest.mark.parametrize(("kernel", "theirs"), [("linear", "linear"), ("gaussian", "rbf")])
def test_an_intercept_that_ties_is_the_middle_one(kernel, theirs):
    """With equal classes and a large λ every sample is inside the margin. The outermost ties predict only one class."""
    points, labels = X[:40], np.argsort(np.argsort(X[:40, 0])) >= 20
    peer = SVC(C=1e-3, kernel=theirs, gamma=2).fit(points, labels)
    assert np.allclose(
        sl.fit_svm(points, labels, 1e3, kernel=kernel, width=0.5)(NEW), peer.decision_function(NEW), atol=1e-5
    )


@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "polynomial"])
@pytest.mark.parametrize("lam", [1e-3, 0.1, 10])
@pytest.mark.parametrize("seed", range(4))
def test_only_support_vectors_carry_a_kernel(kernel, lam, seed):
    X, labels, _ = sl.datasets.moons(200, seed=seed)
    fit = sl.fit_svm(X, labels, lam, kernel=kernel)
    assert np.array_equal(np.flatnonzero(fit.dual_coef), fit.support)
