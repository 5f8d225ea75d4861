"""Chapter 04."""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import make_interp_spline

from ._cases import Case, count, exercise, positive, signed


@exercise
def linear_spline(rng: Generator) -> Case:
    x, c = signed(rng, count(rng)) / 2, signed(rng, count(rng, 4, 7))
    nodes = np.linspace(-1, 1, len(c))
    slips = {"To continue the end pieces, clip k but not u.": np.interp(x, nodes, c)}
    hint = "The step is h = 2/(len(c) − 1). Find the cell k, from 0 to len(c) − 2, and the fraction u; then blend."
    return Case((x, c), make_interp_spline(nodes, c, k=1)(x), hint, slips)


@exercise
def bv2_norm(rng: Generator) -> Case:
    c = signed(rng, 2 * count(rng, 2, 4) + 1)
    nodes = np.linspace(-1, 1, len(c))
    jumps = np.diff(np.diff(c) / np.diff(nodes))
    anchors = np.interp([0, 1], nodes, c)
    bending, offset = np.abs(jumps).sum(), np.abs(anchors).sum()
    slips = {
        "That is TV2; add |σ(0)| and |σ(1)|.": bending,
        "A norm is never negative: take the absolute values of σ(0) and σ(1).": bending + anchors.sum(),
        "Bends to the left and right must not cancel: take absolute values.": jumps.sum() + offset,
        "Every term needs its absolute value.": jumps.sum() + anchors.sum(),
        "A slope is a difference divided by h = 2/(len(c) − 1).": np.abs(np.diff(c, 2)).sum() + offset,
        "The grid starts at −1, so σ(0) is the middle coefficient.": bending + abs(c[0]) + abs(c[-1]),
    }
    hint = "The step is h = 2/(len(c) − 1); σ(0) is the middle coefficient, and σ(1) the last."
    return Case((c,), bending + offset, hint, slips)


@exercise
def best_rescaling(rng: Generator) -> Case:
    spline, weights = positive(rng), positive(rng)
    slips = {
        "Differentiate 1/t² again: it brings a factor 2.": np.cbrt(weights / spline),
        "The weights' cost is a square, so it falls as 1/t².": np.sqrt(weights / spline),
    }
    hint = "Differentiate t·spline + weights/t². The answer is a cube root."
    return Case((spline, weights), np.cbrt(2 * weights / spline), hint, slips)
