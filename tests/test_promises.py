"""What every fit promises, at the λ and weights that people type, not those that the code suggests."""

import warnings

import numpy as np
import pytest
from promises import models

import splinelab as sl

MODELS = models()
every_model = pytest.mark.parametrize("name", MODELS)
TWENTY_DECADES = 10.0 ** np.arange(-12, 9, 2)
TYPED = 1e-6  # from here on every fit must converge. Below, float64 can fail, and the fit must then say so


def agree(model, first, second, tol=1e-5):
    """Solutions can tie, but their objectives cannot differ."""
    return abs(first - second) <= tol * second + 1e-11 * model.size


@every_model
def test_converged_means_that_no_other_fit_is_better(name):
    model, fits = MODELS[name], {}
    for lam in TWENTY_DECADES if name == "logistic, cancer" else [0, *TWENTY_DECADES]:  # separable: no minimiser at 0
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", sl.ConvergenceWarning)
            fits[lam] = fit = model.solve(lam)
        assert fit.converged == (not caught) and (fit.converged or lam < TYPED), lam
    for lam, fit in fits.items():
        recomputed = model.objective(fit, lam)
        assert agree(model, fit.objective, recomputed, 1e-5 if fit.converged else 1e-2), lam
        if fit.converged:
            assert agree(model, recomputed, min(model.objective(other, lam) for other in fits.values())), lam


@every_model
@pytest.mark.parametrize("factor", [1e-8, 1e10])
def test_scaling_the_weights_and_lam_together_changes_nothing(name, factor):
    model = MODELS[name]
    weights = np.random.default_rng(0).uniform(0.5, 2, len(model.y))
    growth = 1 if model.mean else factor  # a mean ignores the weights' scale by itself
    for lam in 1e-3, 1:
        plain, scaled = model.solve(lam, weights), model.solve(growth * lam, factor * weights)
        assert agree(model, scaled.objective / growth, plain.objective)
        assert np.allclose(scaled(model.x), plain(model.x), atol=2e-3 * np.ptp(plain(model.x)) + 1e-6)
        if name.startswith(("htv", "gtv", "tv2,")):
            assert scaled.complexity == plain.complexity


@pytest.mark.parametrize("name", [name for name in MODELS if not name.startswith("curve")])  # there a row is a time
def test_a_weight_counts_copies(name):
    model = MODELS[name]
    copies = np.random.default_rng(1).choice([0, 1, 3], len(model.y))
    far = model.x.max(axis=0) + 1000 * np.ptp(model.x, axis=0)
    padded = np.concatenate([model.x, [far]]), np.append(model.y, model.y.max())
    weighted = model.solve(0.01, np.append(copies, 0), padded)
    repeated = model.solve(0.01, None, (model.x.repeat(copies, axis=0), model.y.repeat(copies)))
    assert agree(model, weighted.objective, repeated.objective)
    used = model.x[copies > 0]
    assert np.allclose(weighted(used), repeated(used), atol=2e-3 * np.ptp(repeated(used)) + 1e-6)


@every_model
def test_a_vanishing_weight_does_no_harm(name):
    model = MODELS[name]
    light, weights = np.ones((2, len(model.y)))
    light[5], weights[5] = 1e-30, 1e-9
    assert agree(model, model.solve(0.1, light).objective, model.solve(0.1, weights).objective)
