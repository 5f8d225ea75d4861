import pickle

import numpy as np
import pytest
from reference import optimum
from scipy import sparse
from scipy.interpolate import make_smoothing_spline

import splinelab as sl
from splinelab import datasets
from splinelab.solvers.splines.sparse_smooth import SmoothEliminated
from splinelab.spaces.pooling import pool

TRUTH = datasets.steps_on_a_wave().truth
ORDERS = [(1, 2), (1, 1), (2, 1), (3, 2), (2, 2), (4, 1)]


def uneven(seed, samples=30):
    rng = np.random.default_rng(seed)
    x = np.round(rng.random(samples) ** 1.5, 2)
    return x, TRUTH(x) + 0.05 * rng.normal(size=samples), rng


def within(ranges, rng):
    return tuple(low * (high / low) ** rng.choice([0, 1, *rng.random(3)]) for low, high in ranges)


def gauss_points(cells):
    """Two in each cell of [0, 1]. With equal weights they integrate cubics exactly."""
    return ((np.arange(cells)[:, None] + 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)) / cells).ravel()


def recomputed(fit, measured, y, order, cells):
    roughness = np.mean(fit.components[1].to_scipy()(gauss_points(cells), order[1]) ** 2)
    return np.sum((measured - y) ** 2) + fit.lam[0] * np.abs(fit.components[0].jumps).sum() + fit.lam[1] * roughness


def best(x, y, lam, order, cells):
    """Clarabel's optimum, with the integral as more rows of H."""
    one, two = sl.BSplineGrid(cells, order[0]), sl.BSplineGrid(cells, 2 * order[1])
    R = np.sqrt(lam[1] / (2 * cells)) * two.to_scipy(np.eye(two.size))(gauss_points(cells), order[1])
    H = sparse.block_array([[one.H(x), two.H(x)], [None, sparse.csr_array(R)]])
    L = sparse.hstack([one.L, sparse.csr_array((cells - 1, two.size))])
    return optimum(H, np.pad(y, (0, 2 * cells)), L, lam[0])


@pytest.mark.parametrize("seed", range(24))
def test_optimal_and_sparse(seed):
    x, y, rng = uneven(seed, 30 if seed < 18 else 400)
    order = ORDERS[seed % 6]
    problem = sl.SparseSmoothProblem(x, y, order=order, cells=32, domain=(0, 1))
    fit = problem.solve(within(problem.lam_ranges, rng))
    value = recomputed(fit, fit(x), y, order, 32)
    assert value == pytest.approx(fit.objective) and value <= best(x, y, fit.lam, order, 32) * (1 + 1e-6)
    assert np.allclose(fit.fitted, fit(x))
    assert len(fit.components[0].knots) <= len(np.unique(x)) - max(order)
    first = fit.components[0].to_scipy()
    assert np.allclose([first(0, j) for j in range(min(order))], 0, atol=1e-8)
    assert np.allclose(sl.BSplineGrid(32, order[0]).L @ first.c, fit.solution.jumps[:31], atol=1e-6)


@pytest.mark.parametrize("order", ORDERS[:4])
@pytest.mark.parametrize("kind", ["Fourier", "matrix"])
def test_other_measurements(kind, order):
    rng, fine = np.random.default_rng(0), (np.arange(4096) + 0.5) / 4096
    if kind == "Fourier":
        x = sl.FourierSamples(np.pi * np.arange(15), np.append(0, rng.random(14)))
        A, points, domain = np.cos(np.outer(x.omega, fine) + x.phase[:, None]) / 4096, fine, None
    else:
        A, points, domain = rng.normal(size=(15, 50)), rng.random(50), (0, 1)
        x = sl.Measurements(A, points)
    y = A @ TRUTH(points)
    problem = sl.SparseSmoothProblem(x, y, order=order, cells=32, domain=domain)
    fit = problem.solve(tuple(np.sqrt(low * high) for low, high in problem.lam_ranges))
    assert np.allclose(fit.fitted, A @ fit(points), atol=1e-5)
    value = recomputed(fit, fit.fitted, y, order, 32)
    assert value == pytest.approx(fit.objective) and value <= best(x, y, fit.lam, order, 32) * (1 + 1e-6)
    assert len(fit.components[0].knots) <= 15 - max(order)


@pytest.mark.parametrize("seed", range(4))
def test_both_solvers_put_each_step_in_the_middle_of_its_gap(seed):
    x, y, _ = datasets.steps_on_a_wave(40, seed=seed)
    problem = sl.SparseSmoothProblem(x, y, cells=500)
    banded = problem.solve((0.05, 1e-4))
    dense = problem.solve((0.05, 1e-4), solver=SmoothEliminated(problem.rows.places))
    knots = banded.components[0].knots
    assert (banded.method, dense.method) == ("interior point", "active set")
    assert np.array_equal(knots, dense.components[0].knots)
    after = np.searchsorted(x, knots)
    assert np.abs(knots - (x[after - 1] + x[after]) / 2).max() <= 1 / 500


