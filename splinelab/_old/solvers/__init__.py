"""Minimise ‖Hc − y‖² + λ·penalty(Lc). Each solver is a generator of iterates; none knows about splines."""

from .active_set import active_set, lasso_steps
from .admm import admm
from .gradient import gradient_descent
from .interior_point import interior_point
from .nnls import nnls_guess
from .objective import Iterate, Objective
from .penalties import L1, Penalty, soft_threshold
from .simplex import is_vertex, simplex
from .sparsify import sparsify

__all__ = [
    "Iterate",
    "L1",
    "Objective",
    "Penalty",
    "active_set",
    "admm",
    "gradient_descent",
    "interior_point",
    "is_vertex",
    "lasso_steps",
    "nnls_guess",
    "simplex",
    "soft_threshold",
    "sparsify",
]
