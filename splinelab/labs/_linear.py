"""The labs of chapter 01: ridge beside LASSO, and gradient descent."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .. import datasets
from ..inputs import as_matrix, as_vector
from ..inputs.positions import Axis
from ..models import LassoProblem, LinearFit, RidgeProblem
from ..plots.curves import label_dates, plot_path, plot_samples
from ..plots.style import BLUE, GREY, ORANGE, padded
from ._controls import log_slider, rounded, slider
from ._engine import Lab
from ._own_data import given
from ._screen import Screen
from ._status import lam_is, settled_if_converged


class Pair(NamedTuple):
    ridge: LinearFit
    lasso: LinearFit


def ridge_lasso(X: Any = None, y: Any = None, lam: float | None = None, *, blocking: bool = False) -> Lab:
    """Both fits and both paths under one λ. A one-dimensional X is expanded into 16 cosines over its range."""
    screen = Screen(1.5, 1, 1)
    ax, axis = screen.axes[0], None
    if not given(X=X, y=y):
        (X, y, _), axis, span = datasets.three_waves(), Axis([0.0]), 1.0
    elif np.ndim(X) == 1:
        axis = Axis(X, "X")
        span = axis.offsets(X, "X").max() or 1.0
    if axis is None:
        features = shown = as_matrix("X", X)
        abscissa, styles = as_vector("y", y), ("o", "x")
        ax.axline((abscissa[0],) * 2, slope=1, color=GREY, linewidth=0.8)
        ax.set(xlim=padded(abscissa), xlabel="observed y", ylabel="fitted y")
    else:
        offsets, grid = axis.offsets(X, "X"), np.linspace(0, 1, 300)
        features, shown = datasets.cosines(offsets / span), datasets.cosines(grid)
        abscissa, styles = axis.positions(span * grid), ("--", "-")
        ax.set(xlim=abscissa[[0, -1]], xlabel="x", ylabel="y")
    problems = RidgeProblem(features, y), LassoProblem(features, y)
    if axis is not None:
        plot_samples(ax, axis.positions(offsets), problems[0].y)
        if axis.dated:
            label_dates(ax)
    ax.set_ylim(padded(problems[0].y, 0.3))

    low, high = problems[1].lam_range
    typical = np.var(problems[0].X, axis=0).mean() or 1.0  # ridge's λ has other units than LASSO's
    low, high = min(low, 1e-4 * typical), max(2 * high, 30 * typical)
    controls = {"lam": log_slider("λ", low, high, lam, width=600)}
    curves, markers = [], []
    for problem, panel, name, colour, style in zip(
        problems, screen.axes[1:], ("ridge", "LASSO"), (BLUE, ORANGE), styles
    ):
        curves.append(screen.line(ax, style, color=colour, label=name))
        plot_path(problem.path(np.geomspace(high, low, 60)), panel, GREY).set(title=f"{name} path", xlim=(low, high))
        markers.append(screen.line(panel, "o", color=colour, markersize=5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=3, frameon=False, columnspacing=1)

    def steps(previous: Pair | None, lam: float) -> Iterator[Pair]:
        yield Pair(problems[0].solve(lam), problems[1].solve(lam))

    def draw(fits: Pair) -> str:
        for fit, curve, marker in zip(fits, curves, markers):
            curve.set_data(abscissa, fit(shown))
            marker.set_data(np.full(np.count_nonzero(fit.coef), fit.lam), fit.coef[fit.coef != 0])
        parts = [
            f"{name}: objective {fit.objective:.4g}, {fit.complexity}" for name, fit in zip(("ridge", "LASSO"), fits)
        ]
        return " · ".join([lam_is(fits.ridge.lam), *parts])

    return Lab("ridge_lasso", controls, steps, screen, draw, blocking=blocking)


def gradient_descent(X: Any = None, y: Any = None, lam: float | None = None, *, blocking: bool = False) -> Lab:
    """Sixty passes of gradient descent on ridge, drawn over the first two coefficients."""
    if not given(X=X, y=y):
        X, y, _ = datasets.correlated_pair()
    problem, passes = RidgeProblem(X, y), 60
    samples, features = problem.X.shape
    if features < 2:
        raise ValueError(f"X must have at least 2 columns, got {features}")
    gram = np.cov(problem.X.T, bias=True)
    curvature = float(np.linalg.norm(gram, 2)) or 1.0
    lam = rounded(1e-3 * curvature, 1) if lam is None else lam
    controls = {
        "lam": log_slider("λ", 1e-4 * curvature, curvature, lam, width=270),
        "step": slider("step / limit", 0.02, 1.06, 0.5, 0.02, width=300),
        "batch": slider("batch", max(samples // 40, 1), samples, samples, width=250),
    }
    screen, free = Screen(1.2, 1), problem.solve(0).coef
    plane, decay = screen.axes
    reach = 0.9 * (np.abs(free[:2]).max() or 1.0)
    plane.set(xlim=free[0] / 2 + reach * np.array([-1.4, 1.4]), ylim=free[1] / 2 + reach * np.array([-1, 1]))
    plane.set(xlabel="w₁", ylabel="w₂", aspect="equal")
    contours = screen.line(plane, color=GREY, linewidth=0.6, label="contours")
    path = screen.line(plane, ".-", color=BLUE, linewidth=1, label="descent")
    target = screen.line(plane, "*", color=ORANGE, markersize=12, label="minimum")
    plane.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=3, frameon=False)
    decay.set(xlim=(0, passes), ylim=(1e-7, 1e3), yscale="log", xlabel="pass", ylabel="objective / minimum − 1")
    excess = screen.line(decay, color=BLUE)
    history: list[LinearFit] = []

    def steps(previous: LinearFit | None, lam: float, step: float, batch: int) -> Iterator[LinearFit]:
        history.clear()
        size = step * 2 / problem.curvature(lam, batch)
        for fit in islice(problem.steps(lam, method="gradient", step=size, batch_size=batch), passes):
            history.append(fit)
            yield fit

    def draw(fit: LinearFit) -> str:
        best, angles = problem.solve(fit.lam), np.append(np.linspace(0, 2 * np.pi, 100), np.nan)
        root = np.linalg.cholesky(gram[:2, :2] + 2 * fit.lam * np.eye(2))
        ellipse = np.linalg.solve(root.T, [np.cos(angles), np.sin(angles)]) * reach * np.sqrt(curvature) / 10
        contours.set_data(*(best.coef[:2, None] + np.hstack([k * ellipse for k in (0.5, 1, 2, 4, 8)])))
        path.set_data(*np.transpose([(0, 0)] + [each.coef[:2] for each in history]))
        target.set_data(best.coef[:1], best.coef[1:2])
        excess.set_data(
            np.arange(1, len(history) + 1), [each.objective / (best.objective or 1.0) - 1 for each in history]
        )
        progress = f"pass {fit.iterations} of at most {passes}"
        return f"{lam_is(fit.lam)} · {progress} · objective {fit.objective:.6g} (the minimum is {best.objective:.6g})"

    def ending(fit: LinearFit) -> str:
        rising = len(history) > 1 and fit.objective > history[-2].objective
        exact_steps = controls["batch"].value == samples  # mini-batches also rise by chance
        return "diverging" if rising and exact_steps and not fit.converged else settled_if_converged(fit)

    return Lab("gradient_descent", controls, steps, screen, draw, ending=ending, playback=True, blocking=blocking)
