"""The knot solver on its own, with no other solver to fall back on."""

from math import factorial

import numpy as np
import pytest
from reference import optimum
from scipy import sparse
from scipy.interpolate import BSpline

import splinelab as sl
from splinelab import solvers
from splinelab.solvers.splines.knots import Knots
from splinelab.solvers.splines.pieces import Moments, Pieces


def series(seed, samples):
    rng = np.random.default_rng(seed)
    x = [rng.random(samples), np.round(50 * rng.random(samples)) / 50, rng.lognormal(size=samples) / 9][seed % 3]
    y = 300 + np.sin(9 * x) + (x > 0.4) + 0.1 * rng.normal(size=samples)
    return x, y, rng.uniform(0.2, 5, samples)


def alone(problem):
    chain = problem.methods["exact"]
    return next(solver for solver in (chain.quick, chain.careful) if isinstance(solver, Knots))


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_pieces_with_free_knots_are_the_least_squares_spline(order):
    x, y, weights = series(0, 200)
    starts = np.array([0, 7, 8, 30])
    pieces = Pieces(Moments.of_samples(sl.BSplineGrid(40).locate(x), y, weights, order), starts)
    priced = np.zeros((order, 4), bool)
    priced[-1] = priced[:, 0] = True
    z, mu = pieces.solve(priced, np.zeros((order, 4)))

    B = BSpline.design_matrix(40 * x, np.r_[[0.0] * order, starts[1:], [40.0] * order], order - 1).toarray()
    fitted = B @ np.linalg.lstsq(np.sqrt(weights)[:, None] * B, np.sqrt(weights) * y)[0]
    cell = (40 * x).astype(int)
    assert np.allclose(np.polynomial.polynomial.polyval(40 * x - cell, pieces.at_every_node(z)[:, cell], False), fitted)
    ahead = 40 * x - np.arange(41)[:, None]
    pull = np.where(ahead >= 0, ahead ** (order - 1), 0) @ (weights * (y - fitted))
    assert np.allclose(pieces.pull_at_every_node(z, mu)[-1], pull, atol=1e-7 * np.abs(pull).max())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [1, 2, 3, 4, (1, 2), (1, 4), (2, 3)], ids=str)
def test_against_a_conic_solver(seed, order):
    x, y, weights = series(seed, 120)
    kind = sl.HybridProblem if np.ndim(order) else sl.GTVProblem
    problem, root = kind(x, y, order=order, cells=48, weights=weights), np.sqrt(weights)
    grids = [sl.BSplineGrid(48, each, (x.min(), x.max())) for each in np.ravel(order)]
    H = sparse.hstack([grid.H(x) for grid in grids]) * root[:, None]
    for fraction in 0.5, 1e-2, 1e-5:
        lams = fraction * np.array(problem.flat_lams)
        fit = problem.solve(lams if np.ndim(order) else lams[0], solver=alone(problem))
        L = sparse.block_diag([lam * grid.L for lam, grid in zip(lams, grids)])
        assert fit.objective <= optimum(H, root * (y - 300), L, 1.0) * (1 + 1e-6)
        penalty = sum(lam * np.abs(part.jumps).sum() for lam, part in zip(lams, getattr(fit, "components", [fit])))
        assert fit.objective == pytest.approx(weights @ (fit(x) - y) ** 2 + penalty)
        assert np.count_nonzero(fit.state.jumps) <= len(np.unique(x)) - np.max(order)


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_a_fine_grid_meets_the_optimality_conditions(order):
    x, y, _ = series(0, 200_000)
    problem = sl.GTVProblem(x, y, order=order, cells=50_000, domain=(0, 1))
    lam = 1e-3 * problem.lam_range[1]
    fit = problem.solve(lam)
    residual = y - fit(x)

    def pull(nodes):
        return np.array([2 * residual[x >= t] @ (x[x >= t] - t) ** (order - 1) for t in nodes]) / factorial(order - 1)

    assert np.allclose(pull(fit.knots[:40]), lam * np.sign(fit.jumps[:40]), rtol=1e-5)
    assert np.abs(pull(np.arange(100) / 100)).max() <= lam * (1 + 1e-5)


@pytest.mark.parametrize("order", [2, 4])
def test_a_warm_start_saves_rounds_and_changes_nothing(order):
    problem = sl.GTVProblem(*series(0, 3000)[:2], order=order, cells=2000)
    _, warm = problem.path(problem.lam_range[1] * np.array([0.011, 0.01]))
    cold = problem.solve(warm.lam)
    assert warm.iterations < cold.iterations and np.array_equal(warm.knots, cold.knots)


def test_a_step_lies_in_the_middle_of_its_gap():
    x = np.concatenate([np.linspace(0, 0.2, 300), np.linspace(0.8, 1, 300)])
    assert sl.fit_gtv(x, x > 0.5, 1, order=1, cells=1000).knots == pytest.approx([0.5])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_exact_data_keep_only_their_own_knot_at_zero_lam(order):
    x = np.arange(501.0)
    fit = sl.fit_gtv(x, np.where(x >= 200, (x - 200) ** (order - 1), 0), 0, order=order)
    assert fit.knots == pytest.approx([199.5 if order == 1 else 200])
    assert fit.jumps == pytest.approx([factorial(order - 1)])


def test_the_dense_solver_compresses_many_samples():
    x, y, weights = series(2, 30_000)
    problem = sl.GTVProblem(x, y, order=3, cells=100, weights=weights)
    assert problem.solve(0.01, solver=solvers.ActiveSet()).objective == pytest.approx(problem.solve(0.01).objective)
