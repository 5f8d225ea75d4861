"""One file for each method: check the input, build H and L, solve, and return a fit."""

from .fit import ConvergenceWarning, Fit
from .gtv import GTVProblem, SplineFit, fit_gtv
from .htv import HTVProblem, SurfaceFit, fit_htv
from .linear import LassoProblem, LinearFit, RidgeProblem, fit_lasso, fit_ridge
from .validation import cross_validate

__all__ = [
    "ConvergenceWarning",
    "Fit",
    "GTVProblem",
    "HTVProblem",
    "LassoProblem",
    "LinearFit",
    "RidgeProblem",
    "SplineFit",
    "SurfaceFit",
    "cross_validate",
    "fit_gtv",
    "fit_htv",
    "fit_lasso",
    "fit_ridge",
]
