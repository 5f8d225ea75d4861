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
