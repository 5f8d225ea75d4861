"""HTV on a mesh that grows where the data need it.

Each round minimises Σ (f(xₘ) − yₘ)² + λ·HTV(f) on the present mesh, and splits the triangles that hold the most error.
A fifth of the samples is held out, to tell when a finer mesh has stopped helping.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..core import SolveOptions
from ..core.folds import deal_folds
from ..core.running import with_progress
from ..inputs import Array, as_count
from ..spaces.mesh import Mesh, check_spread
from .htv import HTVProblem, SurfaceFit, surface_samples

MAX_VERTICES = 5000
PATIENCE = 4  # rounds without a better validation error, before we stop
AS_GOOD = 1.01  # a smaller mesh wins if its validation error is within this factor of the best
EXACT = 1e-12  # of the largest value: validation errors below this are rounding, and tie
MEDIAN_SQUARE = 0.455  # of Gaussian noise with variance 1
ROUGH: SolveOptions = {"sparsify": False, "tol": 1e-4}  # enough to see where the errors are


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AdaptiveFit(SurfaceFit):
    history: Array  # for each round so far: the number of vertices, and the rms error on the held-out samples

    @property
    def complexity(self) -> str:
        return f"{len(self.mesh):,} vertices, {super().complexity}"


def first_mesh(points: Array) -> Mesh:
    """5 × 5 vertices around the points, unevenly: if four shared a circle, rounding would pick their diagonal."""
    across = [0, 0.26, 0.49, 0.77, 1]
    up = [0, 0.23, 0.52, 0.74, 1]
    unit = np.stack(np.meshgrid(across, up), axis=-1)
    unit[1:-1, 1:-1] += 0.02 * np.sin(np.arange(18)).reshape(3, 3, 2)
    return Mesh(points.min(axis=0) + np.ptp(points, axis=0) * unit.reshape(-1, 2))


def split_worst(mesh: Mesh, points: Array, errors: Array, share: float = 0.15) -> Mesh:
    """Add the midpoint of the longest edge of the triangles with the most squared error, and triangulate again."""
    triangle, _ = mesh.find(points)
    inside = triangle >= 0
    noise = np.median(errors) / MEDIAN_SQUARE  # no vertex can remove it
    totals = np.bincount(triangle[inside], errors[inside] - noise, len(mesh.triangles))
    worst = np.argsort(-totals)[: int(share * len(totals)) + 1]

    corners = mesh.vertices[mesh.triangles[worst]]
    sides = np.roll(corners, 1, axis=1) - corners
    longest = np.linalg.norm(sides, axis=2).argmax(axis=1)
    midpoints = (corners + sides / 2)[np.arange(len(worst)), longest]
    return Mesh(np.vstack([mesh.vertices, midpoints]))


def grow_mesh(
    points: ArrayLike,
    values: ArrayLike,
    lam: float | None = None,
    *,
    weights: ArrayLike | None = None,
    max_vertices: int = MAX_VERTICES,
    **options: Unpack[SolveOptions],
) -> Iterator[AdaptiveFit]:
    """Yield the fit on each mesh, with a fifth of the samples held out; last, the best mesh with all the samples."""
    weights, points, y = surface_samples(points, values, weights)
    check_spread("points", points)
    limit = as_count("max_vertices", max_vertices, 25)
    mesh = first_mesh(points)
    seed = HTVProblem(points, y, mesh=mesh, weights=weights).plan(options).seed  # refuses bad options at once
    held_out = np.isin(np.arange(len(y)), deal_folds(points, y, weights, seed)[-1])
    if not held_out.any():
        raise ValueError(f"points must hold at least 5 points, so that some can be held out, got {len(y)}")
    if lam is None:
        lam = HTVProblem(points, y, weights=weights).choose_lam(seed)

    meshes = []
    history = np.empty((0, 2))
    while len(mesh) <= limit:
        fit = HTVProblem(points, y, mesh=mesh, weights=np.where(held_out, 0, weights)).solve(lam, **ROUGH)
        errors = weights * (fit(points) - y) ** 2
        validation_error = np.sqrt(errors[held_out].sum() / weights[held_out].sum())
        meshes.append(mesh)
        history = np.vstack([history, [len(mesh), validation_error]])
        yield AdaptiveFit(**vars(fit), history=history)
        if len(history) - history[:, 1].argmin() > PATIENCE:
            break
        mesh = split_worst(mesh, points[~held_out], errors[~held_out])

    good_enough = history[:, 1] <= AS_GOOD * history[:, 1].min() + EXACT * np.abs(y).max()
    smallest = meshes[np.flatnonzero(good_enough)[0]]
    final = HTVProblem(points, y, mesh=smallest, weights=weights).solve(lam, **options)
    yield AdaptiveFit(**vars(final), history=history)


def fit_adaptive_htv(
    points: ArrayLike,
    values: ArrayLike,
    lam: float | None = None,
    *,
    weights: ArrayLike | None = None,
    max_vertices: int = MAX_VERTICES,
    **options: Unpack[SolveOptions],
) -> AdaptiveFit:
    """Like fit_htv, on a Delaunay mesh that is refined until the error on held-out samples stops falling.

    It keeps the smallest mesh within 1% of the best error. The options are those of fit_htv.
    """
    *_, fit = with_progress(grow_mesh(points, values, lam, weights=weights, max_vertices=max_vertices, **options))
    return fit
