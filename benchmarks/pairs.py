"""The fits with two components, when they must choose their pair of λ."""

from common import duration, header, row, timed  # isort: skip

from functools import partial

import splinelab as sl
from splinelab import datasets


def series(samples):
    return datasets.steps_on_a_wave(samples, seed=11)[:2]


def outline(samples):
    return (datasets.glyph("K", samples, 0.4, seed=7),)


FITS = [
    ("`fit_hybrid`", sl.fit_hybrid, series, (2000, 20_000)),
    ("`fit_sparse_smooth`", sl.fit_sparse_smooth, series, (2000, 20_000)),
    ("`fit_curve` with two orders", partial(sl.fit_curve, order=(2, 4)), outline, (200, 4000)),
]

if __name__ == "__main__":
    header("fit", "samples", "time")
    for name, fit, data, sizes in FITS:
        times = [timed(partial(fit, *data(size)), most=1)[0] for size in sizes]
        row(name, ", ".join(f"{size:,}" for size in sizes), ", ".join(map(duration, times)))
