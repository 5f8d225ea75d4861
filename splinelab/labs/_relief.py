"""A panel that shows a surface in 3-D."""

import numpy as np
from matplotlib.axes import Axes

from ..inputs import Array
from ..plots.raster import ReliefView
from ..spaces import Mesh
from ._screen import Screen

PIXELS = 250


class ReliefPanel:
    def __init__(self, screen: Screen, ax: Axes, mesh: Mesh, points: Array, limits: tuple[float, float]) -> None:
        self.view = ReliefView(mesh, points, limits, PIXELS)
        self.image = screen.moving(ax.imshow(np.zeros((2, 2, 3)), origin="lower", interpolation="nearest"))
        ax.set_title("in 3-D")
        ax.set_axis_off()

    def draw(self, z: Array, colours: Array) -> None:
        self.image.set_data(self.view(z, colours))
