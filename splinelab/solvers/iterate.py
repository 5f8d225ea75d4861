"""What a solver yields, before and after the certificate has judged it."""

from dataclasses import dataclass, field

from ..inputs import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Iterate:
    """A candidate c, and a dual point with which to prove it optimal.

    At the optimum the samples pull on c exactly as hard as the penalty holds it back: Hᵀ(weights·pull) = Lᵀ·dual.
    """

    method: str  # for display only
    c: Array
    jumps: Array  # Lc, with exact zeros if the solver makes them
    dual: Array
    pull: Array | None = None  # by default minus the loss's derivative at Hc
    ready: bool = True  # False while the solver knows that it has more to do
    near: bool = True  # False if c may be far from the optimum even so, which rules out estimates that rely on it
    balanced: bool = False  # True if `dual` was computed from `pull`, so that the equation holds by construction
    imbalance: float | None = None  # the solver's own estimate of how large the certificate's ⟨e, c⟩ is at the optimum
    steps: int = 1  # iterations since the last iterate
    residuals: tuple[float, float] | None = None  # ADMM's primal and dual residual, relative
    memory: object = field(default=None, repr=False)  # what else the solver needs to carry on from here


@dataclass(frozen=True, kw_only=True, eq=False)
class Certified(Iterate):
    fitted: Array  # Hc
    objective: float
    bound: float  # no c has a smaller objective than this
    converged: bool
    iteration: int

    @property
    def gap(self) -> float:
        """The objective is at most this fraction of itself above the optimum."""
        return max(1 - self.bound / self.objective, 0.0) if self.objective else 0.0
