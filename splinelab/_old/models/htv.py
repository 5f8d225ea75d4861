"""Hessian total variation in 2-D: the surface that minimises Σ(f(x_m) − y_m)² + λ·HTV(f) on a mesh."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import solvers
from ...inputs import Array, as_number, as_points, as_vector, as_weights, check_choice, check_lengths, weighted_samples
from ..solvers import Iterate, Objective
from ..solvers.admm import RHO_PER_LAM
from ..solvers.simplex import check_simplex_size
from ...spaces.lattice import HexLattice
from ...spaces.mesh import Mesh, check_spread
from .fit import Fit, counted
from .problem import Problem
from .stages import then_sparsify
from .trend import Trend

MAX_FACTOR_VERTICES = 320_000  # the Cholesky factor of a larger mesh does not fit in 2 GB
MAX_VERTICES = 1_500_000
LAM_FLOOR = 1e-10  # relative to the size of the data: smaller λ, 0 included, are solved as this one


@dataclass(frozen=True, repr=False, eq=False)
class SurfaceFit(Fit):
    mesh: Mesh
    coefficients: Array  # the value at each vertex
    edge_jumps: Array  # length × jump in slope, for each row of mesh.edges
    slope: Array  # of the least-squares plane
    samples: tuple[Array, Array]

    def __call__(self, points: ArrayLike) -> Array:
        """Outside the mesh, f leaves the nearest point of the rim with the slope of the least-squares plane."""
        sites = as_points("points", points)
        H, beyond = self.mesh.nearest(sites.reshape(-1, 2))
        return (H @ self.coefficients + beyond @ self.slope).reshape(sites.shape[:-1])

    @property
    def folds(self) -> Array:
        """The edges along which the surface bends, shape (K, 2 ends, 2 coordinates)."""
        return self.mesh.vertices[self.mesh.edges[self.edge_jumps != 0]]

    @property
    def jumps(self) -> Array:
        """Each fold's share of the HTV: positive in a valley, negative on a ridge."""
        return self.edge_jumps[self.edge_jumps != 0]

    @property
    def htv(self) -> float:
        return self.mesh.htv(self.coefficients)

    @property
    def complexity(self) -> str:
        return counted(len(self.jumps), "fold")

    def plot(self, ax: Any = None) -> Any:
        from ...plots import plot_surface

        return plot_surface(self, ax)


def surface_samples(points: ArrayLike, values: ArrayLike, weights: ArrayLike | None) -> tuple[Array, Array, Array]:
    """The weights, points and values of the samples that count."""
    sites, y = as_points("points", points).reshape(-1, 2), as_vector("values", values)
    check_lengths(points=sites, values=y)
    return weighted_samples(as_weights(weights, len(y)), points=sites, values=y)


def _check_factorisable(mesh: Mesh | None) -> None:
    if isinstance(mesh, Mesh) and len(mesh) > MAX_FACTOR_VERTICES:
        limit = f"it has {len(mesh):,} vertices, and the limit is {MAX_FACTOR_VERTICES:,}"
        raise ValueError(f"mesh is too large to factorise in memory: {limit}. Pass method='primal_dual', and a lam")


