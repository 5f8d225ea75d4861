"""From the held-out errors to one λ.

The least error is itself noisy, and the λ that has it is often far too small. So give each λ the evidence

    (the least error / its error)^((n + 20)/6),

which is the Gaussian likelihood of the n held-out samples, tempered. Among the λ with fair evidence, average log λ
with the weights evidence × λ^0.4. Ridge's errors are smooth in λ and have no lucky dips, so it gets no such factor.
The powers were set by simulation; benchmarks/defaults.py tests them on new draws.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..inputs import Array
from .fit import Lam, lam_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SAMPLES_PER_POWER = 6
EXTRA_SAMPLES = 20  # without them, no error on a dozen samples would be large enough to rule out a constant
FAIR_EVIDENCE = 0.05
SIMPLICITY_POWER = 0.4
# A fit whose own samples have under this share of the held-out error interpolates. That error then comes from the gaps
# between the samples, and hides what smoothing gains at them. So smooth for as long as it costs next to nothing.
INTERPOLATES = 0.1
NEXT_TO_NOTHING = 1.025
ROUNDING = 1e-14  # of the largest error. Errors that differ by less tie
TIE_BREAK = 1e-9  # above the rounding in two solves of one problem, and far below any real difference


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Validation:
    """What `cross_validate` has found.

    Attributes:
        best: The λ that fits use: `least`, or a larger one if the folds can hardly tell them apart.
        least, one_standard_error
        lams: Each λ that was tried, in decreasing order. With two components, each row is a pair.
        errors, standard_errors: For each λ, the mean loss on held-out samples, and the standard error of that mean.
        training_errors: For each λ, the mean loss on the samples that were fitted.

    Methods:
        plot: Draw the errors against λ, on `ax` or in a new figure.
    """

    lams: Array
    errors: Array
    standard_errors: Array
    training_errors: Array
    samples: int  # how many were held out, not counting copies
    robust_errors: Array  # what `best` goes by: the errors, as wild.py and series.py correct them
    is_ridge: bool = False  # both the loss and the penalty are squares

    @property
    def least(self) -> Lam:
        """The λ of the least error."""
        return self._lam(self.errors.argmin())

    @property
    def best(self) -> Lam:
        """The λ that fits use: the nearest to the average above, but never below the one with most evidence."""
        most_evident = self.untied_errors.argmin()
        if self.lams.ndim > 1:  # pairs have valleys far apart, whose average would mean nothing
            return self._lam(most_evident)
        merits = self.merits
        distances = np.abs(self._simplicity - np.average(self._simplicity, weights=merits))
        allowed = (merits > 0) & (self._simplicity >= self._simplicity[most_evident])
        row = np.where(allowed, distances, np.inf).argmin()
        if not self.is_ridge and self.training_errors[row] < INTERPOLATES * self.robust_errors[row]:
            row = min(row, np.argmax(self.robust_errors <= NEXT_TO_NOTHING * self.robust_errors.min()))
        return self._lam(row)

    @property
    def untied_errors(self) -> Array:
        """Several λ can give one fit, as when a component stays empty. The first of them gets the least error."""
        return self.robust_errors * (1 + TIE_BREAK * np.arange(len(self.lams)))

    @property
    def one_standard_error(self) -> Lam:
        """The largest λ whose error is within one standard error of the least. Its fit is simpler, and more biased."""
        least = self.errors.argmin()
        allowed = self.errors <= self.errors[least] + self.standard_errors[least]
        return self._lam(np.where(allowed, self._simplicity, -np.inf).argmax())

    @property
    def merits(self) -> Array:
        """The weights in the average above. The largest is 1, and a λ without fair evidence has 0."""
        errors = self.robust_errors + (ROUNDING * self.robust_errors.max() or 1.0)
        evidence = (errors.min() / errors) ** ((self.samples + EXTRA_SAMPLES) / SAMPLES_PER_POWER)
        preference = 1 if self.is_ridge else np.exp(SIMPLICITY_POWER * (self._simplicity - self._simplicity.max()))
        weights = np.where(evidence >= FAIR_EVIDENCE, evidence * preference, 0)
        return weights / weights.max()

    @property
    def _simplicity(self) -> Array:
        """log λ, or for a pair the mean of their logs."""
        return np.log(self.lams).reshape(len(self.lams), -1).mean(axis=1)

    def _lam(self, row: np.intp) -> Lam:
        return float(self.lams[row]) if self.lams.ndim == 1 else tuple(self.lams[row].tolist())

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.validation import plot_validation

        return plot_validation(self, ax)

    def __repr__(self) -> str:
        return f"Validation(best={lam_text(self.best)}, one_standard_error={lam_text(self.one_standard_error)})"
