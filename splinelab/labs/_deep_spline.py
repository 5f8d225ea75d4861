"""The lab of chapter 04: a network retrains under the slider."""

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from .. import datasets
from ..core import counted
from ..inputs import Array, as_labels
from ..inputs.tables import as_table, check_indexes
from ..plots.activations import activation_curves
from ..plots.labels import label_plane, relabel
from ..plots.maps import SIDES, feature_window, plot_classes
from ..plots.style import BLUE, ORANGE
from ._controls import Control, choice, log_slider, slider
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import lam_is

if TYPE_CHECKING:
    import torch

    from ..nn import NetworkFit, NetworkProblem

Labelled = tuple[Array, Array]  # points, and their labels

DATASETS: dict[str, Callable[..., datasets.Dataset]] = {
    "disc": datasets.disc,
    "moons": datasets.moons,
    "spirals": datasets.spirals,
}
EPOCHS = 150
PIXELS = 90  # to a side of the map


class TrainingPanels:
    """The probability map with some of the samples, and the training and test losses."""

    def __init__(
        self, screen: Screen, plane: Axes, decay: Axes, epochs: int, labels: tuple[str | None, str | None]
    ) -> None:
        self.screen = screen
        self.plane = plane
        self.labels = labels
        self.map = screen.moving(plane.imshow(np.zeros((2, 2)), SIDES, vmin=0, vmax=1, origin="lower", aspect="auto"))
        self.map.set_interpolation("bilinear")
        self.dots = [screen.moving(line) for line in plot_classes(np.zeros((300, 2)), np.zeros(300), plane).lines]
        plane.set_title("probability")
        plane.locator_params(nbins=4)
        decay.set(xlim=(0, epochs), ylim=(3e-3, 1), yscale="log", xlabel="epoch", title="loss")
        self.curves = (
            screen.line(decay, color=BLUE, label="training"),
            screen.line(decay, "--", color=ORANGE, label="test"),
        )
        decay.legend(loc="upper right", frameon=False)
        self.history: list[list[float]] = []

    def steps(self, problem: "NetworkProblem", test: Labelled | None, lam: float, seed: int) -> Iterator["NetworkFit"]:
        features = problem.features
        points = features.drawn(features.X)
        if problem.classes is None or len(problem.classes) != 2 or points.shape[1] != 2:
            raise ValueError("X must have 2 columns and y 2 different labels")
        self.grid, looks = feature_window(features, PIXELS)
        if not np.allclose(looks["extent"], self.map.get_extent(), rtol=0, atol=0.02 * np.ptp(points[:, 0])):
            self.screen.invalidate()
            self.plane.axis(looks["extent"])
            label_plane(self.plane, problem.names, features.axes)
            relabel(self.plane, *self.labels)
        self.map.set_extent(looks["extent"])
        for side, dots in enumerate(self.dots):
            dots.set_data(*points[problem.y == side][:150].T)
        self.history = []
        self.judged = test or (features.restore(features.X), problem.classes[problem.y])
        self.judged_in = "testing" if test else "training"
        sets = [(problem.inputs, problem.y)]
        if test:
            sets.append((problem.scaled(test[0]), test[1] == problem.classes[1]))
        for fit in problem.steps(lam, seed=seed):
            losses = [problem.losses(problem.outputs_for_scaled(fit.network, X), y).mean() for X, y in sets]
            self.history.append([fit.iterations, *losses])
            yield fit

    def draw(self, fit: "NetworkFit") -> str:
        self.map.set_data(fit(self.grid).reshape(PIXELS, PIXELS))
        epochs, *losses = np.transpose(self.history)
        for curve, loss in zip(self.curves, losses):
            curve.set_data(epochs, loss)
        X, y = self.judged
        right = f"{np.mean(fit.predict(X) == y):.1%} right in {self.judged_in}"
        return f"{describe_training(fit)} · {right}"


def describe_training(fit: "NetworkFit") -> str:
    """It names the weight decay too: with fixed activations, that is all that λ acts through."""
    from ..nn.measures import splines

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
) -> Lab["NetworkFit"]:
    """Training never proves that it has converged. It settles because its rate falls to 0."""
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
    )


def labelled_data(
    X: ArrayLike | None, y: ArrayLike | None, test: tuple[ArrayLike, ArrayLike] | None
) -> dict[str, tuple[Array, Array, Labelled | None]]:
    """Copies of the caller's data, or else the course's sets, each with a test set."""
    own = own_data(X, y, ("X", "y"))
    if own is None:
        return {name: (*make(1000)[:2], make(4000, seed=1)[:2]) for name, make in DATASETS.items()}
    return {"yours": (*_copied(*own), _copied(*test) if test else None)}


def _copied(points: ArrayLike, labels: ArrayLike) -> Labelled:
    classes, indices = as_labels("y", labels)
    table = as_table(points)  # it keeps its columns' names
    check_indexes(X=points, y=labels)
    return np.array(points) if table is None else table.copy(), classes[indices]


def deep_spline(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float = 1e-4,
    *,
    test: tuple[ArrayLike, ArrayLike] | None = None,
    device: "str | torch.device | None" = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab["NetworkFit"]:
    """nn.fit_network(X, y, lam, hidden=(width,), epochs=150) as it trains. `test` is a pair (X, y) to judge it on."""
    from ..devices import pick_device
    from ..nn import NetworkProblem

    sets = labelled_data(X, y, test)
    device = pick_device(device)
    controls = {
        "lam": log_slider("λ", 1e-6, 0.3, lam),
        "width": slider("neurons", 1, 12, 2, width=240),
        "activation": choice("activation", ("spline", "relu", "prelu"), "spline", width=170),
        "dataset": choice("data", tuple(sets), next(iter(sets))),
        "seed": slider("seed", 0, 19, 0, width=240),
    }
    screen = Screen(1, 1.15, 0.9)
    panels = TrainingPanels(screen, screen.axes[0], screen.axes[2], EPOCHS, (xlabel, ylabel))
    shapes = screen.axes[1]
    shapes.set(xlim=(-1.3, 1.3), ylim=(-1.1, 1.1), xlabel="x", ylabel="σ(x) / largest", title="activations and knots")
    curves = screen.line(shapes, color=BLUE, linewidth=1.2)
    knots = screen.line(shapes, "D", color=ORANGE, markersize=4)

    def steps(
        previous: "NetworkFit | None", lam: float, width: int, activation: str, dataset: str, seed: int
    ) -> Iterator["NetworkFit"]:
        X, y, test = sets[dataset]
        problem = NetworkProblem(X, y, hidden=(width,), activation=activation, epochs=EPOCHS, device=device)
        return panels.steps(problem, test, lam, seed)

    def draw(fit: "NetworkFit") -> str:
        x, values, bends = activation_curves(fit.network[1])
        values = values / np.abs(values).max(axis=1, keepdims=True).clip(1e-3)
        gap = np.full((len(values), 1), np.nan)
        curves.set_data(np.tile(np.append(x, np.nan), len(values)), np.hstack([values, gap]).ravel())
        knots.set_data(np.broadcast_to(x, values.shape)[bends], values[bends])
        return panels.draw(fit)

    return training_lab("deep_spline", controls, steps, screen, draw, device=device, blocking=blocking)
