"""An objective whose matrices and vectors are torch tensors, on the CPU or a GPU."""

import warnings
from typing import cast

import torch
from torch import Tensor

from ..inputs import Array
from .objective import Objective
from .operators import Matrix, as_sparse

FLOAT32_NOISE = 1e-6  # the rounding in each entry of Lc, for y of size 1
SMALLEST_LAM = 1e-3  # in the same units. float32 cannot resolve a smaller λ
UNRESOLVED = 1e-4  # of ‖y‖²: below that λ, a gap this small counts as 0. It is half a grey level in a photograph


class DeviceMatrix:
    """A sparse matrix: in float32 to iterate with, and in float64 to certify with."""

    def __init__(self, matrix: Matrix, device: torch.device) -> None:
        csr = as_sparse(matrix)
        self.shape = csr.shape
        starts = torch.as_tensor(csr.indptr, dtype=torch.int32, device=device)
        columns = torch.as_tensor(csr.indices, dtype=torch.int32, device=device)
        entries = torch.as_tensor(csr.data, device=device)
        with warnings.catch_warnings(action="ignore"):  # torch calls its sparse tensors a beta feature
            self.forms = {
                dtype: torch.sparse_csr_tensor(starts, columns, entries.to(dtype), csr.shape)
                for dtype in (torch.float32, torch.float64)
            }

    def __matmul__(self, x: Tensor) -> Tensor:
        return self.forms[x.dtype] @ x

    def add_product(self, base: Tensor, x: Tensor, factor: float = 1.0) -> Tensor:
        """base + factor·(self @ x), in one pass."""
        return (torch.addmv if x.ndim == 1 else torch.addmm)(base, self.forms[x.dtype], x, alpha=factor)


class DeviceObjective(Objective):
    """The certificate uses only what NumPy and torch have in common, so it takes this as it takes any objective."""

    def __init__(self, host: Objective, device: torch.device) -> None:
        vars(self).update(vars(host))
        self.device = device
        self.matrices = [DeviceMatrix(each, device) for each in (host.H, host.Ht, host.L, host.Lt)]
        self.H, Ht, self.L, Lt = cast(list[Matrix], self.matrices)
        self._memo = {"Ht": Ht, "Lt": Lt}
        self.y = as_array(torch.as_tensor(host.y, device=device))
        self.weights = as_array(torch.as_tensor(host.weights, device=device))

    def single(self, values: Array) -> Tensor:
        """A float32 copy on the device."""
        return torch.as_tensor(values).to(self.device, torch.float32, copy=True)

    def per_row(self, values: Array) -> Tensor:
        """The same, shaped so that it multiplies each column of y or c alike."""
        return self.single(values).view(-1, *[1] * (self.y.ndim - 1))

    def negligible(self, lam: float) -> float:
        rounding = FLOAT32_NOISE * lam * self.L.shape[0] * len(self.y[0].reshape(-1))
        return rounding + (UNRESOLVED * self.total(self.y**2) if lam < SMALLEST_LAM else 0)


def as_array(tensor: Tensor) -> Array:
    """For the type checker only: the tensor stays where it is."""
    return cast(Array, tensor)
