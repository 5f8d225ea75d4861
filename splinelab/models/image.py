"""Denoising, upscaling and inpainting: each pixel is a sample of a function f on the plane, which minimises

    Σ (f(pixel) − value)² + λ·HTV(f)

over the known pixels. That is the problem of htv.py, on a lattice under the picture. See picture.py for the baselines.
"""

from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ..core import SolveOptions
from ..core.image_lam import Trials, choose_image_lam
from ..core.ranges import image_range
from ..inputs import Array, as_number
from ..inputs.measured import Bounds
from ..inputs.pictures import Picture, as_picture, check_pixels, colours_and_alpha, usual_white, visible
from ..solvers import PrimalDual
from ..spaces.canvas import behind_transparency, filled_in, interpolated
from .picture import ImageFit, PictureProblem
from .reconstruction import ReconstructionProblem

if TYPE_CHECKING:
    import torch


class ImageProblem(PictureProblem):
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
        bounds: Bounds | None = None,
        device: "str | torch.device | None" = None,
    ) -> None:
        from ..solvers.maps import StoredMatrix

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
        self.channels = self.picture.shape[2:]
        self._alike = partial(ImageProblem, penalty=penalty, p=p, bounds=bounds, device=device)

        self.lay_out(self.known, self.upscale, penalty, p, bounds)
        canvas = self.canvas
        H = self.sampler((height, width)) if self.known.all() else StoredMatrix(self.space.H(self.centres))
        solver = PrimalDual(guess=canvas.guess, stiffness=canvas.stiffness, grid=canvas, device=device)
        self.state(colours[self.known], H, canvas.constants, solver)

    @property
    def lam_range(self) -> tuple[float, float]:
        return image_range(self.scale)

    def choose_lam(self, seed: int = 0) -> float:
        colours = np.atleast_3d(self.canvas.filled(self.y))
        trials = Trials(
            problem_for=self._alike, colours=colours, known=self.known, seen=self.seen, lam_range=self.lam_range
        )
        return choose_image_lam(trials, self.canvas.kind, seed)

    def with_alpha(self, colours: Array, points: Array, shape: tuple[int, ...]) -> Array:
        channels = colours if self.alpha is None else np.hstack([colours, interpolated(self.alpha, points)])
        return super().with_alpha(channels, points, shape)

    def as_output(self, colours: Array) -> Array:
        if self.alpha is None:
            return super().as_output(colours)
        return self.with_alpha(colours, self.output_centres, self.shape)

    def clipped(self, picture: Array) -> Array:
        shown = picture.clip(min(self.picture.min(), 0), max(self.picture.max(), 1))
        colours, _ = colours_and_alpha(shown)
        colours.clip(*self.bounds, out=colours)
        return shown


def fit_image(
    image: Picture,
    lam: float | None = None,
    *,
    upscale: float = 1,
    mask: "Picture | None" = None,
    operator: Any = None,
    shape: tuple[int, int] | None = None,
    penalty: str = "htv",
    p: float = 1,
    bounds: Bounds | None = None,
    **options: Unpack[SolveOptions],
) -> ImageFit:
    """Minimise Σ(f(pixel) − value)² + lam·penalty(f) over the known pixels, or ‖A·pixels − data‖² + lam·penalty(f).

    `image` is an array or a PIL image. Integers become intensities from 0 to 1, and floats keep their units. `mask` is
    True where the image is known. `penalty` is "htv", or a baseline on the pixel grid: "hessian" (with Schatten norm
    `p`) or "tv". `bounds` is the least and the greatest intensity, with None for no limit. With no `lam`, it is chosen
    from the image.

    With an `operator` A, `image` holds the data that A measured of a picture of that `shape`: see
    ReconstructionProblem. Options: `device`, `tol` (1e-3), `max_iter` and `seed`.
    """
    shared: dict[str, Any] = {"penalty": penalty, "p": p, "bounds": bounds, "device": options.get("device")}
    if operator is None:
        if shape is not None:
            raise ValueError("shape must be left out unless there is an operator. To enlarge, pass upscale")
        return ImageProblem(image, upscale=upscale, mask=mask, **shared).solve(lam, **options)
    if mask is not None or upscale != 1:
        raise ValueError("mask and upscale must be left out with an operator. Make them part of the operator")
    return ReconstructionProblem(image, operator, shape=shape, **shared).solve(lam, **options)
