"""A caller's forward operator, as a real map from the flattened pixels.

Complex measurements count as twice as many real ones: all the real parts, then all the imaginary parts. The transpose
of that map is the real part of the operator's adjoint.
"""

from abc import abstractmethod
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...inputs import Array
from ...inputs.measured import as_numbers
from ..objective import norm
from .base import LinearMap, Step
from .stored import StoredMatrix

MISMATCH = 1e-4  # of the size of a product: well above the rounding of an operator that works in float32
PROBES = 2  # random pictures. With one, a wrong adjoint could agree by chance


@runtime_checkable
class TorchOperator(Protocol):
    """As in splinelab.operators. `backward` gives real pixels."""

    image_shape: tuple[int, int]
    data_shape: tuple[int, ...]

    def forward(self, pixels: Tensor, /) -> Tensor: ...

    def backward(self, data: Tensor, /) -> Tensor: ...


class _Called(LinearMap):
    """An operator that is known by two functions. Each takes and gives a flat tensor."""

    recordable = False

    def __init__(self, operator: Any, is_complex: bool) -> None:
        self.operator = operator
        self.measurements, pixels = map(int, operator.shape)
        self.gives_complex = self.forward(torch.ones(pixels, dtype=torch.float64, device="cpu")).is_complex()
        self.is_complex = is_complex or self.gives_complex
        self.shape = self.measurements * (2 if self.is_complex else 1), pixels

    @abstractmethod
    def forward(self, pixels: Tensor) -> Tensor: ...

    @abstractmethod
    def backward(self, data: Tensor) -> Tensor: ...

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        pixels, data = (out, x) if transposed else (x, out)
        real, imaginary = data[: self.measurements], data[self.measurements :]

        def measure() -> None:
            measured = self.forward(pixels)
            real.add_(measured.real, alpha=factor)
            if measured.is_complex():
                imaginary.add_(measured.imag, alpha=factor)

        def spread() -> None:
            pixels.add_(self.backward(torch.complex(real, imaginary) if self.gives_complex else real), alpha=factor)

        return spread if transposed else measure


class _InTorch(_Called):
    def forward(self, pixels: Tensor) -> Tensor:
        return self.operator.forward(pixels.view(self.operator.image_shape)).flatten()

    def backward(self, data: Tensor) -> Tensor:
        return self.operator.backward(data.view(self.operator.data_shape)).flatten()


class _InNumPy(_Called):
    def forward(self, pixels: Tensor) -> Tensor:
        return self._call("matvec", pixels, self.measurements)

    def backward(self, data: Tensor) -> Tensor:
        return self._call("rmatvec", data, self.shape[1]).real

    def _call(self, method: str, x: Tensor, size: int) -> Tensor:
        """The operator gets a copy in double precision: it may write on it, or hold constants that need it."""
        doubles = x.cpu().numpy().astype(complex if x.is_complex() else float)
        try:
            result = np.array(getattr(self.operator, method)(doubles)).reshape(size)
        except (NotImplementedError, AttributeError) as error:
            raise ValueError(f"operator must have both matvec and its adjoint, rmatvec: {error}") from error
        except ValueError as error:
            shape = self.operator.shape
            raise ValueError(f"operator has shape {shape}, but its {method} does not fit that: {error}") from error
        precision = x.real.dtype
        return torch.from_numpy(result).to(x.device, precision.to_complex() if np.iscomplexobj(result) else precision)


def as_forward_model(operator: Any, is_complex: bool) -> LinearMap:
    """`is_complex` says if the data are. The map has twice the operator's rows if they are, or if the operator is."""
    if isinstance(operator, np.ndarray) or sparse.issparse(operator):
        return StoredMatrix(_real_matrix(operator, is_complex))
    A = (_InTorch if isinstance(operator, TorchOperator) else _InNumPy)(operator, is_complex)
    _check_adjoint(A)
    return A


def _real_matrix(matrix: Any, is_complex: bool) -> Array | sparse.csr_array:
    if sparse.issparse(matrix):
        csr = sparse.csr_array(matrix)
        matrix = sparse.csr_array((as_numbers("operator", csr.data), csr.indices, csr.indptr), csr.shape, copy=True)
    else:
        matrix = as_numbers("operator", matrix)
    if not (is_complex or np.iscomplexobj(matrix)):
        return matrix
    parts = [matrix.real, matrix.imag]
    return sparse.vstack(parts, "csr") if sparse.issparse(matrix) else np.vstack(parts)


def _check_adjoint(A: LinearMap) -> None:
    """⟨Ax, y⟩ = ⟨x, Aᵀy⟩ for random x. One y is random, and one is Ax, which shows a wrong factor most plainly."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((A.shape[1], PROBES))
    Ax = A @ x
    if not np.isfinite(Ax).all():
        raise ValueError("operator gives NaN or infinity for a finite picture")
    y = np.column_stack([rng.standard_normal(len(Ax)), Ax[:, 0] / (Ax[:, 0].std() or 1.0)])
    for column, back in zip(y.T, (A.T @ y).T):
        left, right = column @ Ax, back @ x
        if not norm(left - right) <= MISMATCH * max(norm(left), norm(Ax)):
            raise ValueError(
                f"operator has a wrong adjoint, or is not linear: for a random x, ⟨Ax, y⟩ is {left[0]:.6g} but "
                f"⟨x, Aᴴy⟩ is {right[0]:.6g}. rmatvec must be the conjugate transpose of matvec, not its inverse"
            )
