"""What every map is: a way to add its product, or that of its transpose, to a tensor in place."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TypeAlias, TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...inputs import Array

Step: TypeAlias = Callable[[], object]
Values = TypeVar("Values", Array, Tensor)


def in_turn(steps: Iterable[Step]) -> Step:
    listed = list(steps)

    def run() -> None:
        for step in listed:
            step()

    return run


class LinearMap(ABC):
    """A matrix A. `A @ x` takes an array or a tensor in either precision, with or without columns."""

    shape: tuple[int, int]
    recordable = True  # in a CUDA graph. Code that the caller wrote may not be

    @abstractmethod
    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        """A step that does out += factor·Ax, or factor·Aᵀx, with what these contiguous vectors hold when it runs.

        An iteration repeats the same products, and for a small picture slicing would cost as much as the arithmetic.
        """

    def tocsr(self) -> sparse.csr_array:
        raise ValueError("solver must be left out with an operator, as only the primal-dual method can use one")

    @property
    def T(self) -> "LinearMap":
        return Transposed(self)

    def __matmul__(self, x: Values, /) -> Values:
        if not isinstance(x, Tensor):
            return (self @ torch.from_numpy(np.require(x, float, ["C", "W"]))).numpy()
        columns = x.T if x.ndim > 1 else x[None]
        results = x.new_zeros(len(columns), self.shape[0])
        for result, column in zip(results, columns):
            self.adding(result, column.contiguous())()
        return results[0] if x.ndim == 1 else results.T


class Transposed(LinearMap):
    def __init__(self, original: LinearMap) -> None:
        self.original = original
        self.shape = original.shape[1], original.shape[0]

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        return self.original.adding(out, x, factor, not transposed)

    def tocsr(self) -> sparse.csr_array:
        return self.original.tocsr().T.tocsr()


class Product(LinearMap):
    """scale·outer·inner."""

    def __init__(self, outer: LinearMap, inner: LinearMap, scale: float = 1.0) -> None:
        self.outer, self.inner, self.scale = outer, inner, scale
        self.shape = outer.shape[0], inner.shape[1]
        self.recordable = outer.recordable and inner.recordable

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        first, second = (self.outer, self.inner) if transposed else (self.inner, self.outer)
        between = x.new_empty(self.inner.shape[0])
        there = first.adding(between, x, self.scale, transposed)
        return in_turn([between.zero_, there, second.adding(out, between, factor, transposed)])
