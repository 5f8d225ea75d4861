"""The lab of chapter 04: a network retrains under the slider."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import datasets
from ..core import counted
from ..inputs import as_labels
from ..plots.maps import SIDES, activation_curves, plot_classes, window
from ..plots.style import BLUE, ORANGE
from ._controls import choice, log_slider, slider
from ._engine import Lab
from ._own_data import given
from ._screen import Screen
from ._status import lam_is

DATASETS: dict[str, Any] = {"disc": datasets.disc, "moons": datasets.moons, "spirals": datasets.spirals}
EPOCHS = 150


class TrainingPanels:
    """The probability map with some of the samples, and the training and test losses."""

    def __init__(self, screen: Screen, plane: Any, decay: Any, epochs: int) -> None:
        self.screen, self.plane, self.problem = screen, plane, None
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

    def steps(self, problem: Any, test: Any, lam: float, seed: int) -> Iterator[Any]:
        points = problem.features.X
        if problem.classes is None or len(problem.classes) != 2 or points.shape[1] != 2:
            raise ValueError("X must have 2 columns and y 2 different labels")
        self.grid, looks = window(points, 90)
        if not np.allclose(looks["extent"], self.map.get_extent(), rtol=0, atol=0.02 * np.ptp(points[:, 0])):
            self.screen.invalidate()
            self.plane.axis(looks["extent"])
        self.map.set_extent(looks["extent"])
        for side, dots in enumerate(self.dots):
            dots.set_data(*points[problem.y == side][:150].T)
        self.history, self.test = [], test
        for fit in problem.steps(lam, seed=seed):
            sets = [(None, problem.y)] + ([(test[0], test[1] == problem.classes[1])] if test else [])
            self.history.append(
                [fit.iterations] + [problem.losses(problem.outputs(fit.network, X), y).mean() for X, y in sets]
            )
            yield fit

    def draw(self, fit: Any) -> str:
        self.map.set_data(fit(self.grid))
        epochs, *losses = np.transpose(self.history)
        for curve, loss in zip(self.curves, losses):
            curve.set_data(epochs, loss)
        X, y = self.test or (fit.samples[0], fit.problem.classes[fit.samples[1]])
        right = f"{np.mean(fit.predict(X) == y):.1%} right in {'testing' if self.test else 'training'}"
        return f"{describe_training(fit)} · {right}"


def describe_training(fit: Any) -> str:
    """It names the weight decay too: with fixed activations, that is all that λ acts through."""
    from ..nn.measures import splines

    strength = f"{lam_is(fit.lam)}, μ = {fit.problem.weight_decay(fit.lam):g}"
    progress = f"epoch {fit.iterations}{fit.method.removeprefix('Adam')}"
    size = fit.complexity
    if layers := splines(fit.network):
        size = f"{counted(sum(layer.num_knots() for layer in layers), 'knot')}, {size}"
    return f"{strength} · {progress} · objective {fit.objective:.4g} · {size}"


def training_lab(name: str, *parts: Any, device: Any, blocking: bool) -> Lab:
    """Training never proves that it has converged. It settles because its rate falls to 0."""
    return Lab(name, *parts, ending=lambda fit: "settled", playback=True, blocking=blocking, device=str(device))


def labelled_data(X: Any, y: Any, test: Any) -> dict[str, tuple[Any, Any, Any]]:
    """Copies of the caller's data, or else the course's sets, each with a test set."""
    if not given(X=X, y=y):
        return {name: (*make(1000)[:2], make(4000, seed=1)[:2]) for name, make in DATASETS.items()}
    pairs = [(np.array(points), np.take(*as_labels("y", labels))) for points, labels in [(X, y), test or (X, y)]]
    return {"yours": (*pairs[0], pairs[1] if test else None)}


def deep_spline(
    X: Any = None, y: Any = None, lam: float = 1e-4, *, test: Any = None, device: Any = None, blocking: bool = False
) -> Lab:
    """nn.fit_network(X, y, lam, hidden=(width,), …) as it trains. `test` is a second pair (X, y) to judge it on."""
    from ..devices import pick_device
    from ..nn import NetworkProblem

    sets, device = labelled_data(X, y, test), pick_device(device)
    controls = {
        "lam": log_slider("λ", 1e-6, 0.3, lam),
        "width": slider("neurons", 1, 12, 2, width=240),
        "activation": choice("activation", ("spline", "relu", "prelu"), "spline", width=170),
        "dataset": choice("data", tuple(sets), next(iter(sets))),
        "seed": slider("seed", 0, 19, 0, width=240),
    }
    screen = Screen(1, 1.15, 0.9)
    panels, shapes = TrainingPanels(screen, screen.axes[0], screen.axes[2], EPOCHS), screen.axes[1]
    shapes.set(xlim=(-1.3, 1.3), ylim=(-1.1, 1.1), xlabel="x", ylabel="σ(x) / largest", title="activations and knots")
    curves = screen.line(shapes, color=BLUE, linewidth=1.2)
    knots = screen.line(shapes, "D", color=ORANGE, markersize=4)

    def steps(previous: Any, lam: float, width: int, activation: str, dataset: str, seed: int) -> Iterator[Any]:
        X, y, test = sets[dataset]
        problem = NetworkProblem(X, y, hidden=(width,), activation=activation, epochs=EPOCHS, device=device)
        return panels.steps(problem, test, lam, seed)

    def draw(fit: Any) -> str:
        x, values, bends = activation_curves(fit.network[1])
        values = values / np.abs(values).max(axis=1, keepdims=True).clip(1e-3)
        gap = np.full((len(values), 1), np.nan)
        curves.set_data(np.tile(np.append(x, np.nan), len(values)), np.hstack([values, gap]).ravel())
        knots.set_data(np.broadcast_to(x, values.shape)[bends], values[bends])
        return panels.draw(fit)

    return training_lab("deep_spline", controls, steps, screen, draw, device=device, blocking=blocking)
