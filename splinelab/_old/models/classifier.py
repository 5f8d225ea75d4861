"""What logistic regression and the support vector machine share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...inputs import Array, as_labels, as_weights, check_lengths
from ...inputs.positions import Features
from .problem import F, Problem
from .trend import Undetermined


class Classifier:
    """For a fit whose value is positive on the second of its two `classes`."""

    classes: Array
    features: Features

    def __call__(self, X: ArrayLike) -> Array:
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> Array:
        return self.classes[(self(X) > 0).astype(int)]

    def plot(self, ax: Any = None) -> Any:
        from ...plots.maps import plot_model

        return plot_model(self, self, self.features, self.classes, ax)


class ClassifierProblem(Problem[F]):
    """y is −1 for the first label in sorted order, and +1 for the second."""

    def __init__(self, X: ArrayLike, y: ArrayLike, intercept: bool, weights: ArrayLike | None) -> None:
        self.features, self.intercept = Features(X), intercept
        self.classes, indices = as_labels("y", y)
        check_lengths(X=self.features.X, y=indices)
        if len(self.classes) != 2:
            raise ValueError(f"y must hold exactly 2 different labels, got {len(self.classes)}")
        self.y = 2.0 * indices - 1
        self._prepare(as_weights(weights, len(self.y)))

    def _prepare(self, weights: Array) -> None:
        if np.ptp(self.y[weights > 0]) == 0:
            raise Undetermined("weights must leave samples of both classes")
        self.weights = weights

    def sites(self) -> Array:
        return self.features.X
