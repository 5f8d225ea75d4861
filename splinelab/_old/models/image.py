"""Denoising, upscaling and inpainting: each pixel is a sample of a function on the plane.

x runs to the right and y downwards, in input pixels. Pixel (i, j) is the sample at (j + ½, i + ½), so the picture
covers [0, W] × [0, H] at any resolution.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, sparse

from ...inputs import Array, as_number, as_points, check_choice, unwrap
from ...inputs.pictures import as_picture, check_pixels, to_pil
from ..solvers import Iterate, Objective
from ..solvers.penalties import L1, GroupL1, Penalty, Schatten
from ...spaces.patch import HexPatch
from ...spaces.pixels import PixelGrid, pixel_centres
from .fit import Fit
from .image_lam import choose_image_lam
from .problem import Problem

LAM_FLOOR = 1e-3  # relative to the picture's standard deviation: float32 cannot resolve a smaller λ


@dataclass(frozen=True, repr=False, eq=False)
class ImageFit(Fit):
    problem: "ImageProblem"

    @cached_property
    def coefficients(self) -> Array:
        """The values at problem.space.vertices, with a column for each colour."""
        return self.problem.level + self.problem.scale * unwrap("c", self.state.c).reshape(len(self.state.c), -1)

    def __call__(self, points: ArrayLike) -> Array:
        """The function at points (x, y), unclipped. Outside the picture, the value at its nearest point."""
        sites, problem = as_points("points", points), self.problem
        inside = np.clip(sites.reshape(-1, 2), 0, problem.size)
        return problem.with_alpha(problem.space.H(inside) @ self.coefficients, inside, sites.shape[:-1])

    @cached_property
    def image(self) -> Array:
        """The function at the centres of the output pixels, clipped to [0, 1] or to the input's range if wider."""
        problem = self.problem
        pixels = problem.with_alpha(problem.to_output @ self.coefficients, problem.output_centres, problem.shape)
        return pixels.clip(*problem.range, out=pixels)

    def to_pil(self) -> Any:
        """With 8 bits for each channel, ready to save."""
        return to_pil(self.image)

    @property
    def sparsity(self) -> float:
        """The fraction of the edges that fold, or for a baseline of the differences that are not 0."""
        return int((self.state.jumps != 0).sum()) / int(np.prod(self.state.jumps.shape))

    @property
    def complexity(self) -> str:
        return f"{self.sparsity:.0%} of {'edges fold' if self.problem.penalty == 'htv' else 'differences non-zero'}"

    def plot(self, ax: Any = None) -> Any:
        from ...plots import plot_image

        return plot_image(self.image, ax, f"λ = {self.lam:.3g}")


