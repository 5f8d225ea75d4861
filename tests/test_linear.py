import numpy as np
import pytest
from reference import optimum
from sklearn.linear_model import Lasso, Ridge

import splinelab as sl


def data(samples, features, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(samples, features)) + 2
    return X, X[:, :3] @ [2, -1, 0.5] + rng.normal(size=samples)


@pytest.mark.parametrize("shape", [(40, 12), (15, 60), (200, 50)])
@pytest.mark.parametrize("lam", [1e-2, 0.3])
@pytest.mark.parametrize("intercept", [True, False])
def test_against_scikit_learn(shape, lam, intercept):
    (X, y), weights = data(*shape), np.random.default_rng(1).random(shape[0])
    peers = {
        sl.fit_ridge: Ridge(2 * weights.sum() * lam, fit_intercept=intercept),
        sl.fit_lasso: Lasso(lam, fit_intercept=intercept, tol=1e-13, max_iter=1_000_000),
    }
    for fit, peer in peers.items():
        ours = fit(X, y, lam, intercept=intercept, weights=weights)
        peer.fit(X, y, sample_weight=weights)
        assert np.allclose(ours.coef, peer.coef_, atol=1e-7) and np.allclose(ours(X), peer.predict(X))
        assert np.array_equal(ours.coef == 0, peer.coef_ == 0)


def test_objectives_are_in_the_callers_units():
    X, y = data(30, 5)
    for fit, power in (sl.fit_ridge(X, 50 * y, 0.2), 2), (sl.fit_lasso(X, 50 * y, 0.2), 1):
        expected = np.mean((fit(X) - 50 * y) ** 2) / 2 + 0.2 * np.sum(np.abs(fit.coef) ** power)
        assert fit.objective == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(30))
def test_lasso_on_hard_designs(seed):
    X, y = data([8, 40][seed % 2], 20, seed)
    X = [X * np.geomspace(1e-3, 1e3, 20), X[:, :1] + 1e-5 * X, np.round(X)[:, np.arange(20) // 2]][seed % 3]
    lam = 10.0 ** -(seed % 7)
    fit = sl.fit_lasso(X, y, lam)
    best = optimum(np.c_[X, np.ones(len(y))], y, np.eye(20, 21), 2 * len(y) * lam) / (2 * len(y))
    assert fit.objective <= best * (1 + 1e-6) and np.count_nonzero(fit.coef) < len(y)


def test_zero_lam_is_the_smallest_interpolant():
    X, y = data(10, 20)
    assert np.allclose(sl.fit_ridge(X, y, 0, intercept=False).coef, np.linalg.pinv(X) @ y)
    fit = sl.fit_lasso(X, y, 0, intercept=False)
    assert np.allclose(fit(X), y, atol=1e-9)
    assert np.abs(fit.coef).sum() == pytest.approx(optimum(X, y, np.eye(20), 1e-5) / 1e-5, rel=1e-4)


def test_path_ends_where_the_last_coefficient_vanishes():
    problem = sl.LassoProblem(*data(30, 8))
    fits = problem.path(problem.lam_range[1] * np.array([1.001, 0.999, 0.01, 1.001]))
    assert [np.count_nonzero(fit.coef) for fit in fits[:2] + fits[3:]] == [0, 1, 0]
    assert np.allclose(fits[2].coef, problem.solve(fits[2].lam).coef)


@pytest.mark.parametrize("fit", [sl.fit_ridge, sl.fit_lasso])
def test_gradient_descent_reaches_the_exact_fit(fit):
    X, y = data(43, 6)
    exact = fit(X, y, 0.1)
    assert np.allclose(fit(X, y, 0.1, method="gradient", tol=1e-12).coef, exact.coef, atol=1e-5)
    noisy = [fit(X, y, 0.1, method="gradient", batch_size=5, tol=1e-3, seed=seed) for seed in (0, 0, 1)]
    assert noisy[0].objective == noisy[1].objective != noisy[2].objective <= exact.objective * 1.001
    with pytest.raises(ValueError, match="step 50 makes gradient descent diverge"):
        fit(X, y, 0.1, method="gradient", step=50)
    with pytest.warns(sl.ConvergenceWarning, match="Raise max_iter"):
        assert not fit(X, y, 0.1, method="gradient", max_iter=2).converged


@pytest.mark.parametrize("fit", [sl.fit_ridge, sl.fit_lasso])
def test_a_constant_column_gets_no_weight(fit):
    X, y = data(20, 3)
    for lam in 0, None:
        assert fit(np.c_[X, np.full(20, 0.1)], y, lam).coef[-1] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("shape", [(50, 10), (30, 80)])
@pytest.mark.parametrize("lam", [0.01, 0.3, 3])
def test_admm_selects_the_same_features(shape, lam):
    rng = np.random.default_rng(0)
    X = rng.normal(3, size=shape)
    y = X[:, :3] @ [1, 2, 3] + rng.normal(size=len(X))
    fit = sl.fit_lasso(X, y, lam, solver=sl.solvers.ADMM())
    peer = Lasso(lam, tol=1e-12, max_iter=10**6).fit(X, y)
    assert fit.converged
    assert np.array_equal(fit.coef != 0, peer.coef_ != 0)
