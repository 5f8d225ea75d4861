"""Denoising, upscaling and inpainting: each pixel is a sample of a function f on the plane, which minimises

    Σ (f(pixel) − value)² + λ·HTV(f)

over the known pixels. That is the problem of htv.py, on a lattice under the picture. The baselines put f on a grid of
pixels, and add up the lengths of its gradients ("tv") or the Schatten norms of its Hessians ("hessian").

x runs to the right and y downwards, in input pixels. Pixel (i, j) is the sample at (j + ½, i + ½), so the picture
covers [0, W] × [0, H] at any resolution.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..core import Fit, Problem, Solution, SolveOptions
from ..core.image_lam import Trials, choose_image_lam
from ..core.ranges import image_range
from ..inputs import Array, as_number, as_points, check_choice
from ..inputs.pictures import (
    Picture,
    as_picture,
    check_pixels,
    colours_and_alpha,
    to_pil,
    usual_white,
    visible,
    with_white_at_one,
)
from ..solvers import L1, GroupL1, Norm, PrimalDual
from ..solvers.penalties import Schatten
from ..spaces.canvas import Canvas, behind_transparency, filled_in, interpolated
from ..spaces.pixels import pixel_centres

if TYPE_CHECKING:
    import torch
    from matplotlib.axes import Axes
    from PIL.Image import Image


class ImageProblem(Problem["ImageFit"]):
    """Colours are fitted one by one, with the same λ. Transparency is not fitted, only interpolated.

    The colours under transparent pixels are ignored.
    """

    def __init__(
        self,
        image: Picture,
        *,
        upscale: float = 1,
        mask: "Picture | None" = None,
        penalty: str = "htv",
        p: float = 1,
        device: "str | torch.device | None" = None,
    ) -> None:
        check_choice("penalty", penalty, ("htv", "hessian", "tv"))
        check_choice("p", p, (1, 2, np.inf))
        self.picture, given = as_picture(image, mask)
        self.white = usual_white(image, self.picture)
        colours, alpha = colours_and_alpha(self.picture)
        self.alpha = filled_in(alpha, given) if alpha.size else None
        hidden = ~visible(alpha if self.alpha is None else self.alpha)
        self.seen = given & ~hidden if (given & ~hidden).any() else given
        colours, self.known = behind_transparency(colours, self.seen, hidden)
        self.upscale = as_number("upscale", upscale)
        if self.upscale < 1:
            raise ValueError(f"upscale must be at least 1, got {upscale}")
        height, width = self.known.shape
        check_pixels("the upscaled image", height * self.upscale, width * self.upscale)
        self.size = width, height
        self.shape = round(height * self.upscale), round(width * self.upscale)  # of the output
        self._alike = partial(ImageProblem, penalty=penalty, p=p, device=device)

        self.canvas = canvas = Canvas(self.known, self.upscale, penalty)
        self.space = canvas.space
        self.centres = canvas.centres
        solver = PrimalDual(canvas.guess, canvas.flat, canvas.stiffness, canvas.sigma_per_lam, device)
        super().__init__(
            y=colours[self.known],
            H=canvas.H,
            L=canvas.L,
            free=canvas.constants,
            penalty=_norm(penalty, p),
            methods={"primal_dual": solver},
        )
        solver.check(self.objective)

    def wrap(self, solution: Solution) -> "ImageFit":
        return ImageFit(solution=solution, problem=self)

    @property
    def scale(self) -> float:
        """The standard deviation of the known pixels."""
        return self.scaling.scale

    @property
    def lam_range(self) -> tuple[float, float]:
        return image_range(self.scale)

    def sites(self) -> Array:
        raise ValueError("problem must have samples to hold out. ImageProblem.solve() chooses λ another way")

    def choose_lam(self, seed: int = 0) -> float:
        colours = np.atleast_3d(self.canvas.filled(self.y))
        trials = Trials(
            problem_for=self._alike, colours=colours, known=self.known, seen=self.seen, lam_range=self.lam_range
        )
        return choose_image_lam(trials, self.canvas.kind, seed)

    @cached_property
    def output_centres(self) -> Array:
        return pixel_centres(self.shape, *self.size)

    @cached_property
    def to_output(self) -> sparse.csr_array:
        return self.canvas.H if self.upscale == 1 and self.known.all() else self.space.H(self.output_centres)

    def with_alpha(self, colours: Array, points: Array, shape: tuple[int, ...]) -> Array:
        """Values at some points, in the layout of the input."""
        channels = colours if self.alpha is None else np.hstack([colours, interpolated(self.alpha, points)])
        return channels.reshape((*shape, *self.picture.shape[2:]))


def _norm(kind: str, p: float) -> Norm:
    if kind == "htv":
        return L1()
    if kind == "tv":
        return GroupL1(2)
    return GroupL1(3) if p == 2 else Schatten(nuclear=p == 1)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class ImageFit(Fit):
    problem: ImageProblem

    @property
    def coefficients(self) -> Array:
        """The values at problem.space.vertices, with a column for each colour."""
        c = self.solution.coefficients
        return c.reshape(len(c), -1)

    def __call__(self, points: ArrayLike) -> Array:
        """The function at points (x, y), unclipped. Outside the picture, the value at its nearest point."""
        sites = as_points("points", points)
        inside = np.clip(sites.reshape(-1, 2), 0, self.problem.size)
        return self.problem.with_alpha(self.problem.space.H(inside) @ self.coefficients, inside, sites.shape[:-1])

    @property
    def unclipped(self) -> Array:
        """The function at the centres of the output pixels."""
        problem = self.problem
        return problem.with_alpha(problem.to_output @ self.coefficients, problem.output_centres, problem.shape)

    @cached_property
    def image(self) -> Array:
        """The same, clipped to [0, 1] or to the input's range if that is wider."""
        given = self.problem.picture
        return self.unclipped.clip(min(given.min(), 0), max(given.max(), 1))

    def to_pil(self, white: float | None = None) -> "Image":
        """With 8 bits for each channel, ready to save. If the image is not from 0 to 1, say which value is `white`."""
        return to_pil(with_white_at_one("image", self.image, white, self.problem.white).clip(0, 1))

    @property
    def sparsity(self) -> float:
        """The fraction of the edges that fold, or for a baseline of the differences that are not 0."""
        return int((self.state.jumps != 0).sum()) / int(np.prod(self.state.jumps.shape))

    @property
    def complexity(self) -> str:
        return f"{self.sparsity:.0%} of {'edges fold' if self.problem.canvas.kind == 'htv' else 'differences non-zero'}"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        from ..plots import plot_image

        return plot_image(self.image, ax, f"λ = {self.lam_text}")


def fit_image(
    image: Picture,
    lam: float | None = None,
    *,
    upscale: float = 1,
    mask: "Picture | None" = None,
    penalty: str = "htv",
    p: float = 1,
    **options: Unpack[SolveOptions],
) -> ImageFit:
    """Minimise Σ(f(pixel) − value)² + lam·penalty(f) over the known pixels.

    `image` is an array or a PIL image. Integers become intensities from 0 to 1, and floats keep their units. `mask` is
    True where the image is known. `penalty` is "htv", or a baseline on the pixel grid: "hessian" (with Schatten norm
    `p`) or "tv". With no `lam`, it is chosen from the image.
    Options: `device`, `tol` (1e-3), `max_iter` and `seed`.
    """
    problem = ImageProblem(image, upscale=upscale, mask=mask, penalty=penalty, p=p, device=options.get("device"))
    return problem.solve(lam, **options)
