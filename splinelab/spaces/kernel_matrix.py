"""The kernel matrix of some samples, and the H that is made of it. Neither is built until it is needed."""

from dataclasses import dataclass

import numpy as np

from ..inputs import Array
from .kernels import Kernel, chunks

MAX_KERNEL_SAMPLES = 5000  # a few M × M matrices must fit in 2 GB
FEW = 2 / 3  # copying rows out costs half as much again as multiplying by them where they are


class KernelMatrix:
    """K[i, j] = k(centre i, centre j), where the centres are the distinct samples.

    A row is computed when it is first needed. An SVM needs little more than the rows of its support vectors.
    """

    def __init__(self, kernel: Kernel, X: Array) -> None:
        if len(X) > MAX_KERNEL_SAMPLES:
            raise ValueError(f"X has {len(X):,} samples, but a kernel matrix takes at most {MAX_KERNEL_SAMPLES:,}")
        self.kernel = kernel
        self.centres, centre_of = np.unique(X, axis=0, return_inverse=True)
        self.centre_of = centre_of.ravel()
        self.diagonal = kernel.diagonal(self.centres)
        size = len(self.centres)
        self._rows = np.empty((size, size))  # in the order in which they were first needed
        self._count = 0
        self._slot = np.full(size, -1)  # where each row of K is in _rows, if it is there yet
        self._last = np.zeros(size), np.zeros(size)  # a and Ka: the loss and the penalty ask for the same product

    def pool(self, per_sample: Array) -> Array:
        """The sum over the samples at each centre."""
        return np.bincount(self.centre_of, per_sample)

    def block(self, rows: Array) -> Array:
        """K[rows][:, rows], for reading only. Its entries below the diagonal may be left as 0."""
        slots = self._slots(rows)
        if len(rows) == len(self.centres) and np.array_equal(slots, rows):  # all of K, and in order
            return self._rows
        block = np.zeros((len(rows), len(rows)))
        for i, slot in enumerate(slots.tolist()):
            self._rows[slot].take(rows[i:], out=block[i, i:], mode="clip")  # the default mode would go through a copy
        return block

    def __matmul__(self, a: Array) -> Array:
        last_a, product = self._last
        if not np.array_equal(a, last_a):
            product = self._product(a)
            self._last = a.copy(), product
        return product.copy()

    def _product(self, a: Array) -> Array:
        """K is symmetric, so Ka is a sum of the rows where a is not 0."""
        (used,) = np.nonzero(a != 0)
        slots = self._slots(used)
        if len(used) < FEW * self._count:
            product = np.zeros(len(a))
            for chunk in chunks(len(used), len(a)):
                product += a[used[chunk]] @ self._rows[slots[chunk]]
            return product
        by_slot = np.zeros(self._count)
        by_slot[slots] = a[used]
        return by_slot @ self._rows[: self._count]

    def _slots(self, rows: Array) -> Array:
        """Where these rows are, after computing those that are missing."""
        missing = rows[self._slot[rows] < 0]
        for chunk in chunks(len(missing), len(self.centres)):
            new = missing[chunk]
            end = self._count + len(new)
            self._rows[self._count : end] = self.kernel(self.centres[new], self.centres)
            self._slot[new] = np.arange(self._count, end)
            self._count = end
        return self._slot[rows]


@dataclass(frozen=True)
class KernelValues:
    """H = [K 1], with a row for each sample. c lists a and then, if there is one, the intercept."""

    K: KernelMatrix
    intercept: bool
    transposed: bool = False

    @property
    def shape(self) -> tuple[int, int]:
        samples = len(self.K.centre_of)
        size = len(self.K.centres) + self.intercept
        return (size, samples) if self.transposed else (samples, size)

    @property
    def T(self) -> "KernelValues":
        return KernelValues(self.K, self.intercept, not self.transposed)

    def __matmul__(self, x: Array, /) -> Array:
        if x.ndim == 2:
            return np.column_stack([self @ column for column in x.T])
        if self.transposed:
            product = self.K @ self.K.pool(x)
            return np.append(product, x.sum()) if self.intercept else product
        a, intercept = np.split(x, [len(self.K.centres)])
        return (self.K @ a)[self.K.centre_of] + intercept.sum()
