"""Splines with knots at any increasing nodes, in the B-spline basis. bsplines.py has the uniform case: read that first.

The k-th B-spline of order N lives on the N cells from t[k] to t[k + N], where t lists the nodes and N − 1 more at each
end. The derivative of Σ cₖ·βₖ is a spline of order N − 1, whose coefficients are differences of c:

    (c[k + 1] − c[k]) / step[k],    where step[k] is the mean width of the N − 1 cells that those two B-splines share.

N − 1 derivatives leave a constant in each cell, and one more difference gives its jumps. That is L.
"""

from functools import cached_property
from math import comb, factorial

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.interpolate import BSpline

from ..inputs import Array, as_vector
from .band import band_matrix
from .measurements import FourierSamples, Measurements
from .nodes import node_before
from .places import Places

TYPICAL_PIECES = 50  # a spline that is worth fitting turns within about this fraction of its domain
GAUSS_POINTS = 10  # enough to integrate a cubic times a cosine to rounding, over a piece of at most
RADIANS_PER_PIECE = 4  # this much of the cosine, which is under a period


class Grid:
    """L @ c lists the jumps of the last derivative at the interior nodes, so ‖Lc‖₁ = ‖D^order f‖_M exactly.

    Inside, x is written as origin + spacing·u, and `ticks` holds the u of each node. *Pieces* have a column for each
    node, with the coefficients of 1, (u − tick), (u − tick)², … in the polynomial that starts there.
    """

    def __init__(self, nodes: Array, order: int) -> None:
        self.nodes = nodes
        self.order = order
        self.cells = len(nodes) - 1
        self.size = self.cells + order - 1  # number of coefficients
        self.domain = float(nodes[0]), float(nodes[-1])
        self.origin = 0.0
        # About the mean width of a cell. Dividing by a power of 2 is exact, so the narrowest cell loses no digit.
        self.spacing = float(2 ** np.round(np.log2((nodes[-1] - nodes[0]) / self.cells)))
        self.ticks = nodes / self.spacing

    def with_order(self, order: int) -> "Grid":
        return Grid(self.nodes, order)

    @property
    def orders(self) -> tuple[int]:
        return (self.order,)

    @property
    def middle(self) -> int:
        """The cell from which the Green's functions point away, which keeps them small and their sums accurate."""
        return (self.cells - 1) // 2

    @cached_property
    def t(self) -> Array:
        """The ticks, with each end repeated. The first and last coefficients are then the values at the ends."""
        return np.concatenate(
            [self.ticks[:1].repeat(self.order - 1), self.ticks, self.ticks[-1:].repeat(self.order - 1)]
        )

    def steps(self, derivative: int) -> Array:
        """What the differences are divided by, to give the coefficients of that derivative."""
        N = self.order
        return (self.t[N : self.size + N - derivative] - self.t[derivative : self.size]) / (N - derivative)

    def locate(self, x: Array) -> Places:
        u = x / self.spacing
        node = node_before(self.ticks, u)
        return Places(ticks=self.ticks, node=node, beyond=u - self.ticks[node])

    # Measuring

    def H(self, x: ArrayLike | FourierSamples | Measurements) -> sparse.csr_array:
        """H[m, k] = ν_m(β_k), for samples at the points x or for other measurements."""
        if isinstance(x, FourierSamples):
            return self._fourier_H(x)
        if isinstance(x, Measurements):
            return x.A @ self.H(x.axis.shift + x.offsets)
        return self.H_at(self.locate(as_vector("x", x)))

    def H_at(self, places: Places) -> sparse.csr_array:
        """The same for points that are already located. Outside the domain, the end polynomials continue."""
        return band_matrix(self.values(places.cell, places.within), places.cell, self.size)

    def values(self, cell: Array, within: Array) -> Array:
        """Of the N B-splines that are alive in each cell, by Cox and de Boor's recursion on the order."""
        start = self.ticks[cell]
        left = [start - self.t[self.order - 1 - j :][cell] + within for j in range(self.order - 1)]
        right = [self.t[self.order + j :][cell] - start - within for j in range(self.order - 1)]
        values = np.zeros((self.order, len(cell)))
        values[0] = 1
        for order in range(1, self.order):
            for j in reversed(range(order)):  # each B-spline is shared out between two of the next order
                share = values[j] / (right[j] + left[order - 1 - j])
                values[j + 1] += left[order - 1 - j] * share
                values[j] = right[j] * share
        return values.T

    def _fourier_H(self, samples: FourierSamples) -> sparse.csr_array:
        # Gauss-Legendre in each piece of a cell.
        pieces = 1 + int(np.abs(samples.omega).max() * np.diff(self.nodes).max() / RADIANS_PER_PIECE)
        ends = np.interp(np.arange(self.cells * pieces + 1) / pieces, np.arange(self.cells + 1), self.nodes)
        ends = ends.clip(*samples.domain)
        widths = np.diff(ends)[:, None]
        points, weights = legendre.leggauss(GAUSS_POINTS)
        x = (ends[:-1, None] + widths * (points + 1) / 2).ravel()
        integrate = self.H(x).T * (widths * weights / 2).ravel()
        return sparse.csr_array([integrate @ np.cos(w * x + p) for w, p in zip(samples.omega, samples.phase)])

    # Jumps

    @cached_property
    def L(self) -> sparse.csr_array:
        of_last_derivative = np.tile([[-1.0], [1.0]], self.cells - 1)
        rows = differenced(of_last_derivative, [self.steps(j) for j in range(1, self.order)])
        return band_matrix(rows.T / self.spacing ** (self.order - 1), np.arange(self.cells - 1), self.size)

    @property
    def typical_jump(self) -> float:
        """For a spline of size 1. Where most nodes huddle in a small part of the domain, it turns within that part."""
        middling_width = np.sort(np.diff(self.nodes))[self.cells // 2]
        span = min(self.domain[1] - self.domain[0], 2 * self.cells * float(middling_width))
        return (TYPICAL_PIECES / span) ** (self.order - 1)

    def from_jumps(self, jumps: Array) -> Array:
        """Coefficients c with L @ c = jumps: a sum of Green's functions."""
        c = summed(jumps * self.spacing ** (self.order - 1), self.middle)
        for derivative in reversed(range(1, self.order)):
            c = summed(c * self.steps(derivative), self.middle)
        return c

    def dictionary(self, H: Array) -> Array:
        """The matrix A with A @ jumps = H @ from_jumps(jumps): each column measures one Green's function."""
        for derivative in range(1, self.order):
            H = summed_back(H, self.middle) * self.steps(derivative)
        return summed_back(H, self.middle) * self.spacing ** (self.order - 1)

    # Polynomials

    def pieces_from_jumps(self, jumps: Array) -> Array:
        """The pieces of the spline that `from_jumps` gives."""
        N = self.order
        widths = np.diff(self.ticks)
        pieces = np.zeros((N, self.cells + 1))
        pieces[-1] = summed(np.append(jumps, 0) * self.spacing ** (N - 1) / factorial(N - 1), self.middle)
        for j in reversed(range(N - 1)):
            gains = sum(comb(k, j) * pieces[k, :-1] * widths ** (k - j) for k in range(j + 1, N))
            pieces[j] = summed(np.asarray(gains), self.middle)
        return pieces

    def from_pieces(self, pieces: Array, jumps: Array | None = None) -> Array:
        """The coefficients of a spline, each read at a node in the middle of its B-spline (de Boor and Fix).

        One spline has no need of its `jumps`. A SplineSum tells its parts apart by them.
        """
        node, mean_products = self._readings
        return np.asarray((pieces.take(node, axis=1) * mean_products).sum(axis=0))

    @cached_property
    def _readings(self) -> tuple[Array, Array]:
        """That node, and what replaces (u − tick)ʲ: the mean product of j distances to the B-spline's inner knots."""
        N = self.order
        node = (np.arange(self.size) - (N - 1) // 2).clip(0, self.cells)
        tick = self.ticks[node]
        products = np.zeros((N, self.size))
        products[0] = 1
        for i in range(1, N):
            products[1 : i + 1] += (self.t[i : i + self.size] - tick) * products[:i]
        return node, products / [[comb(N - 1, j)] for j in range(N)]

    def polynomial(self, roots: Array) -> Array:
        """The coefficients of Π (x − root)/spacing, for fewer than N roots."""
        pieces = np.zeros((self.order, self.cells + 1))
        pieces[0] = 1
        for root in (roots - self.origin) / self.spacing:
            pieces[1:] = (self.ticks - root) * pieces[1:] + pieces[:-1]
            pieces[0] *= self.ticks - root
        return self.from_pieces(pieces)

    def free_at(self, points: Array) -> Array:
        """Columns that span ker L: polynomials of degree 0 to N − 1 that are as unlike as can be at these points.

        Each has size 1 there, and is 0 where those before it were largest. Mere powers would look alike on a cluster.
        """
        roots: list[float] = []
        values = np.ones(len(points))
        columns = []
        for _ in range(self.order):
            largest = np.abs(values).argmax()
            columns.append(self.polynomial(np.array(roots)) / (values[largest] or 1.0))
            roots.append(points[largest])
            values = values * (points - points[largest]) / self.spacing
        return np.column_stack(columns)

    @cached_property
    def null_space(self) -> Array:
        """Columns that span ker L: the coefficients of the polynomials of degree below `order`."""
        return self.free_at(self.nodes)

    def refine(self, c: Array) -> tuple["Grid", Array]:
        """The grid with every cell halved, and the coefficients of the same function on it."""
        fine = Grid(np.interp(np.arange(2 * self.cells + 1) / 2, np.arange(self.cells + 1), self.nodes), self.order)
        f = self.to_scipy(c)
        pieces = [f(fine.nodes, j) * fine.spacing**j / factorial(j) for j in range(self.order)]
        return fine, fine.from_pieces(np.array(pieces))

    def to_scipy(self, c: Array) -> BSpline:
        """The function with coefficients c. Its end polynomials continue outside the domain."""
        return BSpline.construct_fast(self.origin + self.spacing * self.t, c, self.order - 1)


def differenced(rows: Array, steps: list[Array]) -> Array:
    """A band matrix that acts on the coefficients of a derivative, as one that acts on c.

    Entry (i, i + j) is rows[j, i], and `steps` has those of the first derivative, the second, and so on.
    """
    for each in reversed(steps):
        wider = np.zeros((len(rows) + 1, rows.shape[1]))
        for j, row in enumerate(rows):
            divided = row / each[j : j + len(row)]
            wider[j] -= divided
            wider[j + 1] += divided
        rows = wider
    return rows


def summed(differences: Array, zero: int) -> Array:
    """The list that has these differences, and is 0 in the place `zero`."""
    before = -differences[:zero][::-1].cumsum()[::-1]
    return np.concatenate([before, [0], differences[zero:].cumsum()])


def summed_back(H: Array, zero: int) -> Array:
    """The matrix A with A @ differences = H @ summed(differences, zero)."""
    A = np.empty((len(H), H.shape[1] - 1))
    np.cumsum(-H[:, :zero], axis=1, out=A[:, :zero])
    np.cumsum(H[:, :zero:-1], axis=1, out=A[:, zero:][:, ::-1])
    return A
