import itertools
from functools import partial

import numpy as np
import pytest
from reference import best_slopes
from scipy.optimize import linprog

import splinelab as sl
from splinelab import datasets
from splinelab.solvers import ADMM
from splinelab.solvers.lines import slope_guess


@pytest.mark.parametrize("seed", range(90))
def test_optimal_over_the_sliders_range(seed):
    rng, kind = np.random.default_rng(seed), seed % 3
    M = [8, 50, 300][seed // 30]
    x = [rng.random(M), np.round(M * rng.random(M)), rng.random(M) ** 4][seed // 3 % 3]
    y, limit = (
        np.sin(9 * x / x.max()) + 0.2 * rng.normal(size=M),
        10 ** rng.uniform(-1, 1.5) / x.max() if kind == 1 else None,
    )
    problem = sl.LipschitzProblem(x, y) if kind == 2 else sl.TV2Problem(x, y, max_slope=limit)
    for fit in problem.path(np.geomspace(*problem.lam_range, 4) * rng.uniform(0.9, 1.1)):
        value = np.sum((fit(x) - y) ** 2) + fit.lam * (fit.lipschitz if kind == 2 else np.abs(fit.jumps).sum())
        assert fit.objective == pytest.approx(value)
        assert value <= best_slopes(x, y, fit.lam, limit, kind == 2) * (1 + 1e-6)
        assert len(fit.knots) <= len(np.unique(x)) - 2 and fit.lipschitz <= (limit or np.inf) * (1 + 1e-6)


def can_interpolate(z, knots):
    """By brute force: is there a broken line with that many knots through (0, z₀), (1, z₁), …?

    A knot between m and m + 1 with jump a acts on the samples like jumps at both, of one sign, that add up to a.
    """
    bends = np.diff(z, 2)
    ends = np.eye(len(z))[1:-1]
    for gaps in itertools.combinations_with_replacement(range(len(z) - 1), knots):
        for signs in itertools.product([1, -1], repeat=knots):
            A = np.hstack([sign * ends[:, gap : gap + 2] for gap, sign in zip(gaps, signs)])
            if A[bends != 0].any(axis=1).all():
                result = linprog(np.ones(2 * knots), A_eq=A, b_eq=bends)
                if result.success and result.fun <= np.abs(bends).sum() + 1e-9:
                    return True
    return False


@pytest.mark.parametrize("seed", range(15))
def test_no_solution_has_fewer_knots(seed):
    z = np.cumsum(np.cumsum(np.random.default_rng(seed).choice([-1, 0, 1, 1, 2], 7)))
    fit = sl.fit_tv2(range(7), z, 0)
    assert np.allclose(fit(range(7)), z) and np.abs(fit.jumps).sum() == pytest.approx(np.abs(np.diff(z, 2)).sum())
    assert can_interpolate(z, len(fit.knots)) and (len(fit.knots) == 1 or not can_interpolate(z, len(fit.knots) - 1))


def test_limits():
    x, y, _ = datasets.bent_line()
    assert np.allclose(sl.fit_tv2(x, y, 1e14)(x), np.polyval(np.polyfit(x, y, 1), x))
    assert np.allclose(sl.fit_tv2(x, y, 0.01, max_slope=0)(x), y.mean())
    assert np.allclose(sl.fit_tv2(x, y, 0.01, max_slope=1e9)(x), sl.fit_tv2(x, y, 0.01)(x))
    assert np.allclose(sl.fit_lipschitz(x, y, 1e14)(x), y.mean()) and np.allclose(sl.fit_lipschitz(x, y, 0)(x), y)
    assert sl.fit_tv2([0, 1, 1 + 1e-15, 2], [0, 1, 3, 0], 0)([0, 1, 2]) == pytest.approx([0, 2, 0])
    assert sl.fit_lipschitz([0, 1], [0, 2], 1)([0, 1]) == pytest.approx([0.5, 1.5])
    assert (
        not len(sl.fit_tv2(x, 3 * x + 1, 0).knots) and len(sl.fit_tv2(range(7), [3, 2, 1, 0, 1, 2, 3], 0.1).knots) == 1
    )


def test_many_points_meet_the_optimality_conditions():
    rng = np.random.default_rng(0)
    x = np.sort(rng.random(200_000))
    y = np.sin(20 * x) + rng.normal(size=len(x))
    fit = sl.fit_tv2(x, y, 0.05)
    residual = (y - fit(x)).astype(np.longdouble)
    pull = 2 * np.append(0, np.cumsum(np.cumsum(residual)[:-1] * np.diff(x)))
    assert np.abs(pull).max() <= 0.05 * (1 + 1e-5)
    assert np.allclose(np.interp(fit.joined.knots, x, pull.astype(float)), 0.05 * np.sign(fit.joined.jumps), rtol=1e-5)


PROBLEMS = {
    "tv2": sl.TV2Problem,
    "limited": partial(sl.TV2Problem, max_slope=5),
    "lipschitz": sl.LipschitzProblem,
}
every_problem = pytest.mark.parametrize("kind", PROBLEMS)


def wave(count, noise=0.1):
    rng = np.random.default_rng(count)
    x = rng.random(count)
    return x, np.sin(9 * x) + noise * rng.normal(size=count)


@every_problem
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_path_starts_warm_and_ends_at_the_same_fits_in_any_order(kind, noise):
    x, y = wave(1000, noise)
    problem = PROBLEMS[kind](x, y)
    lams = problem.lam_range[1] * np.append(np.geomspace(2, 1e-6, 20), 0)
    cold = [problem.solve(lam) for lam in lams]
    down = problem.path(lams)
    if kind == "lipschitz":  # its own first guess is better than the fit before
        assert max(fit.iterations for fit in down + cold) <= 5
    else:
        assert sum(fit.iterations for fit in down) < 0.8 * sum(fit.iterations for fit in cold)
    for warm in down, problem.path(lams[::-1])[::-1]:
        assert np.allclose([fit(x) for fit in warm], [fit(x) for fit in cold], atol=1e-6)


@pytest.mark.parametrize("limit", [5, 20, 100])
@pytest.mark.parametrize("lam", [0, 1e-7])
def test_with_cheap_bends_the_first_guess_leaves_few_rounds(limit, lam):
    x, y = wave(300)
    fit = sl.fit_tv2(x, y, lam, max_slope=limit)
    assert fit.iterations <= 3
    assert fit.lipschitz <= limit * (1 + 1e-6)
    assert np.sum((fit(x) - y) ** 2) + lam * np.abs(fit.jumps).sum() <= best_slopes(x, y, lam, limit) * (1 + 1e-6)


@pytest.mark.parametrize("kind", ["limited", "lipschitz"])
def test_a_poor_first_guess_only_costs_rounds(kind, monkeypatch):
    problem = PROBLEMS[kind](*wave(300))
    lam = problem.lam_range[0] if kind == "limited" else 1.0
    good = problem.solve(lam)
    monkeypatch.setattr(slope_guess, "MAX_STEPS", 1)
    poor = problem.solve(lam)
    assert poor.iterations > good.iterations
    assert np.allclose(poor.fitted, good.fitted)


@pytest.mark.parametrize("lam", [1e-300, 1e-20, 1e-3])
def test_every_chord_is_the_steepest(lam):
    """A straight line only turns, until Σ(x − x̄)²·2·(1 − B) = λ."""
    x = np.linspace(-1, 1, 101)
    assert sl.fit_lipschitz(x, x, lam).lipschitz == pytest.approx(1 - lam / (2 * x @ x), rel=1e-9)


def test_a_loose_tolerance_saves_the_last_rounds():
    problem = sl.TV2Problem(*wave(20_000))
    exact = problem.solve(0.1)
    rough = problem.solve(0.1, tol=1e-2)
    assert rough.converged and rough.iterations < exact.iterations
    assert rough.objective == pytest.approx(exact.objective, rel=1e-2)


def test_a_fit_with_one_limit_starts_another():
    x, y = wave(200)
    fit = None
    for limit in 3, 30, 0, 8, 1e4, 1:
        fit = sl.TV2Problem(x, y).limited(limit).solve(1e-3, fit)
        assert fit.lipschitz <= limit * (1 + 1e-9)
        assert fit.objective == pytest.approx(best_slopes(x, y, 1e-3, limit) if limit else len(y) * y.var())


@every_problem
def test_held_out_samples_have_no_node_but_are_measured(kind):
    x, y = wave(60)
    kept = (np.arange(60) % 3 > 0) & (x > x.min()) & (x < x.max())
    training = PROBLEMS[kind](x, y).reweighted(kept)
    fit = training.solve(0.01)
    assert np.array_equal(training.space.nodes, np.sort(training.x[kept]))
    assert fit.objective == pytest.approx(PROBLEMS[kind](x[kept], y[kept]).solve(0.01).objective)
    assert np.allclose(fit.fitted, fit.joined(x))


@every_problem
def test_the_top_of_the_range_leaves_one_piece(kind):
    x, y = wave(80)
    problem = PROBLEMS[kind](x, y + 8 * x)
    highest = problem.lam_range[1]
    assert not len(problem.solve(1.001 * highest).knots)
    if kind != "limited":  # there it is only an upper bound
        assert np.ptp(problem.solve(0.99 * highest)(x) - problem.solve(2 * highest)(x)) > 1e-4


@pytest.mark.parametrize("far", [30, 1e4])
@pytest.mark.parametrize("lam", [1e-8, 1e-10, 1e-12])
def test_a_tiny_lipschitz_penalty_with_one_far_point(far, lam):
    """Only the steepest chord gives way, and its two ends move by λ/(2·spacing) each."""
    x, y = wave(60)
    x[0] = far
    spacing = np.diff(np.sort(x))
    chords = np.abs(np.diff(y[np.argsort(x)]) / spacing)
    fit = sl.fit_lipschitz(x, y, lam)
    assert fit.converged
    assert fit.lipschitz == pytest.approx(chords.max() - lam / spacing[chords.argmax()] ** 2, rel=1e-9)


@every_problem
@pytest.mark.parametrize("distance", [1e-6, 1e-9, 1e-12])
def test_samples_that_nearly_coincide(kind, distance):
    x, y = wave(100)
    x = np.round(x, 2)
    fit = PROBLEMS[kind](x + distance * np.random.default_rng(0).random(100), y).solve(0.01)
    optimum = best_slopes(x, y, 0.01, 5 if kind == "limited" else None, kind == "lipschitz")
    assert fit.objective == pytest.approx(optimum, rel=1e-6 + 1000 * distance)


@every_problem
def test_the_general_solver_agrees(kind):
    """ADMM knows only H, L and the penalty's prox."""
    x = np.arange(20.0)
    problem = PROBLEMS[kind](x, 20 * np.sin(x))
    assert problem.solve(3, solver=ADMM()).objective == pytest.approx(problem.solve(3).objective, rel=2e-3)
