"""What solving gives: a Solution, which a model wraps in a Fit that can be called and drawn."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..inputs import Array
from ..solvers import Certified
from .scaling import Scaling

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Lam: TypeAlias = float | tuple[float, ...]  # a pair for the models with two components


class ConvergenceWarning(UserWarning):
    """A solver stopped before it could prove that it had reached the optimum."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """How a run of any solver or trainer has ended, in the caller's units."""

    lam: Lam
    objective: float
    converged: bool
    gap: float
    iterations: int
    method: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Solution(Outcome):
    state: Certified  # in the solver's units
    scaling: Scaling

    @classmethod
    def of(cls, lam: Lam, state: Certified, scaling: Scaling) -> "Solution":
        return cls(
            lam=lam,
            objective=scaling.objective(state.objective),
            converged=state.converged,
            gap=state.gap,
            iterations=state.iteration,
            method=state.method,
            state=state,
            scaling=scaling,
        )

    @cached_property
    def coefficients(self) -> Array:
        """c."""
        return self.scaling.coefficients(self.state.c)

    @cached_property
    def fitted(self) -> Array:
        """Hc."""
        return self.scaling.fitted(self.state.fitted)

    @cached_property
    def jumps(self) -> Array:
        """Lc, with exact zeros if the solver makes them."""
        return self.scaling.jumps(self.state.jumps)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Result:
    """What every fit_* function returns. All its figures are in the caller's units."""

    solution: Outcome

    @property
    def lam(self) -> Lam:
        return self.solution.lam

    @property
    def objective(self) -> float:
        return self.solution.objective

    @property
    def converged(self) -> bool:
        """True only if the objective is proved to be within `tol` of the optimum."""
        return self.solution.converged

    @property
    def gap(self) -> float:
        """The objective is at most this fraction of itself above the optimum."""
        return self.solution.gap

    @property
    def iterations(self) -> int:
        return self.solution.iterations

    @property
    def method(self) -> str:
        return self.solution.method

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

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the fit on matplotlib axes, and return them."""
        raise NotImplementedError

    def __repr__(self) -> str:
        status = "converged" if self.converged else "not converged"
        figures = f"lam={self.lam_text}, objective={self.objective:.4g}"
        return f"{type(self).__name__}({figures}, {self.complexity}, {status})"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Fit(Result):
    """The result of a convex problem."""

    solution: Solution

    @property
    def state(self) -> Certified:
        """The solver's last iterate, in its own units."""
        return self.solution.state

    @property
    def coefficients(self) -> Array:
        return self.solution.coefficients

    @property
    def fitted(self) -> Array:
        """The model's value for each sample."""
        return self.solution.fitted


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class PlainFit(Fit):
    """The fit of a model that has no result type of its own."""

    sites: Array
    y: Array

    @property
    def jumps(self) -> Array:
        """Lc, with a 0 for each row of L that the fit does not use."""
        return self.solution.jumps

    @property
    def complexity(self) -> str:
        return f"{np.count_nonzero(self.jumps):,} of {counted(self.jumps.size, 'term')} non-zero"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.curves import plot_fitted

        return plot_fitted(self, ax)
