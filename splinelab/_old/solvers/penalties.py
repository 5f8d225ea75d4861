"""A penalty is a norm, known by its value and its dual ball. They use only what NumPy and torch have in common."""

from dataclasses import dataclass
from typing import Any


def soft_threshold(v: Any, tau: Any) -> Any:
    """Move each entry towards 0 by tau, and stop at 0."""
    return v - v.clip(-tau, tau)


class Penalty:
    def value(self, v: Any) -> float:
        raise NotImplementedError

    def dual_norm(self, p: Any) -> float:
        """The largest ⟨p, v⟩ with value(v) ≤ 1."""
        raise NotImplementedError

    def project(self, p: Any, radius: float) -> Any:
        """The nearest point to p whose dual norm is at most `radius`."""
        raise NotImplementedError

    def prox(self, v: Any, tau: float) -> Any:
        """The u that minimises ½‖u − v‖² + tau·value(u), by Moreau's identity."""
        return v - self.project(v, tau)


class L1(Penalty):
    def value(self, v: Any) -> float:
        return float(abs(v).sum())

    def dual_norm(self, p: Any) -> float:
        return float(abs(p).max())

    def project(self, p: Any, radius: float) -> Any:
        return p.clip(-radius, radius)


@dataclass(frozen=True)
class GroupL1(Penalty):
    """The sum of the lengths of vectors with `parts` components. v lists all first components, then all second…"""

    parts: int

    def _lengths(self, v: Any) -> Any:
        return (v * v).reshape(self.parts, -1).sum(0) ** 0.5

    def value(self, v: Any) -> float:
        return float(self._lengths(v).sum())

    def dual_norm(self, p: Any) -> float:
        return float(self._lengths(p).max())

    def project(self, p: Any, radius: float) -> Any:
        return (p.reshape(self.parts, -1) * (radius / self._lengths(p).clip(radius, None))).reshape(p.shape)


@dataclass(frozen=True)
class Schatten(Penalty):
    """The sum of the nuclear or spectral norms of symmetric matrices [[a, b], [b, c]].

    v lists all (a + c)/√2, then all (a − c)/√2, then all √2·b. With t the size of the first and s the length of the
    other two, the singular values are |t ± s|/√2. For the Frobenius norm use GroupL1(3).
    """

    nuclear: bool

    def _sizes(self, v: Any) -> tuple[Any, Any]:
        trace, first, second = v.reshape(3, -1)
        return abs(trace), (first * first + second * second) ** 0.5

    def _norms(self, v: Any, nuclear: bool) -> Any:
        t, s = self._sizes(v)
        return (t + s + abs(t - s) * nuclear) / 2**0.5

    def value(self, v: Any) -> float:
        return float(self._norms(v, self.nuclear).sum())

    def dual_norm(self, p: Any) -> float:
        return float(self._norms(p, not self.nuclear).max())

    def project(self, p: Any, radius: float) -> Any:
        t, s = self._sizes(p)
        if self.nuclear:  # onto t + s ≤ limit
            limit, excess = radius * 2**0.5, (t + s - radius * 2**0.5).clip(0, None) / 2
        else:  # onto max(t, s) ≤ limit
            limit, excess = radius / 2**0.5, 0 * t
        parts = p.reshape(3, -1)
        projected = parts * ((s - excess).clip(0, limit) / (s + 1e-30))
        projected[0] = soft_threshold(parts[0], excess).clip(-limit, limit)
        return projected.reshape(p.shape)
