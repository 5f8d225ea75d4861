"""Maps on a regular grid. They work on whole rows at once, and store nothing for each pixel."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Protocol

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from .base import LinearMap, Step, in_turn
from .stored import StoredMatrix

_Window = tuple[slice, slice]
_Terms = Sequence[tuple[float, _Window, _Window]]


class _Stencil(Protocol):
    """See spaces/stencil.py."""

    @property
    def grid(self) -> tuple[int, int]: ...

    @property
    def blocks(self) -> Sequence[tuple[tuple[int, int], _Terms, _Terms]]: ...

    @property
    def shape(self) -> tuple[int, int]: ...

    def tocsr(self) -> sparse.csr_array: ...


class StencilMap(LinearMap):
    def __init__(self, stencil: _Stencil) -> None:
        self.stencil = stencil
        self.shape = stencil.shape

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        values, differences = (out, x) if transposed else (x, out)
        grid = values.view(self.stencil.grid)
        left, right = grid[:, :-1], grid[:, 1:]
        across = x.new_empty(left.shape)
        parts = differences.split([math.prod(shape) for shape, _, _ in self.stencil.blocks])
        steps: list[Step] = []
        for part, (shape, terms, terms_across) in zip(parts, self.stencil.blocks):
            block, read = part.view(shape), across if terms_across else grid
            for weight, source, target in terms_across or terms:
                total, term = (read[source], block[target]) if transposed else (block[target], read[source])
                steps.append(partial(total.add_, term, alpha=factor * weight))
        if not any(terms_across for _, _, terms_across in self.stencil.blocks):
            return in_turn(steps)
        if transposed:
            return in_turn([across.zero_, *steps, partial(right.add_, across), partial(left.sub_, across)])
        return in_turn([partial(torch.sub, right, left, out=across), *steps])

    def tocsr(self) -> sparse.csr_array:
        return self.stencil.tocsr()


class RepeatedRows(LinearMap):
    """Samples a grid at pixels that lie one column of the grid apart, so all in a row mix their neighbours alike.

    picture = Σₖ Sₖ @ grid[:, k : k + width], where the small matrix Sₖ says how the first pixel of each row uses
    column k of the grid. `first` has the rows of the whole matrix that belong to those pixels.
    """

    def __init__(self, first: sparse.csr_array, grid: tuple[int, int], width: int) -> None:
        self.first, self.grid, self.width = first, grid, width
        self.shape = first.shape[0] * width, first.shape[1]
        self.mixers = {int(k): StoredMatrix(first[:, k :: grid[1]]) for k in np.unique(first.indices % grid[1])}

    def adding(self, out: Tensor, x: Tensor, factor: float = 1.0, transposed: bool = False) -> Step:
        values, pixels = (out, x) if transposed else (x, out)
        grid = values.view(self.grid)
        picture = pixels.view(-1, self.width)
        steps = []
        for k, mixer in self.mixers.items():
            window = grid[:, k : k + self.width]
            total, term = (window, picture) if transposed else (picture, window)
            steps.append(mixer.adding(total, term, factor, transposed))
        return in_turn(steps)

    def tocsr(self) -> sparse.csr_array:
        shifts = {k: sparse.eye_array(self.width, self.grid[1], k=k) for k in self.mixers}
        return sparse.csr_array(sum(sparse.kron(self.mixers[k].matrix, shifts[k], "csr") for k in shifts))
