"""A penalty is a norm with three methods. They use only operations that NumPy and torch share."""

from typing import Any, Protocol


class Penalty(Protocol):
    def value(self, v: Any) -> float: ...

    def prox(self, v: Any, tau: float) -> Any:
        """The u that minimises ½‖u − v‖² + tau·value(u)."""

    def dual_norm(self, p: Any) -> float:
        """The largest ⟨p, v⟩ with value(v) ≤ 1."""


def soft_threshold(v: Any, tau: Any) -> Any:
    """Move each entry towards 0 by tau, and stop at 0."""
    return v - v.clip(-tau, tau)


class L1:
    def value(self, v: Any) -> float:
        return float(abs(v).sum())

    def prox(self, v: Any, tau: float) -> Any:
        return soft_threshold(v, tau)

    def dual_norm(self, p: Any) -> float:
        return float(abs(p).max())
