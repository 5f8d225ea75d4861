"""Multikernel and hybrid fits."""

import numpy as np
import pytest
from reference import optimum
from scipy import sparse

import splinelab as sl
from splinelab import datasets


def uneven(seed, samples=30):
    rng = np.random.default_rng(seed)
    x = np.round(rng.random(samples) ** 1.5, 2)
    return x, datasets.steps_on_a_wave().truth(x) + 0.05 * rng.normal(size=samples), rng


def within(ranges, rng):
    return tuple(low * (high / low) ** rng.choice([0, 1, *rng.random(3)]) for low, high in ranges)


@pytest.mark.parametrize("seed", range(8))
def test_multikernel(seed):
    x, y, rng = uneven(seed)
    widths, centres = [0.3, 0.1, 0.02], np.linspace(x.min(), x.max(), 41)
    problem = sl.MultikernelProblem(x, y, widths=widths, cells=40, alpha=1.5)
    fit = problem.solve(within([problem.lam_range], rng)[0])
    G = np.hstack([np.exp(-(np.abs((x[:, None] - centres) / width) ** 1.5)) for width in widths] + [np.ones((30, 1))])
    assert np.sum((fit(x) - y) ** 2) + fit.lam * np.abs(fit.coef).sum() == pytest.approx(fit.objective)
    assert fit.objective == pytest.approx(optimum(G, y, np.eye(123, 124), fit.lam), rel=1e-6)
    assert len(fit.coef) < len(np.unique(x))


@pytest.mark.parametrize("seed", range(16))
def test_hybrid(seed):
    (x, y, rng), order = uneven(seed), [(1, 2), (1, 4), (2, 4), (2, 3)][seed % 4]
    problem = sl.HybridProblem(x, y, order=order, cells=32, domain=(0, 1))
    fit, grids = problem.solve(within(problem.lam_ranges, rng)), [sl.BSplineGrid(32, N) for N in order]
    penalty = sum(lam * np.abs(part.jumps).sum() for lam, part in zip(fit.lam, fit.components))
    H, L = sparse.hstack([g.H(x) for g in grids]), sparse.block_diag([lam * g.L for lam, g in zip(fit.lam, grids)])
    assert np.sum((fit(x) - y) ** 2) + penalty == pytest.approx(fit.objective)
    assert fit.objective <= optimum(H, y, L, 1.0) * (1 + 1e-6)
    assert sum(len(part.knots) for part in fit.components) <= len(np.unique(x)) - order[1]
    assert np.allclose([fit.components[0].to_scipy()(0, j) for j in range(order[0])], 0, atol=1e-8)
    assert fit.plot().has_data() and fit.components[1].plot().has_data()


def test_two_component_limits():
    x = np.linspace(0, 1, 33)
    y = datasets.steps_on_a_wave().truth(x)
    assert np.allclose(sl.fit_hybrid(x, y, (1e14, 0.01))(x), sl.fit_gtv(x, y, 0.01)(x))
    for fit in sl.fit_hybrid, sl.fit_sparse_smooth:
        assert np.allclose(fit(x, y, (0, 0))(x), y, atol=1e-6)
        assert np.allclose(fit(x, y, (1e14, 1e14))(x), np.polyval(np.polyfit(x, y, 1), x))
        assert np.allclose(fit(x, 0 * y + 7, (1, 1))(x), 7)
        days = np.datetime64("2024-01-01") + np.arange(33)
        assert np.allclose(fit(days[::-1], y[::-1].tolist(), (0.1, 1))(days), fit(range(33), y, (0.1, 1))(range(33)))
        for lam, message in (1, "lam must be a pair"), ((1, -1), "at least 0"):
            with pytest.raises(ValueError, match=message):
                fit(x, y, lam)
