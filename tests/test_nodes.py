"""Default grids: on unevenly spread data, the knots must be able to lie wherever they are needed."""

import numpy as np
import pytest
from reference import optimum
from scipy.interpolate import BSpline, make_smoothing_spline

import splinelab as sl
from splinelab.spaces.grid import Grid

ORDERS = [1, 2, 3, 4]


def uneven(kind, samples=200):
    """x, y and the truth. The noise has deviation 0.1."""
    rng = np.random.default_rng(0)
    u, half = rng.random(samples), np.arange(samples) % 2
    decades = np.linspace(0, 1, samples)
    far = np.append(np.linspace(0, 10, samples - 1), 9999)
    skewed = rng.lognormal(0, 2, samples)
    tenths = np.concatenate([0.1 * np.arange(samples // 2), np.arange(samples // 2) / 10])
    x, truth = {
        "five decades": (1e5**decades, 5 * decades),
        "nine decades": (1e9**decades, 9 * decades),
        "far point": (far, np.sin(far)),
        "two clusters": (u + 1e4 * half, np.sin(6 * u) + half),
        "lognormal": (skewed, np.sin(np.log(skewed))),
        "equal but for rounding": (tenths, np.sin(tenths)),
    }[kind]
    return x, truth + 0.1 * rng.normal(size=samples), truth


KINDS = ["five decades", "nine decades", "far point", "two clusters", "lognormal", "equal but for rounding"]


def rms(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.mark.parametrize("order", ORDERS)
def test_an_uneven_grid_agrees_with_scipy(order):
    rng = np.random.default_rng(order)
    grid = Grid(np.cumsum(rng.lognormal(size=12)), order)
    c, x = rng.normal(size=grid.size), np.append(rng.uniform(-1, grid.nodes[-1] + 1, 50), grid.nodes)
    f = BSpline(np.pad(grid.nodes, order - 1, mode="edge"), c, order - 1)
    assert np.allclose(grid.H(x) @ c, f(x)) and np.allclose(grid.to_scipy(c)(x), f(x))
    assert np.allclose(grid.L @ c, np.diff(f(grid.nodes[:-1], order - 1)))
    assert np.allclose(grid.L @ grid.null_space, 0) and np.linalg.matrix_rank(grid.null_space) == order

    jumps, H = rng.normal(size=grid.cells - 1), rng.normal(size=(5, grid.size))
    assert np.allclose(grid.L @ grid.from_jumps(jumps), jumps)
    assert np.allclose(grid.dictionary(H) @ jumps, H @ grid.from_jumps(jumps))
    assert np.allclose(grid.from_pieces(grid.pieces_from_jumps(jumps)), grid.from_jumps(jumps))
    fine, same = grid.refine(c)
    assert np.allclose(fine.H(x) @ same, f(x))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("kind", KINDS)
def test_the_path_is_proved_and_passes_close_to_the_truth(kind, order):
    x, y, truth = uneven(kind)
    problem = sl.GTVProblem(x, y, order=order)
    fits = problem.path(np.geomspace(*problem.lam_range[::-1], 16))
    assert min(rms(fit(x) - truth) for fit in fits) < 0.09
    for fit in fits:
        assert fit.objective == pytest.approx(np.sum((fit(x) - y) ** 2) + fit.lam * np.abs(fit.jumps).sum())


@pytest.mark.parametrize("samples", [200, 6000])
@pytest.mark.parametrize("kind", KINDS)
def test_order_two_is_as_good_as_no_grid(kind, samples):
    x, y, _ = uneven(kind, samples)
    for lam in 0.01, 10:
        assert sl.fit_gtv(x, y, lam).objective == pytest.approx(sl.fit_tv2(x, y, lam).objective, rel=1e-5)


@pytest.mark.parametrize("order", [3, 4])
def test_higher_orders_against_a_conic_solver(order):
    x = np.geomspace(1, 30, 300)
    y = np.log(x) + 0.1 * np.random.default_rng(0).normal(size=300)
    problem = sl.GTVProblem(x, y, order=order)
    assert problem.solve(0.01).objective <= optimum(problem.H, y, problem.L, 0.01) * (1 + 1e-6)


@pytest.mark.parametrize("kind", ["five decades", "far point"])
@pytest.mark.parametrize("fit", [sl.fit_gtv, sl.fit_hybrid, sl.fit_sparse_smooth])
def test_with_nothing_but_the_data(fit, kind):
    x, y, truth = uneven(kind, 100)
    assert rms(fit(x, y)(x) - truth) < 0.09


@pytest.mark.parametrize("samples", [3000, 100_000])
@pytest.mark.parametrize("even", [True, False])
def test_one_clean_step_is_one_knot(even, samples):
    x = np.arange(samples) if even else np.sort(np.random.default_rng(0).random(samples))
    first = samples * 17 // 30
    y = np.arange(samples) >= first
    (knot,) = sl.fit_gtv(x, y, order=1).knots
    assert x[first - 1] < knot < x[first]
    assert sl.fit_hybrid(x, y, (1, 1e9)).components[0].knots == pytest.approx([knot])


def test_a_short_season_in_a_long_series_of_dates():
    hours = np.arange(20_000)
    truth = np.sin(2 * np.pi * hours / 24)
    x = np.datetime64("2020-01-01T00") + hours
    fit = sl.fit_gtv(x, truth + 0.1 * np.random.default_rng(0).normal(size=len(x)), 0.01)
    assert rms(fit(x) - truth) < 0.07


def test_with_no_steps_sparse_plus_smooth_is_the_smoothing_spline():
    x, y, _ = uneven("five decades", 400)
    assert np.allclose(sl.fit_sparse_smooth(x, y, (1e9, 100))(x), make_smoothing_spline(x, y, lam=100)(x), atol=1e-5)


def test_two_parts_add_up_over_nine_decades():
    x, y, _ = uneven("nine decades")
    fit = sl.fit_hybrid(x, y, (500, 4e6), order=(3, 4))
    penalty = sum(lam * np.abs(part.jumps).sum() for lam, part in zip(fit.lam, fit.components))
    assert fit.objective == pytest.approx(np.sum((fit(x) - y) ** 2) + penalty)


def test_averages_of_skewed_samples():
    x, _, truth = uneven("five decades")
    A = np.kron(np.eye(50), np.full(4, 0.25))
    assert rms(sl.fit_gtv(sl.Measurements(A, x), A @ truth, 1e-3)(x) - truth) < 0.01


def test_refining_and_admm_on_an_uneven_grid():
    x, y, _ = uneven("five decades")
    fit = sl.fit_gtv(x, y, 0.1)
    assert sl.fit_gtv(x, y, 0.1, method="admm").objective == pytest.approx(fit.objective)
    finer = sl.fit_gtv(x, y, 0.1, refine=True)
    assert finer.grid.cells > fit.grid.cells and finer.objective == pytest.approx(fit.objective)
    assert np.allclose(finer.to_scipy()(x), fit(x), atol=1e-4)


@pytest.mark.parametrize("order", [1, 2, 4, (1, 2), (2, 4)], ids=str)
def test_pooled_samples_give_the_same_fit(order):
    rng = np.random.default_rng(0)
    x, weights = np.append(rng.random(3999) ** 2, 1.5), rng.choice([0, 1, 3], 4000)
    y = np.sin(9 * x) + 0.1 * rng.normal(size=4000)
    kind, lam = (sl.HybridProblem, (1, 1e-4)) if np.ndim(order) else (sl.GTVProblem, 1e-3)
    problem = kind(x, y, order=order, cells=32, domain=(0, 1.5)).reweighted(weights)
    fit = problem.solve(lam)
    used = weights > 0
    plain = kind(x[used], y[used], order=order, cells=32, domain=(0, 1.5), weights=weights[used])
    assert problem.rows.is_pooled and not plain.rows.is_pooled
    assert fit.objective == pytest.approx(plain.solve(lam).objective)
    assert np.allclose(fit.fitted, fit(x)) and np.allclose(problem.losses(fit.solution), (fit(x) - y) ** 2)


@pytest.mark.parametrize(("fit", "limit"), [(sl.fit_gtv, 40), (sl.fit_hybrid, 20), (sl.fit_sparse_smooth, 20)])
def test_a_refusal_quotes_the_callers_counts(fit, limit):
    with pytest.raises(ValueError, match=f"100 values and the grid 500,000 cells, .* at most {limit},000,000"):
        fit(sl.Measurements(np.eye(100), np.arange(100)), np.ones(100), cells=500_000)


@pytest.mark.parametrize("cells", [None, 2048])
def test_interpolation_needs_no_more_knots_than_the_theorem_allows(cells):
    x, y = np.random.default_rng(0).random((2, 100))
    assert len(sl.fit_gtv(x, y, 0, cells=cells).knots) <= 100 - 2
