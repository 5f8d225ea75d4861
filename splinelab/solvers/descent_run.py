"""A descent for each column of y, and an estimate of how far they are from the optimum c*.

The certificate needs the most that ⟨w − force, c*⟩ can be. The force is small but not 0, so that takes a guess at c*:
it lies no further from c than c would go if it kept its recent speed for as long again as it has run. Lengths are
measured with M, and forces with M⁻¹, in which norms the method treats all directions alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from ..inputs import Array
from .descent import Descent
from .flat import flattened
from .iterate import Iterate
from .metrics import make_metric
from .objective import Objective
from .on_device import DeviceObjective, as_array, columns, precision
from .step_sizes import Grid, StepSizes

FEWEST, MOST = 10, 60  # iterations between two iterates, each of which costs about two
REPORT = 100  # a certificate costs five more, so unless it looks likely to succeed, it waits this many iterations
SMALL = 10_000  # unknowns. In a smaller problem one slow corner can hold all the error, so we look twice as far ahead


@dataclass(frozen=True)
class _Memory:
    lam: float
    age: int  # iterations behind the iterate, earlier runs included


class DescentRun:
    """The columns take turns, some iterations at a time, so that each one's tensors stay in the processor's cache."""

    def __init__(self, host: Objective, there: DeviceObjective, lam: float, sizes: StepSizes, c: Array) -> None:
        self.host, self.there, self.lam, self.sizes = host, there, lam, sizes
        starts = there.copy(columns(c), precision(lam))
        metric = make_metric(sizes, starts[0])
        self.descents = [Descent(there, k, lam, sizes, metric, start) for k, start in enumerate(starts)]
        self.age = 0

    def resume(self, start: Iterate) -> None:
        """Take over the multipliers, if they come from this method and suit these samples."""
        if start.pull is None or len(start.pull) != len(self.host.y) or not isinstance(start.memory, _Memory):
            return
        self.age = start.memory.age
        factor = self.lam / start.memory.lam  # the multipliers grow with λ
        for descent, pull, p in zip(self.descents, columns(start.pull), columns(start.dual)):
            descent.resume(factor * pull.double(), factor * p.to(descent.p))

    def iterates(self, grid: Grid | None, tol: float) -> Iterator[Iterate]:
        steppers = [descent.stepper() for descent in self.descents]
        speedometers = [_Speedometer(descent) for descent in self.descents]
        count = 0
        while True:
            length = min(max(count // 8, FEWEST), MOST)
            for step in steppers:
                for _ in range(length):
                    step()
            count += length
            age = max(self.age, count)
            horizon = age if self.host.H.shape[1] > SMALL else 2 * age
            doubt = horizon * sum(_strength(each.descent) * each.speed(count) for each in speedometers)

            cs = [descent.c for descent in self.descents]
            is_flat = self.sizes.torus and all(torch.equal(descent.v, descent.p) for descent in self.descents)
            if grid and is_flat:
                flat = flattened(self.host, grid.flat_functions, self._joined(cs))
                cs = list(self.there.copy(columns(flat), torch.float64))
            c = self._joined(cs, torch.float64)
            yield Iterate(
                method="primal-dual",
                c=c.clip(*self.there.bounds) if self.there.bounds else c,  # float32 has rounded the bounds
                jumps=self._joined([descent.jumps for descent in self.descents]),
                dual=self._joined([descent.p for descent in self.descents]),
                pull=self._joined([descent.pull for descent in self.descents], torch.float64),
                imbalance=doubt + sum(map(_imbalance, self.descents, cs)),
                ready=is_flat or count % REPORT < length or self._is_promising(cs, doubt, tol),
                near=False,
                steps=length,
                memory=_Memory(self.lam, age),
            )

    def _joined(self, parts: list[Tensor], dtype: torch.dtype | None = None) -> Array:
        """A copy, with a column for each of y's."""
        stacked = torch.stack(parts).to(dtype)
        return as_array(stacked[0] if self.host.y.ndim == 1 else stacked.T)

    def _is_promising(self, cs: list[Tensor], doubt: float, tol: float) -> bool:
        """A preview of the certificate's largest terms, in the precision of the iteration."""
        value, gap = 0.0, doubt
        for descent, c in zip(self.descents, cs):
            Lc = descent.L @ c
            price = self.lam * descent.penalty.value(as_array(Lc))
            value += price - _dot(descent.q, descent.pull) / 4
            gap += price - _dot(descent.p, Lc)
        return gap <= tol * value + self.there.negligible(self.lam)


def _dot(a: Tensor, b: Tensor) -> float:
    """torch.dot loses three of float32's digits over a million terms, and sum does not."""
    return float((a * b).sum())


def _strength(descent: Descent) -> float:
    """The size of the force."""
    return abs(_dot(descent.force, descent.move)) ** 0.5


def _imbalance(descent: Descent, c: Tensor) -> float:
    """The most that ⟨w − force, c*⟩ can be within the bounds, if the force sees c* as either z⁺ or the candidate c."""
    most = -min(_dot(descent.force, descent.z - descent.move), _dot(descent.force, c))
    if descent.bounds:
        inside = descent.wanted.clamp(*descent.bounds)
        most += descent.sizes.gamma * _dot(descent.wanted - inside, inside)
    return most


class _Speedometer:
    """How far z moves in one iteration, on average over about the later half of the run."""

    def __init__(self, descent: Descent) -> None:
        self.descent = descent
        self.older = self.newer = self._now(0)

    def _now(self, count: int) -> tuple[int, Tensor, Tensor]:
        return count, self.descent.z.clone(), self.descent.Mz.clone()

    def speed(self, count: int) -> float:
        if count >= 1.7 * self.newer[0]:
            self.older, self.newer = self.newer, self._now(count)
        then, z, Mz = self.older
        return abs(_dot(self.descent.z - z, self.descent.Mz - Mz)) ** 0.5 / (count - then)