def test_a_tie_between_the_steps_and_the_line_is_broken():
    """With an even number of equal gaps, tilting the line can make half the steps larger and half smaller."""
    y = np.random.default_rng(0).normal(size=21)
    assert len(sl.fit_sparse_smooth(range(21), y, (1e-4, 1e3)).components[0].knots) <= 19


def test_with_no_steps_it_is_the_smoothing_spline():
    x = np.linspace(0, 1, 33)
    smooth = sl.fit_sparse_smooth(x, TRUTH(x), (1e14, 1e-3))
    assert np.allclose(smooth(x), make_smoothing_spline(x, TRUTH(x), lam=1e-3)(x), atol=1e-8)
    assert np.diff(smooth([1, 2, 3]), 2) == pytest.approx(0, abs=1e-9)
    assert np.diff(smooth([-2, -1, 0]), 2) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("lam", [(4, 1e-3), (0.01, 100), (1e14, 1e14)])
def test_many_samples_on_a_fine_grid(lam):
    x, y, _ = datasets.steps_on_a_wave(100_000, seed=3)
    fit = sl.fit_sparse_smooth(x, y, lam, cells=4096, domain=(0, 1))
    assert fit.converged and fit.objective == pytest.approx(recomputed(fit, fit(x), y, (1, 2), 4096))


@pytest.mark.parametrize("order", [1, 2, 4])
def test_pooling_keeps_the_misfit_of_every_spline(order):
    x, y, rng = uneven(order, 200)  # with repeats, empty cells, and samples on the nodes
    weights = rng.choice([0, 1e-3, 5], 200)
    grid = sl.BSplineGrid(50, order)
    pooled = pool(grid.locate(x), y + 1e3, weights, terms=order)
    A, points = pooled.as_measurements()
    c = 1e3 + rng.normal(size=grid.size)
    misfit = pooled.weights @ (A @ grid.H_at(points) @ c - pooled.y) ** 2
    assert misfit == pytest.approx(weights @ (grid.H(x) @ c - y - 1e3) ** 2, rel=1e-9)


def test_a_pooled_problem_can_be_reweighted_and_pickled():
    x, y, rng = uneven(0, 4000)
    weights = rng.choice([0, 1, 3], 4000)
    problem = sl.SparseSmoothProblem(x, y, cells=16, domain=(0, 1)).reweighted(weights)
    expected = sl.fit_sparse_smooth(x, y, (0.1, 1e-3), cells=16, domain=(0, 1), weights=weights).objective
    assert problem.solve((0.1, 1e-3)).objective == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(problem)).solve((0.1, 1e-3)).objective == pytest.approx(expected)


def test_bad_input():
    x, y, _ = uneven(0)
    with pytest.raises(ValueError, match="N₂ = 1 or 2"):
        sl.fit_sparse_smooth(x, y, (1, 1), order=(1, 3))
    with pytest.raises(ValueError, match="must determine a polynomial of degree 1"):
        sl.fit_sparse_smooth([2, 2, 2], [0, 1, 2], (1, 1))


@pytest.mark.parametrize(("samples", "digits"), [(3000, 9), (9000, 3)])
def test_free_steps_on_a_fine_grid_need_no_dense_solver(samples, digits):
    """With λ₁ = 0 and a stiff smooth part, the fit is the mean of each cell, but for one common slope."""
    rng = np.random.default_rng(1)
    x = rng.random(samples).round(digits)
    y = np.sin(7 * x) + (x > 0.5) + 0.1 * rng.normal(size=samples)
    fit = sl.fit_sparse_smooth(x, y, (0, 100), cells=2048, domain=(0, 1))
    _, cell = np.unique(np.minimum(2048 * x, 2047).astype(int), return_inverse=True)
    dx, dy = (v - (np.bincount(cell, v) / np.bincount(cell))[cell] for v in (x, y))
    slope = np.linalg.lstsq(np.where(np.abs(dx) > 1e-12, dx, 0)[:, None], dy)[0]
    assert fit.method == "interior point"
    assert fit.converged
    assert fit.objective == pytest.approx(np.sum((dy - slope * dx) ** 2), rel=2e-6)
    assert len(fit.components[0].knots) <= cell.max()


@pytest.mark.parametrize("order", [1, 2])
def test_a_near_tie_on_evenly_spaced_samples_ends_at_a_vertex(order):
    rng = np.random.default_rng(1)
    x = rng.random(9000).round(2)
    y = np.sin(7 * x) + (x > 0.5) + 0.1 * rng.normal(size=9000)
    fit = sl.fit_sparse_smooth(x, y, (1e-4, 1e-4), order=(order, 2), cells=2048)
    assert fit.converged
    assert len(fit.components[0].knots) <= 101 - 2
