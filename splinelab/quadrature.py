"""∫‖Hessian‖ of a smooth function, from second differences on tiles that are split wherever the detail is."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from .inputs import Array, as_floats

CELLS = 12  # to each side of a tile
TILE_POINTS = (CELLS + 2) ** 2  # with a border, for the differences
TILES = 32  # to each side of the domain, when we know nothing of the function's detail
MAX_POINTS = 12_000_000  # a function that has not settled by then is refused
ROUNDING = 1e-14  # the relative error of a value, with room for the sums inside a model
SETTLED = 3e-3  # the error falls fourfold with each halving, so a change of this size leaves about 0.1%
CREASED = 0.05  # a rise of this size in the squared Hessian's integral means a crease, or detail that is unresolved
SLIVER = 0.01  # of the detail. Across less, the Hessian hardly changes, and second differences would be all rounding
NORM, SQUARE, NOISE = range(3)  # the rows of `_integrals`
QUARTERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


def _integrals(function: Callable[[Array], Array], corners: Array, size: Array, p: float) -> Array:
    """For each tile: ∫‖Hessian‖_Sp, the squared Hessian's integral, and how much of the first may be rounding."""
    step = size / CELLS
    ticks = np.arange(-0.5, CELLS + 1)
    points = corners[:, None, None] + step * np.stack(np.meshgrid(ticks, ticks, indexing="ij"), axis=-1)
    f = as_floats("model's output", function(points.reshape(-1, 2)))
    if f.size != points.size // 2:
        raise ValueError(f"model must give one number for each of {points.size // 2} points, got shape {f.shape}")
    f = f.reshape(points.shape[:-1])

    # The second derivatives, each times the area of a cell.
    xx = np.diff(f, 2, axis=1)[:, :, 1:-1] * step[1] / step[0]
    yy = np.diff(f, 2, axis=2)[:, 1:-1] * step[0] / step[1]
    xy = (f[:, 2:, 2:] - f[:, 2:, :-2] - f[:, :-2, 2:] + f[:, :-2, :-2]) / 4
    spread = np.hypot(xx - yy, 2 * xy)
    norms = np.linalg.norm([xx + yy + spread, xx + yy - spread], p, axis=0) / 2
    squares = (xx**2 + yy**2 + 2 * xy**2) / step.prod()
    rounding = ROUNDING * np.abs(f[:, 1:-1, 1:-1]) * step.max() / step.min()
    return np.sum([norms, squares, rounding], axis=(2, 3))


def quadrature(
    function: Callable[[Array], Array], box: Array, p: float, detail: float | None = None, batch: int = MAX_POINTS
) -> Iterator[float]:
    """Yields ever better estimates, until they settle to 0.1%. `detail` is the width of the narrowest feature.

    After every `batch` points or so it repeats its last estimate, so that a lab can answer the student in between.

    On a crease such an estimate settles too, but at a wrong value. Creases show in the integral of the squared
    Hessian, which then doubles with each halving of the step.
    """
    extent = np.maximum(box[:, 1] - box[:, 0], SLIVER * (detail or 0))
    share = np.prod((box[:, 1] - box[:, 0]) / extent)  # below 1 for a sliver, which takes its share of a wider box
    count = TILES if detail is None else max(math.ceil(extent.max() / (CELLS * detail / 2)), 2)
    size = extent / count
    spent = count**2
    _check_budget(spent)
    corners = box.mean(axis=1) - extent / 2 + size * np.indices((count, count)).reshape(2, -1).T
    coarse = _integrals(function, corners, size, p)
    totals = coarse.sum(axis=1)
    yield float(share * totals[NORM])

    while len(corners) and totals[NORM] > totals[NOISE]:
        spent += 4 * len(corners)
        _check_budget(spent)
        size = size / 2
        quarters = corners[:, None] + size * QUARTERS
        parts: list[Array] = []
        for some in np.array_split(quarters.reshape(-1, 2), math.ceil(4 * len(corners) / max(batch // TILE_POINTS, 1))):
            if parts:
                yield float(share * totals[NORM])
            parts.append(_integrals(function, some, size, p))
        fine = np.hstack(parts).reshape(3, -1, 4)
        change = fine.sum(axis=2) - coarse
        totals = totals + change.sum(axis=1)
        yield float(share * totals[NORM])

        allowance = np.maximum(coarse, totals[:, None] / len(corners))  # a tile's own size, or its share of the whole
        unsettled = (np.abs(change[NORM]) > SETTLED * allowance[NORM]) | (change[SQUARE] > CREASED * allowance[SQUARE])
        if np.abs(change[NORM]).sum() <= SETTLED * totals[NORM] and change[SQUARE].sum() <= CREASED * totals[SQUARE]:
            return
        corners = quarters[unsettled].reshape(-1, 2)
        coarse = fine[:, unsettled].reshape(3, -1)


def _check_budget(tiles: int) -> None:
    if tiles * TILE_POINTS > MAX_POINTS:
        raise ValueError(f"model has creases, or detail too fine for quadrature on {MAX_POINTS:,} points")
