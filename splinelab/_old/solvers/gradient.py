"""Gradient descent, on all the samples or on mini-batches, with an optional prox."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from ...inputs import Array


def gradient_descent(
    gradient: Callable[[Array, Array | slice], Array],
    start: Array,
    step: float,
    *,
    samples: int,
    batch_size: int | None = None,
    prox: Callable[[Array, float], Array] = lambda w, step: w,
    seed: int = 0,
) -> Iterator[Array]:
    """Yield w after each pass over the samples. gradient(w, rows) is the mean gradient over those rows.

    With mini-batches the step shrinks as 1/(1 + passes/20), or their noise would never die down.
    """
    rng, w = np.random.default_rng(seed), start
    for passes in itertools.count():
        if batch_size is None or batch_size >= samples:
            w = prox(w - step * gradient(w, slice(None)), step)
        else:
            for rows in np.split(rng.permutation(samples), range(batch_size, samples, batch_size)):
                size = step / (1 + passes / 20) * len(rows) / batch_size
                w = prox(w - size * gradient(w, rows), size)
        yield w
