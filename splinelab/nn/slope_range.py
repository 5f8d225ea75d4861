"""Limits on a spline's slope that hold whatever an optimiser does: a number that crosses one is mirrored back.

Clamping would hold them too, but has a gradient of 0 beyond a limit, so a slope that once left could never return.
A mirror's gradient is ±1 everywhere.
"""

import math
import numbers
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

Limits = Sequence[float | None]  # (low, high), as a caller writes them


class SlopeRange(NamedTuple):
    low: float
    high: float

    def mirrored(self, free: Tensor) -> Tensor:
        """The numbers themselves where they are in the range, and elsewhere their images in mirrors at its ends."""
        low, high = self
        period = 2 * (high - low)
        if math.isfinite(period):  # between two mirrors, the images repeat
            free = free - period * ((free.detach() - (low + high) / 2) / period).round()
        free = torch.where(free < low, 2 * low - free, free)
        free = torch.where(free > high, 2 * high - free, free)
        return free.clamp(low, high)  # against rounding, in numbers far larger than the period

    @property
    def steepest(self) -> float:
        return max(abs(self.low), abs(self.high))


UNLIMITED = SlopeRange(-math.inf, math.inf)


def as_slope_range(limits: Limits | None) -> SlopeRange:
    """None, for the pair or for either end, means no limit."""
    if limits is None:
        return UNLIMITED
    ends = list(limits) if isinstance(limits, Sequence) or getattr(limits, "ndim", 0) else []
    if len(ends) != 2 or not all(end is None or isinstance(end, numbers.Real) for end in ends):
        raise ValueError(f"slope_range must be a pair (low, high), such as (0, None) or (-1, 1), got {limits!r}")
    low, high = (default if end is None else float(end) for end, default in zip(ends, UNLIMITED))
    if not low < high:
        raise ValueError(f"slope_range must have low < high, got {limits!r}")
    return SlopeRange(low, high)
