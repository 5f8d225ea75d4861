"""The step sizes of the primal-dual method, for a c of size 1. Any β, σ, γ > 0 converge; these rules come from trials.

A good σ is λ over the size of an entry of Lc. That falls as the features of the fit widen, with λ and with the gaps
between the samples. A good β is the size of the residual over that of the change in Hc, and so grows with λ.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from ..inputs import Array
from .operators import as_sparse

if TYPE_CHECKING:
    from .on_device import DeviceObjective

FINEST = 0.2  # below this λ, features are as narrow as the samples allow
UNDERSAMPLED = 6  # an operator, or a hole in a picture, acts like this many unknowns for each sample
FIRMEST = 5  # how many times harder than the data the bounds may hold c
WIDEST = 0.1  # σ stops growing when L resists the longest wave this share as hard as the data do
LARGEST_BETA = 1.5  # it is also the best one, if there are fewer unknowns for each sample than DENSE
DENSE = 1.5
BALANCED = 0.3  # the slack over the doubt, when σ is at its best
SWIFTEST = 1.5  # the largest factor by which σ changes at a time
SIGMA_RANGE = 0.5, 30  # times the first σ. A photo with little noise has small jumps, and so needs a large one


class Grid(Protocol):
    """What is known if c is a picture. See spaces/canvas.py."""

    @property
    def tuning(self) -> tuple[float, float, float, float]: ...

    @property
    def torus(self) -> tuple[tuple[int, int], Array, Array]: ...

    @property
    def flat_functions(self) -> Array: ...


class OperatorBound(NamedTuple):
    """HᵀH is at most gain·I + spike·spikeᵀ."""

    gain: float
    spike: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class StepSizes:
    """M = firmness + σ·stiffness. Either may have an entry for each unknown, or for each frequency of the torus."""

    beta: float
    sigma: float
    gamma: float
    firmness: Array | float
    stiffness: Array | float
    torus: tuple[tuple[int, int], Array] | None = None  # its shape, and the unknowns' places on it
    spike: Array | None = None  # M has this times its transpose added
    adapts: bool = False  # if so, `sigma` is only the first

    def next_sigma(self, sigma: float, slack: float, doubt: float) -> float:
        """A larger σ takes up the slack sooner, but slows c down, which leaves more doubt. See descent_run.py."""
        if not doubt:
            return sigma
        change = np.clip(np.sqrt(max(slack, 0) / doubt / BALANCED), 1 / SWIFTEST, SWIFTEST)
        low, high = SIGMA_RANGE
        return float(np.clip(change * sigma, low * self.sigma, high * self.sigma))

    def differ_from(self, other: "StepSizes") -> bool:
        """Enough to be worth a restart."""
        return bool(self.torus) != bool(other.torus) or not 0.5 < self.beta / other.beta < 2


def step_sizes(
    objective: "DeviceObjective",
    lam: float,
    stiffness: float | None,
    grid: Grid | None,
    operator: OperatorBound | None,
    pull: float | None,
) -> StepSizes:
    """`pull` is the size of the samples' pulls in a run that has proved slow, as when there is a wide hole to fill."""
    is_slow = pull is not None
    heaviest = float(objective.weights.max())
    coverage = np.array([heaviest * operator.gain]) if operator else _coverage(objective)
    relative_lam = lam / operator.gain if operator else lam
    unknowns_per_sample = max(objective.H.shape[1] / int((objective.weights > 0).sum()), 1)
    local_stiffness = stiffness or _stiffness(objective)
    if grid is None:  # on a mesh
        sigma = lam * 2.3 * unknowns_per_sample**0.4
        return StepSizes(beta=1, sigma=sigma, gamma=0, firmness=coverage, stiffness=local_stiffness)

    local_sigma, smooth_sigma, growth, wide = grid.tuning
    if operator:
        unknowns_per_sample = UNDERSAMPLED
    elif is_slow:
        unknowns_per_sample = max(unknowns_per_sample, UNDERSAMPLED)
    area = unknowns_per_sample * (FINEST + relative_lam)  # of a feature, in unknowns
    beta = min(2.5 * relative_lam**0.5 / unknowns_per_sample**0.4, LARGEST_BETA)
    if unknowns_per_sample < DENSE:
        beta = LARGEST_BETA
    if operator and pull:  # if the data can be fitted exactly, the pulls fall with λ, and not with its root
        beta = min(beta, max(2 * pull / operator.gain**0.5, relative_lam))
    data = beta * float(coverage.max())
    gamma = data * min(area**0.4, FIRMEST) if objective.bounds else 0.0
    sizes = partial(StepSizes, beta=beta, gamma=gamma)
    if area < wide and not (operator or is_slow):  # beside an operator, FFTs cost little
        return sizes(sigma=local_sigma * lam, firmness=beta * coverage + gamma, stiffness=local_stiffness, adapts=True)

    shape, places, symbol = grid.torus
    softest = symbol.min(where=symbol > 0, initial=np.inf)
    sigma = min(lam * smooth_sigma * area**growth, WIDEST * beta * float(coverage.mean()) / softest)
    spike = np.sqrt(beta * heaviest) * operator.spike if operator else None
    return sizes(sigma=sigma, firmness=data + gamma, stiffness=symbol, torus=(shape, places), spike=spike)


def _coverage(objective: "DeviceObjective") -> Array:
    """A matrix is at most the diagonal matrix of its absolute row sums. These are those of HᵀWH."""
    H = objective.H
    return objective.remember("coverage", lambda: H.T @ (objective.weights * (H @ objective.ones())))


def _stiffness(objective: "DeviceObjective") -> Array:
    """And these are above those of LᵀL."""
    L = objective.L
    return objective.remember("stiffness", lambda: abs(as_sparse(L)).sum(axis=1) @ abs(as_sparse(L)))
