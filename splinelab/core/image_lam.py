"""Choose λ for a picture, from a mosaic of small tiles of it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import ndimage

from ..inputs import Array
from ..inputs.noise import find_noise
from .folds import deal_folds
from .problem import Problem

TILE = 28  # pixels to a tile's side
LARGE_TILE = 84
TILES = 6  # tiles to the mosaic's side
SEAM = 3  # pixels next to a join, which are not judged
STEP = 1.6  # the factor between the λ that are tried
ROUGH = 1e-2  # a tolerance that is enough to rank them
SOLID = 0.9  # if this share of the known pixels have only known neighbours, the task is to denoise, not to fill in
FOLDS = 7  # one in this many known pixels is held out


@dataclass(frozen=True, kw_only=True)
class Trials:
    """A picture, and what it takes to restore parts of it."""

    problem_for: Callable[..., Problem[Any]]  # (picture, mask=) states the same problem for another picture
    colours: Array
    known: Array  # the pixels that are fitted
    seen: Array  # those of them that are the caller's, and not stand-ins behind transparency
    lam_range: tuple[float, float]


def choose_image_lam(trials: Trials, kind: str, seed: int) -> float:
    """Minimise an estimate of the squared error: Stein's, or if the pixels are scattered, that on some held out."""
    solid = ndimage.binary_erosion(trials.seen, border_value=1)
    if solid.sum() < SOLID * trials.seen.sum():
        return _by_holding_out(trials, seed)
    return _by_stein(trials, kind, seed)


def _by_holding_out(trials: Trials, seed: int) -> float:
    low, high = trials.lam_range
    tiles, inner = _mosaic(trials.seen)
    mosaic = trials.colours[tiles]
    judged = trials.seen[tiles] & inner
    pixels = np.arange(judged.size)
    held_out = np.isin(pixels, deal_folds(pixels, pixels, judged.ravel(), seed, FOLDS)[-1]).reshape(judged.shape)
    if not held_out.any():
        return low
    fill = _restorer(trials.problem_for(mosaic, mask=trials.known[tiles] & ~held_out))
    return _minimise(lambda lam: np.mean((fill(lam) - mosaic)[held_out] ** 2), 10 * low, low, high)


def _by_stein(trials: Trials, kind: str, seed: int) -> float:
    low, high = trials.lam_range
    sigma, noisy = find_noise(trials.colours, trials.seen)
    if sigma < 3 * low:
        return low
    tiles, inner = _mosaic(noisy.max(axis=2))
    mosaic, known, noisy = trials.colours[tiles], trials.known[tiles], noisy[tiles]
    judged = trials.seen[tiles] & inner
    if not judged.any():
        return low
    nudge = sigma / 4 * np.random.default_rng(seed).choice([-1.0, 1.0], mosaic.shape)
    plain = _restorer(trials.problem_for(mosaic, mask=known))
    nudged = _restorer(trials.problem_for(mosaic + nudge * noisy, mask=known))

    def stein(lam: float) -> float:
        """The misfit understates the error by 2σ² times how much each noisy pixel's output follows its own input."""
        restored = plain(lam)
        follows = (nudged(lam) - restored) / nudge
        return np.mean(((restored - mosaic) ** 2 + 2 * sigma**2 * noisy * follows)[judged])

    return _minimise(stein, sigma * (1.3 if kind == "tv" else 0.5), low, 2 * high)


def mosaic_of_large(known: Array) -> tuple[Array, ...]:
    """An index that cuts out enough of a large picture to measure its noise, and to choose λ."""
    rows = _mosaic_lines(known.sum(axis=1), LARGE_TILE)[0]
    return np.ix_(rows, _mosaic_lines(known[rows].sum(axis=0), LARGE_TILE)[0])


def _mosaic(wanted: Array) -> tuple[tuple[Array, ...], Array]:
    """An index that cuts a mosaic from where the wanted pixels are, and a mask of its pixels away from the joins."""
    rows, inner_rows = _mosaic_lines(wanted.sum(axis=1))
    columns, inner_columns = _mosaic_lines(wanted.sum(axis=0))
    return np.ix_(rows, columns), np.outer(inner_rows, inner_columns)


def _mosaic_lines(counts: Array, side: int = TILE) -> tuple[Array, Array]:
    """Which rows (or columns) go into the mosaic, and which of those lie away from the joins.

    `counts` holds the wanted pixels in each. The tiles divide those evenly between them.
    """
    first, last = np.flatnonzero(counts)[[0, -1]]
    if last - first < side * TILES:
        return np.arange(first, last + 1), np.ones(last + 1 - first, bool)
    middles = np.searchsorted(counts.cumsum(), (np.arange(TILES) + 0.5) / TILES * counts.sum(), side="right")
    starts = np.clip(middles - side // 2, first, last + 1 - side)
    within = np.arange(side)
    return (starts[:, None] + within).ravel(), np.tile((within >= SEAM) & (within < side - SEAM), TILES)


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
    return lam * STEP ** (best + vertex(*(risks[best + step] for step in (-1, 0, 1))))


def vertex(before: float, here: float, after: float) -> float:
    """Where the parabola with these values at −1, 0 and 1 is lowest."""
    return (before - after) / (2 * (before - 2 * here + after) or 1.0)
