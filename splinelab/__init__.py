"""splinelab: sparse regularisation, from ridge regression to Hessian total variation."""

from importlib import import_module
from types import ModuleType

from .models import (
    ConvergenceWarning,
    GTVProblem,
    HTVProblem,
    ImageProblem,
    KernelRidgeProblem,
    LassoProblem,
    LogisticProblem,
    RidgeProblem,
    SVMProblem,
    cross_validate,
    fit_gtv,
    fit_htv,
    fit_image,
    fit_kernel_ridge,
    fit_lasso,
    fit_logistic,
    fit_ridge,
    fit_svm,
)
from .pictures import psnr
from .spaces import BSplineGrid, FourierSamples, HexLattice, Mesh, duality_map, schatten_norm

__all__ = [
    "BSplineGrid",
    "ConvergenceWarning",
    "FourierSamples",
    "GTVProblem",
    "HTVProblem",
    "HexLattice",
    "ImageProblem",
    "KernelRidgeProblem",
    "LassoProblem",
    "LogisticProblem",
    "Mesh",
    "RidgeProblem",
    "SVMProblem",
    "cross_validate",
    "duality_map",
    "fit_gtv",
    "fit_htv",
    "fit_image",
    "fit_kernel_ridge",
    "fit_lasso",
    "fit_logistic",
    "fit_ridge",
    "fit_svm",
    "psnr",
    "schatten_norm",
]


def __getattr__(name: str) -> ModuleType:
    """Load the parts that need torch, matplotlib or ipywidgets on first use."""
    if name in ("datasets", "exercises", "labs", "nn", "plots"):
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
