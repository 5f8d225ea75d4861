"""The automatic λ, against the truth and against folds worked by hand."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import splinelab as sl
from splinelab.core.folds import deal_folds

SEEDS = range(3)


def rms(difference):
    return np.sqrt(np.mean(np.square(difference)))


def noise(seed, size):
    return np.random.default_rng([seed, 1]).normal(size=size)


@pytest.mark.parametrize("fit", [sl.fit_gtv, sl.fit_tv2])
@pytest.mark.parametrize("season", [lambda t: np.sin(t / 4), lambda t: 0.6 * np.sin(2 * np.pi * t / 7)])
def test_a_season_on_a_trend_is_found(fit, season):
    t = np.arange(1000)
    truth = abs(t - 500) / 50 + season(t)
    assert rms(fit(t, truth + 0.1 * noise(0, 1000))(t) - truth) < 0.11


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("far", [[2], [-50], [2.2, 3.4, 4.9]])
def test_isolated_samples_do_not_decide(far, order, seed):
    x = np.append(np.random.default_rng(seed).random(300), far)
    truth = np.sin(2 * np.pi * x)
    assert rms(sl.fit_gtv(x, truth + 0.1 * noise(seed, len(x)), order=order).fitted - truth) < 0.04


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rare_spike_is_kept(seed):
    x = np.arange(5000)
    truth = 3 * np.exp(-(((x - 3210) / 4) ** 2))
    assert sl.fit_tv2(x, truth + 0.1 * noise(seed, 5000))(3210) == pytest.approx(3, abs=0.7)


@pytest.mark.parametrize("seed", SEEDS)
def test_samples_beside_a_tall_step_do_not_decide(seed):
    x = np.random.default_rng(seed).random(500)
    truth = (x > 0.2) - 1.5 * (x > 0.6)
    assert rms(sl.fit_gtv(x, truth + 0.001 * noise(seed, 500), order=1).fitted - truth) < 0.0004


def test_a_narrow_spike_in_a_long_series_is_not_blurred():
    x = np.arange(20_000)
    truth = 5 * np.exp(-(((x - 12_000) / 2) ** 2))
    problem = sl.TV2Problem(x, truth + 0.1 * noise(0, len(x)))
    best = min(rms(fit.fitted - truth) for fit in problem.path(np.geomspace(100, 0.1, 10)))
    assert rms(problem.solve().fitted - truth) < 1.3 * best


@pytest.mark.parametrize("seed", SEEDS)
def test_lone_outliers_are_no_spikes(seed):
    x = np.linspace(0, 1, 500)
    y = np.sin(6 * x) + 0.1 * noise(seed, 500)
    y[[60, 200, 350]] += 3
    assert len(sl.fit_tv2(x, y).knots) < 30


def test_a_finely_sampled_gear_is_denoised_and_not_only_joined_up():
    angle = np.linspace(0, 2 * np.pi, 600, endpoint=False)
    truth = (1 + 0.08 * np.tanh(3 * np.sin(20 * angle)))[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    assert rms(sl.fit_curve(truth + 0.005 * noise(0, truth.shape)).fitted - truth) < 0.8 * 0.005


def test_a_noisy_stretch_is_no_row_of_spikes():
    x = np.linspace(0, 1, 600)
    loudness = np.where(x > 0.8, 0.5, 0.05)
    fits = [sl.fit_tv2(x, np.sin(6 * x) + loudness * noise(seed, 600)) for seed in range(5)]
    assert np.median([rms(fit.fitted - np.sin(6 * x)) for fit in fits]) < 0.05


@pytest.mark.parametrize("problem", [sl.GTVProblem, sl.TV2Problem, sl.RidgeProblem, sl.HybridProblem])
def test_copies_choose_what_weights_choose(problem):
    rng = np.random.default_rng(0)
    x = rng.random(60)
    y = abs(x - 0.5) + 0.1 * noise(0, 60)
    counts = rng.integers(1, 5, 60)
    shuffled = rng.permutation(np.arange(60).repeat(counts))
    copied = problem(x[shuffled], y[shuffled]).solve()
    weighted = problem(x, y, weights=counts).solve()
    assert copied.lam == pytest.approx(weighted.lam, rel=1e-6)
    assert copied(x) == pytest.approx(weighted(x), abs=1e-3)


def test_rows_that_repeat_by_chance_are_not_copies():
    rng = np.random.default_rng(0)
    year = rng.integers(1, 13, 2000)
    chance = 0.5 + 0.1 * (-1) ** year
    fit = sl.fit_tv2(year, 1 + rng.binomial(4, chance))
    assert rms(fit.fitted - (1 + 4 * chance)) < 0.13  # each year's mean is 0.08 off, and a line 0.4


def test_ridge_reaches_columns_in_tiny_units():
    X = noise(0, (200, 4))
    truth = X.sum(axis=1)
    assert rms(sl.fit_ridge(X * [1e6, 1, 1e-3, 1e-6], truth + 0.1 * noise(1, 200)).fitted - truth) < 0.04


@pytest.mark.parametrize("fit", [sl.fit_svm, sl.fit_logistic])
def test_classifiers_reach_columns_in_tiny_units(fit):
    X = noise(0, (300, 2)) * [1e5, 1e-3]
    assert np.mean(fit(X, X[:, 1] > 0).predict(X) == (X[:, 1] > 0)) > 0.97


def test_given_folds_match_scikit_learn():
    X = noise(0, (60, 5))
    y = X[:, 0] + noise(1, 60)
    groups = np.array(["north", "south", "east", "west"]).repeat(15)
    validation = sl.cross_validate(sl.RidgeProblem(X, y), folds=groups)
    for lam, error, standard_error in zip(validation.lams, validation.errors, validation.standard_errors):
        predicted = cross_val_predict(Ridge(2 * 45 * lam), X, y, groups=groups, cv=LeaveOneGroupOut())
        by_group = ((predicted - y) ** 2).reshape(4, 15).mean(axis=1)
        assert error == pytest.approx(by_group.mean())
        assert standard_error == pytest.approx(by_group.std(ddof=1) / 2)
    least = validation.errors.argmin()
    near = validation.errors <= validation.errors[least] + validation.standard_errors[least]
    assert validation.one_standard_error == validation.lams[near].max()
    assert validation.least == validation.lams[least] <= validation.best


def test_a_fold_for_each_sample_is_leave_one_out():
    X = noise(0, (12, 2))
    y = X[:, 0] + noise(1, 12)
    validation = sl.cross_validate(sl.RidgeProblem(X, y), folds=np.arange(12))
    predicted = cross_val_predict(Ridge(2 * 11 * validation.best), X, y, cv=12)
    assert validation.errors[validation.lams == validation.best] == pytest.approx(np.mean((predicted - y) ** 2))


def test_minus_one_is_never_held_out():
    x = np.arange(100.0)
    validation = sl.cross_validate(sl.TV2Problem(x, x + noise(0, 100)), folds=np.where(x < 80, -1, 0))
    assert validation.samples == 20


@pytest.mark.parametrize("count", [2, 5, 10])
def test_dealt_folds_are_disjoint_and_spread_out(count):
    x = np.random.default_rng(0).permutation(202).astype(float)
    folds = deal_folds(x[:, None], noise(0, 202), np.ones(202), 0, count)
    assert sorted(x[np.concatenate(folds)]) == list(range(1, 201))
    assert max(np.diff(np.sort(x[fold])).max() for fold in folds) < 2 * count


def test_a_rare_class_is_in_every_training_set():
    y = np.where(np.arange(100) < 3, 1.0, -1.0)
    for seed in range(20):
        assert all(np.sum(y[fold] > 0) <= 2 for fold in deal_folds(noise(seed, (100, 3)), y, np.ones(100), seed))


@pytest.mark.parametrize("folds", [1, 2.5, 31, [0, 1], np.zeros(30), [np.nan] * 30, "five"])
def test_bad_folds_are_refused(folds):
    with pytest.raises(ValueError, match="^folds"):
        sl.cross_validate(sl.TV2Problem(np.arange(30), noise(0, 30)), folds=folds)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("fit", "rest"), [(sl.fit_hybrid, lambda x: 3 * abs(x - 0.6)), (sl.fit_sparse_smooth, np.sin)])
def test_two_components_choose_their_pair(fit, rest, seed):
    x = np.linspace(0, 3, 300)
    truth = (x > 1) - 1.5 * (x > 2.2) + rest(x)
    result = fit(x, truth + 0.1 * noise(seed, 300))
    assert result.converged
    assert rms(result.fitted - truth) < 0.045
    steps = result.components[0]
    assert steps(1.05) - steps(0.95) == pytest.approx(1, abs=0.3)


def test_the_documented_example_runs():
    page = (Path(__file__).parents[1] / "docs/defaults.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.S)[1], names)
    plt.close("all")
    assert names["simpler"].lam >= names["validation"].least
    assert names["by_blocks"].samples == len(names["x"])


def test_a_far_point_does_not_shift_a_step():
    x = np.append(-1e9, np.arange(100.0))
    fit = sl.fit_hybrid(x, x >= 50, (0.01, 1e3))
    assert fit(x) == pytest.approx(fit.fitted, abs=1e-6)


def test_validation_plots_itself():
    x = np.linspace(0, 1, 80)
    y = abs(x - 0.5) + 0.05 * noise(0, 80)
    single = sl.cross_validate(sl.GTVProblem(x, y), folds=4)
    ax = single.plot(Figure().subplots())
    assert ax.lines[0].get_ydata() == pytest.approx(single.errors)
    assert [line.get_xdata()[0] for line in ax.lines[-2:]] == [single.best, single.one_standard_error]
    pair = sl.cross_validate(sl.HybridProblem(x, y), folds=2)
    assert tuple(pair.plot(Figure().subplots()).lines[0].get_xydata()[0]) == pair.best


def pair_problem(kind):
    x = np.linspace(0, 3, 90)
    y = (x > 1) + np.sin(2 * x) + 0.1 * noise(0, 90)
    if kind == "curve":
        return sl.CurveProblem(sl.datasets.glyph("G", 60, 0.3), order=(2, 4))
    return {"hybrid": sl.HybridProblem, "smooth": sl.SparseSmoothProblem}[kind](x, y, cells=32)


@pytest.mark.parametrize("kind", ["hybrid", "smooth", "curve"])
def test_pairs_that_are_not_solved_have_the_errors_that_solving_gives(kind, monkeypatch):
    problem = pair_problem(kind)
    held_out = np.arange(len(problem.y)) % 3 == 1
    solved = []
    solve = sl.Problem.rough_solutions
    monkeypatch.setattr(sl.Problem, "rough_solutions", lambda *given: solved.append(given[1]) or solve(*given))
    validation = sl.cross_validate(problem, folds=np.where(held_out, 0, -1))
    training = problem.reweighted(~held_out / np.mean(~held_out))
    skipped = [(tuple(lam), error) for lam, error in zip(validation.lams, validation.training_errors)]
    skipped = [(lam, error) for lam, error in skipped if lam not in solved]
    assert skipped
    for lam, error in skipped:
        squares = (training.solve(lam).fitted - problem.y)[~held_out] ** 2
        assert error == pytest.approx(squares.sum() / len(squares), rel=0.02, abs=1e-3 * validation.errors.min())


def test_of_pairs_that_give_one_fit_the_largest_is_chosen():
    x = np.linspace(0, 1, 200)
    problem = sl.HybridProblem(x, 2 * (x > 0.5) + 0.01 * noise(0, 200))
    validation = sl.cross_validate(problem)
    assert len(problem.solve(validation.best).components[1].knots) == 0
    assert validation.best[1] == problem.lam_ranges[1][1]
