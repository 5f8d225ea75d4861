"""What one row of L adds to the interior-point method, if its jump u costs price·|u|.

Bound the jump by t ≥ |u|, and charge price·t instead. The row's multiplier p obeys |p| ≤ price. Write the first
inequality as x ≥ 0, and the second as s ≥ 0. Then ⟨x, s⟩ = price·t − ⟨p, u⟩ is the row's share of the duality gap, and
at the optimum x·s = 0. A Newton step for x·s = μ gives

    x + dx = aim − x·ds/s,      with aim = μ/s.

For a number, all this is meant literally: see `Signs`. For a vector, x and s are 2 × 2 matrices: see `Lengths`.
Either way they are stored as two rows, with a column for each row of L.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ...inputs import Array
from ..algebra.plane import Symmetric, dot

SIDES = np.array([[1.0], [-1.0]])  # inequalities on a number come in pairs, one row for each side
BOLD = 0.9999  # of the way to the boundary. An x or s that reached 0 could never leave it

Stiffness = Array | Symmetric


class Cone(ABC):
    """x and s at one point, and what follows from them."""

    TIMID: float  # the share of the way to the boundary that a poor step goes

    x: Array
    s: Array
    products: int  # how many there are, so that their mean is gap/products

    @property
    @abstractmethod
    def stiffness(self) -> Stiffness:
        """The d with dp = d·(new u − the u of the aim)."""

    @abstractmethod
    def aim(self, mu: float, dx: Array, ds: Array) -> Array:
        """(μ − dx·ds)/s, where dx and ds are estimates. Their product is the term that a Newton step leaves out."""

    @abstractmethod
    def change(self, aim: Array, dp: Array, extension: Array) -> tuple[Array, Array]:
        """dx and ds, once the linear system has given dp and extension = dp/d."""

    @abstractmethod
    def speed(self, dx: Array, ds: Array) -> float:
        """One over the length of the step at which the first x or s reaches its boundary."""

    def share(self, quality: float) -> float:
        """How much of the way to the boundary to go, with a step whose quality is between 0 and 1."""
        return self.TIMID + quality * (BOLD - self.TIMID)

    def room(self, dx: Array, ds: Array) -> float:
        speed = self.speed(dx, ds)
        return 1 / speed if speed > 0 else np.inf


class Signs(Cone):
    """For numbers: x = (t ± u)/2 are the positive and negative parts of the jump, and s = price ∓ p."""

    TIMID = 0.995

    def __init__(self, x: Array, s: Array) -> None:
        self.x = x
        self.s = s
        self.products = x.size
        self.ratio = x / s

    @property
    def stiffness(self) -> Array:
        return 1 / (self.ratio[0] + self.ratio[1])

    def aim(self, mu: float, dx: Array, ds: Array) -> Array:
        return (mu - dx * ds) / self.s

    def change(self, aim: Array, dp: Array, extension: Array) -> tuple[Array, Array]:
        ds = np.array([-dp, dp])
        return self.response(aim, ds), ds

    def response(self, aim: Array, ds: Array) -> Array:
        """The dx that goes with ds."""
        return aim - self.x - self.ratio * ds

    def speed(self, dx: Array, ds: Array) -> float:
        return -float(min((dx / self.x).min(), (ds / self.s).min()))


class Lengths(Cone):
    """For vectors of the plane, held as complex numbers, at a price of 1: x = (t, u) and s = (1, −p).

    (t, u) stands for the matrix [[t + u₁, u₂], [u₂, t − u₁]], whose eigenvalues are t ± |u|. Multiplied out,

        1/s = (1, p)/σ,      −x·ds/s = (⟨t·p + u, dp⟩, t·dp + u·p·conj(dp))/σ,      where σ = 1 − |p|².

    So a growing jump meets little resistance along p, but still resists being turned.
    """

    TIMID = 0.9  # this boundary is curved, so a poor step that ends close to it leaves no room for the next

    def __init__(self, x: Array, s: Array) -> None:
        self.x = x
        self.s = s
        self.products = x.shape[1]
        self.t = x[0].real
        self.u = x[1]
        self.p = -s[1]
        self.sigma = 1 - dot(self.p, self.p)
        self.determinant = self.t**2 - dot(self.u, self.u)  # of x, as σ is of s
        if not min(self.sigma.min(), self.determinant.min()) > 0:
            raise ArithmeticError("rounding has put a point on the boundary")

    @cached_property
    def stiffness(self) -> Symmetric:
        return Symmetric(self.t, self.u * self.p).inverse(times=self.sigma)

    def aim(self, mu: float, dx: Array, ds: Array) -> Array:
        dt, du = dx
        dp = -ds[1]
        aim = np.array([mu + dot(dt * self.p + du, dp), mu * self.p + dt * dp + du * self.p * dp.conj()])
        return aim * (1 / self.sigma)

    def change(self, aim: Array, dp: Array, extension: Array) -> tuple[Array, Array]:
        """The same as the formula above, but without dividing by σ, which would magnify the rounding of dp."""
        dx = aim - self.x
        dx[0] += dot(self.p, extension) + dot(self.u, dp)
        dx[1] += extension
        ds = np.zeros(dx.shape, complex)
        ds[1] = -dp
        return dx, ds

    def speed(self, dx: Array, ds: Array) -> float:
        dt = dx[0].real
        du = dx[1]
        of_x = _root(self.determinant, dot(self.u, du) - self.t * dt, dot(du, du) - dt**2)
        of_s = _root(self.sigma, dot(self.s[1], ds[1]), dot(ds[1], ds[1]))
        return max(of_x, of_s)


def _root(a: Array, b: Array, c: Array) -> float:
    """After a step of length 1/v, a determinant is a − 2b/v − c/v². This is the largest v at which one is 0."""
    return float(((b + np.sqrt(np.maximum(b**2 + a * c, 0))) / a).max())


def cone_of(x: Array, s: Array) -> Cone:
    return Lengths(x, s) if x.dtype == complex else Signs(x, s)


def pairs(t: Array, u: Array, p: Array, prices: Array) -> tuple[Array, Array]:
    """x and s, for t > |u| and |p| < prices."""
    if np.iscomplexobj(u):
        return np.array([t, u]), np.array([prices, -p])
    return (t + SIDES * u) / 2, prices - SIDES * p


def bounds_in(x: Array) -> Array:
    """t."""
    return x[0].real if x.dtype == complex else x[0] + x[1]


def jumps_in(x: Array) -> Array:
    """u."""
    return x[1] if x.dtype == complex else x[0] - x[1]
