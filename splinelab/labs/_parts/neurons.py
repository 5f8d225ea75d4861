"""A panel with each neuron's activation in a colour of its own, shaded over the inputs that the samples give it."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ...plots.activations import BEYOND_GRID, activation_curves, reached_parts, reaches
from ...plots.style import GREEN, GREY, PURPLE
from .._engine.screen import Screen

if TYPE_CHECKING:
    from ...nn import NetworkFit

# Blue and orange belong to the classes. After Okabe and Ito's others come those of Paul Tol's muted scheme.
COLOURS = [GREEN, PURPLE, "#E69F00", "#332288", "#56B4E9", "#882255"]
COLOURS += ["#999933", "#AA4499", "#117733", "#CC6677", "#44AA99", "#555555"]
FLAT = 1e-3  # an activation that varies less is drawn as flat as it is
FILLED = 0.8  # of its lane's height, by each curve


class NeuronPanel:
    """Each neuron has a lane, since curves on shared axes would tangle, and ReLUs would all be the same line."""

    def __init__(self, screen: Screen, ax: Axes) -> None:
        ax.set(xlim=(-2.2, 2.2), ylim=(0, 1), yticks=[], xlabel="the neuron's input x", ylabel="σ(x) of each neuron")
        self._shades = screen.moving(PolyCollection([], alpha=0.2, linewidths=0))
        ax.add_collection(self._shades, autolim=False)
        self._curves = [screen.line(ax, "-D", color=colour, linewidth=1.5) for colour in COLOURS]
        ax.plot([], [], "D", color=GREY, markersize=4, label="knot")
        ax.fill([], [], color=GREY, alpha=0.3, linewidth=0, label="reached by data")
        screen.legend(ax)
        screen.elastic(ax, x=True)

    def draw(self, fit: "NetworkFit") -> None:
        layer = fit.network[1]
        (reach,) = reaches(fit.network, [layer], fit.problem.inputs)
        x, _, knots = activation_curves(layer, reach)
        shown = np.column_stack([reach[:, 0].clip(max=-BEYOND_GRID), reach[:, 1].clip(min=BEYOND_GRID)])
        count = len(reach)
        shades = []
        for curve in self._curves:
            curve.set(data=([], []), markevery=None)
        for lane, (across, values) in enumerate(zip(*reached_parts(layer, x, shown))):
            top = 1 - lane / count
            bottom = top - 1 / count
            centred = (values - (values.max() + values.min()) / 2) / max(np.ptp(values), FLAT)
            up = (top + bottom) / 2 + FILLED * centred / count
            self._curves[lane].set(data=(across, up), markevery=knots[lane], markersize=2 + 4 / count)
            low, high = reach[lane]
            shades.append([(low, bottom), (high, bottom), (high, top), (low, top)])
        self._shades.set_verts(shades)
        self._shades.set_facecolor(COLOURS[:count])
