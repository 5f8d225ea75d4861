"""The wording of a lab's status line."""

import numpy as np

from ...core import Lam
from ...core.fit import Result


def exactly(number: float) -> str:
    """The shortest text that reads back as this very number."""
    short = f"{number:g}"
    return short if float(short) == number else repr(float(number)).removesuffix(".0")


def lam_is(lam: Lam) -> str:
    values = ", ".join(map(exactly, np.atleast_1d(lam)))
    return f"λ = ({values})" if np.ndim(lam) else f"λ = {values}"


def describe(fit: Result) -> str:
    progress = fit.method if fit.converged else f"{fit.method}, iteration {fit.iterations}"
    return f"{lam_is(fit.lam)} · {progress} · objective {fit.objective:.6g} · {fit.complexity}"


def settled_if_converged(shown: object) -> str:
    """How a solve has ended, for one fit or a tuple of them. Running out of iterations is not settling."""
    fits = shown if isinstance(shown, tuple) else [shown]
    return "settled" if all(getattr(fit, "converged", True) for fit in fits) else "not converged"
