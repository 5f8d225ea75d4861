"""Closed curves."""

import numpy as np
import pytest
from reference import best_curve, conic_minimiser, optimum
from scipy import sparse
from scipy.interpolate import BSpline

import splinelab as sl
from splinelab import datasets
from splinelab.models.curve import RowLengths
from splinelab.solvers.curves.closed_parts import Parts
from splinelab.solvers.interior.cones import cone_of, pairs
from splinelab.spaces.periodic import PeriodicGrid


def within(ranges, rng):
    return tuple(low * (high / low) ** rng.choice([0, 1, *rng.random(3)]) for low, high in ranges)


@pytest.mark.parametrize("seed", range(16))
def test_curves(seed):
    rng, order, norm = np.random.default_rng(seed), [2, 3, 4, (2, 4)][seed % 4], 1 if seed > 11 else 2
    points = datasets.glyph("GMJS"[seed // 4], 40, 0.5, seed)
    problem = sl.CurveProblem(points, order=order, norm=norm)
    lams = within(problem.lam_ranges, rng)
    fit = problem.solve(lams if seed % 4 == 3 else lams[0])
    penalty = sum(lam * np.linalg.norm(part.jumps, norm, axis=1).sum() for lam, part in zip(lams, fit.components))
    assert fit.objective == pytest.approx(40 * fit.error + penalty, rel=1e-9)
    assert fit.objective <= best_curve(points, lams, np.ravel(order), norm) * (1 + 1e-6)  # Clarabel can stop higher
    for part in fit.components:  # the knots and jumps are those of the curve itself
        last = part.bspline.derivative(part.bspline.k)
        assert np.allclose(last((part.knots + 0.5) % 40) - last((part.knots - 0.5) % 40), part.jumps, atol=1e-8)
    assert np.allclose(fit(0.3), fit(40.3)) and len(fit.knots) <= 2 * 40 + 2 and fit.plot().has_data()


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize("angle", [0.3, 1, 4])
def test_only_the_euclidean_norm_turns_with_the_points(order, angle):
    points, t = datasets.glyph("K", 60, 0.3), np.linspace(0, 60, 100)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    for norm in 2, 1:
        fit = sl.fit_curve(points, 30, order=order, norm=norm, tol=1e-8)
        moved = sl.fit_curve(1e3 * points @ turn + [5e5, 4.2e6], 3e4, order=order, norm=norm, tol=1e-8)
        assert np.allclose((moved(t) - [5e5, 4.2e6]) @ turn.T / 1e3, fit(t), atol=1e-3) == (norm == 2)
        assert norm == 1 or np.array_equal(moved.knots, fit.knots)


@pytest.mark.parametrize("order", [2, 3, 4])
def test_curve_limits(order):
    points = datasets.glyph("G", 101)
    assert sl.fit_curve(points, 0, order=order).error < 1e-12
    assert np.allclose(sl.fit_curve(points, 1e14, order=order)([0, 7.5]), points.mean(axis=0))
    closed = np.vstack([points, points[:1]]).tolist()
    assert sl.fit_curve(closed, 50, order=order).objective == pytest.approx(
        sl.fit_curve(points, 50, order=order).objective
    )
    assert sl.fit_curve(np.ones((9, 2)), order=order)(2) == pytest.approx([1, 1])


CIRCLE = np.column_stack([np.cos(np.arange(24) * np.pi / 12), np.sin(np.arange(24) * np.pi / 12)])
SYMMETRIC = {
    "triangle": [[0, 0], [1, 0], [0, 1]],
    "line": [[0, 0], [1, 0], [2, 0], [3, 0]],
    "square": CIRCLE[::6],
    "circle": CIRCLE,
}


@pytest.mark.parametrize("points", SYMMETRIC.values(), ids=SYMMETRIC)
@pytest.mark.parametrize(("order", "norm"), [(2, 2), (2, 1), (4, 2)])
def test_curves_whose_knots_all_tie(points, order, norm):
    problem = sl.CurveProblem(points, order=order, norm=norm)
    for fit in problem.path(problem.lam_range[1] * np.array([0.9, 0.3, 1e-3])):
        assert fit.objective <= best_curve(np.array(points), [fit.lam], [order], norm) * (1 + 1e-6)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("knots", [[5], [0, 9], [2, 3, 11], [0, 1, 2, 7, 8, 16]])
def test_the_b_splines_on_some_nodes_jump_only_there(order, knots):
    grid, knots = PeriodicGrid(17, order, period=30), np.array(knots)
    B, t = grid.basis_on(knots), np.linspace(0, 29.9, 50)
    expected = np.zeros((17, len(knots)))
    expected[knots] = grid.jumps_on(knots).toarray()
    assert np.allclose((grid.L @ B).toarray(), expected) and np.allclose(B.sum(axis=1), 1)
    assert np.allclose((grid.H(t) @ B).toarray(), grid.to_scipy(B.toarray())(t + 30))


def test_group_shrinkage_is_the_prox_of_the_row_lengths():
    v = np.array([[3.0, 4.0], [0.6, -0.8], [0.0, 0.0]])
    assert np.allclose(RowLengths().prox(v, 2), [[1.8, 2.4], [0, 0], [0, 0]])
    assert np.allclose(RowLengths().prox(v, 2) + RowLengths().project(v, 2), v)


def weighted_optimum(points, lams, orders, norm, cells, weights):
    """Clarabel's, from SciPy's B-splines with their coefficients repeated."""
    M, root = len(points), np.sqrt(weights)
    grids = [sl.BSplineGrid(cells, order, (0, M)) for order in orders]
    H = root[:, None] * np.hstack([g.H(np.arange(M)) @ np.eye(cells)[np.arange(g.size) % cells] for g in grids])
    difference = np.roll(np.eye(cells), 1, axis=1) - np.eye(cells)
    jumps = [
        lam * np.linalg.matrix_power(difference, g.order) / g.spacing ** (g.order - 1) for lam, g in zip(lams, grids)
    ]
    Ls = [sparse.csr_array(np.kron(np.eye(2), np.kron(pick, L))) for pick, L in zip(np.eye(len(grids)), jumps)]
    H, y = sparse.csr_array(np.kron(np.eye(2), H)), (root * points.T).ravel()
    if norm == 1:
        return optimum(H, y, sparse.vstack(Ls), 1.0)
    c = conic_minimiser(H, y, Ls, cells)
    return np.sum((H @ c - y) ** 2) + sum(np.hypot(*(L @ c).reshape(2, -1)).sum() for L in Ls)


@pytest.mark.parametrize("cells", [17, 45, 100])
@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("orders", [(2,), (3,), (4,), (2, 4)])
def test_other_grids_with_uneven_weights_and_a_gap(orders, norm, cells):
    points = datasets.glyph("S", 45, 0.5, cells)
    weights = np.random.default_rng(cells).uniform(0.1, 3, 45) * (np.arange(45) >= 6)
    for first in 0.05, 30:
        lams = (first, 20 * first)[: len(orders)]
        lam, order = (lams, orders) if len(orders) == 2 else (first, *orders)
        fit = sl.fit_curve(points, lam, order=order, norm=norm, cells=cells, weights=weights)
        penalty = sum(lam * np.linalg.norm(part.jumps, norm, axis=1).sum() for lam, part in zip(lams, fit.components))
        misfit = weights @ np.sum((fit(np.arange(45)) - points) ** 2, axis=1)
        assert fit.converged and fit.objective == pytest.approx(misfit + penalty, rel=1e-7)
        assert fit.objective <= weighted_optimum(points, lams, orders, norm, cells, weights) * (1 + 1e-6)


@pytest.mark.parametrize("order", [2, 3, 4])
@pytest.mark.parametrize("share", [0.3, 1e-3, 1e-6])
def test_knots_among_thousands_of_nodes_are_exact(order, share):
    problem = sl.CurveProblem(datasets.glyph("K", 5000, 0.4), order=order, cells=4000)
    fit = problem.solve(share * problem.lam_range[1])
    lengths = np.linalg.norm(fit.jumps, axis=1)
    assert fit.converged and lengths.min() > 1e-6 * lengths.max()
    # Every curve on the coarser grid is also one on the finer.
    assert fit.objective <= sl.fit_curve(problem.points, fit.lam, order=order, cells=400).objective * (1 + 1e-6)
    at_all_nodes = np.linalg.norm(problem.L @ fit.coefficients, axis=1)
    assert np.count_nonzero(at_all_nodes > 1e-12 * np.abs(fit.coefficients).max()) <= len(fit.knots)


def test_a_polygon_has_no_corner_between_samples_however_fine_the_grid():
    fit = sl.fit_curve(datasets.glyph("M", 40, 0.3), 5, norm=1, cells=400)
    assert fit.converged and np.allclose(fit.knots, np.round(fit.knots))


def test_random_walks_of_a_few_points_converge():
    """Near interpolation their jumps differ most in size, which is hardest for Newton's method."""
    for seed in range(100):
        rng = np.random.default_rng(seed)
        points = rng.normal(size=(rng.integers(3, 25), 2)).cumsum(axis=0)
        assert sl.fit_curve(points, 10 ** rng.uniform(-6, 0), order=2 + seed % 3, norm=1 + seed % 2).converged


def test_cross_validation_removes_noise():
    clean, noisy = datasets.glyph("M"), datasets.glyph("M", noise=1.5)
    assert np.sum((sl.fit_curve(noisy).fitted - clean) ** 2) < 0.6 * np.sum((noisy - clean) ** 2)


@pytest.mark.parametrize(
    ("options", "name"),
    [({"order": 1}, "order"), ({"order": (2, 5)}, "order"), ({"norm": 3}, "norm"), ({"cells": 1}, "cells")],
)
def test_bad_options_are_named(options, name):
    with pytest.raises(ValueError, match=name):
        sl.fit_curve(CIRCLE, 1, **options)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize("lam", [1e-7, 1e-4, 0.01])
def test_a_hybrid_whose_parts_can_trade_slow_waves_is_proved(lam, noise, norm):
    points = datasets.glyph("G", 200, noise)
    fit = sl.fit_curve(points, (lam, 10 * lam), order=(3, 4), norm=norm)
    penalty = sum(lam * np.linalg.norm(part.jumps, norm, axis=1).sum() for lam, part in zip(fit.lam, fit.components))
    misfit = np.sum((fit(np.arange(200)) - points) ** 2)
    assert fit.converged and fit.objective == pytest.approx(misfit + penalty, rel=1e-7)
    for order, alone in zip((3, 4), fit.lam):  # a hybrid may leave either part out
        assert fit.objective <= sl.fit_curve(points, alone, order=order, norm=norm).objective * (1 + 1e-6)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("order", [3, 4])
def test_a_noiseless_outline_whose_jumps_differ_vastly_in_size_is_proved(order, norm):
    assert sl.fit_curve(datasets.glyph("K", 3000), 0.01, order=order, norm=norm, cells=3000).converged


@pytest.mark.parametrize("cells", [2, 3, 6])
@pytest.mark.parametrize("orders", [(2, 4), (3, 3), (3, 4)])
def test_hybrids_on_a_few_cells(orders, cells):
    points = datasets.glyph("J", 40, 0.1)
    for norm, lam in (1, 1e-4), (2, 1e-4), (1, 100), (2, 100):
        lams = lam, 10 * lam
        fit = sl.fit_curve(points, lams, order=orders, norm=norm, cells=cells)
        assert fit.converged
        assert fit.objective <= weighted_optimum(points, lams, orders, norm, cells, np.ones(40)) * (1 + 1e-6)


@pytest.mark.parametrize("norm", [1, 2])
def test_both_kinds_of_equations_give_the_same_step(norm):
    rng, problem = np.random.default_rng(0), sl.CurveProblem(datasets.glyph("S", 50), order=3, cells=9)
    parts = Parts(problem.objective, problem.grids, shared=norm == 2)
    c, p, force, stretch = (parts.pack(rng.uniform(-0.7, 0.7, (9, 2))).ravel() for _ in range(4))
    d = cone_of(*pairs(np.abs(c) + 0.1, c, p, np.ones(len(p)))).stiffness
    everywhere, prices = np.ones(parts.shape, bool), np.full(parts.copies, 0.1)
    quick, careful = (parts.restricted(everywhere, prices, careful)[1] for careful in (False, True))
    change = quick.solve(d, force, stretch)
    assert np.allclose(change, careful.solve(d, force, stretch)) and np.allclose(quick.pull(c), careful.pull(c))
    assert np.allclose(careful.gram(change.dc) + careful.Lt @ change.dp, force)


@pytest.mark.parametrize("norm", [1, 2])
def test_a_hybrid_with_many_points_in_each_cell_is_proved(norm):
    weights = np.arange(3000) % 5
    fit = sl.fit_curve(
        datasets.glyph("G", 3000, 0.3), (1e-4, 1e-3), order=(3, 4), norm=norm, cells=100, weights=weights
    )
    assert fit.converged


def circle(count, dtype=float):
    """Its last point repeats the first, but for rounding."""
    angles = np.linspace(0, 2 * np.pi, count + 1, dtype=dtype)
    return np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_last_point_that_repeats_the_first_but_for_rounding_is_left_out(dtype):
    fit = sl.fit_curve(circle(12, dtype), order=4)
    assert np.abs(np.hypot(*fit(np.linspace(0, 12, 200)).T) - 1).max() < 0.001
    for points in circle(50_000, dtype), 1e-9 * circle(40, dtype), 300 * circle(40, dtype) + dtype(5e5):
        assert np.array_equal(sl.CurveProblem(points).points, points[:-1])


def test_a_last_point_that_is_merely_near_the_first_is_kept():
    nearly_closed = circle(12)
    nearly_closed[-1, 1] = -1e-3
    for points in nearly_closed, circle(2000)[:-1] + [5e5, 4.2e6]:
        assert np.array_equal(sl.CurveProblem(points).points, points)


@pytest.mark.parametrize("cells", [2, 17, 40])
@pytest.mark.parametrize("order", [2, 3, 4, (2, 4), (4, 3), (3, 3)])
def test_curves_convert_to_scipy(order, cells):
    fit = sl.fit_curve(datasets.glyph("G", 40), (1, 5) if np.ndim(order) else 1, order=order, cells=cells)
    t = np.linspace(-50, 90, 333)
    for curve in fit, *fit.components:
        spline = curve.to_scipy()
        assert isinstance(spline, BSpline) and np.allclose(spline(t), curve(t), rtol=0, atol=1e-10)
        spline.c[:] = 0
    assert np.allclose(fit(np.arange(40)), fit.fitted)


def gear(teeth, count):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return (1 + 2 / teeth * np.sin(teeth * angles))[:, None] * circle(count)[:-1]


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize(("teeth", "count"), [(20, 400), (100, 1500)])
def test_the_range_of_lam_keeps_the_teeth_of_a_gear(teeth, count, order):
    problem = sl.CurveProblem(gear(teeth, count), order=order)
    assert np.sqrt(problem.solve(problem.lam_range[0]).error) < 0.001 * 2 / teeth


@pytest.mark.parametrize("order", [2, 3, 4])
def test_the_range_of_lam_nearly_interpolates_a_coastline(order):
    steps = np.random.default_rng(0).normal(size=(1000, 2))
    problem = sl.CurveProblem(300 * circle(1000)[:-1] + np.cumsum(steps - steps.mean(axis=0), axis=0), order=order)
    assert np.sqrt(problem.solve(problem.lam_range[0]).error) < 0.1  # of a step. Order 3 cannot follow a zigzag
    assert np.array_equal(problem.sites().ravel(), np.arange(1000))


def test_the_default_keeps_the_teeth_of_a_noisy_gear():
    clean = gear(20, 400)
    noisy = clean + 0.01 * np.random.default_rng(0).normal(size=clean.shape)
    for order in 2, 4:
        assert np.std(sl.fit_curve(noisy, order=order).fitted - clean) < 0.007
