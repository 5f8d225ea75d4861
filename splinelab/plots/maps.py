"""Pictures, and classifiers, kernel machines and networks with one or two inputs."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from ..inputs import Array
from ..inputs.pictures import to_pil
from ..inputs.positions import Features
from .curves import label_dates, plot_samples
from .protocols import LearntSpline, Sampled
from .style import BLUE, ORANGE, padded, panels

if TYPE_CHECKING:
    from torch.nn import Module

SIDES = LinearSegmentedColormap.from_list("sides", ["#8fc1e3", "white", "#f2b48a"])
BANDS: dict[str, Any] = {"cmap": SIDES.resampled(4), "vmin": -2, "vmax": 2}  # colour changes at the scores −1, 0 and 1


def window(points: Array, pixels: int) -> tuple[Array, dict[str, Any]]:
    """A grid of shape (pixels, pixels, 2) around the points, and how to show values on it with imshow."""
    limits = [padded(column, 0.06) for column in points.T]
    ticks = [low + (high - low) * (np.arange(pixels) + 0.5) / pixels for low, high in limits]
    looks = {"extent": np.ravel(limits), "origin": "lower", "aspect": "auto"}
    return np.stack(np.meshgrid(*ticks), axis=-1), {**looks, "interpolation": "bilinear", "interpolation_stage": "data"}


def plot_classes(points: Array, second: Array, ax: Axes | None = None, names: Iterable[object] = (0, 1)) -> Axes:
    """Blue dots for the first class and orange triangles for the second."""
    ax = ax or panels()
    size = float(np.clip(50 / np.sqrt(len(points)), 1.5, 5))
    for side, marker, colour, name in zip((0, 1), "o^", (BLUE, ORANGE), names):
        label = str(name).replace("$", r"\$")  # a label is text, not a formula
        ax.plot(*points[second == side].T, marker, color=colour, markersize=size, label=f" {label}")
    ax.set(xlabel="x₁", ylabel="x₂")
    return ax


def plot_model(
    fit: Sampled,
    score: Callable[[Array], Array] | None,
    features: Features,
    classes: Array | None,
    ax: Axes | None = None,
) -> Axes:
    """A curve for one input, a map for two. A classifier's `score` is positive on its second class."""
    X, y = fit.samples
    if X.shape[1] > 2 or score is None:
        raise ValueError("plot needs a fit with 1 or 2 input columns, and at most 2 classes")
    ax = ax or panels(height=3.6)
    if X.shape[1] == 1:
        grid = features.restore(np.linspace(X.min(), X.max(), 600))
        plot_samples(ax, features.restore(X[:, 0]), y if classes is None else 2 * y - 1)
        ax.plot(grid, score(grid), color=BLUE, linewidth=2, label="fit")
        ax.set(xlabel="x", ylabel="y" if classes is None else "score")
        if grid.dtype.kind == "M":
            label_dates(ax)
    elif classes is None:
        grid, looks = window(X, 200)
        ax.figure.colorbar(ax.imshow(score(grid), **looks), ax=ax, label="fit")
        ax.set(xlabel="x₁", ylabel="x₂")
    else:
        grid, looks = window(X, 200)
        scores = score(grid)
        ax.imshow(scores, **looks, **BANDS)
        ax.contour(*np.moveaxis(grid, -1, 0), scores, [0], colors="black", linewidths=1)
        plot_classes(X, y, ax, classes)
    ax.set_title(fit.title)
    return ax


def activation_curves(layer: "Module", reach: float = 1.3) -> tuple[Array, Array, Array]:
    """Points x, each channel's values there (one row each), and a mask of the knots. For any torch activation."""
    import torch

    spline = cast(LearntSpline, layer) if hasattr(layer, "jumps") else None
    nodes = spline.grid.cpu().numpy() if spline else np.array([-1.0, 0, 1])
    x = np.concatenate([[reach * nodes[0]], nodes, [reach * nodes[-1]]])
    channels = getattr(layer, "channels", getattr(layer, "num_parameters", 1))
    like = next(layer.parameters(), torch.zeros(1))
    values = layer(torch.tensor(x).to(like).expand(1, channels, -1))[0].detach().cpu().numpy()
    bends = spline.jumps().detach().cpu().numpy() != 0 if spline else np.ones((channels, 1), bool)
    return x, values, np.pad(bends, [(0, 0), (2, 2)])


def plot_activations(layer: "Module", ax: Axes | None = None) -> Axes:
    """Each channel of an activation, with its knots."""
    ax = ax or panels()
    x, values, knots = activation_curves(layer)
    for row, marked in zip(values, knots):
        ax.plot(x, row, "-D", markersize=4, markevery=marked.tolist())
    ax.set(xlabel="x", ylabel="σ(x)")
    return ax


def plot_image(image: Array, ax: Axes | None = None, title: str = "") -> Axes:
    ax = ax or panels(height=4)
    ax.imshow(to_pil(np.asarray(image)).convert("RGBA"))
    ax.set(title=title, xticks=[], yticks=[])
    return ax
