"""Chapter 10."""

import numpy as np
from numpy.random import Generator

from ._cases import Case, count, exercise, positive, signed


@exercise
def neuron_htv(rng: Generator) -> Case:
    v, w, b = signed(rng), signed(rng, 2), signed(rng)
    size = np.hypot(*w)
    chord = 2 * np.sin(np.arccos(min(abs(b) / size, 1)))
    slips = {
        "The slope jumps by |v| times the length of w.": abs(v) * chord,
        "A ridge costs as much as a valley: take the size of v.": v * size * chord,
    }
    hint = "Multiply the jump in slope by the crease's length. It lies |b|/‖w‖ from the centre, and may miss the disc."
    return Case((v, w, b), abs(v) * size * chord, hint, slips)


@exercise
def crease_estimate(rng: Generator) -> Case:
    z = signed(rng, count(rng, 3, 4), 4)
    down, across = (np.abs(each[:-2] - 2 * each[1:-1] + each[2:]).sum() for each in (z, z.T))
    slips = {
        "You have only one axis: add axis=1.": down,
        "You have only one axis: add axis=0.": across,
    }
    return Case((z,), down + across, "Add up the absolute second differences along both axes.", slips)


@exercise
def gaussian_htv(rng: Generator) -> Case:
    height, width = signed(rng), positive(rng)
    of_unit_height = 8 * np.pi / np.sqrt(np.e)
    slips = {"A hollow costs as much as a hill.": height * of_unit_height}
    hint = "The chapter gives it for a unit Gaussian. Stretching the plane does not change the HTV."
    return Case((height, width), abs(height) * of_unit_height, hint, slips, tolerance=1e-3, irrelevant=("width",))
