"""Linearised ADMM in its primal-dual form, in torch: no factorisation, only products with H and L.

    c⁺ = c − τ·(Hᵀq + Lᵀp)
    q⁺ = (q + H(2c⁺ − c) − y) / (3/2)
    p⁺ = project(p + σ·L(2c⁺ − c), λ)

It converges if diag(1/τ) is at least HᵀH + σLᵀL.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from ...devices import pick_device, replayable
from ...inputs import Array
from .objective import Iterate, Objective

METHOD = "primal-dual"
RELAXATION = 1.9
FLOAT32_NOISE = 1e-6  # the rounding in each entry of Lc, for y of unit size


class _Matrix:
    """A SciPy matrix on a torch device: in float32 to iterate with, and in float64 to judge with."""

    def __init__(self, matrix: sparse.csr_array, device: torch.device) -> None:
        indices = [torch.as_tensor(each, dtype=torch.int32, device=device) for each in (matrix.indptr, matrix.indices)]
        entries = torch.as_tensor(matrix.data, device=device)
        with warnings.catch_warnings(action="ignore"):  # torch calls its sparse tensors a beta feature
            self.forms = {
                dtype: torch.sparse_csr_tensor(indices[0], indices[1], entries.to(dtype), matrix.shape)
                for dtype in (torch.float32, torch.float64)
            }

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Matrix":
        return self  # torch cannot copy a CSR tensor, and nothing ever changes this one

    def __matmul__(self, x: Tensor) -> Tensor:
        return self.forms[x.dtype] @ x

    def add_product(self, base: Tensor, x: Tensor, factor: float = 1.0) -> Tensor:
        return (torch.addmv if x.ndim == 1 else torch.addmm)(base, self.forms[x.dtype], x, alpha=factor)


class PrimalDual:
    """Holds an objective's matrices on a device. y may have several columns, which are solved side by side.

    `stiffness` is a number above ‖L‖², or else it is bounded from L's entries. H must have no negative entries.
    """

    def __init__(self, objective: Objective, stiffness: float | None = None, device: Any = None) -> None:
        self.device, self.penalty = pick_device(device), objective.penalty
        matrices = objective.H, objective.Ht, objective.L, objective.Lt
        self.H, self.Ht, self.L, self.Lt = (_Matrix(matrix, self.device) for matrix in matrices)
        self.y, self.rows = torch.as_tensor(objective.y, device=self.device), objective.L.shape[0]
        self.coverage = self._per_unknown(objective.Ht @ objective.H.sum(axis=1))
        self.stiffness = stiffness or self._per_unknown(abs(objective.Lt) @ abs(objective.L).sum(axis=1))

    def _per_unknown(self, values: Array) -> Tensor:
        return torch.tensor(values, dtype=torch.float32, device=self.device).view(-1, *[1] * (self.y.ndim - 1))

    def steps(self, lam: float, sigma: float, guess: Array, tol: float, start: Iterate | None) -> Iterator[Iterate]:
        """Yield every few iterations, with c and jumps left on the device as tensors.

        A good σ is λ over the size that is expected of an entry of Lc.
        """
        y, tau = self.y.float(), 1 / (self.coverage + sigma * self.stiffness)
        c = torch.as_tensor(guess if start is None else start.c).to(self.device, torch.float32, copy=True)
        q, p, age = torch.zeros_like(y), y.new_zeros(self.rows, *y.shape[1:]), 0
        if start is not None and start.method == METHOD:  # the multipliers grow with λ
            old_lam, old_q, old_p, age = start.restart
            q, p = (each.to(self.device) * (lam / old_lam) for each in (old_q, old_p))

        def iterate() -> None:
            move = self.Lt.add_product(self.Ht @ q, p).mul_(tau)
            ahead = torch.add(c, move, alpha=-2)
            q.lerp_(self.H.add_product(q - y, ahead).div_(1.5), RELAXATION)
            p.lerp_(self.penalty.project(self.L.add_product(p, ahead, sigma), lam), RELAXATION)
            c.sub_(move, alpha=RELAXATION)

        horizon = 2 if len(c) > 10_000 else 6  # in a small problem one slow corner can hold all the error
        step, count, marks = replayable(iterate, self.device), 0, [(0, c.clone())] * 2
        while True:
            for _ in range(length := min(max(count // 6, 15), 60)):
                step()
            count += length
            if count >= 1.7 * marks[1][0]:
                marks = [marks[1], (count, c.clone())]
            # How far c has still to go, if it keeps its recent speed for a few times as long as it has run.
            remaining = float((c - marks[0][1]).norm()) / (count - marks[0][0]) * horizon * max(count, age)
            state = self._judge(c, p, lam, sigma, remaining, tol, count, (lam, q.clone(), max(count, age)))
            yield state
            if state.converged:
                return

    def _judge(
        self, c32: Tensor, p32: Tensor, lam: float, sigma: float, remaining: float, tol: float, count: int, restart: Any
    ) -> Iterate:
        """The gap is λ·penalty(Lc) − ⟨p, Lc⟩, plus the gradient of the Lagrangian times the distance to the optimum.

        The first part is exact. The distance is an estimate.
        """
        c, p = c32.double(), self.penalty.project(p32.double(), lam)
        residual, Lc = self.H @ c - self.y, self.L @ c
        penalty, gradient = lam * self.penalty.value(Lc), self.Lt.add_product(self.Ht @ (2 * residual), p)
        value = float(residual.square().sum()) + penalty
        gap = penalty - float(p.flatten() @ Lc.flatten()) + float(gradient.norm()) * remaining
        converged = gap <= tol * (value - gap) + FLOAT32_NOISE * lam * Lc.numel()
        jumps = self.penalty.prox(torch.add(p32, Lc.float(), alpha=sigma), lam).div_(sigma)
        resume = lam, restart[1], p.float(), restart[2]
        bound = max(value - gap, 0.0)
        return Iterate(c, jumps, np.empty(0), value, bound, converged, count, METHOD, None, resume)
