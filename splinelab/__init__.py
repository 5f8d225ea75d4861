"""splinelab: sparse regularisation, from ridge regression to Hessian total variation."""

from importlib import import_module
from types import ModuleType

from .models import (
    ConvergenceWarning,
    GTVProblem,
    HTVProblem,
    LassoProblem,
    RidgeProblem,
    cross_validate,
    fit_gtv,
    fit_htv,
    fit_lasso,
    fit_ridge,
)
from .spaces import BSplineGrid, FourierSamples, HexLattice, Mesh, duality_map, schatten_norm

__all__ = [
    "BSplineGrid",
    "ConvergenceWarning",
    "FourierSamples",
    "GTVProblem",
    "HTVProblem",
    "HexLattice",
    "LassoProblem",
    "Mesh",
    "RidgeProblem",
    "cross_validate",
    "duality_map",
    "fit_gtv",
    "fit_htv",
    "fit_lasso",
    "fit_ridge",
    "schatten_norm",
]


def __getattr__(name: str) -> ModuleType:
    """Load the parts that need matplotlib or ipywidgets on first use."""
    if name in ("datasets", "exercises", "labs", "plots"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
