"""Tikhonov's reconstruction of a picture, the linear rival of chapter 14:

    min ‖Ax − y‖² + λ‖Dx‖²,   that is,   (AᵀA + λDᵀD) x = Aᵀy,

where D is the gradient (order 1) or the Laplacian (order 2). The conjugate gradient method solves those equations
with products alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..inputs import Array
from ..operators import ImageOperator

TOLERANCE = 1e-5  # of ‖Aᵀy‖, for the residual of the equations
MAX_STEPS = 3000  # several times what the lab's hardest setting takes


@dataclass(frozen=True, kw_only=True, eq=False)
class TikhonovFit:
    problem: "Tikhonov"
    unclipped: Array
    lam: float
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Tikhonov:
    A: ImageOperator
    data: Array
    order: int

    def steps(self, lam: float, start: TikhonovFit | None = None) -> Iterator[TikhonovFit]:
        target = self.A.back_project(self.data)
        x = np.zeros(self.A.image_shape) if start is None else start.unclipped
        direction = residual = target - self._left_side(x, lam)
        for count in range(MAX_STEPS):
            size = np.sum(residual**2)
            converged = bool(size <= TOLERANCE**2 * np.sum(target**2))
            yield TikhonovFit(problem=self, unclipped=x, lam=lam, iterations=count, converged=converged)
            if converged:
                return
            change = self._left_side(direction, lam)
            step = size / np.sum(direction * change)
            x = x + step * direction
            residual = residual - step * change
            direction = residual + np.sum(residual**2) / size * direction

    def _left_side(self, x: Array, lam: float) -> Array:
        rough = x
        for _ in range(self.order):  # the gradient's DᵀD is minus the Laplacian
            rough = -ndimage.laplace(rough)
        return self.A.back_project(self.A(x)) + lam * rough
