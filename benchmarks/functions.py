"""Every public function at a small, a usual and ten times the usual size, on data that nothing was tuned on.

Each cell is the time, and the rise in the process's peak memory (Linux).
"""

from common import duration, header, row, timed  # isort: skip

import ctypes
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
from skimage import data

import splinelab as sl
from splinelab import datasets, nn

rng = np.random.default_rng(2027)


def table(M):
    X = rng.normal(size=(M, 30)) @ rng.normal(size=(30, 30))
    return X, X[:, :4].sum(axis=1) + 3 * rng.normal(size=M)


def series(M):
    x = rng.beta(2, 3, M)
    return x, np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.25)) + 0.05 * rng.normal(size=M)


def surface(M):
    points = rng.normal(size=(M, 2))
    return points, np.tanh(points.prod(axis=1)) + 0.05 * rng.normal(size=M)


def classes(M):
    points, values = surface(M)
    return points, values + 0.2 * points[:, 0] > 0


def outline(M):
    return (datasets.glyph("R", M, 0.3),)


def photograph(pixels):
    side = round(pixels**0.5)
    return (datasets.with_noise(np.tile(data.camera() / 255, (2, 2))[100 : 100 + side, 100 : 100 + side], 0.07),)


def network(width):
    return nn.network((2, width, width, 1), "relu"), [(-1, 1), (-1, 1)]


CASES = [  # the function, its data, its usual size, its λ, and its other options
    (sl.fit_ridge, table, 300, 0.1, {}),
    (sl.fit_lasso, table, 300, 0.1, {}),
    (sl.fit_logistic, classes, 300, 1, {}),
    (sl.fit_svm, classes, 300, 1, {"kernel": "gaussian"}),
    (sl.fit_kernel_ridge, surface, 300, 0.1, {}),
    (sl.fit_gtv, series, 200, 0.002, {}),
    (sl.fit_tv2, series, 200, 0.002, {}),
    (sl.fit_lipschitz, series, 200, 0.01, {}),
    (sl.fit_multikernel, series, 100, 0.1, {}),
    (sl.fit_hybrid, series, 200, (0.3, 0.002), {}),
    (sl.fit_sparse_smooth, series, 200, (0.3, 1e-5), {}),
    (sl.fit_curve, outline, 200, 100, {}),
    (sl.fit_htv, surface, 500, 0.05, {}),
    (sl.fit_adaptive_htv, surface, 500, 0.05, {}),
    (sl.fit_image, photograph, 65_536, 0.03, {"device": "cpu"}),
    (nn.fit_network, classes, 1000, 1e-4, {"device": "cpu"}),
]


def kilobytes(name):
    return int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def cell(function):
    ctypes.CDLL(None).malloc_trim(0)  # or memory freed by the last case would hide this one's
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, (seconds, _) = kilobytes("VmRSS"), timed(function, 0.3)
    return f"{duration(seconds)}, {max(kilobytes('VmHWM') - before, 0) / 1024:.0f} MB"


warnings.simplefilter("error", sl.ConvergenceWarning)
header("function", "usual size", "a tenth", "usual", "ten times", "choosing λ: usual", "ten times")
for function, make, size, lam, options in CASES:
    if function.__name__ in sys.argv or len(sys.argv) == 1:
        sets = [make(count) for count in (size // 10, size, 10 * size)]
        runs = [(each, lam) for each in sets] + [(each, None) for each in sets[1:]]
        cells = [cell(lambda: function(*each, value, **options)) for each, value in runs]  # noqa: B023
        row(f"`{function.__name__}`", f"{size:,}", *cells)
row("`htv` of a network", "width 40", *(cell(lambda w=w: sl.htv(*network(w))) for w in (4, 40, 400)), "—", "—")

for module in "splinelab", "splinelab.labs", "splinelab.nn":
    seconds, _ = timed(lambda module=module: subprocess.run([sys.executable, "-c", f"import {module}"], check=True))
    print(f"import {module}: {duration(seconds)}")
