"""Two ways to restrain the slopes of a function: charge for the steepest, or limit them all."""

from dataclasses import dataclass, replace

import numpy as np

from ...inputs import Array
from ..penalties import L1, Norm, Penalty, soft_threshold


class MaxNorm(Norm):
    """max|u|."""

    def value(self, u: Array) -> float:
        return float(abs(u).max())

    def dual_norm(self, p: Array) -> float:
        return float(abs(p).sum())

    def project(self, p: Array, radius: float) -> Array:
        """If the k largest entries survive, each gives up 1/k of their excess. The true k asks the most."""
        largest_first = np.sort(abs(p))[::-1]
        shares = (largest_first.cumsum() - radius) / np.arange(1, len(p) + 1)
        return soft_threshold(p, max(shares.max(), 0.0))


@dataclass(frozen=True, kw_only=True)
class LimitedL1(Penalty):
    """Σ|u| over the first `charged` entries of u. The others are free within ±limit, and forbidden beyond."""

    charged: int
    limit: float

    def value(self, u: Array) -> float:
        if abs(u[self.charged :]).max() > self.limit:
            return np.inf
        return L1().value(u[: self.charged])

    def prox(self, v: Array, tau: float) -> Array:
        charged, limited = np.split(v, [self.charged])
        return np.concatenate([soft_threshold(charged, tau), limited.clip(-self.limit, self.limit)])

    def rescaled(self, scale: float) -> Penalty:
        return replace(self, limit=self.limit / scale)

    def conjugate(self, p: Array, lam: float, at: Array) -> float:
        """⟨p, u⟩ is largest with every limited entry at its limit. The ℓ1 part adds 0, once p is shrunk."""
        force = float(abs(p[self.charged :]).sum())
        return self.limit * force if force else 0.0

    def shrink(self, p: Array, lam: float) -> float:
        return L1().shrink(p[: self.charged], lam)
