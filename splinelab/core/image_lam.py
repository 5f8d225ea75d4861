"""Choose λ for a picture, from a mosaic of small tiles of it."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from ..inputs import Array
from ..inputs.pictures import noise_level
from .folds import deal_folds
from .problem import Problem

TILE = 28  # pixels to a tile's side
TILES = 6  # tiles to the mosaic's side
SEAM = 3  # pixels next to a join, which are not judged
STEP = 1.6  # the factor between the λ that are tried
ROUGH = 1e-2  # a tolerance that is enough to rank them
COMPLETE = 0.98  # with this share of its pixels known, a picture is one to denoise rather than to fill in
FOLDS = 7  # one in this many known pixels is held out


def choose_image_lam(
    problem_for: Callable[..., Problem[Any]],
    colours: Array,
    known: Array,
    lam_range: tuple[float, float],
    kind: str,
    seed: int,
) -> float:
    """Minimise an estimate of the squared error: Stein's, or if pixels are missing, that on held-out pixels.

    problem_for(picture, mask=) states the same problem for another picture.
    """
    low, high = lam_range
    rows, inner_rows = _mosaic_lines(known.shape[0])
    columns, inner_columns = _mosaic_lines(known.shape[1])
    mosaic = colours[np.ix_(rows, columns)]
    known = known[np.ix_(rows, columns)]
    judged = known & np.outer(inner_rows, inner_columns)

    if known.mean() < COMPLETE:
        pixels = np.arange(known.size)
        held_out = np.isin(pixels, deal_folds(pixels, pixels, judged.ravel(), seed, FOLDS)[-1]).reshape(known.shape)
        if not held_out.any():
            return low
        fill = _restorer(problem_for(mosaic, mask=known & ~held_out))
        return _minimise(lambda lam: np.mean((fill(lam) - mosaic)[held_out] ** 2), 10 * low, low, high)

    sigma = noise_level(colours)
    if sigma < 3 * low:
        return low
    nudge = sigma / 4 * np.random.default_rng(seed).choice([-1.0, 1.0], mosaic.shape)
    plain = _restorer(problem_for(mosaic, mask=known))
    nudged = _restorer(problem_for(mosaic + nudge, mask=known))

    def stein(lam: float) -> float:
        """The misfit understates the error by 2σ² times how much each output follows its own input."""
        restored = plain(lam)
        follows = (nudged(lam) - restored) / nudge
        return np.mean(((restored - mosaic) ** 2 + 2 * sigma**2 * follows)[judged])

    return _minimise(stein, sigma * (1.3 if kind == "tv" else 0.5), low, 2 * high)


def _mosaic_lines(length: int) -> tuple[Array, Array]:
    """Which rows (or columns) go into the mosaic, and which of those lie away from the joins."""
    if length <= TILE * TILES:
        return np.arange(length), np.ones(length, bool)
    starts = (np.arange(TILES) + 0.5) * length // TILES - TILE // 2
    within = np.arange(TILE)
    return (starts[:, None] + within).astype(int).ravel(), np.tile((within >= SEAM) & (within < TILE - SEAM), TILES)


def _restorer(problem: Problem[Any]) -> Callable[[float], Array]:
    """From λ to the restored picture. Each solve starts from the one before."""
    last: deque[Any] = deque([None], maxlen=1)

    def restore(lam: float) -> Array:
        last.extend(problem.steps(lam, last[0], tol=ROUGH))
        return last[0].unclipped

    return restore


def _minimise(risk: Callable[[float], float], lam: float, low: float, high: float) -> float:
    """Walk downhill from `lam` in steps, then take the lowest point of the parabola through the last three."""
    risks = {step: risk(lam * STEP**step) for step in (-1, 0, 1)}
    while (best := min(risks, key=lambda step: risks[step])) in (min(risks), max(risks)):
        step = best + (1 if best == max(risks) else -1)
        if not low <= lam * STEP**step <= high:
            return lam * STEP**best
        risks[step] = risk(lam * STEP**step)
    before, here, after = (risks[best + step] for step in (-1, 0, 1))
    return lam * STEP ** (best + (before - after) / (2 * (before - 2 * here + after) or 1.0))
