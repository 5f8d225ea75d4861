"""Linearised ADMM in its primal-dual form, in torch: no factorisation, only products with H and L.

    c⁺ = clip(c − τ·(Hᵀq + Lᵀp), bounds)
    q⁺ = (q + β·weights·(H(2c⁺ − c) − y)) / (1 + β/2)
    p⁺ = project(p + σ·L(2c⁺ − c), λ)

Here c is what chapter 7 calls z. Each step overshoots: x ← x + 1.9·(x⁺ − x), for all three.
It converges if diag(1/τ) is at least βHᵀWH + σLᵀL, where W holds the weights.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np
from scipy import sparse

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

    gain: float | None = None  # a number above ‖H‖². Without one, H must have no negative entries
    least_lam: float = 1e-3  # for y of size 1. A smaller λ changes a fit to samples by less than a grey level

    options = ("device",)
    tolerance = 1e-3

    def check(self, objective: Objective) -> None:
        from ..devices import pick_device

        pick_device(self.device)
        objective.require("the primal-dual method", Norm)
        is_stored = isinstance(objective.H, np.ndarray | sparse.csr_array)
        if is_stored and not self.gain and as_sparse(objective.H).data.min(initial=0) < -ROUNDED_ZERO:
            raise ValueError("H must have no negative entries for the primal-dual method; use ADMM")

    def placed(self, objective: Objective) -> "DeviceObjective":
        from ..devices import pick_device
        from .on_device import DeviceObjective

        device = pick_device(self.device)
        return objective.remember((device, self.least_lam), lambda: DeviceObjective(objective, device, self.least_lam))

    def iterates(self, objective: Objective, lam: float, start: Iterate | None, tol: float) -> Iterator[Iterate]:
        import torch

        from .on_device import as_array

        there = self.placed(objective)
        if lam < self.least_lam:
            for state in self.run(objective, self.least_lam, start, tol):
                yield replace(state, ready=state.converged)
        elif self.flat and not objective.bounds and (c := self.flat(objective.y, lam)) is not None:
            none = there.copy(np.zeros((objective.L.shape[0], *c.shape[1:])), torch.float64)
            c = as_array(none.new_tensor(c))
            yield Iterate(method="least squares", c=c, jumps=as_array(none), dual=as_array(none), distance=0, steps=0)
        else:
            yield from self._descend(objective, there, lam, start)

    def _step_sizes(self, objective: Objective, lam: float) -> tuple[float, float, Array]:
        """β, σ, and τ for each unknown. A matrix is at most the diagonal matrix of its absolute row sums."""
        H = objective.H
        unknowns_per_sample = max(H.shape[1] / np.count_nonzero(objective.weights), 1)
        sigma = lam * (self.sigma_per_lam or 2.3 * unknowns_per_sample**0.4)  # by trial, on meshes
        stiffness = self.stiffness or objective.remember("stiffness", lambda: _row_sums(as_sparse(objective.L)))
        if self.gain:
            beta = min(1, 2 * (lam / self.gain) ** 0.5)
            return (
                beta,
                sigma,
                np.full(H.shape[1], 1 / (beta * self.gain * objective.weights.max() + sigma * stiffness)),
            )
        coverage = objective.remember("coverage", lambda: H.T @ (objective.weights * (H @ np.ones(H.shape[1]))))
        return 1.0, sigma, 1 / (coverage + sigma * stiffness)

    def _descend(
        self, objective: Objective, there: "DeviceObjective", lam: float, start: Iterate | None
    ) -> Iterator[Iterate]:
        import torch

        from ..devices import replayable
        from .on_device import as_array, precision

        H, L = there.maps
        dtype = precision(lam)
        project = cast(Callable[["torch.Tensor", float], "torch.Tensor"], cast(Norm, objective.penalty).project)
        beta, sigma, steps = self._step_sizes(objective, lam)
        tau = there.per_row(steps, dtype)
        y = there.copy(there.y, dtype)
        weights = there.per_row(there.weights, dtype) if np.any(objective.weights != 1) else None
        bounds = [there.copy(end, dtype) for end in there.bounds or ()]

        c = there.copy(start.c if start else self._first_guess(objective), dtype)
        q = y.new_zeros(y.shape)
        p = y.new_zeros(L.shape[0], *y.shape[1:])
        age = 0
        if start and isinstance(start.memory, _Memory):  # the multipliers grow with λ
            q = there.copy(start.memory.q, dtype) * (lam / start.memory.lam)
            p = there.copy(start.dual, dtype) * (lam / start.memory.lam)
            age = start.memory.age

        force, c_plus, ahead, residual, shifted = (torch.empty_like(each) for each in (c, c, c, q, p))
        add_Htq, add_Ltp = H.T.adding(force, q), L.T.adding(force, p)
        add_H_ahead, add_L_ahead = H.adding(residual, ahead, 2), L.adding(shifted, ahead, sigma)

        add_L_c = L.adding(shifted, c, sigma)

        def iterate() -> None:
            force.zero_()
            add_Htq()
            add_Ltp()
            torch.addcmul(c, tau, force, value=-1, out=c_plus)
            if bounds:
                c_plus.clamp_(*bounds)
            torch.lerp(c, c_plus, 2, out=ahead)
            c.lerp_(c_plus, RELAXATION)  # in place, c ← c + 1.9·(c⁺ − c)

            torch.mul(y, -2, out=residual)
            add_H_ahead()
            if weights is not None:
                residual.mul_(weights)
            q.lerp_(residual, RELAXATION * beta / (2 + beta))

            shifted.copy_(p)
            add_L_ahead()
            p.lerp_(project(shifted, lam), RELAXATION)

        step = replayable(iterate, there.device) if H.recordable else iterate
        speedometer = _Speedometer(c)
        count = 0
        while True:
            length = min(max(count // 6, FEWEST), MOST)
            for _ in range(length):
                step()
            count += length
            age = max(age, count)
            inside = _within(c_plus, there.bounds) if there.bounds else c.double()
            shifted.copy_(p)
            add_L_c()
            yield Iterate(
                method="primal-dual",
                c=as_array(inside.clone()),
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


def _within(c: "torch.Tensor", bounds: tuple[Array, Array]) -> "torch.Tensor":
    """c in double precision. What lay on a bound that was rounded to c's precision now lies on the bound itself."""
    low, high = cast(tuple["torch.Tensor", "torch.Tensor"], bounds)
    return c.double().where(c > low.to(c), low).where(c < high.to(c), high)


def _row_sums(L: sparse.csr_array) -> Array:
    return abs(L).sum(axis=1) @ abs(L)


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
