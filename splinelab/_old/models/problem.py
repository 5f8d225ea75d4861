"""What all models share: scale the data once, then solve for one λ, for a path, or by cross-validation."""

import copy
import inspect
import time
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from ...inputs import Array, as_count, as_floats, as_number, check_choice
from .fit import ConvergenceWarning, Fit, counted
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


def _warned(fit: F, remedy: str) -> F:
    if not fit.converged:
        stopped = f"{fit.method} stopped after {counted(fit.iterations, 'iteration')}"
        message = f"{stopped}, up to {fit.gap:.1e} above the optimum in relative terms. {remedy}"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)
    return fit


@cache
def _options_of(steps: Callable[..., Any]) -> list[str]:
    own = [name for name, each in inspect.signature(steps).parameters.items() if each.default is not each.empty]
    return ["tol", "max_iter", "seed", *own]


class Problem(Generic[F]):
    """A model with its data. Subclasses fill in the methods that raise NotImplementedError."""

    y: Array
    weights: Array
    trend: Trend
    quick: dict[str, Any] = {}  # options that save time where only the predictions matter
    methods: dict[str, tuple[str, ...]] = {}  # each with the options that only it reads; the first is the default

    def _prepare(self, weights: Array) -> None:
        """Build everything that depends on the weights."""
        raise NotImplementedError

    def _steps(self, lam: float, start: F | None, tol: float, seed: int, **options: Any) -> Iterator[F]:
        raise NotImplementedError

    def _can_start_from(self, fit: F) -> bool:
        """Does the fit have this problem's unknowns? Models that never warm-start can take any."""
        return True

    def measure(self, fit: F) -> Array:
        """What the fit predicts for each entry of y."""
        raise NotImplementedError

    def errors(self, fit: F) -> Array:
        """The loss at each sample, for cross-validation."""
        return (self.measure(fit) - self.y) ** 2

    def sites(self) -> Array:
        """One row for each sample, saying where it was taken."""
        raise ValueError(f"problem must have samples to hold out. {type(self).__name__}.solve() chooses λ another way")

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
        self.check_options(options)
        if start is not None and not self._can_start_from(start):
            raise ValueError(f"start must be a fit of this model with the same grid, mesh or features, got {start!r}")
        tol = self.tolerance(options) if tol is None else as_number("tol", tol, positive=True)
        return self._steps(self.as_lam(lam), start, tol, seed, **options)

    @classmethod
    def check_options(cls, options: dict[str, Any]) -> None:
        """Refuse an option that is unknown, or that the chosen method would ignore."""
        known = _options_of(cls._steps)
        if unknown := [name for name in options if name not in known]:
            raise TypeError(f"{unknown[0]} is not an option of this model; it takes {', '.join(known)}")
        for name in "tol", "rho", "step":
            if options.get(name) is not None:
                as_number(name, options[name], positive=True)
        method = options.get("method") or next(iter(cls.methods), None)
        if cls.methods:
            check_choice("method", method, cls.methods)
        for other, names in cls.methods.items():
            for name in names:
                if other != method and options.get(name) is not None:
                    raise ValueError(f"{name} needs method={other!r}; the method {method!r} would ignore it")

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
        self.check_options(options)  # before the time that choosing λ takes
        fits = self.steps(self.choose_lam(seed) if lam is None else lam, start, seed=seed, **options)
        best = None
        for fit in with_progress(fits):
            if fit.iterations >= limit:
                return _warned(fit, "Raise max_iter or tol, or use the default method.")
            if best is None or fit.objective <= best.objective:
                best = fit
        if fit.converged or best is None:
            return fit
        # Once rounding takes over, later iterates can be worse than earlier ones.
        return _warned(best, "Rounding errors stopped it: raise lam or tol, or use fewer unknowns.")

    def path(self, lams: ArrayLike, **options: Any) -> list[F]:
        """The fit for each λ, each started from the one before. Decreasing λ is fastest."""
        fits: list[F] = []
        for lam in np.atleast_1d(as_floats("lams", lams)):
            fits.append(self.solve(lam, fits[-1] if fits else None, **options))
        return fits
