"""How good is a fit with nothing but the data? Its error over that of the best λ, beside other libraries' defaults.

python benchmarks/defaults.py [draws of each kind] [seed] [text that a row must contain]
With no seed, the data are drawn afresh.
"""

import sys
import time
import warnings
from functools import partial

from common import duration, header, row  # isort: skip

import numpy as np
from kinds import CLASSES, OUTLINES, SERIES, SURFACES, TABLES
from scipy import interpolate, linalg
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LassoCV, LogisticRegression, RidgeCV
from sklearn.svm import SVC

import splinelab as sl

GOOD, BAD = 1.3, 3
STEPS_PER_DECADE = 6
DECADES_BELOW = 2  # the search for the best λ goes beyond lam_range, which might end too high


def smoothing_spline(data):
    """SciPy refuses unsorted and repeated x, so it gets their means and counts."""
    x, index, counts = np.unique(data.x, return_inverse=True, return_counts=True)
    return interpolate.make_smoothing_spline(x, np.bincount(index, data.y) / counts, counts)(data.where)


def least_squares(data):
    coef = linalg.lstsq(np.c_[data.x, np.ones(len(data.x))], data.y)[0]
    return data.where @ coef[:-1] + coef[-1]


def thin_plate(data):
    return interpolate.RBFInterpolator(data.x, data.y)(data.where)


def periodic_spline(data):
    spline, _ = interpolate.splprep(np.vstack([data.y, data.y[0]]).T, u=np.append(data.x, 2 * np.pi), per=True)
    return np.transpose(interpolate.splev(data.where, spline))


def learner(model):
    return lambda data: (
        model().fit(data.x.reshape(len(data.x), -1), data.y).predict(data.where.reshape(len(data.where), -1))
    )


def some(kinds, *names):
    return {name: kinds[name] for name in names}


TREES = learner(HistGradientBoostingRegressor)
UNEVEN = some(SERIES, "trend and wave", "three isolated x", "lognormal x", "geometric x", "each row three times")
SEASONAL = some(SERIES, "monthly carbon dioxide", "geometric x")
# Our function and its problem, the kinds, scikit-learn's default and SciPy's.
TASKS = [
    ("fit_gtv", sl.GTVProblem, SERIES, TREES, smoothing_spline),
    (
        "fit_gtv, order 1",
        partial(sl.GTVProblem, order=1),
        some(SERIES, "steps", "tall steps", "a rare spike"),
        TREES,
        smoothing_spline,
    ),
    ("fit_gtv, order 4", partial(sl.GTVProblem, order=4), UNEVEN, TREES, smoothing_spline),
    ("fit_tv2", sl.TV2Problem, UNEVEN, TREES, smoothing_spline),
    ("fit_multikernel", sl.MultikernelProblem, SEASONAL, TREES, smoothing_spline),
    (
        "fit_kernel_ridge",
        lambda x, y: sl.KernelRidgeProblem(x, y).tuned(["gaussian", "laplace"]),
        SEASONAL,
        TREES,
        smoothing_spline,
    ),
    ("fit_lasso", sl.LassoProblem, TABLES, learner(LassoCV), least_squares),
    ("fit_ridge", sl.RidgeProblem, TABLES, learner(RidgeCV), least_squares),
    ("fit_logistic", sl.LogisticProblem, CLASSES, learner(LogisticRegression), None),
    ("fit_svm", sl.SVMProblem, CLASSES, learner(SVC), None),
    ("fit_htv", sl.HTVProblem, SURFACES, TREES, thin_plate),
    ("fit_curve", lambda _, points: sl.CurveProblem(points), OUTLINES, None, periodic_spline),
]


def error(predicted, data):
    """The root mean square, or for labels the share that are wrong."""
    if data.truth.dtype == bool:
        return np.mean(predicted != data.truth)
    return np.sqrt(np.mean((predicted - data.truth) ** 2))


def our_error(fit, data):
    return error(fit.fitted if data.where is data.x else fit.predict(data.where), data)


def least_error(problem, data, chosen):
    """Over the whole range. Below the default's λ, stop once the error is half as large again as the least."""
    low, high = problem.lam_range
    errors = []
    fit = None
    for lam in 10 ** np.arange(np.log10(high), np.log10(low) - DECADES_BELOW, -1 / STEPS_PER_DECADE):
        fit = problem.solve(lam, fit, **problem.quick)
        errors.append(our_error(fit, data))
        if lam < chosen and errors[-1] > 1.5 * min(errors):
            break
    return min(errors)


def rival_error(rival, data):
    try:
        return error(rival(data), data) if rival else np.nan
    except (ValueError, linalg.LinAlgError):
        return np.inf


def trial(make, data, rivals):
    """Our error and the rivals', over that of our best λ; our time; and whether we converged."""
    start = time.process_time()
    problem = make(data.x, data.y)
    fit = problem.solve()
    seconds = time.process_time() - start
    ours = our_error(fit, data)
    best = min(ours, least_error(problem, data, fit.lam))
    return ours / best, *(rival_error(rival, data) / best for rival in rivals), seconds, fit.converged


def ratio(values):
    median = np.median(values)
    return "—" if np.isnan(median) else "fails" if np.isinf(median) else f"{median:.2f}"


def main(draws="20", seed=None, only=""):
    seed = int(seed) if seed else int(time.time())
    print("seed", seed)
    rng = np.random.default_rng(seed)
    header("fit", "data", "median", "worst", f"over {GOOD}", "scikit-learn", "SciPy", "our time")
    results = []
    for name, make, kinds, *rivals in TASKS:
        for kind, draw in kinds.items():
            if only in f"{name}: {kind}":
                results += [trial(make, draw(rng), rivals) for _ in range(int(draws))]
                ours, sklearn, scipy, seconds, _ = np.transpose(results[-int(draws) :])
                worst = f"{ours.max():.2f}"
                row(
                    name,
                    kind,
                    ratio(ours),
                    worst,
                    np.sum(ours > GOOD),
                    ratio(sklearn),
                    ratio(scipy),
                    duration(np.median(seconds)),
                )

    *ratios, _, converged = np.transpose(results)
    header("default", "draws", "median", f"within {GOOD}", f"over {BAD}", "worst")
    for name, values in zip(["splinelab", "scikit-learn", "SciPy"], ratios):
        values = values[~np.isnan(values)]
        if len(values):
            row(
                name,
                len(values),
                ratio(values),
                f"{np.mean(values <= GOOD):.1%}",
                np.sum(values > BAD),
                ratio([values.max()]),
            )
    print(f"\n{np.sum(converged == 0)} of our fits did not converge")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
