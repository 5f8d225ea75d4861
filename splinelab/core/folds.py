"""Which samples to hold out. Cross-validation, the adaptive mesh, networks and images all ask here.

A held-out sample should stand for a new one. So it must leave no copy of itself behind, and must have neighbours left
to be predicted from.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import minimum_filter1d

from ..inputs import Array, as_labels

FOLDS = 5
NEIGHBOURS = 5  # a sample is isolated if its nearest gap is wider than twice the span of this many nearby gaps
NEARBY = 4 * NEIGHBOURS + 1  # samples
MOST_ISOLATED = 0.1  # of the samples. In a wide table every row is extreme in some column
CELLS_PER_ROW = 100  # a table with fewer possible rows than this for each that it has will repeat some by chance


def deal_folds(sites: Array, y: Array, weights: Array, seed: int, count: int = FOLDS) -> list[Array]:
    """The row numbers in each fold. Isolated samples are in none. With too few samples, the last folds are empty."""
    used = np.flatnonzero(weights)
    firsts, original = originals(sites[used], y[used])
    sites = sites[used[firsts]].reshape(len(firsts), -1)
    y = y[used[firsts]].reshape(len(firsts), -1)
    rng = np.random.default_rng(seed)

    # Line the samples up, by class if there are two, and give each of `count` in a row to another fold.
    classes = y[:, 0] == y[0, 0] if np.isin(y, [y.min(), y.max()]).all() else np.zeros(len(y))
    deck = rng.permutation(len(y)) if _repeats(sites[:, 0]) else np.arange(len(y))
    deck = deck[np.lexsort([sites[deck, 0], classes[deck]])]
    deck = deck[~_isolated(sites, spare=len(y) - count)[deck]]
    hands = np.tile(np.arange(min(count, len(deck))), (len(deck) // count + 1, 1))
    fold = np.full(len(y), -1)
    fold[deck] = rng.permuted(hands, axis=1).ravel()[: len(deck)]
    return [used[fold[original] == each] for each in range(count)]


def given_folds(folds: ArrayLike, weights: Array) -> list[Array]:
    """The row numbers in each fold, from a label for each sample. As in scikit-learn, −1 is never held out."""
    labels, fold = as_labels("folds", folds)
    if len(fold) != len(weights):
        counts = f"each of the problem's {len(weights):,} samples, got {len(fold):,}"
        raise ValueError(f"folds must be a count, or have a label for {counts}. Leave out any of weight 0")
    if len(np.unique(fold[weights > 0])) < 2:
        raise ValueError("folds must tell at least two groups of samples apart, got one")
    return [np.flatnonzero((fold == each) & (weights > 0)) for each, label in enumerate(labels.tolist()) if label != -1]


def without(weights: Array, held_out: Array) -> Array:
    """The weights, with 0 for the samples that are held out."""
    kept = weights.copy()
    kept[held_out] = 0
    return kept


def originals(sites: Array, y: Array) -> tuple[Array, Array]:
    """The rows that are not copies, and each row's place among them.

    They come sorted by site, so that the order in which the caller gave them does not matter.
    """
    rows = np.column_stack([sites, y])
    order = np.argsort(rows[:, 0])
    is_new = np.ones(len(rows), bool)
    if _repeats(rows[order, 0]):
        order = np.lexsort(rows.T[::-1])
        is_new[1:] = np.any(rows[order[1:]] != rows[order[:-1]], axis=1)
        if not is_new.all() and _is_coarse(rows[order[is_new]]):
            is_new[:] = True
    original = np.empty(len(rows), int)
    original[order] = np.cumsum(is_new) - 1
    return order[is_new], original


def _repeats(ascending: Array) -> bool:
    return bool(np.any(ascending[1:] == ascending[:-1]))


def _is_coarse(distinct_rows: Array) -> bool:
    """Whether equal rows are a coincidence, as when ratings from 1 to 5 are set against school years."""
    levels = 1 + np.count_nonzero(np.diff(np.sort(distinct_rows, axis=0), axis=0), axis=0)
    few_levels = 2 * levels.max() <= len(distinct_rows)
    return bool(few_levels and np.log(levels).sum() <= np.log(CELLS_PER_ROW * len(distinct_rows)))


def _isolated(sites: Array, spare: int) -> Array:
    """The samples that lie beyond all others in some coordinate, or alone in a gap. At most `spare` are marked.

    A prediction there is a guess, and its error can outweigh those of all the other samples.
    """
    isolated = np.zeros(len(sites), bool)
    if len(sites) <= NEIGHBOURS + 1:
        return isolated
    order = np.argsort(sites, axis=0, kind="stable")
    ascending = np.take_along_axis(sites, order, axis=0)
    gaps = np.pad(np.diff(ascending, axis=0), [(1, 1), (0, 0)], mode="edge")
    nearest = np.minimum(gaps[:-1], gaps[1:])
    spans = ascending[NEIGHBOURS:] - ascending[:-NEIGHBOURS]
    spans = np.pad(
        np.where(spans > 0, spans, np.inf), [(NEIGHBOURS // 2, NEIGHBOURS - NEIGHBOURS // 2), (0, 0)], mode="edge"
    )
    remoteness = nearest / (2 * minimum_filter1d(spans, NEARBY, axis=0))
    remoteness[[0, -1]] += nearest[[0, -1]] > 0  # a lone end always counts

    scores = np.zeros(len(sites))
    remote = remoteness > 1
    np.maximum.at(scores, order[remote], remoteness[remote])
    candidates = np.flatnonzero(scores)
    most = min(max(2, int(MOST_ISOLATED * len(sites))), max(spare, 0))
    isolated[candidates[np.argsort(-scores[candidates])[:most]]] = True
    return isolated
