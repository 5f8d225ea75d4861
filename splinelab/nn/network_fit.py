"""fit_network: from data to one trained and sparsified network, like the other fit_* functions."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, log_softmax, softmax
from tqdm import tqdm

from ..core.fit import Outcome, Result, counted
from ..core.folds import deal_folds
from ..inputs import Array, as_count, as_labels, as_number, as_vector, as_weights, check_lengths, weighted_samples
from ..inputs.positions import Features
from . import measures
from .training import Training

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RATE = 0.1  # Adam's, unless the caller gives one: inputs and targets are of size 1, and the networks are small
LAM_PER_MU = 10  # the default weight decay follows λ, or the weights could grow to make up for flatter splines
CANDIDATE_LAMS = 10.0 ** np.arange(-2, -8, -1)  # from nearly straight splines to nearly unpenalised ones
ACCURACY_GIVEN_UP = 0.003  # for fewer knots: three samples in a thousand
ERROR_GIVEN_UP = 0.05  # or, in regression, this fraction of the squared error
CHUNK = 8192  # points go through a network this many at a time, to bound the memory


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class NetworkFit(Result):
    """Training is not convex, so nothing proves it optimal and `converged` is always False."""

    network: torch.nn.Sequential  # on the CPU; it takes problem.scaled(X)
    problem: "NetworkProblem"

    @property
    def lam(self) -> float:
        return cast(float, self.solution.lam)  # never a pair

    @property
    def samples(self) -> tuple[Array, Array]:
        return self.problem.features.X, self.problem.y

    def __call__(self, X: ArrayLike) -> Array:
        """Predicted values, or for classes the probability of the second (of each, if there are more than two)."""
        outputs = self.problem.outputs(self.network, X)
        if self.problem.classes is None:
            return self.problem.level + self.problem.spread * outputs
        return expit(outputs) if len(self.problem.classes) == 2 else softmax(outputs, axis=-1)

    def predict(self, X: ArrayLike) -> Array:
        """Labels, or for regression the same as calling the fit."""
        values = self(X)
        classes = self.problem.classes
        if classes is None:
            return values
        if len(classes) == 2:
            return classes[np.where(values > 0.5, 1, 0)]
        return classes[values.argmax(axis=-1)]

    @property
    def complexity(self) -> str:
        return counted(measures.count_parameters(self.network), "parameter")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots.maps import plot_model

        return plot_model(self, self._score(), self.problem.features, self.problem.classes, ax)

    def _score(self) -> Callable[[Array], Array] | None:
        """The one number to draw. For two classes it runs from −1 to 1, and for more there is none."""
        if self.problem.classes is None:
            return self
        if len(self.problem.classes) == 2:
            return lambda X: 2 * self(X) - 1
        return None

    def __repr__(self) -> str:
        return super().__repr__().replace("not converged", counted(self.iterations, "epoch"))


class NetworkProblem:
    """The network sees each input mapped to [−1, 1], and for regression y with mean 0 and variance 1."""

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        task: str | None = None,
        weights: ArrayLike | None = None,
        starts: int = 8,
        mu: float | None = None,
        **options: Any,
    ) -> None:
        weights, X, y = weighted_samples(weights, X=X, y=y)
        self.features = Features(X)
        self.starts = as_count("starts", starts, 1)
        self.mu = None if mu is None else as_number("mu", mu)
        classes, indices = as_labels("y", y)
        if task is None:
            task = "classification" if len(classes) == 2 or classes.dtype.kind not in "iuf" else "regression"
        self.classes = classes if task == "classification" else None
        self.options = {"task": task, "rate": RATE, **options}
        self.y = as_vector("y", y) if self.classes is None else indices
        check_lengths(X=self.features.X, y=self.y)
        if self.classes is not None and len(classes) < 2:
            raise ValueError("y must hold at least 2 classes, got 1")
        self.weights = as_weights(weights, len(self.y))

        self.level = float(self.y.mean()) if self.classes is None else 0.0
        self.spread = float(self.y.std()) if self.classes is None else 1.0
        self.targets = (self.y - self.level) / (self.spread or 1.0)

        low = self.features.X.min(axis=0)
        high = self.features.X.max(axis=0)
        self.centre = (low + high) / 2
        self.reach = np.where(high > low, high - low, 2) / 2
        self.inputs = (self.features.X - self.centre) / self.reach

    def scaled(self, X: ArrayLike) -> Array:
        return (self.features(X) - self.centre) / self.reach

    @torch.no_grad()
    def outputs(self, network: torch.nn.Module, X: ArrayLike | None = None) -> Array:
        """The network's raw output at X, or at the samples."""
        inputs = self.inputs if X is None else self.scaled(X)
        rows = torch.tensor(inputs.reshape(-1, inputs.shape[-1]), dtype=torch.float32)
        outputs = torch.cat([network(chunk) for chunk in rows.split(CHUNK)]).double().squeeze(1).numpy()
        return outputs.reshape((*inputs.shape[:-1], *outputs.shape[1:]))

    def losses(self, outputs: Array, targets: Array) -> Array:
        if self.classes is None:
            return (outputs - targets) ** 2
        if len(self.classes) == 2:
            return -log_expit(outputs * (2 * targets - 1))
        return -np.sum(log_softmax(outputs, axis=-1) * np.eye(len(self.classes))[targets.astype(int)], axis=-1)

    def weight_decay(self, lam: float | Array) -> float | Array:
        return lam / LAM_PER_MU if self.mu is None else self.mu

    def _training(self, lam: float | Array, seeds: Array, weights: Array) -> Training:
        mu = self.weight_decay(lam)
        # Sorted, so that the order of the samples does not decide the batches.
        order = np.lexsort([self.targets, *self.inputs.T])
        X = self.inputs[order]
        y = self.targets[order]
        return Training(X, y, lam, mu=mu, seed=seeds, weights=weights[order], **self.options)

    def steps(self, lam: float, *, seed: int = 0, sparsify: bool = True, every: int = 3) -> Iterator[NetworkFit]:
        """Every few epochs, yield the start with the lowest objective; at the end, that one sparsified."""
        lam = as_number("lam", lam)
        seeds = as_count("seed", seed, 0) * self.starts + np.arange(self.starts)
        training = self._training(lam, seeds, self.weights)
        for epoch in training:
            if (epoch - 1) % every == 0 or epoch == training.epochs:
                objectives = training.objective()
                if np.isnan(objectives).all():
                    raise ValueError("rate is too large: training has diverged")
                best = int(np.nanargmin(objectives))
                outcome = Outcome(
                    lam=lam, objective=float(objectives[best]), converged=False, gap=1, iterations=epoch, method="Adam"
                )
                fit = NetworkFit(solution=outcome, network=training.network(best), problem=self)
                yield fit
        if sparsify and measures.splines(fit.network):
            network = self._sparsified(fit.network)
            training.load(best, network)
            outcome = replace(outcome, objective=float(training.objective()[best]), method="Adam, sparsified")
            yield NetworkFit(solution=outcome, network=network, problem=self)

    def _sparsified(self, network: torch.nn.Sequential) -> torch.nn.Sequential:
        """With as few knots as a small loss of training accuracy, or rise in the squared error, can buy."""

        def score(trial: torch.nn.Module) -> float:
            outputs = self.outputs(trial)
            if self.classes is None:
                return -np.average(self.losses(outputs, self.targets), weights=self.weights)
            predicted = outputs > 0 if outputs.ndim == 1 else outputs.argmax(1)
            return np.average(predicted == self.y, weights=self.weights)

        max_drop = -ERROR_GIVEN_UP * score(network) if self.classes is None else ACCURACY_GIVEN_UP
        sparse, _ = measures.sparsify(network, score, max_drop)
        return sparse

    def choose_lam(self, seed: int = 0) -> float:
        """Train for six λ at once on four fifths of the samples, and judge on the rest."""
        lams = np.repeat(CANDIDATE_LAMS, self.starts)
        seeds = np.tile(np.arange(self.starts), len(CANDIDATE_LAMS))
        folds = deal_folds(self.inputs, self.targets, self.weights, seed)
        held_out = np.isin(np.arange(len(self.y)), folds[1])  # the first fold could be the only sample
        training = self._training(lams, seeds, np.where(held_out, 0, self.weights)).run()
        errors = self.losses(training.outputs(self.inputs), self.targets) @ np.where(held_out, self.weights, 0)
        best_start = training.objective().reshape(-1, self.starts).argmin(axis=1)
        best = np.arange(0, len(lams), self.starts) + best_start  # one network for each λ
        return float(lams[best[errors[best].argmin()]])

    def solve(self, lam: float | None = None, *, seed: int = 0, sparsify: bool = True) -> NetworkFit:
        fits = self.steps(self.choose_lam(seed) if lam is None else lam, seed=seed, sparsify=sparsify, every=25)
        return deque(tqdm(fits, "training", delay=5, leave=False), maxlen=1).pop()


def fit_network(
    X: ArrayLike, y: ArrayLike, lam: float | None = None, *, seed: int = 0, sparsify: bool = True, **options: Any
) -> NetworkFit:
    """Minimise mean loss + mu·Σ‖W‖² + lam·Σ TV2(σ) from several `starts`, and keep the lowest objective.

    Two distinct labels, or labels that are not numbers, make it classification, unless `task` says otherwise.
    `mu` defaults to lam/10. With no `lam`, held-out samples choose it. Other options are those of Training.
    """
    return NetworkProblem(X, y, **options).solve(lam, seed=seed, sparsify=sparsify)
