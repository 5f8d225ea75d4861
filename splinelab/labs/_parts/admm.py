"""What the two ADMM labs share: a bounded run of ADMM, its residuals, and then the exact fit."""

from collections.abc import Iterator
from itertools import islice
from typing import Generic

import numpy as np
from matplotlib.axes import Axes

from ...core import Problem, counted
from ...core.problem import F
from ...plots.style import BLUE, ORANGE
from .._engine.controls import Slider, log_slider
from .._engine.screen import Screen
from .._engine.status import lam_is


def rho_slider() -> Slider:
    return log_slider("ρ / default", 0.01, 100, 1, width=290)


class ADMMRun(Generic[F]):
    last: F  # ADMM's latest fit

    def __init__(self, screen: Screen, ax: Axes, iterations: int) -> None:
        self.iterations = iterations
        self._rho: float | None = None
        self.residuals: list[tuple[float, float]] = []
        ax.set(xlim=(0, iterations), ylim=(1e-6, 100), yscale="log", xlabel="iteration", ylabel="ADMM residuals")
        ax.minorticks_off()
        self._lines = (
            screen.line(ax, color=BLUE, label="primal"),
            screen.line(ax, "--", color=ORANGE, label="dual"),
        )
        screen.legend(ax)
        screen.elastic(ax)

    def steps(self, problem: Problem[F], lam: float, rho: float, start: F | None) -> Iterator[F]:
        self.residuals = []
        if start is not None and start.lam == lam and rho != self._rho:
            start = None  # only ρ has moved, and from the optimum it would have nothing to show
        self._rho = rho
        fits = problem.steps(lam, start, method="admm", rho=rho * problem.default_rho(lam), sparsify=False)
        for fit in islice(fits, self.iterations):
            assert fit.state.residuals is not None
            self.last = fit
            self.residuals.append(fit.state.residuals)
            yield fit

    def draw(self) -> None:
        counts = np.arange(1, len(self.residuals) + 1)
        for line, history in zip(self._lines, np.transpose(self.residuals)):
            line.set_data(counts, np.maximum(history, 1e-6))

    def describe(self, fit: F) -> str:
        if fit is self.last:
            progress = f"ADMM iteration {fit.iterations}"
        else:
            finish = "finished by" if fit.converged else "then"
            progress = f"{counted(self.last.iterations, 'ADMM iteration')}, {finish} {fit.method}"
        return f"{lam_is(fit.lam)} · {progress} · objective {fit.objective:.6g} · {fit.complexity}"
