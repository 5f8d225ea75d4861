"""Least squares for a piecewise polynomial, in time that grows linearly with the number of pieces.

On piece k, f(x) = Σⱼ z[j, k]·(x − tₖ)ʲ with j < N. The samples matter only through their moments about tₖ:

    G[i, j] = Σ weight·(x − tₖ)^(i + j)        b[j] = Σ weight·y·(x − tₖ)ʲ

Let T carry a polynomial from one node to the next, so that zₖ − T·zₖ₋₁ lists the jumps at tₖ. Let μ[j, k] be the
pull of the residual on jump j there: Σ weight·(y − f)·(x − tₖ)ʲ over all x ≥ tₖ. Then the best f has

    G·zₖ + μₖ − Tᵀμₖ₊₁ = bₖ                                   on every piece,
    (zₖ − T·zₖ₋₁)[j] − compliance·μ[j, k] = stretch           at every node, for each j.

So each jump is a spring. With no compliance it is forbidden. With a huge one it is free, and the stretch sets the
force μ on it, which is its price. With the unknowns in the order μ₀, z₀, μ₁, z₁, … this is a band matrix. Nothing is
divided by the length of a piece, so short and long ones can mix.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import comb

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from ...inputs import Array
from .protocols import Places

# Jumps that no sample can see make the matrix singular. These make them huge instead, with a meaningful sign.
LIFT = 1e-15  # of G's diagonal
RESCUING_LIFTS = (1e-11, 1e-7)  # for the rare matrix that rounding leaves singular even so
SLACK = 1e-25  # a priced jump pulls back by this times its size
SCALE_STEP = 64.0  # chance hardly makes the gaps around a node 8 times smaller than usual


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


def powers(x: Array, count: int) -> Array:
    """Row j holds xʲ."""
    rows = np.ones((count, len(x)))
    for j in range(1, count):
        rows[j] = rows[j - 1] * x
    return rows


@dataclass(frozen=True, kw_only=True, eq=False)
class Moments:
    """The samples, as seen from the nodes of a grid. Every array has a column for each node."""

    ticks: Array  # where the nodes are
    of_weights: Array  # 2N − 1 rows
    of_values: Array  # N rows
    gaps: Array  # how far apart the samples are around each node
    breaks: Array  # True where a piece must start, knot or no knot
    occupied: int  # how many cells of the finest grid hold a sample

    @cached_property
    def scales(self) -> Array:
        """The gaps, rounded so coarsely that they are all equal unless the samples are spread very unevenly."""
        usual = np.sort(self.gaps)[len(self.gaps) // 2]
        steps = np.log(self.gaps / usual) / np.log(SCALE_STEP)
        return np.asarray(usual * SCALE_STEP ** np.where(steps < 0, np.round(steps), np.floor(steps)))

    @cached_property
    def has_gaps(self) -> bool:
        return bool(self.breaks[1:].any())

    @classmethod
    def of_samples(cls, places: Places, y: Array, weights: Array, order: int) -> "Moments":
        of_weights = places.moments_of_weights(weights, order)
        occupied = np.flatnonzero(of_weights[0])
        gaps, breaks = places.spread(occupied)  # from across a wide gap, a cluster would look like one point
        breaks[0] = True
        return cls(
            ticks=places.ticks,
            of_weights=of_weights,
            of_values=places.moments(weights * y, order),
            gaps=gaps,
            breaks=breaks,
            occupied=len(occupied),
        )


class Pieces:
    """The system above, for pieces that start at the nodes `starts`. The first of them is 0."""

    def __init__(self, moments: Moments, starts: Array, lift: float = LIFT) -> None:
        self.lift = lift
        self.moments = moments
        self.order, self.nodes = moments.of_values.shape
        self.starts = starts
        ends = np.concatenate([starts[1:], [self.nodes]])
        self.counts = ends - starts  # of the nodes in each piece
        ticks = moments.ticks[starts]
        self.lengths = moments.ticks.take(ends, mode="clip") - ticks
        self.along = moments.ticks - ticks.repeat(self.counts)  # of each node, in its piece
        self.of_weights = shifted(moments.of_weights, self.along)
        self.of_values = shifted(moments.of_values, self.along)
        self.G = np.add.reduceat(self.of_weights, starts, axis=1)  # one row for each of its antidiagonals
        self.b = np.add.reduceat(self.of_values, starts, axis=1)

    def as_nodes(self) -> Moments:
        """The samples, as seen from the grid whose cells are these pieces."""
        fine = self.moments
        kept = self.starts
        return replace(
            fine,
            ticks=fine.ticks[kept],
            of_weights=self.G,
            of_values=self.b,
            gaps=fine.gaps[kept],
            breaks=fine.breaks[kept],
        )

    @property
    def _length_unit(self) -> Array:
        """How long each piece would be, if all held equally many samples."""
        return self.moments.gaps[self.starts] * max(self.moments.occupied / len(self.starts), 1)

    @cached_property
    def _units(self) -> tuple[Array, Array]:
        """The usual size of each piece's z, and of its μ. Pivots are chosen well if each equation has size 1."""
        lengths = powers(self._length_unit, self.order)
        return 1 / lengths, self.G[0].sum() / len(self.starts) * lengths

    @cached_property
    def _units_in_gaps(self) -> tuple[Array, Array]:
        """Across a wide gap, a polynomial grows large. So the pull on it must be small, where no sample adds any."""
        z_unit, mu_unit = self._units
        has_samples = self.G[0] > 0
        ends = self.moments.ticks[[0, *self.starts[has_samples], -1]]
        gap = np.diff(ends)[np.cumsum(has_samples)]  # that each piece lies in, or leads into
        growth = powers(np.maximum(gap / self._length_unit, 1), self.order)[::-1]
        return np.where(has_samples, z_unit, z_unit * growth), np.where(self.G[::2] > 0, mu_unit, mu_unit / growth)

    @cached_property
    def _band(self) -> Array:
        """The matrix with no jump allowed. Entry (r, c) is stored at [c, 2N + r − c], which is LAPACK's layout."""
        N = self.order
        of_length = powers(self.lengths, N)
        of_last_length = np.zeros(of_length.shape)
        of_last_length[:, 1:] = of_length[:, :-1]
        terms = np.concatenate([self.G, of_length, of_last_length])
        return (terms.T @ _layout(N)).reshape(-1, 3 * N + 1)

    @cached_property
    def loose(self) -> Array:
        """The compliance of a jump that is as good as free."""
        z_unit, mu_unit = self._units
        return z_unit / mu_unit / SLACK

    @cached_property
    def free_start(self) -> Array:
        """The compliances of one polynomial: the first piece may be any, and nothing may jump after it."""
        compliance = np.zeros(self.b.shape)
        compliance[:, 0] = self.loose[:, 0] / SLACK**2
        return compliance

    def solve(self, priced: Array, forces: Array) -> tuple[Array, Array]:
        """z and μ, if the jumps where `priced` is True meet those `forces`. All four have shape (N, pieces)."""
        compliance = priced * self.loose + self.free_start
        return self.factorised(compliance)(-compliance * forces, self.b)

    def factorised(self, compliance: Array) -> Callable[[Array, Array], tuple[Array, Array]]:
        """A function from the stretches and b to z and μ."""
        N = self.order
        has_gaps = self.moments.has_gaps
        z_unit, mu_unit = self._units_in_gaps if has_gaps else self._units
        row_factors = 1 / np.concatenate([z_unit + compliance * mu_unit, mu_unit]).T
        for lift in self.lift, *RESCUING_LIFTS:
            # SciPy's solve_banded keeps no factors, and takes three times as long on the usual small systems.
            matrix = self._matrix(compliance, row_factors, lift).T
            factors, pivots, singular = lapack.dgbtrf(matrix, N, N, overwrite_ab=not has_gaps)
            if not singular:
                break
        else:  # a pivot has cancelled to 0. A tiny one makes the jumps huge, and the search then drops one of them
            cancelled = factors[2 * N] == 0
            factors[2 * N, cancelled] = LIFT * np.abs(factors[:, cancelled]).max(axis=0)

        def solve(stretch: Array, b: Array) -> tuple[Array, Array]:
            right_side = (np.concatenate([stretch, b]).T * row_factors).ravel()
            solution, _ = lapack.dgbtrs(factors, N, N, right_side, pivots)
            if has_gaps:  # no units suit every λ there, so solve once more for what is left over
                A = sparse.dia_array((matrix[N:], np.arange(N, -N - 1, -1)), shape=(len(solution),) * 2)
                solution += lapack.dgbtrs(factors, N, N, right_side - A @ solution, pivots)[0]
            mu, z = solution.reshape(-1, 2, N).transpose(1, 2, 0).copy()
            return z, mu

        return solve

    def _matrix(self, compliance: Array, row_factors: Array, lift: float) -> Array:
        N = self.order
        # A stored column holds consecutive rows, so its factors are a window on their list.
        padded = np.zeros((len(row_factors) + 2, 2 * N))
        padded[1:-1] = row_factors
        windows = np.ndarray(self._band.shape, buffer=padded, strides=(padded.itemsize, padded.itemsize))
        band = self._band * windows
        diagonal = band.reshape(-1, 2 * N, 3 * N + 1)[:, :, 2 * N]
        diagonal[:, :N] = -compliance.T * row_factors[:, :N]
        diagonal[:, N:] *= 1 + lift
        return band

    def jumps(self, z: Array) -> Array:
        jumps = z.copy()
        jumps[:, 1:] -= carried(z[:, :-1], self.lengths[:-1])
        return jumps

    def explained(self, z: Array) -> float:
        """Σ weight·y·f."""
        return float(np.vdot(self.b, z))

    def at_every_node(self, z: Array) -> Array:
        return carried(z.repeat(self.counts, axis=1), self.along)

    def pull_at_every_node(self, z: Array, mu: Array) -> Array:
        """μ at every node: that at the start of its piece, less the samples that lie between."""
        z = z.repeat(self.counts, axis=1)
        of_residual = self.of_values.copy()
        for i in range(self.order):
            of_residual -= self.of_weights[i : i + self.order] * z[i]
        # Each piece ends by taking its total off the running sum, or a long piece would swamp the short ones after it.
        of_residual[:, self.starts + self.counts - 1] -= np.add.reduceat(of_residual, self.starts, axis=1)
        passed = np.zeros(of_residual.shape)
        of_residual[:, :-1].cumsum(axis=1, out=passed[:, 1:])
        passed -= passed.take(self.starts, axis=1).repeat(self.counts, axis=1)
        return shifted(mu.repeat(self.counts, axis=1) - passed, -self.along)


@cache
def _layout(N: int) -> Array:
    """Where a piece's moments, and the powers of its length and of the last one's, go in the columns of its μ and z."""
    layout = np.zeros((4 * N - 1, 2 * N, 3 * N + 1))

    def put(term: int, row: int, column: int, factor: float) -> None:
        layout[term, column, 2 * N + row - column] = factor

    last_z, mu, z, next_mu = -N, 0, N, 2 * N  # where each kind of unknown starts
    length, last_length = 2 * N - 1, 3 * N - 1  # and each kind of power
    for i in range(N):
        put(length, mu + i, z + i, 1)
        put(length, z + i, mu + i, 1)
        for j in range(N):
            put(i + j, z + i, z + j, 1)  # G
        for j in range(i, N):
            put(length + j - i, next_mu + i, z + j, -comb(j, i))  # −T
            put(last_length + j - i, last_z + j, mu + i, -comb(j, i))  # −Tᵀ
    return layout.reshape(4 * N - 1, -1)
