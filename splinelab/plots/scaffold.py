"""The floor, the back walls and the three scales of a 3-D view. Nothing here stands in front of the surface."""

import numpy as np
from matplotlib.transforms import Bbox

from ..inputs import Array
from .camera import Camera
from .facets import CORNERS
from .pen import Pen
from .plan import Plan
from .ticks import DIGIT, in_full, most_digits, roomy_values

GRID, SHADOW, RULER = "#d4d4d4", "#f0f0f0", "#404040"
# Distances from an axis, in font sizes.
TICK = 0.3
NUMBERS = 1.0
NAME = 2.3
SHORTEST = 2.5  # an axis that is seen almost end on, and is shorter than this, gets no labels


def room_within(bounds: Bbox, font: float, heights: tuple[float, float]) -> Bbox:
    """What is left for the box, once the scales have their margins."""
    left, bottom, right, top = font * np.array([DIGIT * (most_digits(*heights) + 1), NAME, TICK, TICK])
    return Bbox.from_extents(bounds.x0 + left, bounds.y0 + bottom, bounds.x1 - right, bounds.y1 - top)


def draw_scaffold(pen: Pen, camera: Camera, plan: Plan, height_name: str) -> None:
    corners = CORNERS * camera.floor / 2
    pen.fill([camera.project(loop, camera.heights[0]) for loop in plan.outline], SHADOW)
    leftmost = int(np.argmin(camera.ground(corners) @ [1, -1e-6]))  # of two that tie, the further
    left, front, right, back = np.roll(corners, -leftmost, axis=0)
    _height_scale(pen, camera, np.array([left, back, right]), height_name)
    for start, end in (left, front), (front, right):
        _ground_scale(pen, camera, plan, start, end)


def _height_scale(pen: Pen, camera: Camera, walls: Array, name: str) -> None:
    """It stands at the leftmost corner, and its levels run on along the two back walls."""
    low, high = camera.heights
    length = camera.rise * (high - low) / pen.font
    levels = roomy_values(low, high, length, sideways=False) if length > SHORTEST else ()
    lines = np.array([camera.project(walls, level) for level in (low, *levels)])
    pen.strokes(lines[:, :-1].reshape(-1, 2), lines[:, 1:].reshape(-1, 2), GRID, 0.6)
    feet = camera.project(walls, low)
    tops = camera.project(walls, high)
    pen.strokes(feet[1:], tops[1:], GRID, 0.6)
    if not levels:
        return
    marks = lines[1:, 0]
    pen.strokes(np.vstack([feet[0], marks]), np.vstack([tops[0], marks - [TICK * pen.font, 0]]), RULER, 0.8)
    for level, mark in zip(levels, marks):
        pen.write(in_full(level), mark - [2 * TICK * pen.font + pen.width(in_full(level)) / 2, 0])
    pen.write(name, tops[0] + [TICK * pen.font - pen.width(name) / 2, 1.3 * pen.font])


def _ground_scale(pen: Pen, camera: Camera, plan: Plan, start: Array, end: Array) -> None:
    """Along a front edge of the floor, with its lines across the floor."""
    axis = int(np.argmax(np.abs(end - start)))
    ends = camera.project(np.array([start, end]), camera.heights[0])
    run = ends[1] - ends[0]
    length = float(np.hypot(*run))
    pen.strokes(ends[:1], ends[1:], RULER, 0.8)
    if length < SHORTEST * pen.font:
        return
    low, high = plan.limits[axis]
    values = roomy_values(low, high, length / pen.font, sideways=True)
    near = np.tile(start, (len(values), 1))
    near[:, axis] = (np.array(values) - (low + high) / 2) * plan.widening[axis]
    far = np.where(np.arange(2) == axis, near, -near)
    marks = camera.project(near, camera.heights[0])
    outwards = pen.font * np.array([run[1], -run[0]]) / length
    pen.strokes(marks, camera.project(far, camera.heights[0]), GRID, 0.6)
    pen.strokes(marks, marks + TICK * outwards, RULER, 0.8)
    angle = float(np.arctan2(run[1], run[0]))
    pen.write(plan.labels[axis], ends.mean(axis=0) + NAME * outwards, angle)
    for value, mark in zip(values, marks):
        pen.write(in_full(value), mark + NUMBERS * outwards, angle)
