"""Schatten norms: the ℓp norm of a matrix's singular values. Both functions take stacks (..., m, n)."""

import numpy as np
from numpy.typing import ArrayLike

from ..inputs import Array, as_floats


def _checked(A: ArrayLike, p: float) -> Array:
    matrices = as_floats("A", A)
    if matrices.ndim < 2:
        raise ValueError(f"A must be a matrix or a stack of matrices, got shape {matrices.shape}")
    if not p >= 1:
        raise ValueError(f"p must be from 1 to inf, got {p}")
    return matrices


def _relative(singular: Array) -> Array:
    """Divide by the largest, so that high powers cannot overflow."""
    return singular / np.maximum(singular[..., :1], np.finfo(float).tiny)


def schatten_norm(A: ArrayLike, p: float = 1) -> Array:
    """‖A‖_Sp: nuclear for p = 1, Frobenius for p = 2, spectral for p = inf."""
    singular = np.linalg.svd(_checked(A, p), compute_uv=False)
    return singular[..., 0] * np.linalg.norm(_relative(singular), p, axis=-1)


def duality_map(A: ArrayLike, p: float = 1) -> Array:
    """The matrix J with ‖J‖_Sq = ‖A‖_Sp and ⟨J, A⟩ = ‖A‖²_Sp, where 1/p + 1/q = 1.

    There can be several. For p = 1 this is the one with the rank of A; for p = inf it shares the weight
    equally between the largest singular values.
    """
    U, singular, Vt = np.linalg.svd(_checked(A, p), full_matrices=False)
    relative = _relative(singular)
    shape = relative > 1 - 1e-12 if p == np.inf else (relative > 1e-14) * relative ** (p - 1)
    pairing = np.maximum(np.sum(shape * relative, axis=-1, keepdims=True), 1)  # 0 only for A = 0
    size = singular[..., :1] * np.linalg.norm(relative, p, axis=-1, keepdims=True) ** 2 / pairing
    return (U * (size * shape)[..., None, :]) @ Vt
