"""Splines with knots on a uniform grid, written in the B-spline basis.

With β the B-spline of order N (degree N − 1) and h the grid's spacing:

    f(x) = Σ_k c_k·β(x/h − k)
    (Hc)_m = f(x_m)                                H has N entries in each row
    (Lc)_k = (N-th difference of c)_k / h^(N − 1)  the jump of D^(N − 1) f at interior node k

So min ‖ν(f) − y‖² + λ‖D^N f‖_M over these splines is exactly min ‖Hc − y‖² + λ‖Lc‖₁.
"""

from functools import cache, cached_property
from math import comb, factorial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial import legendre, polynomial
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.interpolate import BSpline

from ..inputs import Array, as_count, as_number, as_vector
from .band import band_matrix
from .measurements import FourierSamples, Measurements, as_interval

MAX_CELLS = 1_000_000  # the exact solver then needs about 0.5 GB
ON_NODE = 1e-9  # of a cell. A sample this close to a node lies on it, but for rounding
TYPICAL_PIECES = 50  # a spline that is worth fitting turns within about this fraction of its domain
GAUSS_POINTS = 10  # enough to integrate a cubic times a cosine to rounding, over a piece of at most
RADIANS_PER_PIECE = 4  # this much of the cosine, which is under a period


class BSplineGrid:
    """f(x) = Σ c_k β(x/h − k) on `cells` cells of width h, where β has degree `order` − 1.

    L @ c lists the jumps of the last derivative at the interior nodes, so ‖Lc‖₁ = ‖D^order f‖_M exactly.
    """

    def __init__(self, cells: int, order: int = 2, domain: ArrayLike = (0, 1)) -> None:
        self.cells = as_count("cells", cells, 2, MAX_CELLS)
        self.order = as_count("order", order, 1, 4)
        self.domain = as_interval(domain)
        self.spacing = as_number("spacing", np.diff(self.domain) / self.cells, positive=True)
        self.size = self.cells + self.order - 1  # number of coefficients
        self.nodes = np.linspace(*self.domain, self.cells + 1)
        self._integer_knots = np.arange(1.0 - self.order, self.cells + self.order)

    def in_cells(self, x: Array) -> Array:
        """Positions in units of h. Rounding must not move a sample off its node, where f may jump."""
        t = (x - self.domain[0]) / self.spacing
        nearest = np.rint(t)
        return np.where(np.abs(t - nearest) < ON_NODE, nearest, t)

    def H(self, x: ArrayLike | FourierSamples | Measurements) -> sparse.csr_array:
        """H[m, k] = ν_m(β_k), for samples at the points x or for other measurements."""
        if isinstance(x, FourierSamples):
            return self._fourier_H(x)
        if isinstance(x, Measurements):
            return x.A @ self.H(x.axis.shift + x.offsets)
        t = self.in_cells(as_vector("x", x))
        cell = np.floor(t).clip(0, self.cells - 1)  # beyond the domain, the end polynomials continue
        powers = polynomial.polyvander(t - cell, self.order - 1)  # 1, u, u², … at the place u within the cell
        values = powers @ _cell_polynomials(self.order)
        values[:, 0] = (cell + 1 - t) ** (self.order - 1) / factorial(self.order - 1)  # exactly 0 where it ends
        return band_matrix(values, cell, self.size)

    def _fourier_H(self, samples: FourierSamples) -> sparse.csr_array:
        # Gauss-Legendre in each piece of a cell.
        pieces = 1 + int(np.abs(samples.omega).max() * self.spacing / RADIANS_PER_PIECE)
        starts, width = np.linspace(*samples.domain, self.cells * pieces, endpoint=False, retstep=True)
        nodes, weights = legendre.leggauss(GAUSS_POINTS)
        x = (starts[:, None] + width * (nodes + 1) / 2).ravel()
        integrate = self.H(x).T * np.tile(weights * width / 2, len(starts))
        return sparse.csr_array([integrate @ np.cos(w * x + p) for w, p in zip(samples.omega, samples.phase)])

    @cached_property
    def L(self) -> sparse.csr_array:
        """N-th differences, such as (1, −2, 1)/h for N = 2."""
        N = self.order
        stencil = [(-1) ** (N - j) * comb(N, j) / self.spacing ** (N - 1) for j in range(N + 1)]
        return band_matrix(np.tile(stencil, (self.cells - 1, 1)), np.arange(self.cells - 1), self.size)

    @cached_property
    def null_space(self) -> Array:
        """Columns that span ker L: the coefficients of the polynomials of degree below `order`."""
        return legendre.legvander(np.linspace(-1, 1, self.size), self.order - 1)

    @property
    def orders(self) -> tuple[int]:
        return (self.order,)

    @property
    def typical_jump(self) -> float:
        """For a spline of size 1."""
        return (TYPICAL_PIECES / (self.spacing * self.cells)) ** (self.order - 1)

    def to_pieces(self, c: Array) -> Array:
        """The polynomial in each cell: column k lists its coefficients of 1, u, u², …, where x/h = k + u."""
        return _cell_polynomials(self.order) @ sliding_window_view(c, self.order).T

    def from_pieces(self, pieces: Array, jumps: Array) -> Array:
        """The inverse of `to_pieces`. Each coefficient is read from the cell in the middle of its B-spline.

        One spline has no need of its `jumps`. A SplineSum tells its parts apart by them.
        """
        alive = np.linalg.inv(_cell_polynomials(self.order)) @ pieces
        middle = (self.order - 1) // 2
        return np.concatenate([alive[:middle, 0], alive[middle], alive[middle + 1 :, -1]])

    @cached_property
    def powers(self) -> Array:
        """Column j holds the coefficients of uʲ, where u counts cells from the start of the domain."""
        u = np.linspace(0, self.cells, self.order)
        values = BSpline.construct_fast(self._integer_knots, self.null_space, self.order - 1)(u)
        return self.null_space @ np.linalg.solve(values, np.vander(u, increasing=True))

    def from_jumps(self, jumps: Array) -> Array:
        """Coefficients c with L @ c = jumps: a sum of Green's functions.

        Each Green's function points away from the centre, which keeps it small and the sum accurate.
        """
        half = (self.cells - 1) // 2
        left = jumps[:half][::-1]
        right = jumps[half:]
        for _ in range(self.order):
            left = -np.cumsum(left)
            right = np.cumsum(right)
        return self.spacing ** (self.order - 1) * np.concatenate([left[::-1], np.zeros(self.order), right])

    def dictionary(self, H: Array) -> Array:
        """The matrix A with A @ jumps = H @ from_jumps(jumps): each column measures one Green's function."""
        half = (self.cells - 1) // 2
        left = H[:, :half]
        right = H[:, half + self.order :][:, ::-1]
        for _ in range(self.order):
            left = -np.cumsum(left, axis=1)
            right = np.cumsum(right, axis=1)
        return self.spacing ** (self.order - 1) * np.hstack([left, right[:, ::-1]])

    def refine(self, c: Array) -> tuple["BSplineGrid", Array]:
        """The grid with h halved, and the coefficients of the same function on it."""
        N = self.order
        fine = BSplineGrid(2 * self.cells, N, self.domain)
        spread = np.zeros(2 * len(c))
        spread[::2] = c
        mask = [comb(N, j) / 2 ** (N - 1) for j in range(N + 1)]  # β(x) = Σ_j mask[j]·β(2x − j)
        return fine, np.convolve(spread, mask)[N - 1 : N - 1 + fine.size]

    def to_scipy(self, c: Array) -> BSpline:
        """The function with coefficients c. Its end polynomials continue outside the domain."""
        return BSpline.construct_fast(self.domain[0] + self.spacing * self._integer_knots, c, self.order - 1)


@cache
def _cell_polynomials(order: int) -> Array:
    """Column k holds the k-th B-spline that is alive in the cell [0, 1], as its coefficients of 1, u, u², …"""
    alive = BSpline(np.arange(1.0 - order, order + 1), np.eye(order), order - 1)
    return np.array([alive(0, j) / factorial(j) for j in range(order)])
