"""Models, penalties and measurements that a student writes, against independent answers."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reference import optimum
from scipy import sparse
from scipy.optimize import nnls
from sklearn.linear_model import ElasticNet, Lasso

import splinelab as sl
from splinelab import datasets, labs, solvers

X, Y, TRUTH = datasets.bent_line()


@pytest.fixture(scope="module")
def page():
    text = (Path(__file__).parents[1] / "docs/extending.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), namespace := {})
    yield namespace
    namespace["lab"].close()


def test_the_documented_model(page):
    problem, fit, lab = page["problem"], page["fit"], page["lab"]
    assert fit.converged and fit.objective == pytest.approx(optimum(problem.H, problem.y - 300, problem.L, fit.lam))
    assert np.std(fit.fitted - page["truth"]) < 0.15 and np.abs(page["corners"] - 70).min() <= 1
    first = lab.wait().png
    assert lab.set(lam=2 * problem.lam_range[1]).wait().png != first and not lab.fit.jumps.any()


@pytest.mark.parametrize("lam", [1e-3, 10, 1e3])
@pytest.mark.parametrize(("unit", "weight"), [(1, 1), (1e4, 1), (1e-3, 1e6)])
def test_the_documented_penalty(page, lam, unit, weight):
    table, y = page["X"], unit * page["y"]
    problem = sl.Problem(y=y, H=table, penalty=page["ElasticNet"](), weights=np.full(60, weight))
    fit = problem.solve(lam * weight)
    w = ElasticNet(lam / 60, l1_ratio=0.5, fit_intercept=False, tol=1e-14, max_iter=10**6).fit(table, y).coef_
    best = weight * (np.sum((table @ w - y) ** 2) + lam * (np.abs(w).sum() + w @ w / 2))
    assert fit.method == "ADMM" and fit.objective == pytest.approx(best, rel=1e-6)
    assert np.array_equal(fit.jumps == 0, w == 0)


def test_the_documented_penalty_can_choose_its_lam(page):
    chosen = sl.Problem(y=page["y"], H=page["X"], penalty=page["ElasticNet"]()).solve()
    assert np.allclose(chosen.jumps, np.pad([2, -1, 0.5], (0, 17)), atol=0.25)


def test_a_constraint_is_a_penalty():
    class Rising(solvers.Penalty):
        def value(self, u):
            return 0.0 if u.min() >= 0 else np.inf

        def prox(self, v, tau):
            return np.maximum(v, 0)

    y = np.linspace(0, 3, 40) + np.random.default_rng(0).normal(size=40)
    fit = sl.Problem(y=y, H=np.eye(40), L=np.diff(np.eye(40), axis=0), penalty=Rising()).solve(1)
    assert fit.objective == pytest.approx(nnls(np.tri(40), y + 100)[1] ** 2, rel=1e-5)


@pytest.mark.parametrize("solver", [None, solvers.ADMM(), solvers.ADMM(rho=20), solvers.ActiveSet()], ids=str)
def test_any_solver_takes_a_plain_lasso(page, solver):
    table, y = page["X"], page["y"]
    w = Lasso(10 / 120, fit_intercept=False, tol=1e-14).fit(table, y).coef_
    fit = sl.Problem(y=y, H=table.tolist()).solve(10, solver=solver)
    assert np.allclose(fit.coefficients, w, atol=1e-3) and np.array_equal(fit.jumps == 0, w == 0)


@dataclass(frozen=True)
class Careless(solvers.Solver):
    """Reports the solution of a problem that is not quite the one that it was given."""

    mistake: str

    def iterates(self, objective, lam, start, tol):
        if self.mistake == "other samples":
            objective = solvers.Objective(objective.H[::-1], objective.y, objective.L, atoms=objective.atoms)
        factor = {"a floor": 1.1, "a ceiling": 0.9}.get(self.mistake, 1)
        *_, last = solvers.ActiveSet().iterates(objective, factor * lam, start, tol)
        if self.mistake == "gives up":
            last = replace(last, c=0 * last.c, jumps=0 * last.jumps, dual=0 * last.dual, pull=None)
        yield replace(last, jumps=0 * last.jumps) if self.mistake == "hides its knots" else last


@pytest.mark.parametrize("mistake", ["a floor", "a ceiling", "other samples", "gives up"])
def test_no_solver_can_make_converged_lie(mistake):
    problem = sl.GTVProblem(X, Y, cells=64)
    with pytest.warns(sl.ConvergenceWarning):
        fit = problem.solve(0.01, solver=Careless(mistake))
    assert fit.objective == pytest.approx(np.sum((fit(X) - Y) ** 2) + 0.01 * np.abs(fit.jumps).sum())
    assert fit.objective * (1 - fit.gap) <= optimum(problem.H, Y, problem.L, 0.01) < fit.objective / (1 + 1e-6)


def test_no_solver_can_hide_a_cost():
    problem = sl.GTVProblem(X, Y, cells=64)
    fit = problem.solve(0.01, solver=Careless("hides its knots"))
    assert fit.objective == pytest.approx(optimum(problem.H, Y, problem.L, 0.01), rel=1e-6)


FINE = np.linspace(0, 1, 81)
BLUR = np.exp(-(((FINE[::2, None] - FINE) / 0.04) ** 2)) / 6


@pytest.mark.parametrize("order", [1, 2, 3])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, pd.DataFrame, np.ndarray.tolist])
def test_measurements(order, form):
    y, grid = BLUR @ TRUTH(FINE) + 0.01 * np.random.default_rng(0).normal(size=41), sl.BSplineGrid(40, order)
    fit = sl.fit_gtv(sl.Measurements(form(BLUR), FINE + 1990), y, 1e-4, order=order, cells=40)
    assert fit.objective == pytest.approx(optimum(BLUR @ grid.H(FINE).toarray(), y, grid.L, 1e-4), rel=1e-6)
    assert np.allclose(BLUR @ fit(FINE + 1990), fit.fitted)


@pytest.mark.parametrize(("fit", "lam"), [(sl.fit_gtv, 0.1), (sl.fit_hybrid, (1, 0.1)), (sl.fit_sparse_smooth, (1, 9))])
def test_measuring_by_the_identity_is_sampling(fit, lam):
    days, weights = np.datetime64("2024-01-01") + np.arange(40)[::-1], 1 + np.arange(40) % 3
    measured, sampled = (fit(x, Y, lam, weights=weights) for x in (sl.Measurements(np.eye(40), days), days))
    assert measured.objective == pytest.approx(sampled.objective) and measured.plot().has_data()
    assert np.allclose(measured(days), sampled(days), atol=1e-3)


def test_measurements_choose_lam_refine_and_fill_the_labs():
    blurred, y = sl.Measurements(BLUR, FINE), BLUR @ TRUTH(FINE) + 0.01 * np.random.default_rng(0).normal(size=41)
    for fit in sl.fit_gtv(blurred, y), sl.fit_gtv(blurred, y, 1e-3, cells=8, refine=True):
        assert np.std(fit(FINE) - TRUTH(FINE)) < 0.03
    for make in labs.sparse_spline, labs.gtv, labs.hybrid, labs.sparse_smooth:
        lab = make(blurred, y).wait()
        assert lab.state == "settled"
        lab.close()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sl.Measurements(BLUR.T, FINE), "A must have a column for each of the 81 x"),
        (lambda: sl.Measurements(BLUR * np.nan, FINE), "A contains NaN"),
        (lambda: sl.Measurements(sparse.csr_array(BLUR * 1j), FINE), "A must hold real numbers"),
        (lambda: sl.fit_gtv(sl.Measurements(BLUR, FINE), FINE, 1), "same length, got 41 and 81"),
        (lambda: sl.fit_gtv(sl.Measurements(np.diff(np.eye(81), axis=0), FINE), FINE[1:], 1), "determine a polynomial"),
        (lambda: sl.fit_tv2(sl.Measurements(BLUR, FINE), Y, 1), "x must"),
        (lambda: sl.Problem(y=Y, H=BLUR), "H must have a row for each entry of y"),
        (lambda: sl.Problem(y=Y, H=np.full((40, 2), np.nan)), "H contains NaN"),
        (lambda: sl.Problem(y=Y, H=np.eye(40), penalty="l1"), "penalty must be a Penalty"),
        (lambda: sl.Problem(y=Y, H=np.eye(40), free=np.ones((40, 1))), "free must .* L maps to 0"),
        (lambda: sl.GTVProblem(X, Y).solve(1, solver=solvers.ADMM(), rho=1), "rho must be left out"),
        (lambda: sl.GTVProblem(X, Y).solve(1, solver="admm"), "solver must be a Solver"),
        (lambda: sl.GTVProblem(X, Y).solve(1, sparsify="simplex"), "sparsify must be left out"),
        (lambda: sl.RidgeProblem(X, Y).solve(1, solver=solvers.ActiveSet()), "penalty must be L1"),
        (lambda: labs.explore(sl.fit_gtv(X, Y, 1)), "problem must be a Problem"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "problem",
    [
        lambda: sl.LassoProblem(*datasets.correlated_pair()[:2]),
        lambda: sl.SVMProblem(*datasets.moons(40)[:2], kernel="gaussian"),
        lambda: sl.HybridProblem(X, Y),
        lambda: sl.CurveProblem(datasets.glyph("M", 40)),
        lambda: sl.HTVProblem(*datasets.planes(40)[:2], mesh=sl.HexLattice(12, 1 / 12)),
        lambda: sl.ImageProblem(datasets.portrait()[::32, ::32]),
    ],
)
def test_explore_follows_the_slider_of_any_problem(problem):
    lab = labs.explore(problem()).wait()
    before, (name, slider) = lab.png, next(iter(lab.controls.items()))
    assert lab.set(**{name: slider.notches[-1]}).wait().png != before and lab.state == "settled"
    lab.close()


TABLE = np.random.default_rng(0).normal(size=(60, 3))
TARGET = TABLE @ [2, -1, 0.5] + 0.3 * np.random.default_rng(1).normal(size=60)
T, ONE = np.linspace(0, 1, 60), np.eye(60)
WAVE = (T > 0.5) + np.sin(5 * T) + 0.1 * np.random.default_rng(0).normal(size=60)


@pytest.mark.parametrize("units", [(1, 1, 1e3), (1e-5, 1, 1e5), (1e4, 1e4, 1e4)], ids=str)
@pytest.mark.parametrize("lam", [1e-6, 1])
@pytest.mark.parametrize("L", [None, np.eye(3)], ids=["no L", "L"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("kind", ["l1", "l1 by admm", "squared", "net"])
def test_columns_in_unlike_units(page, units, lam, L, form, kind):
    penalty = {"squared": solvers.SquaredNorm(0.5), "net": page["ElasticNet"]()}.get(kind, solvers.L1())
    ridge = np.diag(np.sqrt(lam / 2 * (kind in ("squared", "net"))) / np.array(units))
    prices = np.diag((kind != "squared") / np.array(units))
    best = optimum(np.vstack([TABLE, ridge]), np.pad(TARGET, (0, 3)), prices, lam)
    problem = sl.Problem(y=TARGET, H=form(TABLE * units), L=L, penalty=penalty)
    fit = problem.solve(lam, method="admm" if kind == "l1 by admm" else None)
    assert fit.objective == pytest.approx(best, rel=2e-6)
    assert fit.jumps.all() or (lam, units[0]) == (1, 1e-5)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e6, 1), (0, 1e-6), (1e9, 1e3), (3e4 * T, 1)], ids=range(5))
def test_a_smoothing_model_in_any_units(offset, unit):
    L = np.diff(ONE, 2, axis=0)
    problem, plain = (sl.Problem(y=y, H=ONE, L=L, penalty=solvers.SquaredNorm()) for y in (offset + unit * WAVE, WAVE))
    assert np.allclose((problem.solve(10).fitted - offset) / unit, np.linalg.solve(ONE + 10 * L.T @ L, WAVE), atol=2e-3)
    assert problem.solve().lam == pytest.approx(plain.solve().lam, rel=1e-3)
    assert 3 * problem.lam_range[0] < plain.solve().lam < problem.lam_range[1] / 3


@pytest.mark.parametrize("method", ["exact", "admm"])
@pytest.mark.parametrize("offset", [1e4, 1e8])
def test_total_variation_on_an_offset(method, offset):
    L = np.diff(ONE, axis=0)
    fit = sl.Problem(y=WAVE + offset, H=ONE, L=L).solve(0.3, method=method)
    assert fit.objective == pytest.approx(optimum(ONE, WAVE, L, 0.3), rel=2e-6)


def test_columns_of_y_are_fitted_side_by_side():
    L = np.diff(ONE, axis=0)
    both = sl.Problem(y=np.column_stack([WAVE, 1e3 - WAVE]), H=ONE, L=L, sites=np.datetime64("2024-01-01") + range(60))
    assert both.solve(0.3).objective == pytest.approx(2 * optimum(ONE, WAVE, L, 0.3), rel=2e-6)
    assert both.solve().plot().has_data()
    assert sl.Problem(y=WAVE[:, None], H=ONE, L=L, free=[1] * 60).solve(0.3).fitted.shape == (60,)


@pytest.mark.parametrize(("loss", "fit"), [(solvers.Logistic(), sl.fit_logistic), (solvers.Hinge(), sl.fit_svm)])
def test_a_classifier_of_ones_own(loss, fit):
    own = sl.Problem(y=np.sign(TARGET), H=TABLE, loss=loss, penalty=solvers.SquaredNorm(0.5)).solve(2)
    assert own.objective == pytest.approx(fit(TABLE, TARGET > 0, 2, intercept=False).objective, rel=2e-6)


@pytest.mark.parametrize("factor", [0.5, 2, 0])
def test_a_mistaken_prox_is_refused(factor):
    class Slip(solvers.Penalty):
        def value(self, u):
            return np.abs(u).sum()

        def prox(self, v, tau):
            return solvers.soft_threshold(v, factor * tau)

    with pytest.raises(ValueError, match="prox.* that minimises"):
        sl.Problem(y=TARGET, H=TABLE, penalty=Slip()).solve(1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sites": range(5)}, "sites must have a row for each"),
        ({"penalty": solvers.GroupL1(2)}, "multiple of 2 rows"),
        ({"penalty": solvers.Blocks.of((solvers.L1(), 1), (solvers.L1(), 1))}, "cover the 3 rows"),
        ({"penalty": solvers.Blocks.of(*[(solvers.L1(), 1)] * 3)}, "2 blocks"),
        ({"loss": solvers.Logistic()}, "only −1 and 1"),
        ({"loss": solvers.Logistic(), "y": np.sign(TARGET)}, "penalty must be SquaredNorm"),
        ({"methods": {"only": solvers.PrimalDual()}}, "no negative entries"),
    ],
)
def test_a_model_that_does_not_fit_together_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        sl.Problem(**{"y": TARGET, "H": TABLE, **options}).solve(1)
