"""What a hand draws: places in order, far apart where it hurried and close together where it lingered."""

import numpy as np

from ...inputs import Array

OVERLAP = 0.2  # of its length. So much of a stroke's end may be a second pass over its start
RETRACED = 0.06  # of its size. Two passes this close are meant to be the same line
FINE = 1000  # places, to find where they meet


def _travelled(stroke: Array) -> Array:
    return np.append(0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum())


def length(stroke: Array) -> float:
    return float(_travelled(stroke)[-1])


def along(stroke: Array, count: int) -> Array:
    """Evenly spaced places, from one end to the other. The hand's speed leaves no trace in them."""
    travelled = _travelled(stroke)
    wanted = np.linspace(0, travelled[-1], count)
    return np.column_stack([np.interp(wanted, travelled, column) for column in stroke.T])


def outline(stroke: Array, count: int) -> Array:
    """Evenly spaced places round the stroke, once it is closed. One that stops short is closed by a straight line."""
    once_round = _without_overlap(stroke)
    return along(np.vstack([once_round, once_round[:1]]), count + 1)[:-1]


def _without_overlap(stroke: Array) -> Array:
    """A hand seldom stops where it began. If it has run on along its first stretch, that second pass is cut off."""
    fine = along(stroke, FINE)
    count = round(OVERLAP * FINE)
    head = fine[:count]
    tail = fine[-count:]
    passing = int(np.linalg.norm(tail - head[0], axis=1).argmin())
    strays = np.linalg.norm(tail[passing:, None] - head, axis=2).min(axis=1)
    if strays.max() > RETRACED * np.ptp(stroke, axis=0).max():
        return stroke
    return fine[: FINE - count + passing + 1]
