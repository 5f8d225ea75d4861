"""From a curve of held-out errors to one λ.

The least error is itself noisy, and the λ that has it is often far too small. So give each λ the evidence

    (least error / its error)^(n/6),

which is the Gaussian likelihood of the n held-out samples, tempered. Among the λ with fair evidence, average log λ
with the weights evidence × λ^0.4. The powers were set by simulation; benchmarks/defaults.py tests them on new draws.
"""

import numpy as np

from ..inputs import Array

SAMPLES_PER_POWER = 6
FAIR_EVIDENCE = 0.05
SIMPLICITY = 0.4
CLEAR_RISE = 1.25  # a season that is not yet fitted can lift the error by 15% before it falls
ROUNDING = 1e-14  # of the largest error. Errors below it tie


def evidence(errors: Array, samples: int) -> Array:
    errors = errors + (ROUNDING * errors.max() or 1.0)
    return (errors.min() / errors) ** (samples / SAMPLES_PER_POWER)


def has_clearly_risen(errors: Array, samples: int) -> bool:
    """Fine detail shows no gain until λ is small, so neither a plateau nor a slight rise is a reason to stop."""
    return bool(errors[-1] > CLEAR_RISE * errors.min() and evidence(errors, samples)[-1] < FAIR_EVIDENCE)


def merits(lams: Array, errors: Array, samples: int) -> Array:
    """The weights above, with the largest at 1. `lams` has a row for each error."""
    support = evidence(errors, samples)
    simplicity = _simplicity(lams)
    weights = np.where(support >= FAIR_EVIDENCE, support * np.exp(SIMPLICITY * (simplicity - simplicity.max())), 0)
    return weights / weights.max()


def safest(lams: Array, errors: Array, samples: int) -> int:
    """The row that is nearest to the average above, and no less simple than the one of least error."""
    logs = np.log(lams).reshape(len(lams), -1)
    weights = merits(lams, errors, samples)
    distances = np.linalg.norm(logs - np.average(logs, axis=0, weights=weights), axis=1)
    simplicity = _simplicity(lams)
    allowed = (weights > 0) & (simplicity >= simplicity[errors.argmin()])
    return int(np.argmin(np.where(allowed, distances, np.inf)))


def simplest_within(lams: Array, errors: Array, margin: float) -> int:
    """The row of the largest λ whose error is within `margin` of the least."""
    return int(np.argmax(np.where(errors <= errors.min() + margin, _simplicity(lams), -np.inf)))


def _simplicity(lams: Array) -> Array:
    """log λ, or for a pair the log of their product."""
    return np.log(lams).reshape(len(lams), -1).sum(axis=1)
