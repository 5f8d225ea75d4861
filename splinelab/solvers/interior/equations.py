"""The linear system of one Newton step. Each row of L acts as a spring of stiffness d, and p is the force in it:

    2HᵀWH·dc + Lᵀ·dp = force,      dp = d·(L·dc − stretch).

Putting the second equation into the first gives the normal equations. They are quick, but can lose many digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...inputs import Array
from ..algebra.augmented import AugmentedMatrix
from ..operators import Matrix
from .cones import Stiffness


class Change(NamedTuple):
    dc: Array
    dp: Array
    extension: Array  # of each spring: L·dc − stretch, which is dp/d


@dataclass(frozen=True, kw_only=True, eq=False)
class Equations:
    """All that the method needs to know of H, y and L."""

    L: Matrix
    Lt: Matrix
    pull: Callable[[Array], Array]  # of the samples on c: 2HᵀW(y − Hc)
    gram: Callable[[Array], Array] | None = None  # 2HᵀWH·dc. If it is given, a step updates the force with it
    solve: Callable[[Stiffness, Array, Array], Change]  # (d, force, stretch). It factorises only if d is a new object


def by_normal_equations(
    solve: Callable[[Any, Array], Array], L: Matrix, Lt: Matrix, d: Stiffness, force: Array, stretch: Array
) -> Change:
    """`solve` belongs to a NormalMatrix if the jumps are numbers, and to a PlaneMatrix if they are vectors."""
    dc = solve(d, force + Lt @ (d * stretch))
    extension = L @ dc - stretch
    return Change(dc=dc, dp=d * extension, extension=extension)


def by_augmented_equations(matrix: AugmentedMatrix, d: Stiffness, force: Array, stretch: Array) -> Change:
    """Both equations as they stand, for jumps that are numbers."""
    assert isinstance(d, np.ndarray)
    dc, dp = matrix.solve(d, force, stretch)
    return Change(dc=dc, dp=dp, extension=dp / d)
