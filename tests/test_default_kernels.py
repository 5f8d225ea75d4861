"""With nothing but the data, the kernel models must find widths that suit them."""

from functools import partial

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.datasets import load_wine
from sklearn.kernel_ridge import KernelRidge

import splinelab as sl
from splinelab import datasets
from splinelab.solvers.nnls import positive_weights
from splinelab.spaces.evidence import RIDGES, Evidence
from splinelab.spaces.kernels import Kernel

rng = np.random.default_rng(0)


def carbon_dioxide(years):
    return 315 + 0.8 * years + 0.012 * years**2 + 2.8 * np.sin(2 * np.pi * years) + 0.8 * np.cos(4 * np.pi * years)


SERIES = {  # x, the truth, and the noise
    "geometric": (np.geomspace(1, 1e5, 200), np.log10, 0.05),
    "eight decades": (np.geomspace(1e-4, 1e4, 200), np.log10, 0.05),
    "lognormal": (rng.lognormal(0, 1.5, 200), lambda x: np.sin(1.5 * np.log(x)), 0.1),
    "far point": (np.append(np.linspace(0, 10, 100), 9999), np.sin, 0.1),
    "clusters": (rng.choice([0, 30, 1000], 200) + 3 * rng.random(200), lambda x: np.sin(3 * x) + x / 500, 0.1),
    "steep trend": (np.arange(300.0), lambda t: t + 0.5 * np.sin(t / 3), 0.1),
    "seasons": (np.arange(528) / 12, carbon_dioxide, 0.3),
    "short wave": (np.arange(600.0), lambda t: np.abs(t - 300) / 50 + np.sin(t / 4), 0.1),
}


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def noisy(values, noise):
    return values + noise * np.random.default_rng(1).normal(size=len(values))


@pytest.mark.parametrize("fit", [sl.fit_kernel_ridge, sl.fit_multikernel])
@pytest.mark.parametrize(("x", "truth", "noise"), SERIES.values(), ids=SERIES)
def test_a_default_fit_is_closer_than_its_samples(fit, x, truth, noise):
    f, ordered = fit(x, noisy(truth(x), noise)), np.sort(x)
    gaps = np.diff(ordered)
    between = (ordered[:-1] + gaps / 2)[gaps <= np.quantile(gaps, 0.98)]
    assert f.converged and rms(f(x) - truth(x)) < 0.9 * noise and rms(f(between) - truth(between)) < 0.9 * noise


def test_a_wave_that_thinning_would_hide():
    t = np.arange(1600)
    truth = t / 200 + 0.5 * np.sin(0.8 * t)
    assert rms(sl.fit_kernel_ridge(t, noisy(truth, 0.1))(t) - truth) < 0.07


@pytest.mark.parametrize("fit", [sl.fit_kernel_ridge, sl.fit_multikernel])
def test_seasons_in_dates(fit):
    days = 30 * np.arange(120)
    dates, truth = np.datetime64("1958-03-01") + days, carbon_dioxide(days / 365.25)
    assert rms(fit(dates, noisy(truth, 0.3))(dates) - truth) < 0.27


def incomes_and_fractions(samples):
    rng = np.random.default_rng(samples)
    return np.column_stack([rng.normal(5e4, 2e4, samples), rng.random(samples)])


TABLE, NEW = incomes_and_fractions(200), incomes_and_fractions(500)


def response(table):
    return table[:, 0] / 4e4 + np.sin(6 * table[:, 1])


def test_columns_in_unlike_units_get_their_own_widths():
    y = noisy(response(TABLE), 0.1)
    fit = sl.fit_kernel_ridge(TABLE, y)
    assert rms(fit(NEW) - response(NEW)) < 0.1 and fit.width.shape == (2,)
    assert np.allclose(sl.fit_kernel_ridge(TABLE * [1e-9, 1e3], y)(NEW * [1e-9, 1e3]), fit(NEW), atol=1e-6)


def test_a_column_that_does_not_matter_and_one_with_a_season():
    assert rms(sl.fit_kernel_ridge(TABLE, noisy(np.sin(9 * TABLE[:, 1]), 0.1))(NEW) - np.sin(9 * NEW[:, 1])) < 0.04

    def seasonal(table):
        return table[:, 0] / 4e4 + np.sin(2 * np.pi * 8 * table[:, 1])

    assert rms(sl.fit_kernel_ridge(NEW, noisy(seasonal(NEW), 0.1))(TABLE) - seasonal(TABLE)) < 0.1


