"""A matrix whose entries are stored."""

import warnings
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...inputs import Array
from .base import LinearMap, Step


class StoredMatrix(LinearMap):
    """Dense or sparse. It is copied to a device, in the precision that is asked for, when it is first used there."""

    def __init__(self, matrix: Array | sparse.csr_array) -> None:
        self.matrix = matrix
        self.shape = matrix.shape[0], matrix.shape[1]
        self._copies: dict[tuple[bool, torch.dtype, torch.device], Tensor] = {}

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        """x may also be a matrix."""
        if transposed and isinstance(self.matrix, np.ndarray):  # a view does as well as a second copy
            matrix = self._copy(False, x).T
        else:
            matrix = self._copy(transposed, x)
        return partial(torch.addmv if x.ndim == 1 else torch.addmm, out, matrix, x, alpha=factor, out=out)

    def _copy(self, transposed: bool, like: Tensor) -> Tensor:
        key = transposed, like.dtype, like.device
        if key not in self._copies:
            self._copies[key] = _as_tensor(self.matrix.T if transposed else self.matrix, like)
        return self._copies[key]

    def tocsr(self) -> sparse.csr_array:
        return sparse.csr_array(self.matrix)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_copies": {}}


def _as_tensor(matrix: Array | sparse.sparray, like: Tensor) -> Tensor:
    if isinstance(matrix, np.ndarray):
        return torch.as_tensor(matrix).to(like)
    csr = sparse.csr_array(matrix)
    starts = torch.as_tensor(csr.indptr, dtype=torch.int32, device=like.device)
    columns = torch.as_tensor(csr.indices, dtype=torch.int32, device=like.device)
    with warnings.catch_warnings(action="ignore"):  # torch calls its sparse tensors a beta feature
        return torch.sparse_csr_tensor(starts, columns, torch.as_tensor(csr.data).to(like), csr.shape)
