"""What every model shares: Problem, Fit, scaling and cross-validation."""

from .fit import ConvergenceWarning, Fit, Lam, Solution, counted
from .options import SolveOptions
from .problem import Problem
from .validation import cross_validate

__all__ = ["ConvergenceWarning", "Fit", "Lam", "Problem", "Solution", "SolveOptions", "counted", "cross_validate"]
