"""Which facet of a surface each pixel shows, for a viewer who is far away.

A column of pixels is an upright slice through the ground. Places on the ground are given as (column, depth), in pixels.
The slice crosses each facet over a range of depths, and since the facet is a plane, that covers a range of rows.
Painting those strokes from the back to the front hides just what should be hidden.
"""

from typing import NamedTuple

import numpy as np

from ..inputs import Array

NOTHING = -1  # the facet of a pixel that shows the page
OVERLAP = 1e-6  # of a pixel, so that rounding opens no crack between two strokes


class Slices(NamedTuple):
    """Each is the part of one facet that lies in one column."""

    facet: Array
    column: Array
    near: Array
    far: Array


def _runs(starts: Array, counts: Array) -> Array:
    """start, start + 1, … for each start, one run after the other."""
    ends = np.cumsum(counts)
    return np.repeat(starts + counts - ends, counts) + np.arange(counts.sum())


def _crossings(left: Array, right: Array, width: int) -> tuple[Array, Array, Array]:
    """For segments with these ends: how many columns each crosses, and the column and depth of each crossing."""
    first = np.clip(np.ceil(left[:, 0]), 0, width).astype(int)
    counts = np.clip(np.ceil(right[:, 0]), 0, width).astype(int) - first
    columns = _runs(first, counts)
    slopes = (right[:, 1] - left[:, 1]) / np.maximum(right[:, 0] - left[:, 0], OVERLAP)
    return counts, columns, np.repeat(left[:, 1] - slopes * left[:, 0], counts) + np.repeat(slopes, counts) * columns


def _from_the_left(places: Array, groups: Array) -> Array:
    """The places of each group of row numbers, in the order of their columns."""
    order = np.argsort(places[:, 0])
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return places[order].take(np.sort(ranks[groups], axis=1), axis=0)


def _slice(places: Array, triangles: Array, width: int) -> Slices:
    """A column enters and leaves by a triangle's widest side, and by one of the other two."""
    corners = _from_the_left(places, triangles)
    counts, columns, one = _crossings(corners[:, 0], corners[:, 2], width)
    _, _, other = _crossings(corners[:, :2].reshape(-1, 2), corners[:, 1:].reshape(-1, 2), width)
    facets = np.repeat(np.arange(len(triangles)), counts)
    return Slices(facet=facets, column=columns, near=np.minimum(one, other), far=np.maximum(one, other))


def _within(slices: Slices, outline: list[Array], width: int) -> Slices:
    """A column's crossings of the outline lead alternately in and out. Keep what lies between each such pair."""
    ends = np.vstack([np.stack([loop, np.roll(loop, 1, axis=0)], axis=1) for loop in outline])
    ends = np.where((ends[:, 0, 0] > ends[:, 1, 0])[:, None, None], ends[:, ::-1], ends)
    _, columns, depths = _crossings(ends[:, 0], ends[:, 1], width)
    order = np.lexsort([depths, columns])
    counts = np.bincount(columns, minlength=width)
    table = np.full((max(counts.max(), 2), width), np.inf)  # row k holds each column's k-th crossing
    table[_runs(np.zeros(width, int), counts), columns[order]] = depths[order]
    parts = []
    for enters, leaves in zip(table[::2], table[1::2]):
        near = np.maximum(slices.near, enters[slices.column])
        far = np.minimum(slices.far, leaves[slices.column])
        kept = np.flatnonzero(near < far)
        parts.append((slices.facet[kept], slices.column[kept], near[kept], far[kept]))
    return Slices(*map(np.concatenate, zip(*parts)))


def rasterise(places: Array, triangles: Array, planes: Array, outline: list[Array], size: Array) -> Array:
    """The facet seen at each [column, row], or NOTHING. Pixels have their centres at whole numbers.

    On facet t, the row is planes[:, t] · (1, column, depth). Only what lies within the loops of `outline` is there.
    """
    width, height = size
    facet, column, near, far = _within(_slice(places, triangles, width), outline, width)
    level, sideways, away = planes.take(facet, axis=1)
    level += sideways * column
    front = level + away * near
    back = level + away * far
    first = np.clip(np.ceil(np.minimum(front, back) - OVERLAP), 0, height).astype(int)
    counts = np.clip(np.ceil(np.maximum(front, back) + OVERLAP), 0, height).astype(int) - first
    strokes = np.flatnonzero(counts)
    strokes = strokes[np.argsort(-(near + far)[strokes].astype(np.float32))]
    counts = counts[strokes]
    seen = np.full(width * height, NOTHING, np.int32)
    pixels = _runs((column * height + first)[strokes], counts)
    seen[pixels] = np.repeat(facet[strokes].astype(np.int32), counts)  # where a pixel recurs, the last one stays
    return seen.reshape(width, height)
