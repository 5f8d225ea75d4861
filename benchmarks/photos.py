"""A photo of one's own: from a JPEG file to a restored PIL image, each in a fresh process. Needs scikit-image."""

from common import duration, header, row  # isort: skip

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

import splinelab as sl

# Width, height, mode, the noise's σ, and λ. A lower σ stands for a daylight photo.
CASES = {
    "2048², grey": (2048, 2048, "L", 0.1, 0.05),
    "1000², colour": (1000, 1000, "RGB", 0.1, 0.05),
    "12 megapixels, colour": (4032, 3024, "RGB", 0.1, 0.05),
    "the same, σ = 0.03, automatic λ": (4032, 3024, "RGB", 0.03, None),
    "the same, with a hole of 600²": (4032, 3024, "RGB", 0.03, 0.02),
    "50 megapixels, colour": (8160, 6144, "RGB", 0.1, 0.05),
}


def write_photo(file, width, height, mode, sigma):
    """Enlarged four times and mirrored, so that it has wide smooth parts, as a camera's picture has."""
    from skimage import data

    piece = np.asarray(Image.fromarray(data.coffee()).convert(mode).resize((2400, 1600), Image.Resampling.BICUBIC))
    pixels = np.pad(piece, [(0, height), (0, width), (0, 0)][: piece.ndim], "symmetric")[:height, :width].copy()
    rng = np.random.default_rng(0)
    for line in pixels:
        line[:] = (line + 255 * sigma * rng.normal(size=line.shape)).clip(0, 255)
    Image.fromarray(pixels).save(file, quality=98, subsampling=0)


def restore(file, lam, has_hole):
    sl.fit_image(np.eye(8), 0.1)  # imports torch
    start = time.process_time()
    photo = Image.open(file)
    mask = None
    if has_hole:
        mask = np.ones(photo.size[::-1], bool)
        mask[700:1300, 900:1500] = False
    fit = sl.fit_image(photo, lam, mask=mask)
    fit.to_pil()
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, fit.converged


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    header("photo", "time", "peak memory", "converged")
    for name, (*photo, lam) in CASES.items():
        if all(word in name for word in sys.argv[1:]):
            with tempfile.TemporaryDirectory() as folder:
                file = Path(folder) / "photo.jpg"
                in_fresh_process(write_photo, file, *photo)
                seconds, megabytes, converged = in_fresh_process(restore, file, lam, "hole" in name)
            row(name, duration(seconds), f"{megabytes:,.0f} MB", converged)