@pytest.mark.parametrize("kernel", ["gaussian", "laplace", "polynomial"])
def test_an_svm_sees_every_column(kernel):
    def inside(table):
        return np.hypot(table[:, 0] / 2e4 - 2.5, (table[:, 1] - 0.5) / 0.3) < 1.2

    assert np.mean(sl.fit_svm(TABLE, inside(TABLE), kernel=kernel).predict(NEW) == inside(NEW)) > 0.92
    wines, growers = load_wine(return_X_y=True)
    fit = sl.fit_svm(wines[::2], growers[::2] == 1, kernel=kernel)
    assert np.mean(fit.predict(wines[1::2]) == (growers[1::2] == 1)) > 0.92


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [("gaussian", {"kernel": "rbf", "gamma": 0.5}), ("polynomial", {"kernel": "poly", "gamma": 1})],
)
def test_a_width_for_each_column_divides_that_column(kernel, theirs):
    widths, y = np.array([3e4, 0.4]), response(TABLE)
    fit = sl.fit_kernel_ridge(TABLE, y, 0.1, kernel=kernel, width=widths, intercept=False)
    assert np.allclose(fit(NEW), KernelRidge(alpha=0.1, **theirs).fit(TABLE / widths, y).predict(NEW / widths))
    for wrong, message in ([1, 2, 3], "one for each of X's 2 columns, got 3"), ([1, 0], "width must be above 0"):
        with pytest.raises(ValueError, match=message):
            sl.fit_kernel_ridge(TABLE, y, width=wrong)


@pytest.mark.parametrize("X", [SERIES["geometric"][0], TABLE])
def test_what_was_chosen_gives_the_same_fit_again(X):
    y = noisy(np.log10(X) if X.ndim == 1 else response(X), 0.05)
    fit = sl.fit_kernel_ridge(X, y)
    assert np.allclose(sl.fit_kernel_ridge(X, y, fit.lam, kernel=fit.kernel.name, width=fit.width)(X), fit(X))
    assert fit.kernel.name in repr(fit)


def test_what_the_caller_gives_is_kept():
    x = SERIES["geometric"][0]
    fit = partial(sl.fit_kernel_ridge, x, noisy(np.log10(x), 0.05))
    assert fit(0.1).width == pytest.approx(x.std() / 2) and fit(width=7).width == 7
    assert {each.kernel.name for each in (fit(0.1), fit(width=7), fit(kernel="gaussian"))} == {"gaussian"}


@pytest.mark.parametrize("samples", [60, 500])
def test_the_choice_ignores_order_and_counts_copies_as_weights(samples):
    table, rng = incomes_and_fractions(samples), np.random.default_rng(2)
    y, copies = noisy(response(table), 0.1), rng.choice([0, 1, 3], samples)
    rows = rng.permutation(np.arange(samples).repeat(copies))
    weighted = sl.KernelRidgeProblem(table, 1e9 + 1e3 * y, weights=1e-6 * copies).tuned()
    assert np.allclose(weighted.kernel.widths, sl.KernelRidgeProblem(table[rows], y[rows]).tuned().kernel.widths)


@pytest.mark.parametrize("fit", [sl.fit_kernel_ridge, sl.fit_multikernel])
@pytest.mark.parametrize("x", [[3], [3, 3, 3], [0, 1], [0, 1, 1, 5], [0, 1, 2, 3], [0, 1e-15, 2e-15, 1, 2, 3]], ids=str)
def test_hardly_any_samples(fit, x):
    assert np.allclose(fit(x, np.full(len(x), 2))(x), 2) and np.isfinite(fit(x, np.arange(len(x)) % 2)(x)).all()


