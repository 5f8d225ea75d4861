"""The result that every fit_* function returns."""

from dataclasses import dataclass
from typing import Any

from ...core import ConvergenceWarning  # noqa: F401
from ..solvers import Iterate


@dataclass(frozen=True, repr=False, eq=False)
class Fit:
    """Call it on new points. All its figures are in the caller's units."""

    lam: Any  # a number, or a pair for the models with two components
    objective: float
    state: Iterate  # the solver's view, rescaled; a warm start reads it

    @property
    def converged(self) -> bool:
        """True only if the objective is proved to be within `tol` of the optimum."""
        return self.state.converged

    @property
    def iterations(self) -> int:
        return self.state.iteration

    @property
    def method(self) -> str:
        return self.state.method

    @property
    def gap(self) -> float:
        """The objective is at most this fraction of itself above the optimum."""
        return max(1 - self.state.bound / self.state.objective, 0.0) if self.state.objective else 0.0

    @property
    def complexity(self) -> str:
        """How much the fit is made of, in words: "3 knots"."""
        raise NotImplementedError

    @property
    def lam_text(self) -> str:
        return "({:.3g}, {:.3g})".format(*self.lam) if isinstance(self.lam, tuple) else f"{self.lam:.3g}"

    @property
    def title(self) -> str:
        return f"λ = {self.lam_text}: {self.complexity}"

    def plot(self, ax: Any = None) -> Any:
        """Draw the fit on matplotlib axes, and return them."""
        raise NotImplementedError

    def __repr__(self) -> str:
        status = "converged" if self.converged else "not converged"
        figures = f"lam={self.lam_text}, objective={self.objective:.4g}"
        return f"{type(self).__name__}({figures}, {self.complexity}, {status})"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
