"""What the solvers of this folder need to know of a space. spaces/grid.py and spaces/places.py explain each item."""

from collections.abc import Sequence
from typing import Protocol

from ...inputs import Array


class Splines(Protocol):
    """One spline, or a sum of them, on one grid."""

    @property
    def orders(self) -> Sequence[int]: ...

    @property
    def cells(self) -> int: ...

    @property
    def spacing(self) -> float: ...

    def from_pieces(self, pieces: Array, jumps: Array) -> Array: ...


class Places(Protocol):
    """Where the samples lie on that grid."""

    @property
    def ticks(self) -> Array: ...

    @property
    def node(self) -> Array: ...

    @property
    def cell(self) -> Array: ...

    def moments_of_weights(self, weights: Array, order: int) -> Array: ...

    def moments(self, weights: Array, count: int) -> Array: ...

    def spread(self, occupied: Array) -> tuple[Array, Array]: ...

    def off_centre(self) -> Array: ...

    def middle_nodes(self, weights: Array) -> Array: ...
