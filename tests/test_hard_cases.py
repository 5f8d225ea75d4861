"""Inputs in awkward units, against independent answers; and mistakes that must get a clear error."""

import copy
import pickle

import numpy as np
import pytest
from reference import best_curve, best_slopes, best_svm, optimum
from scipy import sparse
from sklearn.datasets import load_breast_cancer

import splinelab as sl
from splinelab import datasets, nn
from splinelab.solvers import Objective, interior_point
from splinelab.solvers.penalties import GroupL1

X, Y, _ = datasets.bent_line()
POINTS, VALUES, _ = datasets.planes(60)
SQUARE = [(-1, 1), (-1, 1)]


def salary_and_share():
    rng = np.random.default_rng(0)
    table = np.column_stack([rng.normal(5e4, 2e4, 200), rng.random(200)])
    return table, table[:, 1] > 0.5


@pytest.mark.parametrize("lam", [1e-4, 0.01])
def test_a_cubic_curve_near_interpolation(lam):
    points = datasets.glyph("G", 200, 0.2)
    assert sl.fit_curve(points, lam, order=4).objective == pytest.approx(best_curve(points, [lam], [4]), rel=1e-6)


@pytest.mark.parametrize("lam", [1e-4, 1, 1e4])
@pytest.mark.parametrize("data", [salary_and_share(), load_breast_cancer(return_X_y=True)], ids=["salary", "cancer"])
def test_a_linear_svm_on_raw_features(data, lam):
    table, labels = data
    assert sl.fit_svm(table, labels, lam).objective == pytest.approx(best_svm(table, 2 * labels - 1, lam), rel=2e-6)


def test_linear_scores_are_coef_and_intercept():
    points, labels, _ = datasets.moons()
    for fit in sl.fit_svm(points + 10, labels, 1), sl.fit_kernel_ridge(points + 10, labels, 1, kernel="linear"):
        assert np.allclose((points + 10) @ fit.coef + fit.intercept, fit(points + 10))
        assert np.allclose(fit.dual_coef @ (points + 10), fit.coef, atol=1e-3)  # √tol


def test_a_linear_svm_has_no_limit_on_its_samples():
    points, labels, truth = datasets.moons(20_000)
    assert np.mean(sl.fit_svm(points, labels, 1).predict(points) == labels) > 0.8


@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_least_squares_keeps_a_column_in_any_unit(unit):
    fit = sl.fit_ridge(POINTS * [1, unit], VALUES, 0)
    assert np.allclose(fit.coef * [1, unit], np.linalg.lstsq(np.column_stack([POINTS, np.ones(60)]), VALUES)[0][:2])


def test_logistic_regression_shares_a_repeated_column():
    points, labels, _ = datasets.moons()
    once, twice = sl.fit_logistic(points, labels, 0), sl.fit_logistic(points[:, [0, 1, 1]], labels, 0)
    assert np.allclose(twice.coef, once.coef[[0, 1, 1]] * [1, 0.5, 0.5])


def test_logistic_regression_on_a_wide_table():
    table, labels = np.random.default_rng(0).normal(size=(30, 20_000)), np.arange(30) % 2
    fit = sl.fit_logistic(table, labels, 5)
    assert np.allclose((labels - fit.probability(table)) @ table, 5 * fit.coef, atol=1e-7)


def test_a_slope_limit_with_a_vanishing_weight():
    y = np.array([0, 1, 0, 2, 1, 3])
    fit = sl.fit_tv2(range(6), y, 0.1, max_slope=0.5, weights=[1, 1, 1e-30, 1, 1, 1])
    assert fit.objective == pytest.approx(best_slopes(np.delete(np.arange(6.0), 2), np.delete(y, 2), 0.1, 0.5))


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csr_matrix, sparse.coo_array, lambda A: A.toarray()])
@pytest.mark.parametrize("y", [5 + X, 5 + Y], ids=["a line", "a bent line"])
def test_the_interior_point_method_on_data_as_they_come(form, y):
    grid = sl.BSplineGrid(32)
    *_, last = interior_point(Objective(form(grid.H(X)), y.tolist(), form(grid.L)), 3)
    assert last.converged and last.objective == pytest.approx(optimum(grid.H(X), y, grid.L, 3), abs=1e-6)


def test_a_solver_refuses_a_penalty_that_it_cannot_handle():
    grid = sl.BSplineGrid(33)
    with pytest.raises(ValueError, match="penalty must be L1"):
        next(interior_point(Objective(grid.H(X), Y, grid.L, GroupL1(2)), 1))


@pytest.mark.parametrize("width", [0.02, 0.005, 0.002])
@pytest.mark.parametrize("centre", [(0, 0), (0.3137, -0.52)])
def test_the_htv_of_a_narrow_bump_in_a_bowl(width, centre):
    def surface(x):
        return 0.1 * np.sum(x**2, axis=1) + np.exp(-np.sum((x - centre) ** 2, axis=1) / (2 * width**2))

    assert sl.htv(surface, SQUARE) == pytest.approx(4 * 0.4 + 8 * np.pi / np.sqrt(np.e), rel=2e-3)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_solved_problems_and_their_fits_can_be_copied(duplicate):
    for problem in sl.HTVProblem(POINTS, VALUES), sl.GTVProblem(X, Y), sl.ImageProblem(np.eye(8)):
        options = {"method": "admm", "tol": 1e-3} if isinstance(problem, sl.GTVProblem) else {}
        fit = problem.solve(0.1, **options)
        assert duplicate(fit).objective == fit.objective
        assert duplicate(problem).solve(0.1, **options).objective == pytest.approx(fit.objective)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sl.cross_validate(sl.ImageProblem(np.eye(8))), "problem must have samples to hold out"),
        (lambda: sl.HybridProblem(X, Y).lam_range, "lam_ranges in place of lam_range"),
        (lambda: sl.cross_validate(nn.NetworkProblem(X, Y)), "problem must be a convex model"),
        (lambda: sl.GTVProblem(X, Y, cells=50).solve(1, sl.fit_gtv(X, Y, 1, cells=30)), "start must be"),
        (lambda: sl.TV2Problem(X, Y).solve(1, sl.fit_tv2(X[1:], Y[1:], 1e-3)), "start must be"),
        (lambda: sl.HTVProblem(POINTS, VALUES).solve(1, sl.fit_gtv(X, Y, 1)), "start must be"),
        (lambda: sl.LassoProblem(POINTS, VALUES).solve(1, sl.fit_lasso(X, Y, 1)), "start must be"),
        (lambda: sl.fit_gtv(X, Y, rho=-5), "rho must be above 0"),
        (lambda: sl.fit_gtv(X, Y, rho=5), "rho needs method='admm'"),
        (lambda: sl.fit_htv(POINTS, VALUES, device="nonsense"), "device needs method='primal_dual'"),
        (lambda: sl.fit_htv(POINTS, VALUES, 1, method="primal_dual", device="nonsense"), "device must"),
        (lambda: Objective(np.eye(3), [1, 2], np.eye(3)), "H must have a row for each entry of y"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("fit", [sl.fit_gtv, sl.fit_tv2, sl.fit_lasso, sl.fit_multikernel])
def test_a_misspelt_option_is_refused_before_any_work(fit, monkeypatch):
    monkeypatch.setattr(sl.core.problem, "cross_validate", lambda *arguments: pytest.fail("it chose λ first"))
    with pytest.raises(TypeError, match="toll is not an option of this model; it takes tol"):
        fit(X, Y, toll=1e-3)
