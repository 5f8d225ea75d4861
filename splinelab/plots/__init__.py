"""Draw fits on matplotlib axes. Nothing here knows about widgets, and nothing imports a model."""

from .curves import plot_coefficients, plot_path, plot_spline
from .style import BLUE, GREEN, GREY, ORANGE, PURPLE, panels
from .surfaces import plot_facets, plot_folds, plot_mesh, plot_surface

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "panels",
    "plot_coefficients",
    "plot_facets",
    "plot_folds",
    "plot_mesh",
    "plot_path",
    "plot_spline",
    "plot_surface",
]