class ImageProblem(Problem[ImageFit]):
    """Colours are fitted one by one, with the same λ. Transparency is not fitted, only interpolated."""

    def __init__(
        self,
        image: Any,
        *,
        upscale: float = 1,
        mask: ArrayLike | None = None,
        penalty: str = "htv",
        p: float = 1,
        device: Any = None,
    ) -> None:
        from ..solvers.primal_dual import PrimalDual

        check_choice("penalty", penalty, ("htv", "hessian", "tv"))
        check_choice("p", p, (1, 2, np.inf))
        self.picture, self.known = as_picture(image, mask)
        (height, width), self.upscale = self.known.shape, as_number("upscale", upscale)
        if self.upscale < 1:
            raise ValueError(f"upscale must be at least 1, got {upscale}")
        check_pixels("the upscaled image", height * self.upscale, width * self.upscale)
        self.shape, self.size = (round(height * self.upscale), round(width * self.upscale)), (width, height)
        self.penalty, self.p, self.range = penalty, p, (min(self.picture.min(), 0), max(self.picture.max(), 1))

        filled = np.atleast_3d(self.picture)
        if not self.known.all():  # to start from, give each unknown pixel the value of the nearest known one
            filled = filled[tuple(ndimage.distance_transform_edt(~self.known, None, False, True))]
        self.colours, self.alpha = np.split(filled, [3 if filled.shape[2] > 2 else 1], axis=2)
        known = self.colours[self.known]
        self.level = known.mean(axis=0)
        self.scale = float(np.sqrt(known.var(axis=0).mean())) if np.ptp(known, axis=0).any() else 1.0

        self.fineness = min(self.upscale, 4)  # unknowns to a pixel's side: more would cost much and add nothing
        self.space, L, norm, stiffness = self._discretise()
        self.centres = pixel_centres((height, width), width, height)[self.known.ravel()]
        self.objective = Objective(self.space.H(self.centres), self._scaled(known), L, norm)
        self.solver = PrimalDual(self.objective, stiffness, device)

    def _discretise(self) -> tuple[Any, sparse.csr_array, Penalty, float]:
        """The space, its L, the norm of Lc, and a bound on ‖L‖²."""
        if self.penalty == "htv":
            patch = HexPatch(*self.size, 1 / self.fineness)
            return patch, patch.L, L1(), patch.stiffness
        rows, columns = (round(count * self.fineness) for count in self.known.shape)
        grid = PixelGrid((rows, columns), *self.size)
        if self.penalty == "tv":
            return grid, grid.gradient(), GroupL1(2), 8 * grid.pixel.max() ** 2
        return grid, grid.hessian(), GroupL1(3) if self.p == 2 else Schatten(nuclear=self.p == 1), 64

    def _scaled(self, colours: Array) -> Array:
        columns = (colours - self.level) / self.scale
        return columns[:, 0] if columns.shape[1] == 1 else columns

    @staticmethod
    def _interpolated(channels: Array, points: Array, order: int = 1) -> Array:
        rows_and_columns = points.T[::-1] - 0.5
        planes = np.moveaxis(channels, 2, 0)
        return np.column_stack(
            [ndimage.map_coordinates(c, rows_and_columns, order=order, mode="nearest") for c in planes]
        )

    @cached_property
    def guess(self) -> Array:
        return self._scaled(self._interpolated(self.colours, self.space.vertices, 3 if self.fineness > 1 else 1))

    @cached_property
    def output_centres(self) -> Array:
        return pixel_centres(self.shape, *self.size)

    @cached_property
    def to_output(self) -> sparse.csr_array:
        return self.objective.H if self.upscale == 1 and self.known.all() else self.space.H(self.output_centres)

    def with_alpha(self, colours: Array, points: Array, shape: tuple[int, ...]) -> Array:
        """Values at some points, in the layout of the input."""
        channels = np.hstack([colours, self._interpolated(self.alpha, points)]) if self.alpha.size else colours
        return channels.reshape((*shape, *self.picture.shape[2:]))

    @property
    def lam_range(self) -> tuple[float, float]:
        """Beyond the upper end only a blur is left, and convergence is slow."""
        return 5e-3 * self.scale, 2 * self.scale

    def tolerance(self, options: dict[str, Any]) -> float:
        return 1e-3

    def choose_lam(self, seed: int) -> float:
        return choose_image_lam(self, seed)

    def _flat(self) -> Iterate:
        """The best function that costs nothing: a plane for HTV, else a constant."""
        (H, y), vertices = (self.objective.H, self.objective.y), self.space.vertices
        free = np.column_stack([np.ones(len(vertices)), vertices - self.centres.mean(axis=0)])
        free = free if self.penalty == "htv" else free[:, :1]
        c = free @ np.linalg.lstsq(H @ free, y, rcond=1e-9)[0]
        value, none = float(np.sum((H @ c - y) ** 2)), np.zeros(self.objective.L.shape[0])
        return Iterate(c, none, none, value, value, True, 0, "least squares")

    def _can_start_from(self, fit: ImageFit) -> bool:
        return (
            isinstance(fit, ImageFit)
            and fit.state.jumps.shape[0] == self.objective.L.shape[0]
            and (fit.state.c.shape[1:] == self.objective.y.shape[1:])
        )

    def _steps(self, lam: float, start: ImageFit | None, tol: float, seed: int) -> Iterator[ImageFit]:  # type: ignore[override]
        scaled = max(lam / self.scale, LAM_FLOOR)
        # No bend pays for itself here: to move a pixel by 1 costs a penalty of more than 1/(width + height)².
        if scaled >= np.abs(self.objective.y).sum() * sum(self.size) ** 2:
            states: Iterator[Iterate] = iter([self._flat()])
        else:
            sigma = (
                scaled * {"htv": 2.3 * self.fineness**0.2, "hessian": 1.5, "tv": 8 * self.fineness**0.5}[self.penalty]
            )  # by trial
            states = self.solver.steps(scaled, sigma, self.guess, tol, start.state if start else None)
        for state in states:
            value = (
                state.objective
                if lam / self.scale >= LAM_FLOOR
                else self.objective(unwrap("c", state.c), lam / self.scale)
            )
            yield ImageFit(lam, self.scale**2 * value, state, self)


def fit_image(
    image: Any,
    lam: float | None = None,
    *,
    upscale: float = 1,
    mask: ArrayLike | None = None,
    penalty: str = "htv",
    p: float = 1,
    device: Any = None,
    **options: Any,
) -> ImageFit:
    """Minimise Σ(f(pixel) − value)² + lam·penalty(f) over the known pixels, with intensities from 0 to 1.

    `image` is an array or a PIL image, and `mask` is True where it is known. `penalty` is "htv", or a baseline on
    the pixel grid: "hessian" (with Schatten norm `p`) or "tv". With no `lam`, it is chosen from the image.
    Options: `tol` (1e-3), `max_iter` and `seed`.
    """
    return ImageProblem(image, upscale=upscale, mask=mask, penalty=penalty, p=p, device=device).solve(lam, **options)
