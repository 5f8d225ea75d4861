"""Live labs: sliders that rerun a solver. Each function builds one, on the course's data or on yours."""

from collections.abc import Callable

from ._controls import choice, log_slider, slider
from ._engine import Lab
from ._fold import fold
from ._gtv import gtv, sparse_spline
from ._htv import htv
from ._linear import gradient_descent, ridge_lasso
from ._screen import Screen

ALL: dict[str, Callable[..., Lab]] = {
    lab.__name__: lab for lab in (sparse_spline, ridge_lasso, gradient_descent, gtv, fold, htv)
}

__all__ = [
    "ALL",
    "Lab",
    "Screen",
    "choice",
    "fold",
    "gradient_descent",
    "gtv",
    "htv",
    "log_slider",
    "ridge_lasso",
    "slider",
    "sparse_spline",
]
