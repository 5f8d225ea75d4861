"""What logistic regression and the support vector machine share: two labels, which stand for y = −1 and y = +1."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..inputs import Array, as_labels
from ..solvers.unpenalised import Undetermined
from .kernel_machine import F, KernelFit, KernelProblem

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def as_signs(labels: ArrayLike) -> tuple[Array, Array]:
    """The two classes in their order, and y: −1 for the first class and +1 for the second."""
    classes, indices = as_labels("y", labels)
    if len(classes) != 2:
        raise ValueError(f"y must hold exactly 2 different labels, got {len(classes)}")
    return classes, 2.0 * indices - 1


class ClassifierProblem(KernelProblem[F]):
    classes: Array

    def _weigh(self, weights: Array) -> None:
        if np.ptp(self.y[weights > 0]) == 0:
            raise Undetermined("weights must leave samples of both classes")
        super()._weigh(weights)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ClassifierFit(KernelFit):
    """Its value is positive on the second of its two `classes`."""

    classes: Array

    def predict(self, X: ArrayLike) -> Array:
        return self.classes[np.where(self(X) > 0, 1, 0)]

    @property
    def samples(self) -> tuple[Array, Array]:
        """X, and which samples are in the second class."""
        return self.features.X, self.y > 0

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.maps import plot_model

        return plot_model(self, self, self.features, self.classes, ax)
