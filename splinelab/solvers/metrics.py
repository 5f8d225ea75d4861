"""The matrix M in the primal-dual step c ← c − M⁻¹·force. It must be at least βHᵀWH + σLᵀL, and quick to invert."""

from typing import Protocol

import torch
from torch import Tensor

from ..inputs import Array
from .step_sizes import StepSizes


class Metric(Protocol):
    def solve(self, force: Tensor, out: Tensor) -> None:
        """out = M⁻¹·force."""


class Diagonal:
    """A step size for each unknown. A change then spreads by one neighbour in each iteration."""

    def __init__(self, steps: Tensor) -> None:
        self.steps = steps

    def solve(self, force: Tensor, out: Tensor) -> None:
        torch.mul(force, self.steps, out=out)


class Convolution:
    """A step size for each frequency. Smooth changes, which L hardly resists, then cross the picture at once."""

    def __init__(self, steps: Tensor, shape: tuple[int, int], places: Array) -> None:
        """`shape` and `places` are as in spaces/torus.py."""
        self.steps = torch.stack([steps, steps], dim=-1)  # for the real and the imaginary parts
        self.places = torch.as_tensor(places, device=steps.device)
        self.torus = steps.new_zeros(shape)

    def solve(self, force: Tensor, out: Tensor) -> None:
        for places in self.places:
            self.torus.view(-1).scatter_(0, places, force)
        spectrum = torch.fft.rfft2(self.torus)
        torch.view_as_real(spectrum).mul_(self.steps)
        torch.index_select(torch.fft.irfft2(spectrum, self.torus.shape).view(-1), 0, self.places[0], out=out)


class WithSpike:
    """M + hhᵀ. By the formula of Sherman and Morrison its inverse is M⁻¹ − ggᵀ."""

    def __init__(self, rest: Metric, h: Tensor) -> None:
        self.rest = rest
        self.g = torch.empty_like(h)
        rest.solve(h, self.g)
        self.g /= (1 + (h * self.g).sum()).sqrt()

    def solve(self, force: Tensor, out: Tensor) -> None:
        self.rest.solve(force, out)
        out.addcmul_(self.g, self.g @ force, value=-1)


def make_metric(sizes: StepSizes, like: Tensor) -> Metric:
    steps = torch.as_tensor(sizes.steps).to(like)
    metric = Convolution(steps, *sizes.torus) if sizes.torus else Diagonal(steps)
    return metric if sizes.spike is None else WithSpike(metric, torch.as_tensor(sizes.spike).to(like))
