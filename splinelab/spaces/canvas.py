"""The functions that can stand for a picture: surfaces on a hexagonal lattice, or on a grid of pixels."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse

from ..inputs import Array
from .patch import HexPatch
from .pixels import PixelGrid, pixel_centres
from .torus import Torus

FINEST = 4  # unknowns to a pixel's side: more would cost much and add nothing
MARGIN = 2  # hidden pixels beside the visible ones. Enlarging shows only the first
BLUR = 7  # pixels: enough to keep the noise along an edge out of what lies behind it


class Tuning(NamedTuple):
    """What suits the primal-dual method on photographs, by trial. See solvers/step_sizes.py."""

    local_sigma: float  # the first σ/λ, with a step for each unknown
    smooth_sigma: float  # with a step for each frequency, σ/λ is this times (a feature's area)^growth
    growth: float
    wide: float  # the area from which the FFTs save more iterations than they cost


class Canvas:
    """A space under a picture. `stencil` is L, which lists its folds, gradients or Hessians.

    `stiffness` is a bound on ‖L‖².
    """

    space: HexPatch | PixelGrid

    def __init__(self, known: Array, upscale: float, kind: str, space: HexPatch | PixelGrid | None = None) -> None:
        """A `space` that is given is part of that under a larger picture."""
        self.known = known
        self.kind = kind
        self.fineness = min(upscale, FINEST)
        height, width = known.shape
        self.size = width, height
        if kind == "htv":
            self.space = space if isinstance(space, HexPatch) else HexPatch(width, height, 1 / self.fineness)
            self.stencil = self.space.stencil
            self.step = self.space.spacing  # between two columns of unknowns
            self.stiffness = self.space.stiffness
        else:
            self.space = PixelGrid((round(height * self.fineness), round(width * self.fineness)), width, height)
            self.stencil = self.space.gradient() if kind == "tv" else self.space.hessian()
            self.step = self.space.pixel[0]
            self.stiffness = 8 * self.space.pixel.max() ** 2 if kind == "tv" else 64
        self.tuning = {
            "htv": Tuning(local_sigma=1.8, smooth_sigma=13, growth=0.42, wide=0.6),
            "tv": Tuning(
                local_sigma=3.3 * self.fineness**0.5, smooth_sigma=6 * self.fineness**0.5, growth=0.25, wide=3
            ),
            "hessian": Tuning(local_sigma=2, smooth_sigma=5.4, growth=0.42, wide=1.2),
        }[kind]

    @property
    def constants(self) -> Array:
        return np.broadcast_to(1.0, (len(self.space), 1))

    @cached_property
    def centres(self) -> Array:
        """Of the known pixels."""
        return pixel_centres(self.known.shape, *self.size)[self.known.ravel()]

    def first_column(self, shape: tuple[int, int]) -> sparse.csr_array | None:
        """H for the first pixel in each row of a picture of this shape, if the others are the same but for a shift."""
        width, height = self.size
        if not math.isclose(width / shape[1], self.step):
            return None
        return self.space.H(pixel_centres((shape[0], 1), self.step, height))

    def filled(self, values: Array) -> Array:
        """The picture with these values at its known pixels. The others are filled in."""
        picture = np.zeros((*self.known.shape, *values.shape[1:]))
        picture[self.known] = values
        return filled_in(picture, self.known)

    @cached_property
    def torus(self) -> Torus:
        if isinstance(self.space, HexPatch):
            return self.space.torus()
        return self.space.gradient_torus() if self.kind == "tv" else self.space.hessian_torus()

    @property
    def flat_functions(self) -> Array:
        """Those that cost nothing, as columns: planes for HTV, and else constants."""
        if self.kind != "htv":
            return self.constants
        return np.column_stack([self.constants, self.space.vertices / self.size - 0.5])


def filled_in(picture: Array, known: Array) -> Array:
    """Each pixel that is not known copies the nearest one that is."""
    if known.all():
        return picture
    nearest = ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
    return picture[tuple(nearest)]


def behind_transparency(colours: Array, seen: Array, hidden: Array) -> tuple[Array, Array]:
    """Colours to fit in place of the hidden ones, and a mask of the pixels to fit.

    Next to the pixels that are seen, the function is left free. Further out it shows nowhere, but would take the solver
    very long to settle, so it is given a blur of the nearest colours.
    """
    if not hidden.any():
        return colours, seen
    far = hidden & ~ndimage.maximum_filter(seen, 2 * MARGIN + 1)
    blurred = ndimage.uniform_filter(filled_in(colours, seen), (BLUR, BLUR, 1))
    return np.where(seen[..., None], colours, blurred), seen | far


def interpolated(channels: Array, points: Array) -> Array:
    """A picture of shape (H, W, C) at the points (x, y), bilinearly."""
    rows_and_columns = points.T[::-1] - 0.5
    planes = np.moveaxis(channels, 2, 0)
    return np.column_stack([ndimage.map_coordinates(c, rows_and_columns, order=1, mode="nearest") for c in planes])
