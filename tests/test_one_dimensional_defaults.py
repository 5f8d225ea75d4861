"""The 1-D fits with default settings, on inputs that once went wrong."""

import numpy as np
import pytest

import splinelab as sl
from splinelab.solvers.splines.knots import Knots


def wave_and_step(count, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random(count)
    return x, np.sin(9 * x) + (x > 0.6) + 0.1 * rng.normal(size=count)


@pytest.mark.parametrize("order, lam", [(3, 1e-2), (4, 1e-3)])
def test_admm_ends_with_a_proof_on_random_x(order, lam):
    x, y = wave_and_step(30)
    fit = sl.fit_gtv(x, y, lam, order=order, method="admm")
    assert fit.converged and fit.objective == pytest.approx(sl.fit_gtv(x, y, lam, order=order).objective)


def test_the_knot_search_survives_an_overflow(monkeypatch):
    problem = sl.HybridProblem(*wave_and_step(1500), order=(2, 4))
    (first, _), (second, _) = problem.lam_ranges
    lam = 10 * first, 100 * second
    guessed = problem.solve(lam)
    monkeypatch.setattr(Knots, "_guess", lambda *_: None)  # as when the samples are too uneven for a guess
    assert problem.solve(lam).objective == pytest.approx(guessed.objective)


@pytest.mark.parametrize("fit", [sl.fit_gtv, sl.fit_tv2, sl.fit_lipschitz])
def test_twelve_decades_of_x(fit):
    x = np.geomspace(1, 1e12, 200)
    y = np.log10(x) + 0.05 * np.random.default_rng(0).normal(size=200)
    assert np.std(fit(x, y)(x) - np.log10(x)) < 0.07


def test_a_cubic_that_no_lam_suits_is_refused_and_the_remedy_works():
    rng = np.random.default_rng(0)
    x = rng.lognormal(0, 4, 120)
    y = np.sin(np.log(x)) + 0.05 * rng.normal(size=120)
    with pytest.raises(ValueError, match="x is too uneven for order 4.*np.log"):
        sl.fit_gtv(x, y, order=4)
    assert np.std(sl.fit_gtv(np.log(x), y, order=4).fitted - np.sin(np.log(x))) < 0.03


def test_a_dozen_clear_samples_are_not_flattened():
    rng = np.random.default_rng(0)
    shrinkage = []
    for _ in range(40):
        X = rng.normal(size=(12, 3))
        shrinkage.append(sl.fit_ridge(X, X.sum(axis=1) + 0.5 * rng.normal(size=12)).coef.mean())
    assert np.median(shrinkage) > 0.8
