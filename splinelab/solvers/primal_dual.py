"""Linearised ADMM in its primal-dual form, in torch: no factorisation, only products with H and L.

    c⁺ = c − τ·(Hᵀq + Lᵀp)
    q⁺ = (q + weights·(H(2c⁺ − c) − y)) / (3/2)
    p⁺ = project(p + σ·L(2c⁺ − c), λ)

Here c is what chapter 7 calls z. Each step overshoots: x ← x + 1.9·(x⁺ − x), for all three.
It converges if diag(1/τ) is at least HᵀWH + σLᵀL, where W holds the weights. H must have no negative entries.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from ..inputs import Array
from .base import Solver
from .iterate import Iterate
from .objective import Objective
from .operators import as_sparse
from .penalties import Norm

if TYPE_CHECKING:
    import torch

    from .on_device import DeviceObjective

RELAXATION = 1.9  # each step overshoots by this factor, which must stay below 2
FEWEST, MOST = 15, 60  # iterations between two certificates, each of which costs about four
ROUNDED_ZERO = 1e-3  # a sample on the rim of a mesh can have a weight a little below 0
SMALL = 10_000  # unknowns. In a smaller problem one slow corner can hold all the error, so we look further ahead


@dataclass(frozen=True)
class _Memory:
    lam: float
    q: "torch.Tensor"
    age: int  # iterations behind the iterate, earlier runs included


@dataclass(frozen=True, eq=False)
class PrimalDual(Solver):
    """For any norm. y may have several columns, which are solved side by side. Its iterates hold tensors."""

    guess: Callable[[Array, Array], Array] | None = None  # a c to start from, given y and the weights
    flat: Callable[[Array, float], Array | None] | None = None  # the solution, given y, if λ is sure to flatten it
    stiffness: float | None = None  # a number above ‖L‖², if one is known
    sigma_per_lam: float | None = None  # a good σ is λ over the size that is expected of an entry of Lc
    device: "str | torch.device | None" = None

    options = ("device",)
    tolerance = 1e-3

    def check(self, objective: Objective) -> None:
        from ..devices import pick_device

        pick_device(self.device)
        objective.require("the primal-dual method", Norm)
        if objective.remember("least entry", lambda: as_sparse(objective.H).data.min(initial=0)) < -ROUNDED_ZERO:
            raise ValueError("H must have no negative entries for the primal-dual method; use ADMM")

    def placed(self, objective: Objective) -> "DeviceObjective":
        from ..devices import pick_device
        from .on_device import DeviceObjective

        device = pick_device(self.device)
        return objective.remember(device, lambda: DeviceObjective(objective, device))

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        from .on_device import SMALLEST_LAM, as_array

        there = self.placed(objective)
        if lam < SMALLEST_LAM:
            for state in self.run(objective, SMALLEST_LAM, start, tol):
                yield replace(state, ready=state.converged)
        elif self.flat and (c := self.flat(objective.y, lam)) is not None:
            none = there.single(np.zeros((objective.L.shape[0], *c.shape[1:]))).double()
            c = as_array(none.new_tensor(c))
            yield Iterate(method="least squares", c=c, jumps=as_array(none), dual=as_array(none), distance=0, steps=0)
        else:
            yield from self._descend(objective, there, lam, start)

    def _step_sizes(self, objective: Objective, lam: float) -> tuple[float, Array]:
        """σ, and τ for each unknown. A matrix is at most the diagonal matrix of its absolute row sums."""
        H, L = as_sparse(objective.H), as_sparse(objective.L)
        unknowns_per_sample = max(H.shape[1] / np.count_nonzero(objective.weights), 1)
        sigma = lam * (self.sigma_per_lam or 2.3 * unknowns_per_sample**0.4)  # by trial, on meshes
        coverage = objective.remember("coverage", lambda: (objective.weights * H.sum(axis=1)) @ H)
        stiffness = self.stiffness or objective.remember("stiffness", lambda: abs(L).sum(axis=1) @ abs(L))
        return sigma, 1 / (coverage + sigma * stiffness)

    def _descend(
        self, objective: Objective, there: "DeviceObjective", lam: float, start: Iterate | None
    ) -> Iterator[Iterate]:
        from ..devices import replayable
        from .on_device import as_array

        H, Ht, L, Lt = there.matrices
        project = cast(Callable[["torch.Tensor", float], "torch.Tensor"], cast(Norm, objective.penalty).project)
        sigma, steps = self._step_sizes(objective, lam)
        tau = there.per_row(steps)
        y = there.single(there.y)
        weights = there.per_row(there.weights) if np.any(objective.weights != 1) else None

        c = there.single(start.c if start else self._first_guess(objective))
        q = y.new_zeros(y.shape)
        p = y.new_zeros(L.shape[0], *y.shape[1:])
        age = 0
        if start and isinstance(start.memory, _Memory):  # the multipliers grow with λ
            q = start.memory.q.to(there.device) * (lam / start.memory.lam)
            p = there.single(start.dual) * (lam / start.memory.lam)
            age = start.memory.age

        def iterate() -> None:
            move = Lt.add_product(Ht @ q, p).mul_(tau)  # τ·(Hᵀq + Lᵀp), so that c⁺ = c − move
            ahead = c.add(move, alpha=-2)  # 2c⁺ − c
            pulled = H.add_product(q - y, ahead) if weights is None else q + weights * (H @ ahead - y)
            q_plus = pulled.div_(1.5)
            p_plus = project(L.add_product(p, ahead, sigma), lam)  # of p + σ·L·ahead
            q.lerp_(q_plus, RELAXATION)  # in place, q ← q + 1.9·(q⁺ − q)
            p.lerp_(p_plus, RELAXATION)
            c.sub_(move, alpha=RELAXATION)

        step = replayable(iterate, there.device)
        speedometer = _Speedometer(c)
        count = 0
        while True:
            length = min(max(count // 6, FEWEST), MOST)
            for _ in range(length):
                step()
            count += length
            age = max(age, count)
            shifted = L.add_product(p, c, sigma)
            yield Iterate(
                method="primal-dual",
                c=as_array(c.double()),
                jumps=as_array((shifted - project(shifted, lam)).div_(sigma)),  # the prox, with its exact zeros
                dual=as_array(project(p.double(), lam)),
                # How far c would go if it kept its recent speed for a few times as long as it has run.
                distance=speedometer.speed(c, count) * age * (2 if len(c) > SMALL else 6),
                steps=length,
                memory=_Memory(lam, q.clone(), age),
            )

    def _first_guess(self, objective: Objective) -> Array:
        if self.guess is None:
            return np.zeros((objective.H.shape[1], *objective.y.shape[1:]))
        guess = self.guess
        return objective.remember("first guess", lambda: guess(objective.y, objective.weights))


class _Speedometer:
    """How far c moves in one iteration, on average over about the later half of the run."""

    def __init__(self, c: "torch.Tensor") -> None:
        self.older = self.newer = (0, c.clone())

    def speed(self, c: "torch.Tensor", count: int) -> float:
        if count >= 1.7 * self.newer[0]:
            self.older = self.newer
            self.newer = (count, c.clone())
        then, there = self.older
        return float((c - there).norm()) / (count - then)
