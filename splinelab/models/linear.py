"""Ridge and the LASSO: linear models f(x) = xᵀw + w₀, which minimise

    ‖Xw + w₀ − y‖²/2M + λ‖w‖²    (ridge)        ‖Xw + w₀ − y‖²/2M + λ‖w‖₁    (LASSO)

over M samples. So H = [X 1], and L picks out w, which leaves the intercept w₀ free.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..core import Fit, Problem, Solution, SolveOptions
from ..core.ranges import lasso_range, ridge_range
from ..inputs import Array, Names, as_vector, as_weights, check_lengths
from ..inputs.positions import Features
from ..solvers import L1, ActiveSet, GradientDescent, Leading, Penalty, Ridge, Solver, SquaredNorm
from ..solvers.certificate import certify
from ..solvers.gradient import curvature
from ..spaces.affine import Affine

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import Series


class LinearProblem(Problem["LinearFit"]):
    averaged = True  # the factor 1/2M

    def __init__(
        self, X: ArrayLike, y: ArrayLike, intercept: bool, weights: ArrayLike | None, penalty: Penalty, exact: Solver
    ) -> None:
        names = Names.of(weights, X=X, y=y)
        self.features = Features(X)
        self.X = self.features.X
        y = as_vector("y", y)
        check_lengths(X=self.X, y=y)
        weights = as_weights(weights, len(y))
        self.space = Affine(self.X, weights, intercept)
        super().__init__(
            y=y,
            weights=weights,
            H=self.space.H,
            L=Leading((self.space.features, self.space.size)),  # [I 0]
            free=self.space.null_space,
            penalty=penalty,
            sites=self.X,
            names=names,
            methods={"exact": exact, "gradient": GradientDescent(yardstick=exact)},
        )

    def wrap(self, solution: Solution) -> "LinearFit":
        c = solution.coefficients
        return LinearFit(
            solution=solution, coef=self.space.coef(c), intercept=self.space.intercept(c), features=self.features
        )

    def fit_at(self, coef: ArrayLike, lam: float) -> "LinearFit":
        """Any weights as a fit, with their objective and their gap: for instance, a start for gradient descent."""
        w = as_vector("coef", coef) / self.scaling.scale
        if len(w) != self.space.features:
            raise ValueError(f"coef must have one entry for each of X's {self.space.features} columns, got {len(w)}")
        best = self.solve(lam)
        given = replace(best.state, method="given", c=self.objective.from_dictionary(w), jumps=w, ready=False)
        state = certify(*self._scaled(lam), given, tol=0, iteration=0, known=best.state.bound)
        return self.wrap(Solution.of(best.lam, state, self.scaling, self.names))

    def curvature(self, lam: float, batch_size: int) -> float:
        """Gradient descent is stable for steps below 2 over this."""
        return curvature(*self._scaled(lam), batch_size)


class RidgeProblem(LinearProblem):
    def __init__(self, X: ArrayLike, y: ArrayLike, *, intercept: bool = True, weights: ArrayLike | None = None) -> None:
        super().__init__(X, y, intercept, weights, penalty=SquaredNorm(), exact=Ridge())

    @property
    def lam_range(self) -> tuple[float, float]:
        return ridge_range(self.objective)


class LassoProblem(LinearProblem):
    def __init__(self, X: ArrayLike, y: ArrayLike, *, intercept: bool = True, weights: ArrayLike | None = None) -> None:
        super().__init__(X, y, intercept, weights, penalty=L1(), exact=ActiveSet())

    @property
    def lam_range(self) -> tuple[float, float]:
        """The upper end is exactly the λ at which the last coefficient vanishes."""
        return lasso_range(self.objective, *self.flat_lams)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LinearFit(Fit):
    coef: Array
    intercept: float
    features: Features

    def __call__(self, X: ArrayLike) -> Array:
        return self.features(X) @ self.coef + self.intercept

    @property
    def named_coef(self) -> "Series":
        """`coef`, under the names of X's columns."""
        return self.names.series(self.coef)

    @property
    def complexity(self) -> str:
        return f"{np.count_nonzero(self.coef)} of {len(self.coef)} coefficients non-zero"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots import plot_coefficients

        return plot_coefficients(self, ax)


def fit_ridge(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Unpack[SolveOptions],
) -> LinearFit:
    """Minimise ‖Xw + w₀ − y‖²/(2M) + lam·‖w‖², for X of shape (M, D). The intercept w₀ is not penalised.

    With no `lam`, cross-validation chooses it. Options: `method` ("exact" or "gradient", which takes `step` and
    `batch_size`), `tol`, `max_iter` and `seed`.
    """
    return RidgeProblem(X, y, intercept=intercept, weights=weights).solve(lam, **options)


def fit_lasso(
    X: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Unpack[SolveOptions],
) -> LinearFit:
    """Minimise ‖Xw + w₀ − y‖²/(2M) + lam·‖w‖₁. Zeros are exact. The arguments are those of `fit_ridge`."""
    return LassoProblem(X, y, intercept=intercept, weights=weights).solve(lam, **options)
