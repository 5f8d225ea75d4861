"""A descent for each column of y, and an estimate of how far they are from the optimum c*.

The certificate needs the most that ⟨w − force, c*⟩ can be. The force is small but not 0, so that takes a guess at c*:
it lies no further from c than c would go if it kept its recent speed for as long again as it has run. Lengths are
measured with M, and forces with M⁻¹, in which norms the method treats all directions alike.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from ..inputs import Array
from .descent import STRIDE, Descent, Mean
from .flat import flattened
from .iterate import Iterate
from .metrics import make_metric
from .on_device import DeviceObjective, as_array, columns, precision, upload
from .step_sizes import Grid, StepSizes

FEWEST, MOST = 9, 60  # iterations between two iterates, each of which costs about two
REPORT = 100  # a certificate costs five more, so unless it looks likely to succeed, it waits this many iterations
SMALL = 10_000  # unknowns
FARSIGHTED = 4  # in a small problem one slow corner can hold all the error, so we look this many times as far ahead


@dataclass(frozen=True)
class _Memory:
    lam: float
    age: int  # iterations behind the iterate, earlier runs included


class DescentRun:
    """The columns take turns, some iterations at a time, so that each one's tensors stay in the processor's cache."""

    def __init__(self, there: DeviceObjective, lam: float, sizes: StepSizes, c: Array) -> None:
        self.there, self.lam, self.sizes = there, lam, sizes
        starts = there.copy(columns(c), precision(lam))
        self.metric = make_metric(there, sizes, starts.dtype)
        self.descents = [Descent(there, k, lam, sizes, self.metric, start) for k, start in enumerate(starts)]
        self.age = 0
        self._tune(sizes.sigma)

    def _tune(self, sigma: float) -> None:
        self.sigma = sigma
        self.metric.tune(sigma)
        for descent in self.descents:
            descent.tune(sigma)

    def resume(self, start: Iterate) -> None:
        """Take over the multipliers, if they come from this method and suit these samples."""
        if start.pull is None or len(start.pull) != len(self.there.y) or not isinstance(start.memory, _Memory):
            return
        self.age = start.memory.age
        factor = self.lam / start.memory.lam  # the multipliers grow with λ
        pulls, duals = (upload(columns(each), self.there.device) for each in (start.pull, start.dual))
        for descent, pull, p in zip(self.descents, pulls, duals):
            descent.resume(factor * pull, factor * p)

    def iterates(self, grid: Grid | None, tol: float, quiet_until: float) -> Iterator[Iterate]:
        """Before iteration `quiet_until`, only those that are ready."""
        runners = [descent.runner() for descent in self.descents]
        speedometers = [_Speedometer(descent) for descent in self.descents]
        count = reported = 0
        while True:
            strides = min(max(count // 8, FEWEST), MOST) // STRIDE
            if count == quiet_until == 0 and self.sizes.torus:  # somebody is waiting, and these steps are slow
                strides = 1
            means = [run(strides) for run in runners]
            count += STRIDE * strides
            age = max(self.age, count)
            horizon = age if self.there.H.shape[1] > SMALL else FARSIGHTED * age
            doubt = horizon * float(sum(_strength(mean) * each.speed(count) for mean, each in zip(means, speedometers)))

            cs = [descent.within_bounds(mean.c) for descent, mean in zip(self.descents, means)]
            value, slack = self._preview(cs, means)
            is_ready = slack + doubt <= tol * value + self.there.negligible(self.lam)
            if grid and self.sizes.torus and all(torch.equal(descent.v, descent.p) for descent in self.descents):
                cs, is_ready = self._flattened(cs, grid), True
            is_ready = is_ready or count % REPORT < STRIDE * strides
            if is_ready or count >= quiet_until:
                yield self._iterate(cs, means, doubt, is_ready, count - reported, age)
                reported = count
            if self.sizes.adapts:
                self._tune(self.sizes.next_sigma(self.sigma, slack, doubt))

    def _preview(self, cs: list[Tensor], means: list[Mean]) -> tuple[float, float]:
        """The objective, and the slack λ·penalty(Lc) − ⟨p, Lc⟩. That and the doubt are most of the gap."""
        value = slack = 0.0
        for descent, c, mean in zip(self.descents, cs, means):
            Lc = descent.L @ c
            price = self.lam * descent.penalty.value(as_array(Lc))
            value += price - float(_dot(mean.q, mean.pull)) / 4
            slack += price - float(Lc.mul_(mean.p).sum())
        return value, slack

    def _flattened(self, cs: list[Tensor], grid: Grid) -> list[Tensor]:
        flat = flattened(self.there.host, grid.flat_functions, self._joined(cs))
        return list(self.there.copy(columns(flat), torch.float64))

    def _iterate(
        self, cs: list[Tensor], means: list[Mean], doubt: float, is_ready: bool, steps: int, age: int
    ) -> Iterate:
        c = self._joined(cs, torch.float64)
        return Iterate(
            method="primal-dual",
            c=c.clip(*self.there.bounds) if self.there.bounds else c,  # float32 has rounded the bounds
            jumps=self._joined([descent.jumps for descent in self.descents]),
            dual=self._joined([mean.p for mean in means]),
            pull=self._joined([mean.pull for mean in means], torch.float64),
            imbalance=doubt + float(sum(map(_imbalance, self.descents, means, cs))),
            ready=is_ready,
            near=False,
            steps=steps,
            memory=_Memory(self.lam, age),
        )

    def _joined(self, parts: list[Tensor], dtype: torch.dtype | None = None) -> Array:
        """A copy, with a column for each of y's."""
        stacked = torch.stack(parts).to(dtype)
        return as_array(stacked[0] if self.there.y.ndim == 1 else stacked.T)


def _dot(a: Tensor, b: Tensor) -> Tensor:
    """torch.dot loses three of float32's digits over a million terms, and sum does not."""
    return (a * b).sum().double()


def _strength(mean: Mean) -> Tensor:
    """The size of the force."""
    return abs(_dot(mean.force, mean.move)) ** 0.5


def _imbalance(descent: Descent, mean: Mean, c: Tensor) -> Tensor:
    """The most that ⟨w − force, c*⟩ can be within the bounds, if the force sees c* as either z⁺ or the candidate c."""
    most = -torch.minimum(_dot(mean.force, mean.c), _dot(mean.force, c))
    for end, push in zip(descent.bounds, (mean.w.clamp(max=0), mean.w.clamp(min=0))):
        if math.isfinite(end):
            most += end * push.double().sum()
    return most


class _Speedometer:
    """How far z moves in one iteration, on average over about the later half of the run."""

    def __init__(self, descent: Descent) -> None:
        self.descent = descent
        self.older = self.newer = self._now(0)

    def _now(self, count: int) -> tuple[int, Tensor, Tensor]:
        return count, self.descent.z.clone(), self.descent.Mz.clone()

    def speed(self, count: int) -> Tensor:
        if count >= 1.7 * self.newer[0]:
            self.older, self.newer = self.newer, self._now(count)
        then, z, Mz = self.older
        return abs(_dot(self.descent.z - z, self.descent.Mz - Mz)) ** 0.5 / (count - then)
