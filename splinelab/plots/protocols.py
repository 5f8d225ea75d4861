"""What each plot reads from a fit. Any object with these attributes can be drawn, so no model need be imported."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from scipy.interpolate import BSpline

from ..inputs import Array, Names
from ..inputs.positions import Axis, Features
from ..spaces import Mesh

if TYPE_CHECKING:
    from torch import Tensor


class Titled(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def names(self) -> Names: ...


class Sampled(Titled, Protocol):
    @property
    def samples(self) -> tuple[Array, Array]:
        """Where they were taken, and their values."""


class FittedValues(Titled, Protocol):
    @property
    def sites(self) -> Features: ...
    @property
    def y(self) -> Array: ...
    @property
    def fitted(self) -> Array: ...


class LinearModel(Titled, Protocol):
    @property
    def lam(self) -> float | tuple[float, ...]: ...
    @property
    def coef(self) -> Array: ...


class Graph(Protocol):
    """A function of one variable. It takes positions as offsets from its axis's origin."""

    @property
    def axis(self) -> Axis: ...
    @property
    def samples(self) -> tuple[Array, Array] | None: ...
    @property
    def complexity(self) -> str: ...
    def at_offsets(self, offsets: Array) -> Array: ...


class SplineGraph(Graph, Protocol):
    @property
    def domain_offsets(self) -> tuple[float, float]: ...
    @property
    def knot_offsets(self) -> Array: ...
    @property
    def knots(self) -> Array: ...


class SplineSum(Titled, Protocol):
    @property
    def components(self) -> tuple[SplineGraph, SplineGraph]: ...


class KernelSum(Sampled, Graph, Protocol):
    @property
    def coef(self) -> Array: ...
    @property
    def intercept(self) -> float: ...
    def kernels(self, offsets: Array) -> Array: ...


class CurvePart(Protocol):
    @property
    def bspline(self) -> BSpline: ...
    @property
    def knots(self) -> Array: ...


class ClosedCurve(Titled, Protocol):
    @property
    def points(self) -> Array: ...
    @property
    def knots(self) -> Array: ...
    @property
    def components(self) -> Sequence[CurvePart]: ...
    def __call__(self, t: Array) -> Array: ...


class Surface(Sampled, Protocol):
    @property
    def mesh(self) -> Mesh: ...
    @property
    def coefficients(self) -> Array: ...
    @property
    def folds(self) -> Array: ...
    @property
    def jumps(self) -> Array: ...
    @property
    def complexity(self) -> str: ...


class LearntSpline(Protocol):
    @property
    def grid(self) -> "Tensor": ...
    def jumps(self) -> "Tensor": ...