class HTVProblem(Problem[SurfaceFit]):
    quick = {"sparsify": False, "tol": 1e-2}
    methods = {"exact": (), "admm": ("rho",), "primal_dual": ("device",)}

    def __init__(
        self, points: ArrayLike, values: ArrayLike, *, mesh: Mesh | None = None, weights: ArrayLike | None = None
    ) -> None:
        weights, self.points, self.y = surface_samples(points, values, weights)
        if mesh is None:
            mesh = HexLattice.covering(
                self.points, int(np.clip(3 * len(np.unique(self.points @ [1, 1j])), 1500, 20_000))
            )
        if not isinstance(mesh, Mesh):
            raise ValueError(f"mesh must be a Mesh or a HexLattice, got {type(mesh).__name__}")
        if len(mesh) > MAX_VERTICES:
            raise ValueError(
                f"mesh is too large for memory: it has {len(mesh):,} vertices; the limit is {MAX_VERTICES:,}"
            )
        if mesh.boundary == "free":
            check_spread("points", self.points)
        self.mesh, self.H = mesh, mesh.H(self.points)
        if not (mesh.L.shape[0] and mesh.unknowns.any()):
            raise ValueError("mesh has no edge that can fold")
        self._prepare(weights)

    def _prepare(self, weights: Array) -> None:
        mesh, root = self.mesh, np.sqrt(weights / weights.mean())
        H, L = (self.H * root[:, None]).tocsr(), mesh.L
        if mesh.boundary == "zero":
            H, L = H[:, mesh.unknowns], L[:, mesh.unknowns]
        self.weights = weights
        self.trend = Trend(H @ mesh.null_space, root * self.y, "points with a weight above 0 are collinear")
        self.unit = self.trend.scale * weights.mean()  # the caller's λ for the solver's 1
        self.objective = Objective(H, self.trend.rest, L)
        self._plane = np.zeros(len(mesh))
        self._plane[mesh.unknowns] = mesh.null_space @ self.trend.coef
        self._slope = mesh.slope(self._plane)

    def measure(self, fit: SurfaceFit) -> Array:
        return self.H @ fit.coefficients

    def sites(self) -> Array:
        return self.points

    @property
    def lam_range(self) -> tuple[float, float]:
        """The upper end is enough to leave no fold; somewhat less may do."""
        _check_factorisable(self.mesh)
        high = self.unit * (np.abs(self.objective.flat_dual).max() or 1.0)
        return 2e-3 * min(self.unit, high), high

    def _scaled(self, lam: float) -> float:
        return max(lam / self.unit, LAM_FLOOR)

    def _can_start_from(self, fit: SurfaceFit) -> bool:
        return isinstance(fit, SurfaceFit) and len(fit.edge_jumps) == self.mesh.L.shape[0]

    def default_rho(self, lam: float) -> float:
        """ADMM's ρ: λ over the size that we expect of a fold."""
        return RHO_PER_LAM * self._scaled(lam) * self.weights.mean()

    def tolerance(self, options: dict[str, Any]) -> float:
        return 1e-3 if options.get("method") == "primal_dual" else 1e-6

    def _primal_dual(self, lam: float, tol: float, start: Iterate | None, device: Any) -> Iterator[Iterate]:
        """Start each vertex at the value of the nearest sample."""
        from scipy.spatial import KDTree

        from ..solvers.primal_dual import PrimalDual

        used, vertices = self.weights > 0, self.mesh.vertices[self.mesh.unknowns]
        guess = (self.trend.rest[used] / np.sqrt(self.weights[used] / self.weights.mean()))[
            KDTree(self.points[used]).query(vertices)[1]
        ]
        sigma = 2.3 * lam * max(len(vertices) / used.sum(), 1) ** 0.4
        for state in PrimalDual(self.objective, self.mesh.stiffness, device).steps(lam, sigma, guess, tol, start):
            yield replace(state, c=state.c.cpu().numpy(), jumps=state.jumps.cpu().numpy())

    def _steps(  # type: ignore[override]
        self,
        lam: float,
        start: SurfaceFit | None,
        tol: float,
        seed: int,
        method: str = "exact",
        rho: float | None = None,
        sparsify: bool | str | None = None,
        device: Any = None,
    ) -> Iterator[SurfaceFit]:
        sparsify = method != "primal_dual" if sparsify is None else sparsify
        check_choice("sparsify", sparsify, (True, False, "simplex"))
        if sparsify or method != "primal_dual":
            _check_factorisable(self.mesh)
        objective, scaled = self.objective, self._scaled(lam)
        if method == "primal_dual":
            states = self._primal_dual(scaled, tol, start.state if start else None, device)
        elif method == "admm":
            rho = self.default_rho(lam) if rho is None else as_number("rho", rho, positive=True)
            states = solvers.admm(objective, scaled, rho / self.weights.mean(), tol, start.state if start else None)
        else:  # leave most of the tolerance for sparsifying to spend
            states = solvers.interior_point(objective, scaled, tol / 4 if sparsify else tol)
        if sparsify == "simplex":
            check_simplex_size(objective)
            states = then_sparsify(states, lambda state: [solvers.simplex(objective, scaled, state, tol)])
        elif sparsify:
            states = then_sparsify(states, lambda state: solvers.sparsify(objective, scaled, state, tol, seed))
        return (self._fit(lam, state) for state in states)

    def _fit(self, lam: float, state: Iterate) -> SurfaceFit:
        scale, coefficients = self.trend.scale, self._plane.copy()
        coefficients[self.mesh.unknowns] += scale * state.c
        value = state.objective if lam / self.unit >= LAM_FLOOR else self.objective(state.c, lam / self.unit)
        samples = self.points, self.y
        return SurfaceFit(
            lam, self.unit * scale * value, state, self.mesh, coefficients, scale * state.jumps, self._slope, samples
        )

    def simplex(self, fit: SurfaceFit) -> SurfaceFit:
        """The thesis's linear program: a sparse surface with the same values at the samples as `fit`."""
        return self._fit(fit.lam, solvers.simplex(self.objective, self._scaled(fit.lam), fit.state))


def fit_htv(
    points: ArrayLike,
    values: ArrayLike,
    lam: float | None = None,
    *,
    mesh: Mesh | None = None,
    weights: ArrayLike | None = None,
    **options: Any,
) -> SurfaceFit:
    """Minimise Σ(f(points[m]) − values[m])² + lam·HTV(f) over the piecewise-linear surfaces on `mesh`.

    points has shape (M, 2), with both axes in one unit. With no mesh, a lattice covers the data. With no `lam`,
    cross-validation chooses it. Options: `sparsify` (True, False or "simplex"), `method` ("exact"; "admm",
    which takes `rho`; or for huge meshes "primal_dual", which takes `device`, stops at 1e-3 and does not sparsify),
    `tol`, `max_iter` and `seed`.
    """
    if options.get("method") != "primal_dual":
        _check_factorisable(mesh)  # before the time that building L takes
    return HTVProblem(points, values, mesh=mesh, weights=weights).solve(lam, **options)
