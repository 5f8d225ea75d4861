"""An objective whose matrices and vectors are torch tensors, on the CPU or a GPU."""

from typing import cast

import numpy as np
import torch
from torch import Tensor

from ..inputs import Array, unwrap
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
    """Scaling and the certificate use only what NumPy and torch have in common, so they take this as any objective."""

    def __init__(self, source: Objective, device: torch.device, least_lam: float) -> None:
        vars(self).update(vars(source))
        self.device = device
        self.least_lam = least_lam
        self.maps = _as_map(source.H), _as_map(source.L)
        self.H, self.L = self.maps
        self._memo = {}
        self.y, self.weights, self.free = (as_array(upload(a, device)) for a in (source.y, source.weights, source.free))
        self.is_weighted = bool(self.weights.max() > self.weights.min())  # if not, scaling makes them all 1
        if source.bounds:
            low, high = (as_array(upload(end, device)) for end in source.bounds)
            self.bounds = low, high

    @property
    def host(self) -> Objective:
        """The same in NumPy, for the other solvers."""

        def download() -> Objective:
            y, weights, free = (unwrap("objective", each) for each in (self.y, self.weights, self.free))
            host = Objective(self.H, y, self.L, self.penalty, weights=weights, free=free)
            host.weight_unit = self.weight_unit
            if self.bounds:
                host.bounds = unwrap("bounds", self.bounds[0]), unwrap("bounds", self.bounds[1])
            return host

        return self.remember("host", download)

    @property
    def measured_free(self) -> Array:
        return self.remember("measured free", lambda: self.H @ self.free)

    def best_free(self, values: Array) -> Array:
        """By the normal equations, which suit the one free function of a picture: the constant."""
        weighted = self.weighted(self.measured_free).T
        return as_array(torch.linalg.solve(weighted @ self.measured_free, weighted @ values))

    def ones(self) -> Array:
        """One for each unknown."""
        return as_array(torch.ones(self.H.shape[1], dtype=torch.float64, device=self.device))

    def copy(self, values: Array | Tensor | float, dtype: torch.dtype) -> Tensor:
        return upload(values, self.device).to(dtype, copy=True, memory_format=torch.contiguous_format)

    def negligible(self, lam: float) -> float:
        entries = self.L.shape[0] * len(self.y[0].reshape(-1))
        rounding = FLOAT32_NOISE * lam * entries if precision(lam) == torch.float32 else super().negligible(lam)
        return rounding + (UNRESOLVED * self.least_lam * self.total(self.y**2) if lam < self.least_lam else 0)


def _as_map(matrix: Matrix) -> LinearMap:
    return matrix if isinstance(matrix, LinearMap) else StoredMatrix(as_sparse(matrix))


def upload(values: Array | Tensor | float, device: torch.device) -> Tensor:
    """On the CPU it may share their memory. Of an array that only repeats one number, only that number is sent."""
    if isinstance(values, np.ndarray) and values.size > 1 and not any(values.strides):
        return torch.full(values.shape, values.flat[0], dtype=torch.float64, device=device)
    if not isinstance(values, Tensor):
        values = np.require(np.asarray(values), requirements=["C", "W"])
    return torch.as_tensor(values, device=device)


def columns(values: Array) -> Array:
    """With a row for each column. A vector is one column."""
    return values.reshape(len(values), -1).T


def as_array(tensor: Tensor) -> Array:
    """For the type checker only: the tensor stays where it is."""
    return cast(Array, tensor)
