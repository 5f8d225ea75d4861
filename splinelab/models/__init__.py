"""One file for each method: its formula, its H and L, and the fit that it returns."""

from .adaptive import AdaptiveFit, fit_adaptive_htv, grow_mesh
from .curve import CurveFit, CurveProblem, fit_curve
from .gridless import BrokenLineFit, LipschitzProblem, TV2Problem, fit_lipschitz, fit_tv2
from .gtv import GridFit, GTVProblem, fit_gtv
from .htv import HTVProblem, SurfaceFit, fit_htv
from .image import ImageProblem
from .kernel_machine import KernelFit
from .kernel_ridge import KernelRidgeProblem, fit_kernel_ridge
from .linear import LassoProblem, LinearFit, RidgeProblem, fit_lasso, fit_ridge
from .logistic import LogisticFit, LogisticProblem, fit_logistic
from .multikernel import MultikernelFit, MultikernelProblem, fit_multikernel
from .picture import ImageFit
from .reconstruction import ReconstructionProblem
from .restore import fit_image
from .sparse_smooth import SparseSmoothProblem, fit_sparse_smooth
from .spline_fit import Spline, SplineFit
from .svm import SVMFit, SVMProblem, fit_svm
from .tiled_image import TiledFit
from .two_components import HybridProblem, SumFit, fit_hybrid

__all__ = [
    "AdaptiveFit",
    "BrokenLineFit",
    "CurveFit",
    "CurveProblem",
    "GTVProblem",
    "GridFit",
    "HTVProblem",
    "HybridProblem",
    "ImageFit",
    "ImageProblem",
    "KernelFit",
    "KernelRidgeProblem",
    "LassoProblem",
    "LinearFit",
    "LipschitzProblem",
    "LogisticFit",
    "LogisticProblem",
    "MultikernelFit",
    "MultikernelProblem",
    "ReconstructionProblem",
    "RidgeProblem",
    "SVMFit",
    "SVMProblem",
    "SparseSmoothProblem",
    "Spline",
    "SplineFit",
    "SumFit",
    "SurfaceFit",
    "TV2Problem",
    "TiledFit",
    "fit_adaptive_htv",
    "fit_curve",
    "fit_gtv",
    "fit_htv",
    "fit_hybrid",
    "fit_image",
    "fit_kernel_ridge",
    "fit_lasso",
    "fit_lipschitz",
    "fit_logistic",
    "fit_multikernel",
    "fit_ridge",
    "fit_sparse_smooth",
    "fit_svm",
    "fit_tv2",
    "grow_mesh",
]
