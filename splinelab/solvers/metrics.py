"""The matrix M in the primal-dual step c ← c − M⁻¹·force. It must be at least βHᵀWH + σLᵀL, and quick to invert."""

from typing import Protocol

import torch
from torch import Tensor

from .on_device import DeviceObjective, upload
from .step_sizes import StepSizes


class Metric(Protocol):
    def tune(self, sigma: float) -> None:
        """Make M suit this σ."""

    def solve(self, force: Tensor, out: Tensor) -> None:
        """out = M⁻¹·force."""


class Diagonal:
    """A step size for each unknown. A change then spreads by one neighbour in each iteration."""

    def __init__(self, firmness: Tensor, stiffness: Tensor) -> None:
        self.firmness, self.stiffness = firmness, stiffness
        self.steps = firmness + stiffness

    def tune(self, sigma: float) -> None:
        torch.add(self.firmness, self.stiffness, alpha=sigma, out=self.steps).reciprocal_()

    def solve(self, force: Tensor, out: Tensor) -> None:
        torch.mul(force, self.steps, out=out)


class Convolution(Diagonal):
    """A step size for each frequency. Smooth changes, which L hardly resists, then cross the picture at once."""

    def __init__(self, firmness: Tensor, symbol: Tensor, shape: tuple[int, int], places: Tensor) -> None:
        """`symbol`, `shape` and `places` are as in spaces/torus.py."""
        super().__init__(firmness, torch.stack([symbol, symbol], dim=-1))  # for the real and the imaginary parts
        self.places = places
        self.torus = symbol.new_zeros(shape)

    def solve(self, force: Tensor, out: Tensor) -> None:
        for places in self.places:
            self.torus.view(-1).scatter_(0, places, force)
        spectrum = torch.fft.rfft2(self.torus)
        torch.view_as_real(spectrum).mul_(self.steps)
        torch.index_select(torch.fft.irfft2(spectrum, self.torus.shape).view(-1), 0, self.places[0], out=out)


class WithSpike:
    """M + hhᵀ. By the formula of Sherman and Morrison its inverse is M⁻¹ − ggᵀ."""

    def __init__(self, rest: Metric, h: Tensor) -> None:
        self.rest, self.h = rest, h
        self.g = torch.empty_like(h)

    def tune(self, sigma: float) -> None:
        self.rest.tune(sigma)
        self.rest.solve(self.h, self.g)
        self.g /= (1 + (self.h * self.g).sum()).sqrt()

    def solve(self, force: Tensor, out: Tensor) -> None:
        self.rest.solve(force, out)
        out.addcmul_(self.g, self.g @ force, value=-1)


def make_metric(there: DeviceObjective, sizes: StepSizes, dtype: torch.dtype) -> Metric:
    """It must be tuned before it is used."""
    firmness = there.copy(sizes.firmness, dtype)
    if not sizes.torus:
        return Diagonal(firmness, there.copy(sizes.stiffness, dtype))
    shape, places = sizes.torus
    symbol, numbers = there.remember(
        "torus", lambda: [upload(each, there.device) for each in (sizes.stiffness, places)]
    )
    metric = Convolution(firmness, symbol.to(dtype), shape, numbers)
    return metric if sizes.spike is None else WithSpike(metric, there.copy(sizes.spike, dtype))
