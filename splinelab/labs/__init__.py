"""Live labs: sliders that rerun a solver. Each function builds one, on the course's data or on yours."""

from collections.abc import Callable

from ._controls import choice, log_slider, slider
from ._deep_spline import deep_spline
from ._engine import Lab
from ._fold import fold
from ._gtv import gtv, sparse_spline
from ._htv import htv
from ._image import image
from ._kernels import classifier, kernel_ridge
from ._linear import gradient_descent, ridge_lasso
from ._screen import Screen

ALL: dict[str, Callable[..., Lab]] = {
    lab.__name__: lab
    for lab in (
        sparse_spline,
        ridge_lasso,
        gradient_descent,
        classifier,
        kernel_ridge,
        gtv,
        deep_spline,
        fold,
        htv,
        image,
    )
}

__all__ = [
    "ALL",
    "Lab",
    "Screen",
    "choice",
    "classifier",
    "deep_spline",
    "fold",
    "gradient_descent",
    "gtv",
    "htv",
    "image",
    "kernel_ridge",
    "log_slider",
    "ridge_lasso",
    "slider",
    "sparse_spline",
]
