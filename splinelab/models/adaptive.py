"""HTV on a mesh that grows where the data need it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.folds import deal_folds
from ..core.running import with_progress
from ..inputs import Array, as_count
from ..spaces.mesh import Mesh, check_spread
from .htv import HTVProblem, SurfaceFit, surface_samples

PATIENCE = 4  # rounds without a better validation error, before we stop


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class AdaptiveFit(SurfaceFit):
    history: Array  # for each round so far: the number of vertices, and the rms error on the held-out samples

    @property
    def complexity(self) -> str:
        return f"{len(self.mesh):,} vertices, {super().complexity}"


def split_worst(mesh: Mesh, points: Array, errors: Array, share: float = 0.15) -> Mesh:
    """Add the midpoint of the longest edge of the triangles with the most error in them, and triangulate again."""
    triangle = mesh.find(points)[0]
    errors = errors - np.median(errors) / 0.455  # the variance of Gaussian noise, which no vertex can remove
    totals = np.bincount(triangle[triangle >= 0], errors[triangle >= 0], len(mesh.triangles))
    corners = mesh.vertices[mesh.triangles[np.argsort(-totals)[: int(share * len(totals)) + 1]]]
    sides = np.roll(corners, 1, axis=1) - corners
    longest = np.arange(len(corners)), np.linalg.norm(sides, axis=2).argmax(axis=1)
    return Mesh(np.vstack([mesh.vertices, corners[longest] + sides[longest] / 2]))


def grow_mesh(
    points: ArrayLike,
    values: ArrayLike,
    lam: float | None = None,
    *,
    weights: ArrayLike | None = None,
    max_vertices: int = 5000,
    seed: int = 0,
    **options: Any,
) -> Iterator[AdaptiveFit]:
    """Yield the fit on each mesh, with a fifth of the samples held out; last, the best mesh with all the samples."""
    shares, sites, y = surface_samples(points, values, weights)
    check_spread("points", sites)
    limit = as_count("max_vertices", max_vertices, 25)
    held_out = np.isin(np.arange(len(y)), deal_folds(sites, y, shares, seed)[-1])
    if not held_out.any():
        raise ValueError(f"points must hold at least 5 points, so that some can be held out, got {len(y)}")
    lam = HTVProblem(sites, y, weights=shares).choose_lam(seed) if lam is None else lam

    # A slightly irregular start, so that no four vertices share a circle and rounding never picks a diagonal.
    ticks = np.array([[0, 0.26, 0.49, 0.77, 1], [0, 0.23, 0.52, 0.74, 1]])
    unit = np.stack(np.meshgrid(*ticks), axis=-1)
    unit[1:-1, 1:-1] += 0.02 * np.sin(np.arange(18)).reshape(3, 3, 2)
    meshes, history = [Mesh(sites.min(axis=0) + np.ptp(sites, axis=0) * unit.reshape(-1, 2))], np.empty((0, 2))
    HTVProblem(sites, y, mesh=meshes[0], weights=shares).plan(options)
    while len(meshes[-1]) <= limit and (not len(history) or len(history) - history[:, 1].argmin() <= PATIENCE):
        fit = HTVProblem(sites, y, mesh=meshes[-1], weights=shares * ~held_out).solve(lam, sparsify=False, tol=1e-4)
        errors = shares * (fit(sites) - y) ** 2
        history = np.vstack([history, [len(fit.mesh), np.sqrt(errors[held_out].sum() / shares[held_out].sum())]])
        yield AdaptiveFit(**vars(fit), history=history)
        meshes.append(split_worst(fit.mesh, sites[~held_out], errors[~held_out]))
    best = np.argmax(history[:, 1] <= 1.01 * history[:, 1].min() + 1e-12 * np.abs(y).max())
    final = HTVProblem(sites, y, mesh=meshes[best], weights=shares).solve(lam, seed=seed, **options)
    yield AdaptiveFit(**vars(final), history=history)


def fit_adaptive_htv(points: ArrayLike, values: ArrayLike, lam: float | None = None, **options: Any) -> AdaptiveFit:
    """Like fit_htv, on a Delaunay mesh that is refined until the error on held-out samples stops falling.

    It keeps the smallest mesh within 1% of the best error. Options: `max_vertices`, and those of fit_htv.
    """
    *_, fit = with_progress(grow_mesh(points, values, lam, **options))
    return fit
