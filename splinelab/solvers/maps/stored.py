"""Maps that store something: all their entries, or which rows they keep of another map."""

import warnings
from functools import partial

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...inputs import Array
from .base import LinearMap, Step, in_turn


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


class ChosenRows(LinearMap):
    """The rows of another map at which a mask is True."""

    def __init__(self, whole: LinearMap, mask: Array) -> None:
        self.whole, self.mask = whole, mask
        self.shape = int(np.count_nonzero(mask)), whole.shape[1]
        self._rows: dict[torch.device, Tensor] = {}

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        if x.device not in self._rows:
            self._rows[x.device] = torch.as_tensor(self.mask, device=x.device).nonzero()[:, 0]
        rows = self._rows[x.device]
        every = x.new_zeros(self.whole.shape[0])
        if transposed:
            return in_turn([partial(every.scatter_, 0, rows, x), self.whole.adding(out, every, factor, True)])
        return in_turn([every.zero_, self.whole.adding(every, x, factor), lambda: out.add_(every.gather(0, rows))])

    def tocsr(self) -> sparse.csr_array:
        return self.whole.tocsr()[self.mask]

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_rows": {}}


def _as_tensor(matrix: Array | sparse.sparray, like: Tensor) -> Tensor:
    if isinstance(matrix, np.ndarray):
        return torch.as_tensor(matrix, dtype=like.dtype, device=like.device)
    csr = sparse.csr_array(matrix)
    starts = torch.as_tensor(csr.indptr, dtype=torch.int32, device=like.device)
    columns = torch.as_tensor(csr.indices, dtype=torch.int32, device=like.device)
    entries = torch.as_tensor(csr.data, dtype=like.dtype, device=like.device)
    with warnings.catch_warnings(action="ignore"):  # torch calls its sparse tensors a beta feature
        return torch.sparse_csr_tensor(starts, columns, entries, csr.shape, device=like.device)
