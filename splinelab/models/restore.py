"""fit_image minimises Σ (f(pixel) − value)² + λ·penalty(f). It hands each kind of task to its own problem.

image.py denoises, enlarges and fills in. tiled_image.py does so for large pictures, and reconstruction.py puts an
operator between f and the data.
"""

from typing import Any, Unpack

from ..core import SolveOptions
from ..inputs.large_picture import LargePicture
from ..inputs.measured import Bounds, check_bounds_are_intensities
from ..inputs.pictures import Picture, as_stored, known_pixels
from .image import ImageProblem
from .picture import ImageFit
from .reconstruction import ReconstructionProblem
from .tiled_image import TiledFit, TiledProblem

MOST_UNTILED = 1024 * 1024  # pixels × channels. More would take over 500 MB at once, and tiles are quicker too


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
) -> ImageFit | TiledFit:
    """Minimise Σ(f(pixel) − value)² + lam·penalty(f) over the known pixels, or ‖A·pixels − data‖² + lam·penalty(f).

    `image` is an array or a PIL image. Integers become intensities from 0 to 1, and floats keep their units. `mask` is
    True where the image is known. `penalty` is "htv", or a baseline on the pixel grid: "hessian" (with Schatten norm
    `p`) or "tv". `bounds` is the least and the greatest intensity, with None for no limit. With no `lam`, it is chosen
    from the image. A picture can have 50 megapixels, or 2048 × 2048 once it is enlarged.

    With an `operator` A, `image` holds the data that A measured of a picture of that `shape`: see
    ReconstructionProblem. Options: `device`, `tol` (1e-3), `max_iter` and `seed`.
    """
    shared: dict[str, Any] = {"penalty": penalty, "p": p, "bounds": bounds, "device": options.get("device")}
    if operator is None:
        if shape is not None:
            raise ValueError("shape must be left out unless there is an operator. To enlarge, pass upscale")
        stored = as_stored("image", image)
        check_bounds_are_intensities(bounds, stored)
        if stored.size > MOST_UNTILED and upscale == 1:
            picture = LargePicture(stored, known_pixels(image, mask, stored.shape[:2]))
            return TiledProblem(image, picture, **shared).solve(lam, **options)
        return ImageProblem(image, upscale=upscale, mask=mask, **shared).solve(lam, **options)
    if mask is not None or upscale != 1:
        raise ValueError("mask and upscale must be left out with an operator. Make them part of the operator")
    return ReconstructionProblem(image, operator, shape=shape, **shared).solve(lam, **options)
