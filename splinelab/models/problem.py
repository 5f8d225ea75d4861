"""What all models share: scale the data once, then solve for one λ, for a path, or by cross-validation."""

import copy
import time
import warnings
from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ..inputs import Array, as_count, as_floats, as_number
from .fit import ConvergenceWarning, Fit
from .trend import Trend
from .validation import cross_validate

F = TypeVar("F", bound=Fit)


def with_progress(fits: Iterator[F]) -> Iterator[F]:
    """Show progress once a solve has run for five seconds. Making a bar would double the time of a small one."""
    quiet_until = time.perf_counter() + 5
    for fit in fits:
        yield fit
        if time.perf_counter() > quiet_until:
            with tqdm(bar_format="{desc} [{elapsed}]", leave=False) as bar:
                for fit in fits:  # noqa: B020
                    bar.set_description_str(f"{fit.method}: iteration {fit.iterations}, gap {fit.gap:.1e}", False)
                    bar.update()
                    yield fit


class Problem(Generic[F]):
    """A model with its data. Subclasses fill in the methods that raise NotImplementedError."""

    y: Array
    weights: Array
    trend: Trend
    quick: dict[str, Any] = {}  # options that save time where only the predictions matter

    def _prepare(self, weights: Array) -> None:
        """Build everything that depends on the weights."""
        raise NotImplementedError

    def _steps(self, lam: float, start: F | None, tol: float, seed: int, **options: Any) -> Iterator[F]:
        raise NotImplementedError

    def measure(self, fit: F) -> Array:
        """What the fit predicts for each entry of y."""
        raise NotImplementedError

    def errors(self, fit: F) -> Array:
        """The loss at each sample, for cross-validation."""
        return (self.measure(fit) - self.y) ** 2

    def sites(self) -> Array:
        """One row for each sample, saying where it was taken."""
        raise NotImplementedError

    @property
    def lam_range(self) -> tuple[float, float]:
        """From a λ that nearly interpolates to one that leaves only the unpenalised part."""
        raise NotImplementedError

    @property
    def typical_lam(self) -> float:
        """A place for a slider to start: the middle of `lam_range`, with no claim to be the best."""
        low, high = self.lam_range
        return float(f"{np.sqrt(low) * np.sqrt(high):.1g}")

    def reweighted(self, weights: Array) -> Self:
        other = copy.copy(self)
        other._prepare(weights)
        return other

    def steps(
        self, lam: Any, start: F | None = None, *, tol: float | None = None, seed: int = 0, **options: Any
    ) -> Iterator[F]:
        """Yield the fit after each iteration. `start` is an earlier fit of this problem, to warm-start from."""
        tol = self.tolerance(options) if tol is None else as_number("tol", tol, positive=True)
        return self._steps(self.as_lam(lam), start, tol, seed, **options)

    def as_lam(self, lam: Any) -> Any:
        return as_number("lam", lam)

    def tolerance(self, options: dict[str, Any]) -> float:
        """The default for `tol`."""
        return 1e-6

    def choose_lam(self, seed: int) -> float:
        return cross_validate(self, seed).best

    def solve(
        self, lam: Any = None, start: F | None = None, *, seed: int = 0, max_iter: int = 50_000, **options: Any
    ) -> F:
        """Run `steps` to the end. With no λ, choose one by cross-validation."""
        limit = as_count("max_iter", max_iter, 1)
        fits = self.steps(self.choose_lam(seed) if lam is None else lam, start, seed=seed, **options)
        for fit in with_progress(fits):
            if fit.iterations >= limit:
                break
        if not fit.converged:
            remedy = (
                "Raise max_iter or tol, or use the default method."
                if fit.iterations >= limit
                else "Rounding errors stopped it: raise lam or tol, or use a coarser grid."
            )
            stopped = f"{fit.method} stopped after {fit.iterations} iterations"
            message = f"{stopped}, up to {fit.gap:.1e} above the optimum in relative terms. {remedy}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return fit

    def path(self, lams: ArrayLike, **options: Any) -> list[F]:
        """The fit for each λ, each started from the one before. Decreasing λ is fastest."""
        fits: list[F] = []
        for lam in np.atleast_1d(as_floats("lams", lams)):
            fits.append(self.solve(lam, fits[-1] if fits else None, **options))
        return fits
