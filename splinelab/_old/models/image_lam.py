"""Choose λ for a picture, from a mosaic of small tiles of it."""

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from ...inputs import Array
from ...inputs.pictures import noise_level

if TYPE_CHECKING:
    from .image import ImageProblem

TILE, TILES, SEAM = 28, 6, 3  # pixels to a tile, tiles to a side, and pixels not judged next to a join


def _mosaic_lines(length: int) -> tuple[Array, Array]:
    """Which rows (or columns) go into the mosaic, and which of those lie away from the joins."""
    if length <= TILE * TILES:
        return np.arange(length), np.ones(length, bool)
    starts, within = (np.arange(TILES) + 0.5) * length // TILES - TILE // 2, np.arange(TILE)
    return (starts[:, None] + within).astype(int).ravel(), np.tile((within >= SEAM) & (within < TILE - SEAM), TILES)


def _minimise(risk: Callable[[float], float], lam: float, low: float, high: float) -> float:
    """Walk downhill by factors of 1.6, then take the lowest point of the parabola through the last three."""
    risks = {step: risk(lam * 1.6**step) for step in (-1, 0, 1)}
    while (best := min(risks, key=lambda step: risks[step])) in (min(risks), max(risks)):
        step = best + (1 if best == max(risks) else -1)
        if not low <= lam * 1.6**step <= high:
            return lam * 1.6**best
        risks[step] = risk(lam * 1.6**step)
    before, here, after = (risks[best + step] for step in (-1, 0, 1))
    return lam * 1.6 ** (best + (before - after) / (2 * (before - 2 * here + after) or 1.0))


def choose_image_lam(problem: "ImageProblem", seed: int) -> float:
    """Minimise an estimate of the squared error: Stein's, or if pixels are missing, that on held-out pixels."""
    (rows, inner_rows), (columns, inner_columns) = map(_mosaic_lines, problem.known.shape)
    mosaic, known = (each[np.ix_(rows, columns)] for each in (problem.colours, problem.known))
    judged, rng, (low, high) = np.outer(inner_rows, inner_columns), np.random.default_rng(seed), problem.lam_range

    def restorer(picture: Array, mask: Array) -> Callable[[float], Array]:
        small = type(problem)(picture, mask=mask, penalty=problem.penalty, p=problem.p, device=problem.solver.device)
        last: deque[Any] = deque([None], maxlen=1)

        def restore(lam: float) -> Array:
            last.extend(small.steps(lam, last[0], tol=1e-2))
            return (small.to_output @ last[0].coefficients).reshape(picture.shape)

        return restore

    if known.mean() < 0.98:
        held_out = known & judged & (rng.random(known.shape) < 0.15)
        if not held_out.any() or not (known & ~held_out).any():
            return low
        fill = restorer(mosaic, known & ~held_out)
        return _minimise(lambda lam: np.mean((fill(lam) - mosaic)[held_out] ** 2), 10 * low, low, high)

    sigma, nudge = noise_level(problem.colours), rng.choice([-1.0, 1.0], mosaic.shape)
    if sigma < 3 * low:
        return low
    plain, nudged = restorer(mosaic, known), restorer(mosaic + sigma / 4 * nudge, known)

    def stein(lam: float) -> float:
        """The misfit understates the error by 2σ² times how much each output follows its own input."""
        restored = plain(lam)
        follows = nudge * (nudged(lam) - restored) / (sigma / 4)
        return np.mean(((restored - mosaic) ** 2 + 2 * sigma**2 * follows)[judged & known])

    return _minimise(stein, sigma * (1.3 if problem.penalty == "tv" else 0.5), low, 2 * high)
