"""What a few products with H tell about an inverse problem: its units, its step sizes and a place to start."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import eigvalsh_tridiagonal
from torch import Tensor

from ..devices import pick_device
from ..inputs import Array
from .maps import LinearMap, Product

LANCZOS_STEPS = 10  # they find a norm to within a few percent, however crowded the top of the spectrum is
MARGIN = 1.08  # for those few percent
GRADIENT_STEPS = 3  # enough to find the picture's contrast, and too few to magnify much noise
SEEN = 0.03  # of what H makes of noise. If it measures constants more weakly, their best fit says little
EXHAUSTED = 1e-5  # in float32, a direction this much shorter than the first is only rounding


class Gauge(NamedTuple):
    """In units in which both the picture and the data have size 1, once the best constant is taken out of them."""

    unit: float  # H is divided by this
    sees_constants: bool
    rough: Array  # a rough picture
    gain: float  # HᵀH is at most gain·I + spike·spikeᵀ
    spike: Array  # a matrix with no negative entries can measure constants far more strongly than anything else


def gauge(A: LinearMap, sampler: LinearMap, y: Array, device: str | torch.device | None) -> Gauge:
    """Of H = A·sampler."""
    device = pick_device(device)
    noise = torch.as_tensor(np.random.default_rng(0).standard_normal(sampler.shape[1]), device=device)
    response = float((Product(A, sampler) @ noise).norm() / noise.norm())
    if not response:
        raise ValueError("operator maps every picture to 0")
    H = Product(A, sampler, 1 / response)  # of a size that float32 can square

    level = H @ torch.ones_like(noise)
    sees_constants = bool(level.norm() > SEEN * noise.norm())
    level = level / level.norm() if sees_constants else 0 * level
    rest = _without(level, torch.as_tensor(y, device=device))
    rest = (rest / (_size(rest) or 1.0)).float()
    rough = _least_squares(H, level.float(), rest).double()
    spike = H.T @ level
    if sees_constants:  # the constant that goes with it
        rough -= spike @ rough / spike.sum()
    contrast = _size(rough) or 1.0
    return Gauge(
        unit=response / contrast,
        sees_constants=sees_constants,
        rough=(rough / contrast).cpu().numpy(),
        gain=MARGIN * _squared_norm(H, level.float(), noise.float()) * contrast**2,
        spike=(spike * contrast).cpu().numpy(),
    )


def _size(values: Tensor) -> float:
    return float(values.square().mean().sqrt())


def _without(level: Tensor, data: Tensor) -> Tensor:
    """P·data, where P takes away their part along a unit vector."""
    return data - level.view(-1, *[1] * (data.ndim - 1)) * (level @ data)


def _squared_norm(H: LinearMap, level: Tensor, start: Tensor) -> float:
    """The largest eigenvalue of HᵀPH, by Lanczos's method."""
    v, before = start / start.norm(), 0 * start
    diagonal, beside = [], [0.0]
    for _ in range(LANCZOS_STEPS):
        w = H.T @ _without(level, H @ v)
        diagonal.append(float(w @ v))
        w -= diagonal[-1] * v + beside[-1] * before
        beside.append(float(w.norm()))
        if beside[-1] < EXHAUSTED:
            break
        v, before = w / beside[-1], v
    return max(float(eigvalsh_tridiagonal(diagonal, beside[1:-1])[-1]), EXHAUSTED)


def _least_squares(H: LinearMap, level: Tensor, y: Tensor) -> Tensor:
    """The first steps of conjugate gradients on HᵀPHc = Hᵀy."""
    slope = direction = H.T @ y
    c = torch.zeros_like(slope)
    steepness = slope.square().sum()
    for _ in range(GRADIENT_STEPS):
        if steepness <= EXHAUSTED**2 * y.numel():
            break
        moved = _without(level, H @ direction)
        length = steepness / moved.square().sum()
        c += length * direction
        slope = slope - length * (H.T @ moved)
        steepness, before = slope.square().sum(), steepness
        direction = slope + steepness / before * direction
    return c
