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
    is_worse = (errors > CLEAR_RISE * errors.min()) & (evidence(errors, samples) < FAIR_EVIDENCE)
    return bool(len(errors) > 2 and is_worse[-1] and errors.argmin() < len(errors) - 2)


def safest(lams: Array, errors: Array, samples: int) -> int:
    """The row of `lams` that is nearest to the average above, and no less simple than the one of least error."""
    logs = np.log(lams).reshape(len(lams), -1)
    simplicity = logs.mean(axis=1)
    support = evidence(errors, samples)
    fair = np.flatnonzero(support >= FAIR_EVIDENCE)
    centre = np.average(
        logs[fair], axis=0, weights=support[fair] * np.exp(SIMPLICITY * (simplicity[fair] - simplicity[fair].max()))
    )
    fair = fair[simplicity[fair] >= simplicity[support.argmax()]]
    return int(fair[np.linalg.norm(logs[fair] - centre, axis=1).argmin()])


def simplest_within(lams: Array, errors: Array, margin: float) -> int:
    """The row of the largest λ, or product of two, whose error is within `margin` of the least."""
    simplicity = np.log(lams).reshape(len(lams), -1).mean(axis=1)
    return int(np.argmax(np.where(errors <= errors.min() + margin, simplicity, -np.inf)))
