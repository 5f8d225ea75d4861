"""The labs of chapter 02: classifiers and kernel regression."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .. import datasets
from ..inputs import as_number
from ..models import KernelFit, KernelRidgeProblem, LogisticProblem, SVMProblem, fit_kernel_ridge
from ..models.classifier import ClassifierFit
from ..plots.curves import frame_samples
from ..plots.labels import label_graph, label_plane, relabel
from ..plots.maps import BANDS, feature_window, plot_classes
from ..plots.style import BLUE, GREY, ORANGE, padded, segments
from ._controls import choice, log_slider, rounded
from ._engine import Lab
from ._own_data import own_data
from ._screen import Screen
from ._status import describe, exactly

MODELS = "logistic", "linear SVM", "kernel SVM"
PIXELS = 64  # to a side of the map


def classifier(
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float = 1.0,
    *,
    model: str = "kernel SVM",
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[ClassifierFit]:
    """Logistic regression and support vector machines, for X with two columns and any two labels.

    On your data the kernel starts as fit_svm would choose it. If each column has a width, the slider sets the narrower.
    """
    own = own_data(X, y, ("X", "y"))
    first = SVMProblem(*(own or datasets.moons()[:2]))
    features, signs, (low, high) = first.features, first.y, first.lam_range
    if features.X.shape[1] != 2:
        raise ValueError(f"X must have 2 columns, got {features.X.shape[1]}")
    samples = features.restore(features.X)
    points = features.drawn(features.X)
    labels = first.classes[np.where(signs > 0, 1, 0)]
    logistic = LogisticProblem(samples, labels)
    start = SVMProblem(samples, labels, kernel="gaussian").tuned().kernel if own else first.kernel
    controls = {
        "lam": log_slider("λ", min(low, 1e-3), max(high, 100), lam, width=320),
        "width": log_slider("kernel width", start.width / 10, start.width * 10, rounded(start.width, 1), width=320),
        "model": choice("model", MODELS, model, width=165),
    }
    screen, (grid, looks) = Screen(1.3, 1), feature_window(features, PIXELS)
    plane, losses = screen.axes
    scores = screen.moving(plane.imshow(np.zeros((2, 2)), **looks, **BANDS))
    for line in plot_classes(points, signs > 0, plane, first.classes).lines:
        screen.moving(line)
    label_plane(plane, first.names, features.axes)
    relabel(plane, xlabel, ylabel)
    rings = screen.line(plane, "o", color="black", fillstyle="none", markersize=8, label="support vector")
    plane.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=3, frameon=False)
    losses.set(xlim=(-3, 5), ylim=(-0.2, 4), xlabel="margin y·f(x)", ylabel="loss", title="what each sample pays")
    losses.axvline(0, color=GREY, linewidth=0.8)
    paid = screen.line(losses, "o", color="black", markersize=4, alpha=0.5)

    def steps(previous: ClassifierFit | None, lam: float, width: float, model: str) -> Iterator[ClassifierFit]:
        if model == "logistic":
            return logistic.steps(lam)
        if model == "linear SVM":
            return first.steps(lam)
        return SVMProblem(samples, labels, kernel="gaussian", width=start.widths / start.width * width).steps(lam)

    def draw(fit: ClassifierFit) -> str:
        margins, support = signs * fit.fitted, getattr(fit, "support", None)
        scores.set_data(fit(grid).reshape(PIXELS, PIXELS))
        rings.set_data(*points[[] if support is None else support].T)
        paid.set_data(margins, np.logaddexp(0, -margins) if support is None else np.maximum(1 - margins, 0))
        return f"{describe(fit)} · {np.mean(margins > 0):.0%} right in training"

    def idle(model: str, **others: float) -> list[str]:
        return [] if model == "kernel SVM" else ["width"]

    return Lab("classifier", controls, steps, screen, draw, idle=idle, blocking=blocking)


def kernel_ridge(
    x: ArrayLike | None = None,
    y: ArrayLike | None = None,
    lam: float | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    blocking: bool = False,
) -> Lab[KernelFit]:
    """fit_kernel_ridge in one dimension, with the weight of each sample's kernel.

    On your data, with no `lam`, the controls start at what fit_kernel_ridge chooses.
    """
    own = own_data(x, y)
    first = KernelRidgeProblem(*(own or datasets.bent_line()[:2]))
    if first.features.X.shape[1] != 1:
        raise ValueError(f"x must be one-dimensional, got {first.features.X.shape[1]} columns")
    start = first.kernel
    if own and lam is None:
        chosen = fit_kernel_ridge(*own)
        start, lam = chosen.kernel, rounded(as_number("lam", chosen.lam), 2)
    offsets, width = first.features.X[:, 0], start.width
    axis = first.features.axis(0)
    sites = axis.positions(offsets)
    places = axis.drawn(offsets)
    grid = np.linspace(*padded(offsets, 0.05), 400)
    controls = {
        "lam": log_slider("λ", 1e-6, 100, 0.01 if lam is None else lam, width=320),
        "width": log_slider("kernel width", width / 20, width * 10, rounded(width, 1), width=320),
        "kernel": choice("kernel", ("gaussian", "laplace"), start.name, width=165),
    }
    screen = Screen(1.6, 1)
    ax, stems = screen.axes
    frame_samples(ax, places, first.y).set_xlim(*axis.drawn(grid[[0, -1]]))
    label_graph(ax, axis, first.names)
    relabel(ax, xlabel, ylabel)
    stems.sharex(ax)
    stems.set(ylim=(-1.1, 1.1), xlabel=ax.get_xlabel(), ylabel="weight α / largest weight")
    curve, weights = screen.line(ax, color=BLUE, linewidth=2), screen.line(stems, color=ORANGE)

    def steps(previous: KernelFit | None, lam: float, width: float, kernel: str) -> Iterator[KernelFit]:
        return KernelRidgeProblem(sites, first.y, kernel=kernel, width=width).steps(lam)

    def draw(fit: KernelFit) -> str:
        curve.set_data(axis.drawn(grid), fit(axis.positions(grid)))
        largest = np.abs(fit.dual_coef).max()
        weights.set_data(segments(places, places), segments(0 * offsets, fit.dual_coef / (largest or 1.0)))
        return f"{describe(fit)} of width {exactly(fit.kernel.width)} · largest weight {largest:.3g}"

    return Lab("kernel_ridge", controls, steps, screen, draw, blocking=blocking)
