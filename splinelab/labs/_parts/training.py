"""What the labs that train a network share: its data, which can be painted as it trains, and its losses."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from ... import datasets
from ...core import counted
from ...inputs import Array, as_labels
from ...inputs.tables import as_table, check_indexes
from ...plots.maps import SIDES
from ...plots.style import BLUE, ORANGE
from .._engine.controls import Control
from .._engine.lab import Lab
from .._engine.screen import Screen
from .._engine.status import lam_is
from .class_map import ClassMap
from .labelled import LabelledPoints
from .own_data import own_data

if TYPE_CHECKING:
    import torch

    from ...nn import NetworkFit

Test = tuple[Array, Array]  # points, and their labels
Sets = dict[str, tuple[LabelledPoints, Test | None]]

DATASETS: dict[str, Callable[..., datasets.Dataset]] = {
    "disc": datasets.disc,
    "moons": datasets.moons,
    "spirals": datasets.spirals,
}
EPOCHS = 150
SMALLEST_LOSS = 1e-9  # it stands for 0 on a logarithmic axis


def labelled_data(X: ArrayLike | None, y: ArrayLike | None, test: tuple[ArrayLike, ArrayLike] | None) -> Sets:
    """Copies of the caller's data, or else the course's sets, each with a test set."""
    own = own_data(X, y, ("X", "y"))
    if own is None:
        return {name: (LabelledPoints(*make(1000)[:2]), make(4000, seed=1)[:2]) for name, make in DATASETS.items()}
    return {"yours": (LabelledPoints(*own), _copied(*test) if test else None)}


def _copied(points: ArrayLike, labels: ArrayLike) -> Test:
    classes, indices = as_labels("y", labels)
    table = as_table(points)  # it keeps its columns' names
    check_indexes(X=points, y=labels)
    return np.array(points) if table is None else table.copy(), classes[indices]


class TrainingPanels:
    """The samples over the map of probability, and the training and test losses.

    A lab lists `map.tool` among its tools, and passes on `map.touch` and `reset`.
    """

    def __init__(
        self, screen: Screen, plane: Axes, decay: Axes, sets: Sets, labels: tuple[str | None, str | None]
    ) -> None:
        self._sets = sets
        first, self._test = next(iter(sets.values()))
        self.map = ClassMap(screen, plane, first, SIDES, labels)
        plane.set_box_aspect(1)  # so that a disc is round at any width
        if len(sets) > 1:  # the course's have no units, and new ticks for each would take a tenth of a second
            plane.set(xticks=[], yticks=[])
        screen.legend(plane)
        decay.set(xlim=(0, EPOCHS), ylim=(3e-3, 2), yscale="log", xlabel="epoch", ylabel="loss")
        self._curves = [screen.line(decay, color=BLUE, label="training")]
        if self._test:
            self._curves.append(screen.line(decay, "--", color=ORANGE, label="test"))
        screen.legend(decay)
        screen.elastic(decay)
        self._run: Iterator[NetworkFit] = iter(())
        self._settings: object = None  # of that run,
        self._edits = 0  # and how often its points had been changed
        self._history: list[list[float]] = []
        self._right = 0.0

    def reset(self) -> None:
        self.map.points.reset()

    def steps(
        self, previous: "NetworkFit | None", dataset: str, lam: float, seed: int = 0, **options: Any
    ) -> Iterator["NetworkFit"]:
        """New settings train from scratch. After a change to the points alone, `previous` goes on training."""
        from ...nn import NetworkProblem

        points, self._test = self._sets[dataset]
        settings = dataset, lam, seed, options
        start = previous if settings == self._settings else None
        if start is None or points.edits < self._edits:
            self.map.use(points)
            problem = NetworkProblem(points.X, points.y, epochs=EPOCHS, **options)
            self._run = self._recorded(problem.steps(lam, seed=seed))
        elif points.edits > self._edits:
            problem = start.problem.relabelled(points.X, points.y)
            self._run = self._recorded(problem.steps(lam, start, seed=seed))
        else:  # only the brush has moved
            return chain([start], self._run)
        self._settings = settings
        self._edits = points.edits
        return chain(self._run)  # unlike the run itself, a chain is not closed when the engine lets go of it

    def _recorded(self, fits: Iterator["NetworkFit"]) -> Iterator["NetworkFit"]:
        self._history = []
        latest = None
        for fit in fits:
            if fit is not latest:
                self._record(fit)
            latest = fit
            yield fit

    def _record(self, fit: "NetworkFit") -> None:
        problem = fit.problem
        sets = [(problem.inputs, problem.y)]
        if self._test:
            sets.append((problem.scaled(self._test[0]), self._test[1] == self.map.points.classes[1]))
        judged = [(problem.outputs_for_scaled(fit.network, X), y) for X, y in sets]
        self._history.append([fit.iterations, *(problem.losses(outputs, y).mean() for outputs, y in judged)])
        outputs, y = judged[-1]
        self._right = np.mean((outputs > 0) == y)

    def draw(self, fit: "NetworkFit") -> str:
        self.map.draw(fit(self.map.grid))
        epochs, *losses = np.transpose(self._history)
        for curve, loss in zip(self._curves, losses):
            curve.set_data(epochs, loss.clip(SMALLEST_LOSS))
        return f"{describe_training(fit)} · {self._right:.1%} right in {'testing' if self._test else 'training'}"


def describe_training(fit: "NetworkFit") -> str:
    """It names the weight decay too: with fixed activations, that is all that λ acts through."""
    from ...nn.measures import splines

    strength = f"{lam_is(fit.lam)}, μ = {fit.problem.weight_decay(fit.lam):g}"
    progress = f"epoch {fit.iterations}{fit.method.removeprefix('Adam')}"
    size = fit.complexity
    if layers := splines(fit.network):
        size = f"{counted(sum(layer.num_knots() for layer in layers), 'knot')}, {size}"
    return f"{strength} · {progress} · objective {fit.objective:.4g} · {size}"


def training_lab(
    name: str,
    controls: Mapping[str, Control],
    steps: Callable[..., Iterator["NetworkFit"]],
    screen: Screen,
    draw: Callable[["NetworkFit"], str],
    *,
    device: "torch.device",
    blocking: bool,
    **options: Any,
) -> Lab["NetworkFit"]:
    """Training never proves that it has converged. It settles because its rate falls to 0. `options` go to Lab."""
    return Lab(
        name,
        controls,
        steps,
        screen,
        draw,
        ending=lambda fit: "settled",
        playback=True,
        blocking=blocking,
        device=str(device),
        **options,
    )