@pytest.mark.parametrize("intercept", [False, True])
def test_surprise_is_a_gaussian_likelihood(intercept):
    """A free intercept is one with a vast variance. Constants drop out of a difference between two widths."""
    x, weights = np.linspace(0, 1, 12)[:, None], np.linspace(0.5, 1.5, 12)
    y = noisy(np.sin(5 * x[:, 0]), 0.2)
    kernels = [Kernel.for_samples(x, weights, "gaussian", width, intercept) for width in (0.1, 0.4)]
    contrasts = np.diff(np.eye(12), axis=0) if intercept else np.eye(12)

    def by_scipy(kernel, ridge):
        C, values = contrasts @ (kernel(x, x) + np.diag(ridge / weights)) @ contrasts.T, contrasts @ y
        return -2 * multivariate_normal(cov=C * (values @ np.linalg.solve(C, values)) / len(C)).logpdf(values)

    expected = [min(by_scipy(kernel, ridge) for ridge in 12 * RIDGES) for kernel in kernels]
    evidence = Evidence(x, y, weights, intercept=intercept, labels=False, seed=0)
    assert np.diff([evidence.surprise(kernel) for kernel in kernels]) == pytest.approx(np.diff(expected), rel=1e-6)


def test_an_svm_with_hundreds_of_samples_on_its_margin():
    x = np.random.default_rng(0).lognormal(0, 1.5, 1500)
    assert sl.fit_svm(x, np.sin(2 * np.log(x)) > 0, 1e-6, kernel="gaussian", width=0.16).converged


def test_narrow_kernels_lie_only_where_samples_are_dense():
    x = SERIES["geometric"][0]
    kernels = sl.MultikernelProblem(x, np.log10(x)).dictionary
    assert kernels.widths.min() < 0.2 and kernels.centres[kernels.widths < 10].max() < 500 and len(kernels) < 2000
    assert len(sl.MultikernelProblem(*datasets.cliff(gap=True)[:2]).widths) == 10


def test_given_cells_and_widths_are_kept():
    x = SERIES["geometric"][0]
    y = np.log10(x)
    fit = sl.fit_multikernel(x, y, 0.1, cells=50)
    assert np.isin(fit.centres.round(6), np.linspace(1, 1e5, 51).round(6)).all()
    assert np.isin(fit.widths.round(6), (np.ptp(x) * np.geomspace(0.3, 0.003, 10)).round(6)).all()
    widths = np.geomspace(1, 1e5, 11)
    fit = sl.fit_multikernel(x, y, 0.01, widths=widths)
    assert np.isin(fit.widths, widths).all() and rms(fit(x) - y) < 0.02


def test_a_refusal_quotes_the_callers_counts():
    x = np.arange(2500)
    with pytest.raises(ValueError, match="2,500 samples and the dictionary 10,250 kernels.* at most 20,000,000"):
        sl.fit_multikernel(x, x, 1, cells=1024)
    with pytest.raises(ValueError, match="100,000 samples.* at most 20,000,000.*fit_gtv"):
        sl.fit_multikernel(np.arange(100_000), np.zeros(100_000))


def test_twelve_decades_are_refused_and_the_remedies_work():
    x = np.geomspace(1, 1e12, 200)
    y = np.log10(x) + 0.05 * np.random.default_rng(0).normal(size=200)
    with pytest.raises(ValueError, match=r"X is too uneven.*np.log\(X\)"):
        sl.fit_kernel_ridge(x, y)
    for fit in sl.fit_kernel_ridge(np.log(x), y), sl.fit_multikernel(x, y):
        assert np.std(fit.fitted - np.log10(x)) < 0.05


def test_the_labs_start_with_a_kernel_that_suits_the_callers_data():
    draw = np.random.default_rng(0)
    years = np.arange(528) / 12
    fit = sl.labs.kernel_ridge(years, carbon_dioxide(years) + 0.3 * draw.normal(size=528)).wait().fit
    assert np.std(fit.fitted - carbon_dioxide(years)) < 0.3
    X = np.column_stack([draw.normal(5e4, 2e4, 200), draw.random(200)])
    fit = sl.labs.classifier(X, X[:, 1] > 0.5).wait().fit
    assert np.mean(fit.predict(X) == (X[:, 1] > 0.5)) > 0.9


@pytest.mark.parametrize("in_use", [200, 250])
def test_nnls_finds_the_same_weights_when_told_which_columns_are_in_use(in_use):
    draw = np.random.default_rng(0)
    E = draw.normal(size=(400, 250))
    b = E @ draw.normal(1, 1, 250)
    assert positive_weights(E, b, 5.0, in_use) == pytest.approx(positive_weights(E, b, 5.0), abs=1e-7)
