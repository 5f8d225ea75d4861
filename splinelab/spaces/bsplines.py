"""Splines with knots on a uniform grid, written in the B-spline basis."""

from functools import cached_property
from math import comb, factorial

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.interpolate import BSpline

from ..inputs import Array, as_count, as_floats, as_number, as_vector, check_lengths

MAX_CELLS = 4096  # the exact solver holds a dense matrix with one column per node
MAX_PERIODS = 10_000  # of a Fourier sample, across the domain


def as_interval(domain: ArrayLike) -> tuple[float, float]:
    ends = as_vector("domain", domain)
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError(f"domain must be (start, end) with start < end, got {domain!r}")
    return float(ends[0]), float(ends[1])


class FourierSamples:
    """The measurements ν_m(f) = ∫ f(x)·cos(omega[m]·x + phase[m]) dx, over domain = (start, end)."""

    def __init__(self, omega: ArrayLike, phase: ArrayLike = 0.0, domain: ArrayLike = (0, 1)) -> None:
        self.omega = as_vector("omega", omega)
        phases = as_floats("phase", phase)
        self.phase = as_vector("phase", phases) if phases.ndim else np.full(len(self.omega), phases)
        check_lengths(omega=self.omega, phase=self.phase)
        self.domain = as_interval(domain)
        periods = np.abs(self.omega).max() * (self.domain[1] - self.domain[0]) / (2 * np.pi)
        if periods > MAX_PERIODS:
            raise ValueError(f"omega reaches {periods:.3g} periods in the domain; the limit is {MAX_PERIODS:,}")

    def __len__(self) -> int:
        return len(self.omega)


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
        return np.where(np.abs(t - np.round(t)) < 1e-9, np.round(t), t)

    def H(self, x: ArrayLike | FourierSamples) -> sparse.csr_array:
        """H[m, k] = ν_m(β_k), for samples at the points x or for Fourier samples."""
        if isinstance(x, FourierSamples):
            return self._fourier_H(x)
        t = self.in_cells(as_vector("x", x))
        return BSpline.design_matrix(t, self._integer_knots, self.order - 1, extrapolate=True)

    def _fourier_H(self, samples: FourierSamples) -> sparse.csr_array:
        # Gauss-Legendre in each piece of a cell, with pieces short enough to hold under a period.
        pieces = 1 + int(np.abs(samples.omega).max() * self.spacing / 4)
        starts, width = np.linspace(*samples.domain, self.cells * pieces, endpoint=False, retstep=True)
        nodes, weights = legendre.leggauss(10)
        x = (starts[:, None] + width * (nodes + 1) / 2).ravel()
        integrate = self.H(x).T * np.tile(weights * width / 2, len(starts))
        return sparse.csr_array([integrate @ np.cos(w * x + p) for w, p in zip(samples.omega, samples.phase)])

    @cached_property
    def L(self) -> sparse.csr_array:
        N = self.order
        stencil = [(-1) ** (N - j) * comb(N, j) / self.spacing ** (N - 1) for j in range(N + 1)]
        return sparse.diags_array(stencil, offsets=range(N + 1), shape=(self.cells - 1, self.size)).tocsr()

    @cached_property
    def null_space(self) -> Array:
        """Columns that span ker L: the coefficients of the polynomials of degree below `order`."""
        return legendre.legvander(np.linspace(-1, 1, self.size), self.order - 1)

    def polynomial(self, derivatives: list[float]) -> Array:
        """The coefficients of the polynomial with this value and these derivatives at the start of the domain."""
        x = np.linspace(0, self.domain[1] - self.domain[0], self.order)
        values = sum(derivative * x**j / factorial(j) for j, derivative in enumerate(derivatives))
        return self.null_space @ np.linalg.solve(self.to_scipy(self.null_space)(self.domain[0] + x), values + 0 * x)

    def from_jumps(self, jumps: Array) -> Array:
        """Coefficients c with L @ c = jumps: a sum of Green's functions.

        Each Green's function points away from the centre, which keeps it small and the sum accurate.
        """
        half = (self.cells - 1) // 2
        left, right = jumps[:half][::-1], jumps[half:]
        for _ in range(self.order):
            left, right = -np.cumsum(left), np.cumsum(right)
        return self.spacing ** (self.order - 1) * np.concatenate([left[::-1], np.zeros(self.order), right])

    def dictionary(self, H: Array) -> Array:
        """The matrix A with A @ jumps = H @ from_jumps(jumps): each column measures one Green's function."""
        half = (self.cells - 1) // 2
        left, right = H[:, :half], H[:, half + self.order :][:, ::-1]
        for _ in range(self.order):
            left, right = -np.cumsum(left, axis=1), np.cumsum(right, axis=1)
        return self.spacing ** (self.order - 1) * np.hstack([left, right[:, ::-1]])

    def refine(self, c: Array) -> tuple["BSplineGrid", Array]:
        """The grid with h halved, and the coefficients of the same function on it."""
        N, fine = self.order, BSplineGrid(2 * self.cells, self.order, self.domain)
        spread = np.zeros(2 * len(c))
        spread[::2] = c
        mask = [comb(N, j) / 2 ** (N - 1) for j in range(N + 1)]
        return fine, np.convolve(spread, mask)[N - 1 : N - 1 + fine.size]

    def to_scipy(self, c: Array) -> BSpline:
        """The function with coefficients c. Its end polynomials continue outside the domain."""
        return BSpline.construct_fast(self.domain[0] + self.spacing * self._integer_knots, c, self.order - 1)
