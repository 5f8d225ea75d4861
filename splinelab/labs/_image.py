"""The lab of chapter 07: restore a crop of a picture, and then the whole of it."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from .. import datasets
from ..inputs import Array
from ..inputs.pictures import Picture, as_picture, colours_and_alpha, visible
from ..models import ImageFit, ImageProblem, TiledFit, fit_image
from ..spaces.pixels import pixel_centres
from ._controls import choice, log_slider, rounded, slider
from ._engine import Lab, _closed
from ._photo import Overview, Photo
from ._screen import Screen
from ._status import describe

if TYPE_CHECKING:
    import torch

DENOISE, UPSCALE, INPAINT = TASKS = "denoise", "upscale ×4", "inpaint"
FACTOR = 4
KEPT = 0.3  # of the pixels, for inpainting
CPU_SIDE, GPU_SIDE = 128, 512
EYE = 126, 156  # the top and left of the portrait's first crop
PORTRAIT_NOISE, PORTRAIT_LAM = 0.1, 0.05
CLOSE_UP, CLOSE_UP_SAMPLES = 24, 144  # pixels across the last panel, and the points at which it samples the function


class ImageLab(Lab[ImageFit]):
    on_whole_picture: Callable[..., ImageFit | TiledFit]

    def apply(self) -> ImageFit | TiledFit:
        """Do to the whole picture what the lab does to its crop. Save it with lab.apply().to_pil().save("name.png")."""
        return self.on_whole_picture(**self.values)

    def close(self) -> None:
        super().close()
        self.on_whole_picture = _closed


def image(
    picture: "Picture | None" = None,
    lam: float | None = None,
    *,
    device: "str | torch.device | None" = None,
    blocking: bool = False,
) -> ImageLab:
    """Restore a crop of 128 × 128 pixels (512 × 512 on a GPU) with fit_image. `lab.apply()` then restores all of them.

    The course's portrait is spoilt first, so that the result can be scored. Your own picture is not: the noise slider
    starts at 0, λ starts at the automatic choice for the crop, and it is enlarged without being shrunk. It gets a PSNR
    only if you add noise. Floats that are not from 0 to 1 are spread over that range.
    """
    from ..devices import pick_device

    device = pick_device(device)
    own = picture is not None
    photo = Photo(datasets.portrait() if picture is None else picture)
    if min(photo.shape) < FACTOR:
        raise ValueError(f"picture must be at least {FACTOR} × {FACTOR} pixels, got shape {photo.shape}")
    side = CPU_SIDE if device.type == "cpu" else GPU_SIDE
    height, width = (min(side, length // FACTOR * FACTOR) for length in photo.shape)
    room = {"top": photo.shape[0] - height, "left": photo.shape[1] - width}
    first_top, first_left = EYE if not own and side == CPU_SIDE else (room["top"] // 2, room["left"] // 2)
    if lam is None and own:
        first_crop = photo.crop(first_top, first_left, height, width)
        lam = rounded(ImageProblem(first_crop, device=device).choose_lam())

    controls = {
        "lam": log_slider("λ", 1e-3, 0.28, PORTRAIT_LAM if lam is None else lam, width=310),
        "noise": slider("noise σ", 0, 0.2, 0 if own else PORTRAIT_NOISE, 0.01, width=230),
        "task": choice("task", TASKS, DENOISE, width=140),
        "penalty": choice("penalty", ("htv", "hessian", "tv"), "htv", width=140),
    }
    for name, first in ("left", first_left), ("top", first_top):
        if room[name]:
            controls[name] = slider(f"crop's {name}", 0, room[name], first, width=410)

    screen = Screen(1, 1, 1, 1, mode="L" if photo.is_grey else "RGB")
    overview = Overview(screen, screen.axes[0], photo)
    given, restored, magnified = (screen.picture(ax) for ax in screen.axes[1:])
    for ax, title in zip(screen.axes[1:], ("the crop", "restored", f"its central {CLOSE_UP} × {CLOSE_UP}")):
        ax.set(title=title, box_aspect=1 if ax is screen.axes[-1] else height / width, xticks=[], yticks=[])
    close_up = (pixel_centres((CLOSE_UP_SAMPLES,) * 2, CLOSE_UP, CLOSE_UP) - CLOSE_UP / 2) / (width, height) + 0.5
    truth: Array | None = None

    def task_on(pixels: Array, noise: float, task: str, penalty: str) -> dict[str, Any]:
        """The arguments of fit_image, for the crop and the whole picture alike."""
        if task == UPSCALE and not own:
            pixels = datasets.shrunk(pixels, FACTOR)
        return {
            "image": _with_noisy_colours(pixels, noise) if noise else pixels,
            "upscale": FACTOR if task == UPSCALE else 1,
            "mask": np.random.default_rng(1).random(pixels.shape[:2]) < KEPT if task == INPAINT else None,
            "penalty": penalty,
            "device": device,
        }

    @lru_cache(maxsize=1)
    def cropped(noise: float, task: str, penalty: str, top: int = 0, left: int = 0) -> ImageProblem:
        nonlocal truth
        enlarged = own and task == UPSCALE  # then the middle of the crop fills the panel
        rows, columns = (height // FACTOR, width // FACTOR) if enlarged else (height, width)
        window = top + (height - rows) // 2, left + (width - columns) // 2, rows, columns
        crop = photo.crop(*window)
        problem = ImageProblem(**task_on(crop, noise, task, penalty))
        truth = crop if not own or (noise and not enlarged) else None
        overview.mark(*window)
        given.show(problem.picture)
        return problem

    @lru_cache(maxsize=1)
    def magnifier(problem: ImageProblem) -> tuple[Array, sparse.csr_array]:
        points = close_up.clip(0, 1) * problem.size
        return points, problem.space.H(points)

    def steps(previous: ImageFit | None, lam: float, **settings: Any) -> Iterator[ImageFit]:
        problem = cropped(**settings)
        return problem.steps(lam, previous if previous and previous.problem is problem else None)

    def draw(fit: ImageFit) -> str:
        restored.show(fit.image)
        points, sample = magnifier(fit.problem)
        magnified.show(fit.problem.with_alpha(sample @ fit.coefficients, points, (CLOSE_UP_SAMPLES,) * 2))
        return describe(fit) + _score(fit.image, truth)

    def on_whole_picture(lam: float, noise: float, task: str, penalty: str, **place: int) -> ImageFit | TiledFit:
        return fit_image(lam=lam, **task_on(photo.pixels, noise, task, penalty))

    lab = ImageLab("image", controls, steps, screen, draw, playback=True, blocking=blocking, device=str(device))
    lab.on_whole_picture = on_whole_picture
    return lab


def _with_noisy_colours(picture: Array, sigma: float) -> Array:
    noisy, _ = as_picture(picture)
    rng = np.random.default_rng(0)
    for row in colours_and_alpha(noisy)[0]:  # in place, as a whole photo in floats takes 300 MB
        row += sigma * rng.standard_normal(row.shape)
    return noisy


def _score(restored: Array, truth: Array | None) -> str:
    """The PSNR of the colours that show, if there is a clean picture to compare with."""
    if truth is None:
        return ""
    seen = visible(colours_and_alpha(truth)[1])
    if not seen.any():
        return ""
    error = np.mean(colours_and_alpha(restored - truth)[0] ** 2, where=seen[..., None])
    return f" · {-10 * np.log10(error + 1e-12):.2f} dB from the original"
