"""Train many small networks as one batch, with Adam."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from ..devices import pick_device, replayable
from ..inputs import Array, as_count, as_floats, as_number, check_choice
from .networks import Stack, network

BETA1, BETA2 = 0.9, 0.999
SCHEDULES = {  # the factor on the rate, once a given fraction of the epochs is done
    "cosine": lambda done: (1 + np.cos(np.pi * done)) / 2,
    "steps": lambda done: 0.1 ** ((done >= 0.7) + (done >= 0.9)),  # the thesis's: epochs 175 and 225 of 250
}


class Training:
    """Minimise mean loss + mu·Σ‖W‖² + lam·Σ norm(σ) for E networks side by side.

    X is (M, D) or (E, M, D), and y and weights are (M,) or (E, M). Each of lam, mu, rate and seed is one number or
    E of them. For "classification" y holds 0, 1, … and the loss is the cross-entropy; for "regression" it is the
    squared error. Iterate to train epoch by epoch, or call `run`. Further arguments go to DeepSpline.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike,
        lam: ArrayLike = 0.0,
        *,
        mu: ArrayLike = 0.0,
        seed: ArrayLike = 0,
        hidden: Sequence[int] = (2,),
        activation: str = "spline",
        task: str = "classification",
        norm: str = "tv2",
        epochs: int = 150,
        batch_size: int = 250,
        rate: ArrayLike = 0.05,
        schedule: str = "cosine",
        weights: ArrayLike | None = None,
        device: str | torch.device | None = None,
        **spline: Any,
    ) -> None:
        check_choice("task", task, ("classification", "regression"))
        check_choice("norm", norm, ("tv2", "bv2"))
        check_choice("schedule", schedule, SCHEDULES)
        self.task, self.schedule, self.device = task, SCHEDULES[schedule], pick_device(device)
        self.epochs, self.steps_taken, self._cancelled = as_count("epochs", epochs, 1), 0, False
        table = _table(X, y, weights)
        settings = _settings(len(table), lam=lam, mu=mu, rate=rate, seed=seed)
        self.lam, self.mu, self._rate = torch.tensor(settings[:3], dtype=torch.float32, device=self.device)
        self.count, (rows, samples) = settings.shape[1], table.shape[1:]

        classes = _classes(table[:, -2]) if task == "classification" else 1
        sizes = rows - 2, *np.atleast_1d(hidden).tolist(), classes if classes > 2 else 1
        seeds, self._seed_of = np.unique(settings[3], return_inverse=True)
        starts = [network(sizes, activation, each, **spline) for each in seeds.tolist()]
        self._stack = Stack([starts[k] for k in self._seed_of], norm, self.device)
        self._seeds, self._widest = seeds.astype(int).tolist(), max(sizes)

        # Pad to equal batches with samples of weight 0.
        self.batches = -(-samples // as_count("batch_size", batch_size, 1))
        size = -(-samples // self.batches)
        table = np.pad(table, [(0, 0), (0, 0), (0, self.batches * size - samples)])
        self._table = torch.tensor(table, dtype=torch.float32, device=self.device).expand(self.count, -1, -1)
        self._batch = self._table[..., :size].clone(memory_format=torch.contiguous_format)
        self._rate = self._rate[:, None]
        self._step_size = torch.zeros_like(self._rate)
        self._moments = torch.zeros((2, *self.parameters.shape), device=self.device)
        self._decay = self.mu[:, None] * self._stack.is_weight

    @property
    def parameters(self) -> Tensor:
        """One row for each network."""
        return self._stack.parameters

    @property
    def epoch(self) -> int:
        """How many are done."""
        return self.steps_taken // self.batches

    def _mean_loss(self, table: Tensor) -> tuple[Tensor, Tensor | float]:
        outputs, penalty = self._stack(table[:, :-2])
        targets = table[:, -2]
        if self.task == "regression":
            losses = (outputs.squeeze(1) - targets).square()
        elif outputs.shape[1] == 1:
            losses = functional.binary_cross_entropy_with_logits(outputs.squeeze(1), targets, reduction="none")
        else:
            losses = functional.cross_entropy(outputs, targets.long(), reduction="none")
        return (losses * table[:, -1]).sum(1), penalty

    @torch.enable_grad()
    def _adam_step(self) -> None:
        """The networks share no parameter, so the gradient of the sum trains each as if it were alone."""
        loss, penalty = self._mean_loss(self._batch)
        (gradient,) = torch.autograd.grad((self.batches * loss + self.lam * penalty).sum(), self.parameters)
        with torch.no_grad():
            mean, square = self._moments
            gradient.addcmul_(self._decay, self.parameters, value=2)
            mean.lerp_(gradient, 1 - BETA1)
            square.lerp_(gradient.square(), 1 - BETA2)
            self.parameters.addcdiv_(mean * self._step_size, square.sqrt().add_(1e-9))

    def __iter__(self) -> Iterator[int]:
        """Train, yielding the number of epochs done after each. A new loop carries on where the last one stopped."""
        step, self._cancelled = replayable(self._adam_step, self.device), False
        while self.epoch < self.epochs and not self._cancelled:
            length = self._table.shape[2]
            orders = np.array([np.random.default_rng([seed, self.epoch]).permutation(length) for seed in self._seeds])
            order = torch.as_tensor(orders[self._seed_of], device=self.device)
            shuffled = self._table.gather(2, order[:, None].expand_as(self._table))
            factor = self.schedule(self.epoch / self.epochs)
            for batch in shuffled.chunk(self.batches, dim=2)[self.steps_taken % self.batches :]:
                count = self.steps_taken + 1
                unbiased = (1 - BETA2**count) ** 0.5 / (1 - BETA1**count)
                torch.mul(self._rate, -factor * unbiased, out=self._step_size)
                self._batch.copy_(batch)
                step()
                self.steps_taken = count
            yield self.epoch

    def run(self, progress: bool = True) -> Self:
        """Train to the end. After an interrupt or `cancel`, the networks are usable and `run` carries on."""
        for _ in tqdm(self, "training", self.epochs, initial=self.epoch, delay=5, leave=False, disable=not progress):
            pass
        return self

    def cancel(self) -> None:
        """Stop at the end of this epoch."""
        self._cancelled = True

    @torch.no_grad()
    def objective(self) -> Array:
        """Of each network, on all its training data."""
        loss, penalty = self._mean_loss(self._table)
        return (loss + self.lam * penalty + (self._decay * self.parameters.square()).sum(1)).double().cpu().numpy()

    @torch.no_grad()
    def outputs(self, X: ArrayLike) -> Array:
        """Of each network: shape (E, M), or (E, M, classes) for more than two classes. Classifiers give logits."""
        inputs = as_floats("X", X)
        if inputs.ndim not in (2, 3) or inputs.shape[-1] != self._table.shape[1] - 2:
            raise ValueError(
                f"X must have {self._table.shape[1] - 2} columns, as in training, got shape {inputs.shape}"
            )
        columns = torch.as_tensor(inputs).to(self.parameters).mT.expand(self.count, -1, -1)
        chunks = columns.split(max(2**20 // (self.count * self._widest), 32), dim=2)  # to bound the memory
        return torch.cat([self._stack(chunk)[0] for chunk in chunks], dim=2).mT.squeeze(2).cpu().numpy()

    def accuracy(self, X: ArrayLike, y: ArrayLike) -> Array:
        logits = self.outputs(X)
        return np.mean((logits > 0 if logits.ndim == 2 else logits.argmax(2)) == as_floats("y", y), axis=1)

    def network(self, index: int = 0) -> torch.nn.Sequential:
        """A copy of one network, as an ordinary module on the CPU."""
        return self._stack.network(self.parameters[index])

    @torch.no_grad()
    def load(self, index: int, module: torch.nn.Module) -> None:
        """The reverse of `network`: put a module of the same shape in that place."""
        self.parameters[index] = torch.nn.utils.parameters_to_vector(module.parameters())


def _table(X: ArrayLike, y: ArrayLike, weights: ArrayLike | None) -> Array:
    """Shape (datasets, D + 2, M): the inputs, the targets, and weights that add up to 1."""
    inputs, targets = as_floats("X", X), as_floats("y", y)
    if inputs.ndim not in (2, 3) or not inputs.size:
        raise ValueError(f"X must have shape (M, D) or (E, M, D), got {inputs.shape}")
    shares = np.ones(inputs.shape[-2]) if weights is None else as_floats("weights", weights)
    for name, array in ("y", targets), ("weights", shares):
        if array.ndim not in (1, 2) or array.shape[-1] != inputs.shape[-2]:
            raise ValueError(
                f"{name} must have one entry for each of X's {inputs.shape[-2]} samples, got {array.shape}"
            )
    if shares.min() < 0 or not shares.any(axis=-1).all():
        raise ValueError("weights must be at least 0 and not all 0")
    rows = *np.moveaxis(inputs, -1, 0), targets, shares / shares.sum(axis=-1, keepdims=True)
    return np.stack(np.broadcast_arrays(*map(np.atleast_2d, rows)), axis=1)


def _settings(datasets: int, **settings: ArrayLike) -> Array:
    """One row for each setting, and one column for each network."""
    rows = {name: as_floats(name, value).ravel() for name, value in settings.items()}
    count = max(datasets, *map(len, rows.values()))
    for name, row in {"X": np.ones(datasets), **rows}.items():
        if len(row) not in (1, count):
            raise ValueError(f"{name} must be given once, or for each of the {count} networks, got {len(row)}")
        as_number(name, row.min())
    return np.array([np.broadcast_to(row, count) for row in rows.values()])


def _classes(labels: Array) -> int:
    if labels.min() < 0 or np.any(labels % 1):
        raise ValueError("y must hold the classes 0, 1, …; for other values pass task='regression'")
    return int(labels.max()) + 1
