"""The penalty of a kernel machine: the squared norm of f = Σ a_j·k(·, centre j), which is aᵀKa."""

from dataclasses import dataclass, field
from typing import Protocol

from ...inputs import Array
from ..penalties import Penalty, SquaredNorm, inner

ROUNDING = 2e-16  # the relative error in an entry of K


class Gram(Protocol):
    """The matrix K of a kernel between its centres. Every sample lies at one of the centres."""

    centre_of: Array  # for each sample
    diagonal: Array

    def pool(self, per_sample: Array) -> Array:
        """The sum over the samples at each centre."""

    def block(self, rows: Array) -> Array:
        """K[rows][:, rows], or only its upper triangle."""

    def __matmul__(self, a: Array) -> Array: ...


@dataclass(frozen=True)
class KernelNorm(SquaredNorm):
    """The penalty factor·aᵀKa. It goes with H = [K 1] and L = [I 0], or with H = K and L = I.

    Args:
        factor: A number above 0.
        K: The kernel's matrix, as a kernel problem keeps it in `space.K`. A plain array will not do.
    """

    K: Gram = field(kw_only=True)

    def value(self, u: Array) -> float:
        return self.factor * max(inner(u, self.K @ u), 0.0)

    def conjugate(self, p: Array, lam: float, at: Array) -> float:
        """pᵀKp/4λ·factor. Its terms cancel, and dividing by a small λ magnifies their rounding, so we add that."""
        rounding = ROUNDING * inner(p * p, self.K.diagonal)
        return (max(inner(p, self.K @ p), 0.0) + rounding) / (4 * lam * self.factor) if lam else 0.0

    def force(self, p: Array) -> Array:
        return self.K @ p

    def prox(self, v: Array, tau: float) -> Array:
        return Penalty.prox(self, v, tau)  # it has none that is cheap
