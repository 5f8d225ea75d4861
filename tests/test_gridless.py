import itertools

import numpy as np
import pytest
from reference import best_slopes
from scipy.optimize import linprog

import splinelab as sl
from splinelab import datasets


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
