"""Pictures of a surface as arrays of pixels. Their cost does not grow with the mesh, so they suit live labs."""

import numpy as np
from scipy.spatial import ConvexHull

from ..inputs import Array
from ..spaces import Mesh

WHITE, EARTH = np.array([(255, 255, 255), (232, 228, 220)], np.uint8)


def typical_slope(mesh: Mesh, z: Array, points: Array) -> float:
    triangles, _ = mesh.find(points)
    return float(np.sqrt(np.mean(mesh.gradients(z)[triangles] ** 2))) or 1.0


def facet_colours(gradients: Array, slope: float) -> Array:
    """One colour for each normal: light facing west, dark facing east, orange facing south, blue facing north."""
    normals = gradients / np.sqrt(np.sum(gradients**2, axis=1, keepdims=True) + (1.5 * slope) ** 2)
    return np.clip(165 + normals @ [[95, 95, 85], [85, 10, -105]], 0, 255).astype(np.uint8)


def _triangles_under(mesh: Mesh, pixels: Array, points: Array) -> tuple[Array, Array]:
    """Like mesh.find, but −1 beyond the hull of the points, where the data say nothing."""
    triangles, weights = mesh.find(pixels)
    centre = points.mean(axis=0)
    for *normal, offset in ConvexHull(points - centre, qhull_options="QJ").equations:
        triangles[(pixels - centre) @ normal + offset > 0] = -1
    return triangles, weights


class TopView:
    """The facets from above, over the hull of `points`."""

    def __init__(self, mesh: Mesh, points: Array, pixels: int) -> None:
        low = points.min(axis=0)
        high = points.max(axis=0)
        self.extent = low[0], high[0], low[1], high[1]
        grid = np.stack(np.meshgrid(*np.linspace(low, high, pixels).T), axis=-1)
        self.triangles = _triangles_under(mesh, grid.reshape(-1, 2), points)[0].reshape(pixels, pixels)

    def __call__(self, colours: Array) -> Array:
        return np.vstack([colours, WHITE]).take(self.triangles, axis=0)


class ReliefView:
    """The facets in 3-D, from the south-west, as a block of ground. Row 0 is the bottom of the picture."""

    def __init__(self, mesh: Mesh, points: Array, limits: tuple[float, float], pixels: int) -> None:
        self.limits = limits
        self.pixels = pixels
        turn = np.array([[np.cos(0.5), np.sin(0.5)], [-np.sin(0.5), np.cos(0.5)]])
        seen = points @ turn
        across, away = np.linspace(seen.min(axis=0), seen.max(axis=0), pixels).T
        grid = np.stack(np.meshgrid(across, away), axis=-1).reshape(-1, 2) @ turn.T
        triangles, weights = _triangles_under(mesh, grid, points)
        self.inside = np.flatnonzero(triangles >= 0)
        self.triangles = triangles[self.inside]
        self.corners = mesh.triangles[self.triangles]
        self.weights = weights[self.inside]
        depth, self.columns = np.divmod(self.inside, pixels)
        self.ground = 0.5 * depth
        front = np.full(pixels, np.inf)
        np.minimum.at(front, self.columns, self.ground)
        self.front = self.ground == front[self.columns]
        self.below = np.arange(pixels)[:, None] < front

    def __call__(self, z: Array, colours: Array) -> Array:
        size = self.pixels
        low, high = self.limits
        heights = np.clip((np.einsum("pk,pk->p", z[self.corners], self.weights) - low) / (high - low), 0, None)
        rows = np.minimum(self.ground + 0.62 * size * heights, size - 1).astype(int)
        # A pixel shows the nearest ground point that reaches at least that high; points are numbered front first.
        nearest = np.full(size * size, len(rows))
        np.minimum.at(nearest, rows * size + self.columns, np.arange(len(rows)))
        nearest = np.minimum.accumulate(nearest.reshape(size, size)[::-1], axis=0)[::-1]
        nearest[self.below] = len(rows)
        palette = np.vstack([colours, EARTH, WHITE])
        shown = np.append(np.where(self.front, len(colours), self.triangles), len(colours) + 1)
        return palette.take(shown[nearest], axis=0)
