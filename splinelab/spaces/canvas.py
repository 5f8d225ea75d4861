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
NOISY_BEND = {"htv": 0.65, "hessian": 0.5, "tv": 0.3}  # the mean second difference that Tuning suits, at deviation 1
CALMEST = 4  # times smaller bends. Below that, edges set the pace
THINNING = 4  # one row in so many is enough to measure them


class Tuning(NamedTuple):
    """What suits the primal-dual method on photographs, by trial. See solvers/step_sizes.py."""

    local_sigma: float  # σ/λ, with a step for each unknown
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
            "hessian": Tuning(local_sigma=2, smooth_sigma=5.4, growth=0.42, wide=4),
        }[kind]

    def tune_to(self, colours: Array, deviation: float) -> None:
        """A good σ is λ over the size of a jump, and a photo with little noise has smaller jumps than a noisy one."""
        in_a_row = self.known[:, :-2] & self.known[:, 1:-1] & self.known[:, 2:]
        bends = np.abs(np.diff(colours[::THINNING], 2, axis=1)[in_a_row[::THINNING]])
        if self.fineness == 1 and bends.any():
            calmer = np.clip(NOISY_BEND[self.kind] * deviation / bends.mean(), 1, CALMEST)
            self.tuning = self.tuning._replace(local_sigma=calmer * self.tuning.local_sigma)

    @cached_property
    def constants(self) -> Array:
        return np.ones((len(self.space), 1))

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

    def guess(self, y: Array, weights: Array) -> Array:
        """The picture itself, read at the vertices: a good place to start from."""
        c = interpolated(np.atleast_3d(self.filled(y)), self.space.vertices, order=3 if self.fineness > 1 else 1)
        return c.reshape(-1, *y.shape[1:])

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


def interpolated(channels: Array, points: Array, order: int = 1) -> Array:
    """A picture of shape (H, W, C) at the points (x, y), by splines of that degree."""
    rows_and_columns = points.T[::-1] - 0.5
    planes = np.moveaxis(channels, 2, 0)
    return np.column_stack([ndimage.map_coordinates(c, rows_and_columns, order=order, mode="nearest") for c in planes])
