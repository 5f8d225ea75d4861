"""Meshes and the surfaces on them."""

import numpy as np
from matplotlib.axes import Axes
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from mpl_toolkits.mplot3d.axes3d import Axes3D

from ..inputs import Array
from ..spaces import Mesh
from .labels import label_plane, label_ruler
from .protocols import Surface
from .raster import TopView, facet_colours, typical_slope
from .style import BLUE, GREY, ORANGE, panels, segments


def _plane_axes(ax: Axes | None) -> Axes:
    ax = ax or panels(height=4)
    ax.set(xlabel="x₁", ylabel="x₂")
    if ax.name != "3d":
        ax.set_aspect("equal")
    return ax


def plot_mesh(mesh: Mesh, ax: Axes | None = None) -> Axes:
    ax = _plane_axes(ax)
    ax.triplot(*mesh.vertices.T, triangles=mesh.triangles, color=GREY, linewidth=0.5)
    return ax


def plot_facets(
    mesh: Mesh, z: Array, ax: Axes | None = None, over: Array | None = None, slope: float | None = None
) -> Axes:
    """Colour each triangle by its normal: from above, or in 3-D on 3-D axes.

    `over` limits the picture to the hull of some points. Pictures with one `slope` share a colour scale.
    """
    ax = _plane_axes(ax)
    over = mesh.vertices if over is None else over
    colours = facet_colours(mesh.gradients(z), slope or typical_slope(mesh, z, over))
    view = TopView(mesh, over, 500)
    if isinstance(ax, Axes3D):
        shown = np.unique(view.triangles[view.triangles >= 0])
        corners = np.column_stack([mesh.vertices, z])[mesh.triangles[shown]]
        shades = colours[shown] / 255
        ax.add_collection3d(Poly3DCollection(corners, facecolors=shades, edgecolors=shades, linewidths=0.3))
        ax.auto_scale_xyz(*corners.T)
        ax.set_box_aspect((4, 4, 2.5), zoom=0.92)
        ax.locator_params(nbins=4)
    else:
        ax.imshow(view(colours), origin="lower", extent=view.extent)
    return ax


def plot_surface(fit: Surface, ax: Axes | None = None) -> Axes:
    """The facets over the hull of the samples; far from them a fit means little."""
    points = fit.samples[0]
    ax = plot_facets(fit.mesh, fit.coefficients, ax, points if fit.mesh.boundary == "free" else None)
    if ax.name != "3d" and len(points) <= 500:
        ax.plot(*points.T, ".", color="black", markersize=3)
    label_plane(ax, fit.names)
    if isinstance(ax, Axes3D):
        label_ruler(ax.zaxis, fit.names.output_text or "")
    ax.set_title(fit.title)
    return ax


def fold_strokes(folds: Array) -> tuple[Array, Array]:
    return segments(*folds[:, :, 0].T), segments(*folds[:, :, 1].T)


def plot_folds(fit: Surface, ax: Axes | None = None) -> Axes:
    """Valleys in thin blue, ridges in thick orange."""
    ax = _plane_axes(ax)
    ax.plot(*fold_strokes(fit.folds[fit.jumps > 0]), color=BLUE, linewidth=0.8, label="valley")
    ax.plot(*fold_strokes(fit.folds[fit.jumps < 0]), color=ORANGE, linewidth=1.6, label="ridge")
    label_plane(ax, fit.names)
    ax.set_title(fit.complexity)
    return ax
