"""The slides' comparison of five kernel methods, each tuned by five-fold cross-validation."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from tqdm import tqdm

from .. import datasets
from ..core import ConvergenceWarning
from ..inputs import Array
from ..models import LassoProblem, MultikernelProblem
from ..spaces.kernels import super_exponential

METHODS = "L2-RKHS", "L1-RKHS", "MKL", "single gTV", "multi gTV"
PUBLISHED = {  # for each method: the error in dB, and the number of coefficients above a tenth of the largest
    "full": [(-17.2, 64.7), (-16.1, 44.1), (-15.2, 54.4), (-16.7, 32.5), (-18.1, 20.0)],
    "missing": [(-2.6, 66.1), (-2.7, 39.3), (-10.9, 56.0), (-3.9, 32.9), (-17.3, 31.1)],
}
Path = Iterator[tuple[Callable[[Array], Array], Array]]  # for each λ: the function, and its coefficients


def _gaussians(x: Array, centres: Array, gammas: Array, shares: Array | float = 1.0) -> Array:
    return super_exponential(np.subtract.outer(x, centres)[..., None] ** 2, 1 / gammas) @ (shares + 0 * gammas)


def _expansion(centres: Array, gammas: Array, shares: Array | float, coef: Array, x: Array) -> Array:
    return _gaussians(x, centres, gammas, shares) @ coef


def _ridge(x: Array, y: Array, gammas: Array, lams: Array) -> Path:
    """With several kernels, it also learns their mixture: a squared-loss stand-in for SimpleMKL."""
    kernels = np.array([_gaussians(x, x, gamma[None]) for gamma in gammas])
    shares = np.full(len(gammas), 1 / len(gammas))
    for lam in lams:
        for _ in range(30 if len(gammas) > 1 else 1):
            used = shares
            coef = np.linalg.solve(np.tensordot(used, kernels, 1) + lam * np.eye(len(x)), y)
            shares = used * np.sqrt(np.abs(kernels @ coef @ coef)) + 1e-12
            shares /= shares.sum()
        yield partial(_expansion, x, gammas, used, coef), coef


def _lasso(x: Array, y: Array, gammas: Array, lams: Array) -> Path:
    for fit in LassoProblem(_gaussians(x, x, gammas), y, intercept=False).path(lams / (2 * len(y))):
        yield partial(_expansion, x, gammas, 1.0, fit.coef), fit.coef


def _gtv(x: Array, y: Array, gammas: Array, lams: Array, cells: int) -> Path:
    for fit in MultikernelProblem(x, y, widths=gammas ** (-1 / 1.99), cells=cells, intercept=False).path(lams):
        yield fit, fit.coef


def trial(seed: int, missing: bool, gammas: Array, lams: Array, cells: int) -> Array:
    """One row for each method: its error in dB, and its number of large coefficients."""
    x, y, truth = datasets.cliff(gap=missing, seed=seed)
    folds = np.random.default_rng(seed).permutation(len(x)) % 5
    tests = np.linspace(0, 1, 10_000)
    rows = []
    one = gammas[:, None]
    every = gammas[None]
    gtv = partial(_gtv, cells=cells)
    methods: list[tuple[Callable[..., Path], Array]] = [
        (_ridge, one),
        (_lasso, one),
        (_ridge, every),
        (gtv, one),
        (gtv, every),
    ]
    for path, choices in methods:
        errors = np.zeros((len(choices), len(lams)))
        for held_out in folds == np.arange(5)[:, None]:
            for k, choice in enumerate(choices):
                fits = path(x[~held_out], y[~held_out], choice, lams)
                errors[k] += [np.sum((f(x[held_out]) - y[held_out]) ** 2) for f, _ in fits]
        choice, last = np.unravel_index(errors.argmin(), errors.shape)
        *_, (f, coef) = path(x, y, choices[choice], lams[: last + 1])
        large = np.sum(np.abs(coef) > 0.1 * np.abs(coef).max(initial=0))
        rows.append((10 * np.log10(np.mean((f(tests) - truth(tests)) ** 2)), large))
    return np.array(rows)


def compare(trials: int = 10, smallest_lam: float = 1e-9, cells: int = 1024) -> dict[str, Array]:
    """Shape (trials, methods, 2), for full and for missing data. The defaults are the published protocol's."""
    gammas = np.geomspace(10, 1e5, 10)
    lams = 10.0 ** np.arange(0, np.log10(smallest_lam) - 0.5, -1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # λ that validation then rejects
        return {
            name: np.array(
                [trial(seed, name == "missing", gammas, lams, cells) for seed in tqdm(range(trials), delay=60)]
            )
            for name in PUBLISHED
        }


if __name__ == "__main__":
    print("| data | method | error (dB) | published | trials lost to multi gTV | large coefficients | published |")
    print("|---" * 7 + "|")
    for name, results in compare().items():
        for method, (errors, sizes), published in zip(METHODS, results.transpose(1, 2, 0), PUBLISHED[name]):
            error = f"{errors.mean():.1f} ± {errors.std(ddof=1) / len(errors) ** 0.5:.1f}"
            lost = np.sum(errors > results[:, -1, 0])
            print(f"| {name} | {method} | {error} | {published[0]} | {lost} | {sizes.mean():.1f} | {published[1]} |")
