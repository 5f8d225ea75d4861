import numpy as np
import pytest
from reference import optimum

import splinelab as sl
from splinelab import datasets

X, Y, TRUTH = datasets.bent_line()


@pytest.mark.parametrize("seed", range(48))
def test_optimal_and_within_the_knot_bound(seed):
    rng, order = np.random.default_rng(seed), 1 + seed % 4
    samples = [8, 30, 400][seed % 3]
    x = [rng.random(samples), np.round(samples * rng.random(samples)), rng.random(samples) ** 3][seed // 16]
    y = np.sin(9 * x / x.max()) + 0.1 * rng.normal(size=samples)
    problem = sl.GTVProblem(x, y, order=order, cells=[32, 180][seed % 5 == 0])
    low, high = problem.lam_range
    lam = low * (high / low) ** rng.random()
    fit, cell = problem.solve(lam), problem.grid.spacing ** (order - 1)
    assert fit.objective == pytest.approx(np.sum((fit(x) - y) ** 2) + lam * np.abs(fit.jumps).sum())
    assert fit.objective <= optimum(problem.H, y, problem.grid.L * cell, lam / cell) * (1 + 1e-6)
    assert len(fit.knots) <= len(np.unique(x)) - order


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_limits(order):
    assert np.allclose(sl.fit_gtv(X, Y, 0, order=order, cells=1024)(X), Y, atol=1e-7)
    stiff = sl.fit_gtv(X, Y, 1e14, order=order)
    assert np.allclose(stiff(X), np.polyval(np.polyfit(X, Y, order - 1), X)) and not len(stiff.knots)
    problem = sl.GTVProblem(X, Y, order=order)
    assert [len(fit.knots) > 0 for fit in problem.path(problem.lam_range[1] * np.array([1.01, 0.99]))] == [False, True]


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_knots_and_jumps_describe_the_function(order):
    fit = sl.fit_gtv(X + 7, Y, 1e-2 / 10**order, order=order)
    spline, x = fit.to_scipy(), np.linspace(6.5, 8.5, 101)
    assert np.allclose(spline(x), fit(x))
    assert np.allclose(spline(fit.knots + 1e-6, order - 1) - spline(fit.knots - 1e-6, order - 1), fit.jumps)


def test_small_cases_on_paper():
    vee = sl.fit_gtv(range(7), [3, 2, 1, 0, 1, 2, 3], 0)
    assert vee.knots == pytest.approx([3]) and vee.jumps == pytest.approx([2]) and vee(10) == pytest.approx(7)
    step = sl.fit_gtv([0, 1, 2, 3], [0, 0, 1, 1], 1, order=1)  # each level moves by λ/4
    assert step([0, 3]) == pytest.approx([0.25, 0.75]) and step.knots == pytest.approx([1.5], abs=0.01)
    assert sl.fit_gtv([0, 1, 1, 2, 3], [0, 1, 3, 0, 5], 0)([0, 1, 2, 3]) == pytest.approx([0, 2, 0, 5], abs=1e-9)
    assert sl.fit_gtv([0, 1], [1, 3])(2) == pytest.approx(5)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("sparsify", [False, True, "simplex"])
def test_admm_keeps_the_promise(order, sparsify):
    fit = sl.fit_gtv(X, Y, 0.01, order=order, cells=64, method="admm", sparsify=sparsify)
    assert fit.objective == pytest.approx(sl.fit_gtv(X, Y, 0.01, order=order, cells=64).objective, rel=1e-6)
    assert not sparsify or len(fit.knots) <= 40 - order


def test_admm_admits_it_when_it_fails():
    with pytest.warns(sl.ConvergenceWarning, match="ADMM stopped after 300"):
        assert not sl.fit_gtv(X, Y, 1e-6, order=4, cells=2048, method="admm", max_iter=300).converged


def test_fourier_samples():
    samples = sl.FourierSamples(np.arange(12) * np.pi / 2, 0.0, (2, 4))
    grid = sl.BSplineGrid(32, 2, (2, 4))
    y = grid.H(samples) @ TRUTH(np.linspace(0, 1, 33))
    fit = sl.fit_gtv(samples, y, 1e-4, cells=32)
    assert fit.objective == pytest.approx(optimum(grid.H(samples), y, grid.L, 1e-4), rel=1e-6)
    assert np.allclose(sl.fit_gtv(samples, y, 0, cells=32)(grid.nodes), TRUTH(np.linspace(0, 1, 33)), atol=1e-6)
    with pytest.raises(ValueError, match="omega = 0"):
        sl.fit_gtv(sl.FourierSamples(2 * np.pi * np.arange(1, 6)), np.ones(5), 0.1, order=1)


def test_refining_never_raises_the_objective():
    fits = list(sl.GTVProblem(X, Y, order=3, cells=4).refinements(1e-4))
    assert len(fits) > 3 and np.all(np.diff([fit.objective for fit in fits]) <= 1e-9)
    assert fits[-1].objective == pytest.approx(sl.fit_gtv(X, Y, 1e-4, order=3, cells=fits[-1].grid.cells).objective)


@pytest.mark.parametrize("method", ["exact", "admm"])
def test_warm_and_cold_starts_agree(method):
    problem = sl.GTVProblem(X, Y, cells=40)
    for fit in problem.path([0.3, 1e-3, 0.3], method=method):
        assert np.allclose(fit(X), problem.solve(fit.lam)(X), atol=1e-6)


def test_cross_validation_finds_detail_beyond_a_plateau():
    x = np.linspace(0, 1, 300)
    y = np.sin(60 * x) + 0.2 * np.random.default_rng(0).normal(size=300)
    assert np.sqrt(np.mean((sl.fit_gtv(x, y)(x) - np.sin(60 * x)) ** 2)) < 0.13
