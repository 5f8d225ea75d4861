"""The primal-dual iteration, for one column of y. Each sample has a multiplier q, and each row of L a multiplier p:

    p = project(v, λ)
    move = M⁻¹(Hᵀq + Lᵀp)
    ahead = z − 2·move

    z⁺ = z − move
    q⁺ = (q + β·weights·(H·ahead − y)) / (1 + β/2)
    v⁺ = p + σ·L·ahead

z⁺ is the candidate for c. Each step overshoots: x ← x + 1.9·(x⁺ − x), for all three. Chapter 7 has β = 1 and M⁻¹ = τ.
Bounds on c add a third multiplier w to the force Hᵀq + Lᵀp. It follows p's rule, with I for L and γ for σ.

The points spiral in on the optimum, so the mean of the last few is better than the last: it saves a fifth of the steps.
"""

from collections.abc import Callable
from typing import NamedTuple, cast

import torch
from torch import Tensor

from ..devices import replayable
from .metrics import Metric
from .on_device import DeviceObjective, as_array, columns
from .penalties import L1, Norm
from .step_sizes import StepSizes

RELAXATION = 1.9  # each step overshoots by this factor, which must stay below 2
STRIDE = 3  # steps between the points that are averaged. It is odd, as overshooting zigzags from step to step


class Mean(NamedTuple):
    """Of the last few points. It holds until the descent goes on."""

    c: Tensor  # z⁺, which may be a little out of bounds
    force: Tensor
    move: Tensor
    q: Tensor
    pull: Tensor
    p: Tensor
    w: Tensor


class Descent:
    """Its tensors are made once and then changed in place, which is quicker, and lets a GPU replay the step."""

    def __init__(
        self, there: DeviceObjective, column: int, lam: float, sizes: StepSizes, metric: Metric, start: Tensor
    ) -> None:
        """`start` is the first z, in the precision to work in."""
        assert isinstance(there.penalty, Norm)
        H, self.L = there.maps
        self.lam, self.sizes, self.metric, self.penalty = lam, sizes, metric, there.penalty
        self.y = there.copy(columns(there.y)[column], start.dtype)
        self.weights = there.copy(there.weights, start.dtype) if there.is_weighted else None
        self.bounds = [float(end.reshape(-1)[column]) for end in there.bounds or ()]

        self.lengths = [len(start), len(start), len(self.y), self.L.shape[0], len(start) if self.bounds else 0]
        self.point, self.total = start.new_zeros(2, sum(self.lengths))  # in one piece, to be summed at once
        self.z, self.force, self.q, self.p, self.w = self.point.split(self.lengths)
        self.z.copy_(start)
        self.Mz, self.move, self.ahead = start.new_zeros(3, len(start))  # Mz is up to a constant
        self.residual, self.v = torch.zeros_like(self.q), torch.zeros_like(self.p)
        self.sigma = start.new_ones(())  # a tensor, so that a recorded step follows its changes
        self.wanted = start.clone()  # w is γ times how far this lies beyond the bounds

        self._add_Htq = H.T.adding(self.force, self.q)
        self._add_Ltp = self.L.T.adding(self.force, self.p)
        self._add_H_ahead = H.adding(self.residual, self.ahead, 2)
        self._add_L_ahead = self.L.adding(self.v, self.ahead, RELAXATION)
        self._is_recordable = H.recordable

    def tune(self, sigma: float) -> None:
        """Go on with another σ, which the metric must already suit. v is p + σ·jumps, and those two stay."""
        self.v.lerp_(self.p, 1 - sigma / self.sigma)
        self.sigma.fill_(sigma)
        self.metric.solve(self.force, self.move)

    def resume(self, pull: Tensor, p: Tensor) -> None:
        """Start from these multipliers."""
        self.q.copy_(-pull)
        if self.weights is not None:
            self.q.mul_(self.weights)
        self.v.copy_(p)
        self._feel()

    def runner(self) -> Callable[[int], Mean]:
        """A function that takes so many strides."""
        stride = replayable(self._stride, self.z.device) if self._is_recordable else self._stride

        def run(strides: int) -> Mean:
            self.total.zero_()
            for _ in range(strides):
                stride()
            return self._mean(strides)

        return run

    def _mean(self, strides: int) -> Mean:
        z, force, q, p, w = self.total.div_(strides).split(self.lengths)
        move = torch.empty_like(z)
        self.metric.solve(force, move)
        pull = -q if self.weights is None else (-q / self.weights).nan_to_num_(0, 0, 0)
        return Mean(c=z - move, force=force, move=move, q=q, pull=pull, p=p, w=w)

    def _stride(self) -> None:
        for _ in range(STRIDE):
            self._advance()
            self._feel()
        self.total.add_(self.point)

    def _feel(self) -> None:
        """The multipliers, their force on c, and the move that it causes."""
        if type(self.penalty) is L1:  # this saves a copy, which would be a tenth of the step
            torch.clamp(self.v, -self.lam, self.lam, out=self.p)
        else:
            self.p.copy_(cast(Tensor, self.penalty.project(as_array(self.v), self.lam)))
        if self.bounds:
            torch.sub(self.wanted, self.wanted.clamp(*self.bounds), out=self.w).mul_(self.sizes.gamma)
            self.force.copy_(self.w)
        else:
            self.force.zero_()
        self._add_Htq()
        self._add_Ltp()
        self.metric.solve(self.force, self.move)

    def _advance(self) -> None:
        """z, q and v go 1.9 times the way to z⁺, q⁺ and v⁺."""
        torch.add(self.z, self.move, alpha=-2, out=self.ahead)
        self.z.sub_(self.move, alpha=RELAXATION)
        self.Mz.sub_(self.force, alpha=RELAXATION)

        torch.mul(self.y, -2, out=self.residual)
        self._add_H_ahead()
        if self.weights is not None:
            self.residual.mul_(self.weights)
        self.q.lerp_(self.residual, RELAXATION * self.sizes.beta / (2 + self.sizes.beta))

        if self.bounds:
            self.wanted.add_(self.ahead - self.wanted.clamp(*self.bounds), alpha=RELAXATION)
        self.v.lerp_(self.p, RELAXATION)
        self.ahead.mul_(self.sigma)
        self._add_L_ahead()

    def within_bounds(self, c: Tensor) -> Tensor:
        return c.clamp(*self.bounds) if self.bounds else c

    @property
    def jumps(self) -> Tensor:
        """The prox, with its exact zeros."""
        return (self.v - self.p).div_(self.sigma)
