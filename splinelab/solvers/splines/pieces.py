"""Least squares for a piecewise polynomial, in time that grows linearly with the number of pieces.

On piece k, f(x) = Σⱼ z[j, k]·(x − tₖ)ʲ with j < N. The samples matter only through their moments about tₖ:

    G[i, j] = Σ weight·(x − tₖ)^(i + j)        b[j] = Σ weight·y·(x − tₖ)ʲ

Let T carry a polynomial from one node to the next, so that zₖ − T·zₖ₋₁ lists the jumps at tₖ. Let μ[j, k] be the
pull of the residual on jump j there: Σ weight·(y − f)·(x − tₖ)ʲ over all x ≥ tₖ. Then the best f has

    G·zₖ + μₖ − Tᵀμₖ₊₁ = bₖ                                   on every piece,
    (zₖ − T·zₖ₋₁)[j] = 0,  or else  μ[j, k] = a given force    at every node, for each j.

The first choice forbids a jump, and the second puts a price on it. With the unknowns in the order μ₀, z₀, μ₁, z₁, …
this is a band matrix. Nothing is divided by the length of a piece, so short and long ones can mix.
"""

from dataclasses import dataclass
from functools import cache
from math import comb

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import lapack

from ...inputs import Array

# Jumps that no sample can see make the matrix singular. These make them huge instead, with a meaningful sign.
LIFT = 1e-15  # of G's diagonal
RESCUING_LIFTS = (1e-11, 1e-7)  # for the rare matrix that rounding leaves singular even so
SLACK = 1e-25  # a priced jump pulls back by this times its size


def shifted(moments: Array, distance: Array) -> Array:
    """From Σ w·uʲ to Σ w·(u + distance)ʲ. Each pass turns one more factor u into u + distance."""
    moments = moments.copy()
    for j in range(1, len(moments)):
        moments[j:] += distance * moments[j - 1 : -1]
    return moments


def carried(z: Array, distance: Array) -> Array:
    """T·z: the coefficients of the same polynomials about points that lie `distance` further on."""
    z = z.copy()
    for j in reversed(range(1, len(z))):
        z[j - 1 : -1] += distance * z[j:]
    return z


@dataclass(frozen=True)
class Moments:
    """Of the samples in each cell of a grid whose nodes are the integers, about the cell's left end."""

    of_weights: Array  # shape (2N − 1, cells)
    of_values: Array  # shape (N, cells)

    @classmethod
    def of_samples(cls, x: Array, y: Array, weights: Array, cells: int, order: int) -> "Moments":
        cell = np.minimum(x.astype(int), cells - 1)
        within = x - cell
        of_weights, of_values = [], []
        for j in range(2 * order - 1):
            of_weights.append(np.bincount(cell, weights, cells))
            if j < order:
                of_values.append(np.bincount(cell, weights * y, cells))
            weights = weights * within
        return cls(np.array(of_weights), np.array(of_values))


