"""Search for the kernel and the widths that explain the data best. evidence.py is the judge."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from ..inputs import Array
from .evidence import Evidence
from .kernels import Kernel, spread

CLEARLY = 6  # less surprise by this much is 20 times the evidence, which chance seldom gives
FEWEST = 4  # distinct samples. With fewer, all kernels explain them equally well
ALIKE = 1.5  # columns whose units are within this factor gain nothing from being standardised
WIDEST = 4  # times the spread of the samples. A wider kernel is a polynomial in all but name
CONNECTED = 0.9  # of the samples must have a neighbour within a width or two, or f would sag between them
FINE = 1 / np.array([4, 16, 64])  # of a column's unit. The last suits the seasons of forty years
WIDER = np.array([4, 16, 64])  # times a column's width. At the last, the column hardly counts
MOST_ENTRIES = 15_000  # of X that the judge reads. Trying each column apart then takes about half a second
UNEVEN = 1e6  # the range of x over its small gaps. Below this, a wide Laplace kernel resolves them all
FAR_WORSE = 2  # times the error of copying a neighbour's y, which any fair fit stays below


@dataclass(frozen=True, kw_only=True)
class Judged:
    kernel: Kernel
    surprise: float

    def beats(self, other: "Judged") -> bool:
        return self.surprise < other.surprise - CLEARLY


def best_kernel(evidence: Evidence, default: Kernel, names: Sequence[str]) -> Kernel:
    """The first of the `names`, with one width for all columns, unless another kernel is clearly better."""
    if len(evidence.y) < FEWEST or np.ptp(evidence.y) == 0:
        return default
    return _first_unless_beaten(_best_widths(evidence, replace(default, name=name)) for name in names).kernel


def check_one_width_serves(X: Array, y: Array, fitted: Array, weights: Array) -> None:
    """Refuse the best fit to one column, if the samples crowd so unevenly that it has missed their plain shape."""
    x, rows = np.unique(X[weights > 0, 0], return_index=True)
    if X.shape[1] > 1 or len(x) < FEWEST:
        return
    y, fitted = y[weights > 0][rows], fitted[weights > 0][rows]
    small_gap = np.quantile(np.diff(x), 1 - CONNECTED)
    if np.ptp(x) > UNEVEN * small_gap and np.std(y - fitted) > FAR_WORSE * np.std(np.diff(y)) > 0:
        raise ValueError(
            f"X is too uneven for one kernel width: it spans {np.ptp(x):.3g}, but many samples are within "
            f"{small_gap:.3g} of the next. Pass np.log(X), or use fit_multikernel, which has many widths"
        )


def _best_widths(evidence: Evidence, kernel: Kernel) -> Judged:
    """Try equal widths, then widths in proportion to each column's unit, and then each column apart."""
    units = evidence.units
    shapes = [np.ones(len(units))]
    if units.max() > ALIKE * units.min():
        shapes.append(units)
    best = _first_unless_beaten(_best_multiple(evidence, replace(kernel, widths=shape)) for shape in shapes)
    entries = len(units) * sum(map(len, evidence.groups))
    if len(units) > 1 and entries <= MOST_ENTRIES and kernel.name != "laplace":
        for column in range(len(units)):
            best = _best_for_column(evidence, best, column)
    return best


def _best_multiple(evidence: Evidence, shape: Kernel) -> Judged:
    """The widest multiple of this kernel that no other clearly beats. It carries the least surprise of any.

    A trend with a season has two good widths, with poor ones between them. So the halving never stops early.
    """
    X = evidence.X / shape.widths
    widest = WIDEST * spread(X, np.ones(len(X)))
    if shape.name == "laplace":  # its λ sets how much it smooths. Narrowing it only makes f sag between samples
        return _judged(evidence, shape.widened(widest))
    halvings = np.arange(math.log2(widest / _wide_gap(X, evidence.groups[0])) + 1)
    tried = {factor: _judged(evidence, shape.widened(factor)) for factor in widest / 2**halvings}
    coarse = min(tried, key=lambda factor: tried[factor].surprise)
    for factor in coarse * math.sqrt(2), coarse / math.sqrt(2):
        tried[factor] = _judged(evidence, shape.widened(factor))
    best = min(tried.values(), key=lambda each: each.surprise)
    widest_unbeaten = max(factor for factor in tried if not best.beats(tried[factor]))
    return replace(best, kernel=tried[widest_unbeaten].kernel)


def _best_for_column(evidence: Evidence, start: Judged, column: int) -> Judged:
    """One column may hold finer detail than the others. Or it may matter less: widen it for as long as that helps."""

    def with_width(new: float) -> Judged:
        widths = start.kernel.widths.copy()
        widths[column] = new
        return _judged(evidence, replace(start.kernel, widths=widths))

    width = start.kernel.widths[column]
    fine = FINE * evidence.units[column]
    best = _first_unless_beaten([start, *map(with_width, fine[fine < width])])
    for wider in map(with_width, WIDER * width):
        if not wider.beats(best):
            break
        best = wider
    return best


def _judged(evidence: Evidence, kernel: Kernel) -> Judged:
    return Judged(kernel=kernel, surprise=evidence.surprise(kernel))


def _first_unless_beaten(candidates: Iterable[Judged]) -> Judged:
    best, *others = candidates
    for other in others:
        if other.beats(best):
            best = other
    return best


def _wide_gap(X: Array, rows: Array) -> float:
    """The distance within which most of these rows of X have another row."""
    distances = cdist(X[rows], X)
    nearest = distances.min(axis=1, where=distances > 0, initial=distances.max())
    return float(np.quantile(nearest, CONNECTED))
