"""Multikernel regression: a few kernels, of any widths and at any places. It minimises

    Σ (f(xₘ) − yₘ)² + λ·Σ|aₖ|    over    f(x) = b + Σ aₖ·exp(−(|x − centreₖ|/widthₖ)^α).

Let G have a column for each width at each centre on a grid. Then H = [G 1], and that is a LASSO with an intercept.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..core import Fit, Problem, Solution, SolveOptions, counted
from ..core.ranges import dictionary_range
from ..inputs import Array, as_count, as_number, as_vector, as_weights, check_lengths, weighted_samples
from ..inputs.positions import Axis
from ..solvers import L1, ActiveSet, Leading
from ..solvers.active_set import check_dictionary
from ..spaces.affine import Affine
from ..spaces.kernels import super_exponential

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DEFAULT_WIDTHS = np.geomspace(0.3, 0.003, 10)  # of the range of x
CHUNK = 2**18  # kernel values at a time, which bounds the memory of a prediction


class MultikernelProblem(Problem["MultikernelFit"]):
    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        widths: ArrayLike | None = None,
        alpha: float = 1.99,
        cells: int = 1024,
        intercept: bool = True,
        weights: ArrayLike | None = None,
    ) -> None:
        weights, x, y = weighted_samples(weights, x=x, y=y)
        self.axis = Axis(x)
        self.x = as_vector("x", self.axis.offsets(x))
        y = as_vector("y", y)
        check_lengths(x=self.x, y=y)
        self.alpha = as_number("alpha", alpha, positive=True)
        if self.alpha >= 2:
            raise ValueError(f"alpha must be below 2, as the Gaussian is not an admissible kernel, got {alpha}")
        span = self.x.max() or 1.0
        self.widths = span * DEFAULT_WIDTHS if widths is None else as_vector("widths", np.ravel(widths))
        as_number("widths", self.widths.min(), positive=True)
        self.centres = np.linspace(0, span, as_count("cells", cells, 1) + 1)
        check_dictionary(2 * len(y), len(self.widths) * len(self.centres))

        features = kernel_values(self.x[:, None, None] - self.centres, self.widths[:, None], self.alpha)
        self.space = Affine(features.reshape(len(y), -1), as_weights(weights, len(y)), intercept)
        super().__init__(
            y=y,
            weights=weights,
            H=self.space.H,
            L=Leading((self.space.features, self.space.size)),
            free=self.space.null_space,
            penalty=L1(),
            sites=self.x,
            methods={"exact": ActiveSet()},
        )

    def wrap(self, solution: Solution) -> "MultikernelFit":
        used = np.flatnonzero(solution.jumps)
        width, centre = np.divmod(used, len(self.centres))
        return MultikernelFit(
            solution=solution,
            coef=solution.jumps[used],
            centre_offsets=self.centres[centre],
            widths=self.widths[width],
            alpha=self.alpha,
            intercept=self.space.intercept(solution.coefficients),
            axis=self.axis,
            samples=(self.x, self.y),
        )

    @property
    def lam_range(self) -> tuple[float, float]:
        return dictionary_range(*self.flat_lams)


def kernel_values(differences: Array, widths: Array, alpha: float) -> Array:
    return super_exponential(np.abs(differences) ** alpha, widths**alpha)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MultikernelFit(Fit):
    """f(x) = intercept + Σ_k coef[k]·exp(−(|x − centres[k]|/widths[k])^alpha)."""

    coef: Array
    centre_offsets: Array
    widths: Array
    alpha: float
    intercept: float
    axis: Axis
    samples: tuple[Array, Array]

    def __call__(self, x: ArrayLike) -> Array:
        return self.at_offsets(self.axis.offsets(x))

    def kernels(self, offsets: Array) -> Array:
        """One column for each term, without its weight."""
        return kernel_values(offsets[..., None] - self.centre_offsets, self.widths, self.alpha)

    def at_offsets(self, offsets: Array) -> Array:
        chunks = np.array_split(offsets.ravel(), 1 + offsets.size * len(self.coef) // CHUNK)
        values = np.concatenate([self.kernels(chunk) @ self.coef for chunk in chunks])
        return values.reshape(offsets.shape) + self.intercept

    @property
    def centres(self) -> Array:
        return self.axis.positions(self.centre_offsets)

    @property
    def complexity(self) -> str:
        return counted(len(self.coef), "kernel")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.curves import plot_kernels

        return plot_kernels(self, ax)


def fit_multikernel(
    x: ArrayLike,
    y: ArrayLike,
    lam: float | None = None,
    *,
    widths: ArrayLike | None = None,
    alpha: float = 1.99,
    cells: int = 1024,
    intercept: bool = True,
    weights: ArrayLike | None = None,
    **options: Unpack[SolveOptions],
) -> MultikernelFit:
    """Minimise Σ(f(x_m) − y_m)² + lam·Σ|a|, where f is a sum of terms a·exp(−(|x − centre|/width)^alpha).

    The centres lie on a grid of `cells` cells over the range of x. The default `widths` are ten, from 0.3 to 0.003
    of that range. With no `lam`, cross-validation chooses it. Options: `tol`, `max_iter` and `seed`.
    """
    problem = MultikernelProblem(x, y, widths=widths, alpha=alpha, cells=cells, intercept=intercept, weights=weights)
    return problem.solve(lam, **options)