class Pieces:
    """The system above, for pieces that start at the nodes `starts`. The first of them is 0."""

    def __init__(self, moments: Moments, starts: Array, lift: float = LIFT) -> None:
        self.lift = lift
        self.order, self.cells = moments.of_values.shape
        cells = self.cells
        self.starts = starts
        self.lengths = np.append(starts[1:], cells) - starts
        self.along = np.arange(cells, dtype=float) - starts.repeat(self.lengths)  # of each cell, in its piece
        self.of_weights = shifted(moments.of_weights, self.along)
        self.of_values = shifted(moments.of_values, self.along)

        # Pivots are chosen well if a typical piece has length 1 and weight 1.
        length_unit = cells / len(starts)
        weight_unit = moments.of_weights[0].sum() / len(starts)
        powers = length_unit ** np.arange(2 * self.order - 1.0)[:, None]
        self.z_unit = 1 / powers[: self.order]
        self.mu_unit = weight_unit * powers[: self.order]
        pooled = np.add.reduceat(self.of_weights, starts, axis=1) / (weight_unit * powers)
        self.b = np.add.reduceat(self.of_values, starts, axis=1) / self.mu_unit
        self.band = _band(pooled, self.lengths / length_unit, self.order)

    def solve(self, priced: Array, forces: Array) -> tuple[Array, Array]:
        """z and μ, if the jumps where `priced` is True meet those `forces`. All four have shape (N, pieces)."""
        N = self.order
        right_side = np.concatenate([-forces / self.mu_unit, self.b]).T.ravel()
        for lift in self.lift, *RESCUING_LIFTS:
            # SciPy's solve_banded would take three times as long on the small systems that are usual here.
            *_, solution, singular = lapack.dgbsv(N, N, self._matrix(priced, lift).T, right_side, overwrite_ab=True)
            if not singular and np.abs(solution).max() < SLACK**-2:
                mu, z = solution.reshape(-1, 2, N).transpose(1, 2, 0)
                return z * self.z_unit, mu * self.mu_unit
        raise ArithmeticError("the samples do not determine the spline")

    def _matrix(self, priced: Array, lift: float) -> Array:
        """Where a jump has a price, its row "jump = 0" becomes "SLACK·jump − μ = −force"."""
        N = self.order
        row_factors = np.ones((len(self.starts) + 2, 2 * N))  # with a spare block at each end
        row_factors[1:-1, :N] = np.where(priced.T, SLACK, 1.0)
        # A stored column holds consecutive rows, so its factors are a window on that list.
        band = self.band * sliding_window_view(row_factors.ravel(), 3 * N + 1)[: len(self.band)]
        diagonal = band.reshape(-1, 2 * N, 3 * N + 1)[:, :, 2 * N]
        diagonal[:, :N] = np.where(priced.T, -1.0, 0.0)
        diagonal[:, N:] *= 1 + lift
        return band

    def jumps(self, z: Array) -> Array:
        jumps = z.copy()
        jumps[:, 1:] -= carried(z[:, :-1], self.lengths[:-1])
        return jumps

    def explained(self, z: Array) -> float:
        """Σ weight·y·f."""
        return float(np.vdot(self.b * self.mu_unit, z))

    def in_every_cell(self, z: Array) -> Array:
        return carried(z.repeat(self.lengths, axis=1), self.along)

    def pull_at_every_node(self, z: Array, mu: Array) -> Array:
        """μ at the left end of every cell: that at the start of its piece, less the samples that lie between."""
        z = z.repeat(self.lengths, axis=1)
        of_residual = self.of_values.copy()
        for i in range(self.order):
            of_residual -= self.of_weights[i : i + self.order] * z[i]
        passed = of_residual.cumsum(axis=1) - of_residual
        about_start = (mu + passed[:, self.starts]).repeat(self.lengths, axis=1) - passed
        return shifted(about_start, -self.along)


def _band(pooled: Array, lengths: Array, N: int) -> Array:
    """The matrix with no jump allowed. Entry (r, c) is stored at [c, 2N + r − c], which is LAPACK's layout."""
    terms = np.concatenate([pooled, lengths ** np.arange(N)[:, None]])
    band = (terms.T @ _layout(N)).reshape(-1, 2 * N, 3 * N + 1)
    # A piece's T also acts on the next node's μ, so those columns belong one block later.
    from_previous = band[:-1, :N, : 2 * N].copy()
    band[0, :N, : 2 * N] = 0
    band[1:, :N, : 2 * N] = from_previous
    return band.reshape(-1, 3 * N + 1)


@cache
def _layout(N: int) -> Array:
    """Where each moment of a piece, and each power of its length, goes in the 2N columns of its μ and z."""
    layout = np.zeros((3 * N - 1, 2 * N, 3 * N + 1))

    def put(term: int, row: int, column: int, factor: float) -> None:
        layout[term, column % (2 * N), 2 * N + row - column] = factor

    mu, z, next_mu, power = 0, N, 2 * N, 2 * N - 1  # where each kind starts
    for i in range(N):
        put(power, mu + i, z + i, 1)
        put(power, z + i, mu + i, 1)
        for j in range(N):
            put(i + j, z + i, z + j, 1)  # G
        for j in range(i, N):
            put(power + j - i, next_mu + i, z + j, -comb(j, i))  # −T
            put(power + j - i, z + j, next_mu + i, -comb(j, i))  # −Tᵀ
    return layout.reshape(3 * N - 1, -1)
