"""An objective whose matrices and vectors are torch tensors, on the CPU or a GPU."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from ..inputs import Array
from .maps import LinearMap, StoredMatrix
from .objective import Objective
from .operators import Matrix, as_sparse

FLOAT32_LAMS = 1e-5, 3.0  # for y of size 1. Beyond these, rounding in the residual or in Lc would use up the tolerance
FLOAT32_NOISE = 1e-6  # the rounding in each entry of Lc, in the same units
UNRESOLVED = 0.1  # times ‖y‖² and the least λ that the solver uses. Below that λ, a gap this small counts as 0


def precision(lam: float) -> torch.dtype:
    low, high = FLOAT32_LAMS
    return torch.float32 if low <= lam <= high else torch.float64


class DeviceObjective(Objective):
    """The certificate uses only what NumPy and torch have in common, so it takes this as it takes any objective."""

    def __init__(self, host: Objective, device: torch.device, least_lam: float) -> None:
        vars(self).update(vars(host))
        self.device = device
        self.least_lam = least_lam
        self.maps = _as_map(host.H), _as_map(host.L)
        self.H, self.L = self.maps
        self._memo = {}
        self.y = as_array(torch.as_tensor(host.y, device=device))
        self.weights = as_array(torch.as_tensor(host.weights, device=device))
        self.is_weighted = bool(np.ptp(host.weights))  # their mean is 1
        if host.bounds:
            low, high = (as_array(torch.as_tensor(end, device=device)) for end in host.bounds)
            self.bounds = low, high

    def copy(self, values: Array | Tensor, dtype: torch.dtype) -> Tensor:
        return torch.as_tensor(values).to(self.device, dtype, copy=True, memory_format=torch.contiguous_format)

    def negligible(self, lam: float) -> float:
        entries = self.L.shape[0] * len(self.y[0].reshape(-1))
        rounding = FLOAT32_NOISE * lam * entries if precision(lam) == torch.float32 else super().negligible(lam)
        return rounding + (UNRESOLVED * self.least_lam * self.total(self.y**2) if lam < self.least_lam else 0)


def _as_map(matrix: Matrix) -> LinearMap:
    return matrix if isinstance(matrix, LinearMap) else StoredMatrix(as_sparse(matrix))


def columns(values: Array | Tensor) -> Tensor:
    """With a row for each column. A vector is one column."""
    return torch.as_tensor(values).reshape(len(values), -1).T


def as_array(tensor: Tensor) -> Array:
    """For the type checker only: the tensor stays where it is."""
    return cast(Array, tensor)
