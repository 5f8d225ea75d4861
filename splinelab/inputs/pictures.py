"""Pictures as floats: reading, writing and measuring them."""

from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.fft import dctn

from .arrays import Array, as_floats, unwrap

if TYPE_CHECKING:
    from PIL.Image import Image

Picture: TypeAlias = "ArrayLike | Image"

MAX_PIXELS = 2048 * 2048


def check_pixels(name: str, height: float, width: float) -> None:
    if height * width > MAX_PIXELS:
        raise ValueError(f"{name} has {height:.0f} × {width:.0f} pixels, but the limit is {MAX_PIXELS:,} (2048 × 2048)")


def as_picture(image: Picture, mask: ArrayLike | None = None) -> tuple[Array, Array]:
    """Floats of shape (H, W) or (H, W, 1 to 4), and a mask of the known pixels. Unknown pixels become 0.

    uint8 and uint16 are divided by their largest value; other integers count as 8-bit if they can, else 16-bit.
    """
    from PIL.Image import Image

    if isinstance(image, Image):
        check_pixels("image", image.height, image.width)
        if image.mode not in ("1", "L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "F"):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    array = unwrap("image", np.ma.getdata(image) if isinstance(image, np.ma.MaskedArray) else image)
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)):
        raise ValueError(f"image must have shape (H, W), or (H, W, C) with at most 4 channels, got {array.shape}")
    check_pixels("image", *array.shape[:2])
    known = np.ones(array.shape[:2], bool) if mask is None else as_floats("mask", mask) != 0
    if known.shape != array.shape[:2]:
        raise ValueError(f"mask must have the image's shape {array.shape[:2]}, got {known.shape}")
    if isinstance(image, np.ma.MaskedArray) and np.ma.is_masked(image):
        known &= ~np.atleast_3d(image.mask).any(axis=2)
    if not known.any():
        raise ValueError("mask must be True at the known pixels, but it is False everywhere")
    values = as_floats("image", array if known.all() else np.where(known.T, array.T, 0).T)
    if array.dtype.kind in "iu":
        if values.min() < 0 or values.max() > 65535:
            raise ValueError("image holds integers outside 0 to 65535; pass floats, with white at 1")
        sixteen_bit = (array.dtype.kind, array.dtype.itemsize) == ("u", 2) or values.max() > 255
        values /= 65535 if sixteen_bit else 255
    return values, known


def to_pil(picture: Array) -> "Image":
    """With 8 bits for each channel. Values beyond black and white are clipped, and do not wrap round."""
    from PIL import Image

    pixels = (255 * picture.clip(0, 1) + 0.5).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)


def noise_level(channels: Array) -> float:
    """The standard deviation of white noise in an array (H, W, C), from the finest detail of its flattest patches.

    Flatness is judged on the coarser frequencies, whose noise is independent, so choosing brings no bias.
    """
    if min(channels.shape[:2]) < 8:
        return 0.0
    windows = sliding_window_view(channels, (8, 8), axis=(0, 1))
    stride = max(int(np.sqrt(windows[..., 0, 0].size / 10_000)), 1)
    patches = windows[::stride, ::stride].reshape(-1, 8, 8)
    unclipped = (patches.min(axis=(1, 2)) > channels.min()) & (patches.max(axis=(1, 2)) < channels.max())
    power = dctn(patches[unclipped] if unclipped.mean() > 0.1 else patches, axes=(1, 2), norm="ortho") ** 2
    frequency = np.add.outer(range(8), range(8))
    flattest = np.argsort(power[:, (frequency > 0) & (frequency < 9)].sum(axis=1))[: max(len(power) // 20, 200)]
    return float(np.sqrt(power[flattest][:, frequency >= 9].mean()))


def psnr(image: Picture, truth: Picture) -> float:
    """The peak signal-to-noise ratio in dB, with white at 1. Computed in floats, whatever the input."""
    first = as_picture(image)[0]
    second = as_picture(truth)[0]
    if first.shape != second.shape:
        raise ValueError(f"image and truth must have the same shape, got {first.shape} and {second.shape}")
    error = np.mean((first - second) ** 2)
    return float(-10 * np.log10(error)) if error else np.inf
