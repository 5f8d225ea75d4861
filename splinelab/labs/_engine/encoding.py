"""A frame as a file that is small, and quick to make."""

import io
import zlib

import numpy as np
from PIL import Image

from ...inputs import Array

WHITE = 0xFFFFFFFF  # as four bytes
WHITE_INDEX = 255  # the last colour of a palette
QUALITY = 75  # of a JPEG. At less, noise turns into blocks


def as_png(rgba: Array, mode: str) -> bytes:
    """`mode` is Pillow's: "P" for 256 colours, "L" for grey, or "RGB"."""
    png = io.BytesIO()
    if mode == "P":
        _with_palette(rgba).save(png, "png", compress_level=3)
    else:
        Image.fromarray(rgba).convert(mode).save(png, "png", compress_level=3, compress_type=zlib.Z_RLE)
    return png.getvalue()


def as_jpeg(rgba: Array) -> bytes:
    """For a moving colour photograph, whose PNG would take most of a second on a slow link."""
    jpeg = io.BytesIO()
    Image.frombuffer("RGBX", rgba.shape[1::-1], rgba).save(jpeg, "jpeg", quality=QUALITY)
    return jpeg.getvalue()


def _with_palette(rgba: Array) -> Image.Image:
    """Most of a figure is white, and choosing colours for the rest alone is several times faster."""
    packed = rgba.view(np.uint32).ravel()
    inked = np.flatnonzero(packed != WHITE)
    ink = Image.frombuffer("RGBA", (len(inked), 1), packed[inked]).convert("RGB")
    ink = ink.quantize(WHITE_INDEX, Image.Quantize.FASTOCTREE)
    indices = np.full(len(packed), WHITE_INDEX, np.uint8)
    indices[inked] = np.asarray(ink).ravel()
    palette = ink.getpalette() or []
    picture = Image.fromarray(indices.reshape(rgba.shape[:2]))
    picture.putpalette(palette + [255] * (3 * 256 - len(palette)))
    return picture
