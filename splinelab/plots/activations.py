"""The activations that a network has learnt."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.axes import Axes

from ..inputs import Array
from .protocols import LearntSpline
from .style import BLUE, ORANGE, panels

if TYPE_CHECKING:
    from torch.nn import Module

FEW_CHANNELS = 7  # as many as we have colours. More are drawn as one faint bundle
SHOWN_SURFACES = 3  # of a layer: a surface needs a panel of its own
COLUMNS = 3


def activation_curves(layer: "Module", reach: float = 1.3) -> tuple[Array, Array, Array]:
    """Points x, each channel's values there (one row each), and a mask of the knots. For any torch activation."""
    import torch

    spline = cast(LearntSpline, layer) if hasattr(layer, "jumps") else None
    nodes = spline.grid.cpu().numpy() if spline else np.array([-1.0, 0, 1])
    x = np.concatenate([[reach * nodes[0]], nodes, [reach * nodes[-1]]])
    channels = getattr(layer, "channels", getattr(layer, "num_parameters", 1))
    like = next(layer.parameters(), torch.zeros(1))
    values = layer(torch.tensor(x).to(like).expand(1, channels, -1))[0].detach().cpu().double().numpy()
    bends = spline.jumps().detach().cpu().numpy() != 0 if spline else np.ones((channels, 1), bool)
    return x, values, np.pad(bends, [(0, 0), (2, 2)])


def plot_activations(model: "Module", ax: Any = None) -> Any:
    """Each channel of an activation with its knots, or a panel for each learnable activation in any torch module.

    Like plt.subplots, it gives one Axes or an array of them, and `ax` may be either.
    """
    drawings = _drawings(model)
    axes = _new_axes(len(drawings)) if ax is None else np.ravel(ax)
    if len(axes) != len(drawings):
        raise ValueError(f"ax must hold {len(drawings)} axes, one for each panel, got {len(axes)}; or leave it out")
    for panel, (title, layer, surface) in zip(axes, drawings):
        if surface is None:
            _plot_curves(layer, panel)
        else:
            _plot_surface(layer, surface, panel)
        if title:
            panel.set_title(title)
    return axes.squeeze()[()]


def _drawings(model: "Module") -> list[tuple[str, "Module", int | None]]:
    """For each panel: a title, a layer, and which of its surfaces if it has any."""
    from torch import nn

    if not isinstance(model, nn.Module):
        raise ValueError(f"model must be a torch module, such as fit.network, got a {type(model).__name__}")
    found: list[tuple[str, Module, int | None]] = []
    for name, layer in model.named_modules():
        title = f"layer {name}" if name else ""
        if hasattr(layer, "lattice"):
            count = cast(int, layer.channels)
            shown = range(min(count, SHOWN_SURFACES))
            found += [(f"{title}\nsurface {k + 1} of {count}".strip(), layer, k) for k in shown]
        elif hasattr(layer, "jumps") or isinstance(layer, nn.PReLU):
            found.append((title, layer, None))
    if not found and any(True for _ in model.parameters()):
        raise ValueError(f"model must hold a DeepSpline, a BoxSpline or a PReLU; this {type(model).__name__} has none")
    return found or [("", model, None)]  # a fixed activation, such as a ReLU


def _new_axes(count: int) -> Array:
    columns = min(count, COLUMNS)
    axes = np.ravel(panels(columns, int(np.ceil(count / columns))))
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def _plot_curves(layer: "Module", ax: Axes) -> None:
    x, values, knots = activation_curves(layer)
    if len(values) <= FEW_CHANNELS:
        for row, marked in zip(values, knots):
            ax.plot(x, row, "-D", markersize=4, markevery=marked.tolist())
    else:
        opacity = max(np.sqrt(FEW_CHANNELS / len(values)) / 1.5, 0.05)
        ax.plot(x, values.T, color=BLUE, linewidth=0.8, alpha=opacity)
        ax.plot(np.broadcast_to(x, values.shape)[knots], values[knots], ".", color=ORANGE, markersize=3, alpha=opacity)
    ax.set(xlabel="x", ylabel="σ(x)")


def _plot_surface(layer: Any, channel: int, ax: Axes) -> None:
    heights = layer.coefficients[channel].detach().cpu().double().numpy()
    x1, x2 = layer.lattice.vertices.T
    colours = ax.tripcolor(x1, x2, heights, triangles=layer.lattice.triangles, shading="gouraud")
    ax.figure.colorbar(colours, ax=ax, label="σ(x₁, x₂)", shrink=0.7)
    ax.set(xlabel="x₁", ylabel="x₂", aspect="equal")
