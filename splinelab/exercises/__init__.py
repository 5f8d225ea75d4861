"""Self-checks: `check(answer)` tries a student's function on a few cases and says what to look at."""

from . import _deep_splines, _electives, _gtv, _hessian, _images, _kernels, _linear, _start, _surfaces  # noqa: F401  (importing them fills EXERCISES)
from ._check import EXERCISES, Verdict, check

__all__ = ["EXERCISES", "Verdict", "check"]
