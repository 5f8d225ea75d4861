"""The three simulated instruments of chapter 14, and the direct way to invert each.

A scene has twice as many pixels along each side as its reconstruction, and the data are made from all of them. So no
method gets data that its own model could explain exactly.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from .. import datasets
from ..inputs import Array, as_number, check_choice
from ..inputs.pictures import Picture, as_picture
from ..operators import Blur, Fourier, ImageOperator, Radon

SCENES: dict[str, Callable[[], Array]] = {
    "phantom": datasets.phantom,
    "pyramids": datasets.pyramids,
    "head": datasets.mri,
}
FULL_VIEWS = 120  # of a CT scan at severity 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Scan:
    A: ImageOperator
    data: Array
    truth: Array  # the scene, averaged over each pixel of the reconstruction
    setting: str  # the severity, in words

    @property
    def direct(self) -> Array:
        """With no penalty: filtered back-projection, zeros for the missing frequencies, or the inverse filter."""
        if isinstance(self.A, Radon):
            return filtered_back_projection(self.A, self.data)
        return self.A.back_project(self.data) if isinstance(self.A, Fourier) else inverse_filter(self.A, self.data)

    @property
    def drawn(self) -> Array:
        """The data as a picture from 0 to 1. Frequencies show the logarithm of their size."""
        if not isinstance(self.A, Fourier):
            return self.data / max(self.data.max(), 1)
        spectrum = np.zeros(self.A.image_shape)
        spectrum[self.A.mask] = np.log1p(np.abs(self.data) / np.median(np.abs(self.data)))
        return np.sqrt(spectrum / spectrum.max())


def scan(scene: Picture, instrument: str, severity: float = 4, noise: float = 0.01, seed: int = 0) -> Scan:
    """Measure a grey scene by "blur", "MRI" or "CT".

    The blur is severity/2 pixels wide, MRI keeps 1/severity of the rows, and CT takes 120/severity views.
    """
    check_choice("instrument", instrument, INSTRUMENTS)
    fine = as_picture(scene, name="scene")[0]
    if fine.ndim != 2 or any(length % 2 for length in fine.shape):
        raise ValueError(f"scene must be grey, with an even number of rows and of columns, got shape {fine.shape}")
    if not 1 <= as_number("severity", severity) <= FULL_VIEWS:
        raise ValueError(f"severity must be from 1 to {FULL_VIEWS}, got {severity:g}")
    truth = datasets.shrunk(fine, 2)
    A, clean, setting = INSTRUMENTS[instrument](fine, truth.shape, severity)
    real, imaginary = as_number("noise", noise) * np.random.default_rng(seed).standard_normal((2, *clean.shape))
    data = clean + (real + 1j * imaginary if np.iscomplexobj(clean) else real)
    return Scan(A=A, data=data, truth=truth, setting=setting)


def _blur(fine: Array, shape: tuple[int, ...], severity: float) -> tuple[ImageOperator, Array, str]:
    width = severity / 2
    return Blur(shape, width), datasets.shrunk(Blur(fine.shape, 2 * width)(fine), 2), f"blur of width {width:g}"


def _mri(fine: Array, shape: tuple[int, ...], severity: float) -> tuple[ImageOperator, Array, str]:
    A = Fourier.rows(shape, 1 / severity)
    down, across = (index - length // 2 for index, length in zip(np.nonzero(A.mask), shape))
    # The first fine pixel's centre lies a quarter of a coarse pixel before the first coarse pixel's.
    shift = np.exp(2j * np.pi * (down / shape[0] + across / shape[1]) / 4)
    return A, shift * fft.fft2(fine, norm="ortho")[down, across] / 2, f"{A.mask.mean():.0%} of the rows"


def _ct(fine: Array, shape: tuple[int, ...], severity: float) -> tuple[ImageOperator, Array, str]:
    views = round(FULL_VIEWS / severity)
    A = Radon(shape, views, pixel_size=2 / max(shape))  # in a square of side 2, which makes ‖A‖ about 1
    sinogram = Radon(fine.shape, views, pixel_size=A.pixel_size / 2)(fine)

    # Each coarse detector takes the mean over its width. The two scanners turn about slightly different points.
    right, below = (2 * (length // 2) + 0.5 - length for length in shape[::-1])  # in fine pixels
    offsets = right * np.cos(np.radians(A.angles)) - below * np.sin(np.radians(A.angles))
    coarse_edges = 2 * _detector_edges(A.data_shape[0])
    totals = np.cumsum(np.pad(sinogram, [(1, 0), (0, 0)]), axis=0).T
    sums = [np.interp(coarse_edges + by, _detector_edges(len(sinogram)), total) for by, total in zip(offsets, totals)]
    return A, np.diff(sums).T / 2, f"{views} views"


def _detector_edges(count: int) -> Array:
    return np.arange(count + 1) - count // 2 - 0.5


INSTRUMENTS = {"blur": _blur, "MRI": _mri, "CT": _ct}


def inverse_filter(A: ImageOperator, blurred: Array) -> Array:
    """A symmetric blur with mirrored borders only scales each cosine, so divide each by its factor."""
    factors = fft.dctn(A(fft.idctn(np.ones(A.image_shape))))
    return fft.idctn(fft.dctn(blurred) / np.where(factors == 0, np.inf, factors))


def filtered_back_projection(A: Radon, sinogram: Array) -> Array:
    """Weight each view's frequencies ω by |ω|, and back-project. The angles must be spread evenly."""
    lags = np.arange(1 - len(sinogram), len(sinogram))
    ramp = np.sinc(lags) / 2 - np.sinc(lags / 2) ** 2 / 4  # the filter whose response is |ω|, up to ω = ½
    filtered = ndimage.convolve1d(sinogram, ramp, axis=0, mode="constant")
    return A.back_project(filtered) * math.pi / (len(A.angles) * A.pixel_size**2)
