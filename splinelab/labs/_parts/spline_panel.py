"""What the labs of 1-D splines draw: a spline with its knots, and beneath it the certificate."""

import numpy as np
from matplotlib.axes import Axes

from ...inputs import Array
from ...inputs.positions import Axis
from ...models import SplineFit
from ...plots.curves import spline_curve, spline_knots
from ...plots.protocols import SplineGraph
from ...plots.style import BLUE, GREY, ORANGE, PURPLE
from .._engine.screen import Screen

HEIGHT = 300  # of a screen with a certificate, which adds its own


class SplinePanel:
    """Make it last, as it gives the panel its legend."""

    def __init__(self, screen: Screen, ax: Axes, axis: Axis) -> None:
        self._axis = axis
        self._curve = screen.line(ax, color=BLUE, linewidth=2, label="fit")
        self._knots = screen.line(ax, "D", color=ORANGE, markersize=5, label="knots")
        screen.legend(ax)

    def draw(self, spline: SplineGraph) -> None:
        self._curve.set_data(*spline_curve(spline, self._axis))
        self._knots.set_data(*spline_knots(spline, self._axis))


class CertificatePanel:
    """How hard the residuals pull for a knot at each node. It never passes ±λ, and a knot needs it to get there."""

    def __init__(self, screen: Screen, above: Axes, axis: Axis) -> None:
        self._axis = axis
        ax = screen.beneath(above)
        ax.set(ylim=(-1.3, 1.3), ylabel="certificate")
        ax.set_yticks([-1, 0, 1], ["−λ", "0", "λ"])
        for level in -1, 1:
            ax.axhline(level, color=GREY, linewidth=0.8, linestyle=":")
        self._pull = screen.line(ax, color=PURPLE, linewidth=1.5, label="certificate")
        self._touching = screen.line(ax, "D", color=ORANGE, markersize=4, label="at the knots")

    def draw(self, fit: SplineFit, nodes: Array, knots: Array | None = None) -> None:
        """The `nodes` include the two ends, where it is 0. It is marked at the `knots`, by default the fit's."""
        inner = fit.certificate[: len(nodes) - 2] / fit.lam
        pull = np.concatenate([[0], inner, [0]])
        knots = fit.knot_offsets if knots is None else knots
        self._pull.set_data(self._axis.drawn_for(fit.axis, nodes), pull)
        self._touching.set_data(self._axis.drawn_for(fit.axis, knots), np.interp(knots, nodes, pull))
