"""The lab of chapter 07: restore a picture."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from .. import datasets
from ..inputs import Array
from ..inputs.pictures import Picture, as_picture, colours_and_alpha, for_display, visible
from ..models import ImageFit, ImageProblem
from ..spaces.canvas import filled_in
from ..spaces.pixels import pixel_centres
from ._controls import choice, log_slider, slider
from ._engine import Lab
from ._screen import Screen
from ._status import describe

if TYPE_CHECKING:
    import torch

TASKS = "denoise", "upscale ×4", "inpaint"
CPU_SIDE, GPU_SIDE = 128, 512


def _without_hidden_colours(picture: Array) -> Array:
    """They give way to the nearest visible colour, so that shrinking the picture cannot mix them in."""
    colours, alpha = colours_and_alpha(picture)
    if not visible(alpha).any():
        raise ValueError("picture is wholly transparent in the middle, which the lab shows. Crop it to another part")
    return np.dstack([filled_in(colours, visible(alpha)), alpha]).reshape(picture.shape)


def _with_noisy_colours(picture: Array, sigma: float) -> Array:
    colours, alpha = colours_and_alpha(picture)
    return np.dstack([datasets.with_noise(colours, sigma), alpha]).reshape(picture.shape)


def image(
    picture: "Picture | None" = None,
    lam: float = 0.05,
    *,
    device: "str | torch.device | None" = None,
    blocking: bool = False,
) -> Lab[ImageFit]:
    """Spoil a picture, then restore it with fit_image. It takes the central 128 × 128 pixels, or 512 × 512 on a GPU.

    The noise slider starts at 0 for your own picture, so that you can remove the noise that it already has.
    Floats that are not from 0 to 1 are spread over that range first.
    """
    from ..devices import pick_device

    device = pick_device(device)
    side = CPU_SIDE if device.type == "cpu" else GPU_SIDE
    whole = datasets.portrait() if picture is None else for_display(as_picture(picture, name="picture")[0])
    if min(whole.shape[:2]) < 4:
        raise ValueError(f"picture must be at least 4 × 4 pixels, got shape {whole.shape}")
    height, width = (min(side, length // 4 * 4) for length in whole.shape[:2])
    top = (whole.shape[0] - height) // 2
    left = (whole.shape[1] - width) // 2
    if picture is None and side == CPU_SIDE:
        top, left = 126, 156  # around one eye
    truth = _without_hidden_colours(whole[top : top + height, left : left + width])
    seen = visible(colours_and_alpha(truth)[1])
    controls = {
        "lam": log_slider("λ", 1e-3, 0.28, lam, width=310),
        "noise": slider("noise σ", 0, 0.2, 0.1 if picture is None else 0, 0.01, width=230),
        "task": choice("task", TASKS, TASKS[0], width=140),
        "penalty": choice("penalty", ("htv", "hessian", "tv"), "htv", width=140),
    }
    screen = Screen(1, 1, 1, mode="L" if truth.ndim == 2 else "RGB")
    views = [screen.picture(ax) for ax in screen.axes]
    for ax, title in zip(screen.axes, ("input", "restored", "the 24 × 24 pixels at its centre")):
        ax.set(title=title, box_aspect=height / width if ax is not screen.axes[2] else 1, xticks=[], yticks=[])
    close_up = (pixel_centres((144, 144), 24, 24) - 12) / (width, height) + 0.5

    @lru_cache(maxsize=1)
    def spoilt(noise: float, task: str, penalty: str) -> ImageProblem:
        small = datasets.shrunk(truth, 4) if task == TASKS[1] else truth
        known = np.random.default_rng(1).random(small.shape[:2]) < 0.3 if task == TASKS[2] else None
        noisy = _with_noisy_colours(small, noise)
        problem = ImageProblem(noisy, upscale=height / len(small), mask=known, penalty=penalty, device=device)
        views[0].show(problem.picture)
        return problem

    @lru_cache(maxsize=1)
    def magnifier(problem: ImageProblem) -> tuple[Array, sparse.csr_array]:
        points = close_up.clip(0, 1) * problem.size
        return points, problem.space.H(points)

    def steps(previous: ImageFit | None, lam: float, noise: float, task: str, penalty: str) -> Iterator[ImageFit]:
        problem = spoilt(noise, task, penalty)
        return problem.steps(lam, previous if previous and previous.problem is problem else None)

    def draw(fit: ImageFit) -> str:
        views[1].show(fit.image)
        points, sample = magnifier(fit.problem)
        views[2].show(fit.problem.with_alpha(sample @ fit.coefficients, points, (144, 144)))
        error = np.mean(colours_and_alpha(fit.image - truth)[0] ** 2, where=seen[..., None])
        return f"{describe(fit)} · {-10 * np.log10(error + 1e-12):.2f} dB from the original"

    return Lab("image", controls, steps, screen, draw, playback=True, blocking=blocking, device=str(device))
