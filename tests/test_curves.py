"""Closed curves."""

import numpy as np
import pytest
from reference import best_curve

import splinelab as sl
from splinelab import datasets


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
