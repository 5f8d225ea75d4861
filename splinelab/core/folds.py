"""Which samples to hold out. Cross-validation, the adaptive mesh, networks and images all ask here."""

import numpy as np

from ..inputs import Array

FOLDS = 5


def deal_folds(sites: Array, y: Array, weights: Array, seed: int, count: int = FOLDS) -> list[Array]:
    """The row numbers in each fold. With fewer samples than folds, the last folds are empty."""
    # Shuffle from sorted samples, so that the order in which they came does not matter.
    columns = np.column_stack([y, sites])
    deck = np.lexsort(columns.T)
    deck = np.random.default_rng(seed).permutation(deck[weights[deck] > 0])
    return np.array_split(deck, count)


def without(weights: Array, held_out: Array) -> Array:
    """The weights, with 0 for the samples that are held out."""
    kept = weights.copy()
    kept[held_out] = 0
    return kept
