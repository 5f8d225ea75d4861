"""Forward operators for fit_image: what a lens, an MRI scanner and a CT scanner make of a picture."""

from .base import ImageOperator
from .blur import Blur
from .fourier import Fourier
from .radon import Radon

__all__ = ["Blur", "Fourier", "ImageOperator", "Radon"]
