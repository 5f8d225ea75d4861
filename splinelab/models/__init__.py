"""One file for each method: check the input, build H and L, solve, and return a fit."""

from .fit import ConvergenceWarning, Fit
from .gtv import GTVProblem, SplineFit, fit_gtv
from .htv import HTVProblem, SurfaceFit, fit_htv
from .image import ImageFit, ImageProblem, fit_image
from .kernel_ridge import KernelFit, KernelRidgeProblem, fit_kernel_ridge
from .linear import LassoProblem, LinearFit, RidgeProblem, fit_lasso, fit_ridge
from .logistic import LogisticFit, LogisticProblem, fit_logistic
from .svm import SVMFit, SVMProblem, fit_svm
from .validation import cross_validate

__all__ = [
    "ConvergenceWarning",
    "Fit",
    "GTVProblem",
    "HTVProblem",
    "ImageFit",
    "ImageProblem",
    "KernelFit",
    "KernelRidgeProblem",
    "LassoProblem",
    "LinearFit",
    "LogisticFit",
    "LogisticProblem",
    "RidgeProblem",
    "SVMFit",
    "SVMProblem",
    "SplineFit",
    "SurfaceFit",
    "cross_validate",
    "fit_gtv",
    "fit_htv",
    "fit_image",
    "fit_kernel_ridge",
    "fit_lasso",
    "fit_logistic",
    "fit_ridge",
    "fit_svm",
]
