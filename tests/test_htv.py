from dataclasses import replace

import numpy as np
import pytest
from reference import optimum

import splinelab as sl
from splinelab import datasets, solvers

POINTS, VALUES, ROOF = datasets.planes()
SMALL = sl.HexLattice(16, 1 / 16)


@pytest.mark.parametrize("seed", range(24))
def test_optimal_and_a_vertex(seed):
    rng, boundary = np.random.default_rng(seed), ["free", "zero"][seed % 2]
    points, values, _ = datasets.planes([6, 40, 300][seed % 3], seed=seed)
    corners = 0.31 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    irregular = sl.Mesh(np.vstack([corners, rng.uniform(-0.3, 0.3, (60, 2))]), boundary=boundary)
    mesh = irregular if seed % 4 > 1 else sl.HexLattice(12, 1 / 12, boundary=boundary)
    problem, lam = sl.HTVProblem(points, values, mesh=mesh), 10 ** rng.uniform(-5, 0)
    fit = problem.solve(lam)
    assert fit.objective == pytest.approx(np.sum((fit(points) - values) ** 2) + lam * fit.htv)
    assert fit.objective == pytest.approx(optimum(mesh.H(points), values, mesh.L, lam), rel=1e-6)
    assert fit.objective * (1 - fit.gap) <= optimum(mesh.H(points), values, mesh.L, lam) * (1 + 1e-9)
    assert solvers.is_vertex(problem.objective, fit.edge_jumps)


@pytest.mark.parametrize("method", ["exact", "admm"])
@pytest.mark.parametrize("sparsify", [False, True, "simplex"])
def test_every_route_reaches_the_optimum(method, sparsify):
    fit = sl.fit_htv(POINTS, VALUES, 0.01, mesh=SMALL, method=method, sparsify=sparsify)
    assert fit.objective == pytest.approx(optimum(SMALL.H(POINTS), VALUES, SMALL.L, 0.01), rel=1e-6)


def test_sparsifying_removes_folds_at_the_same_cost():
    fits = [sl.fit_htv(POINTS, VALUES, 4e-3, mesh=sl.HexLattice(64, 1 / 64), sparsify=s) for s in (False, True)]
    assert len(fits[1].folds) < 0.9 * len(fits[0].folds)
    assert fits[1].objective == pytest.approx(fits[0].objective, rel=1e-6)


def test_failed_sparsifying_returns_the_exact_fit(monkeypatch):
    def worse(self, objective, lam, start, tol):
        yield replace(start, c=2 * start.c, method="bad")

    monkeypatch.setattr(solvers.Tilted, "iterates", worse)
    with pytest.warns(sl.ConvergenceWarning, match="not sparsified"):
        fit = sl.fit_htv(POINTS, VALUES, 0.01, mesh=SMALL)
    assert fit.converged and fit.method == "interior point"


@pytest.mark.parametrize(("size", "boundary"), [(30, "free"), (18, "zero")])
def test_pyramid_interpolation(size, boundary):
    sites, heights, _ = datasets.pyramid()
    fit = sl.fit_htv(sites, heights, 0, mesh=sl.HexLattice(size, boundary=boundary))
    assert np.allclose(fit(sites), heights, atol=1e-8)
    assert fit.htv == pytest.approx(8 * np.sqrt(3)) and len(fit.folds) == 72


def test_huge_lam_gives_the_plane_everywhere():
    fit, far = sl.fit_htv(POINTS, VALUES, 1e14), np.array([[0.1, 0], [40, -7], [-3, 900]])
    plane = np.linalg.lstsq(np.c_[POINTS, np.ones(200)], VALUES)[0]
    assert np.allclose(fit(far), np.c_[far, np.ones(3)] @ plane) and not len(fit.folds)
    zero = sl.fit_htv(POINTS, VALUES, 1e14, mesh=sl.HexLattice(8, 1 / 8, boundary="zero"))
    assert not zero(far).any()


def test_continuous_across_the_rim():
    fit = sl.fit_htv(POINTS, VALUES, 0.01, mesh=SMALL)
    for direction in [1, 0.2], [-0.3, 1], [-1, -0.58]:
        assert np.abs(np.diff(fit(np.linspace(0, 3, 3001)[:, None] * direction))).max() < 0.01


def test_units_and_place_do_not_matter():
    fit, probes = sl.fit_htv(POINTS, VALUES, 0.01), np.random.default_rng(0).uniform(-0.3, 0.3, (4, 5, 2))
    moved = sl.fit_htv(1e4 * POINTS + [5e5, 4.2e6], 300 * VALUES + 1e6, 3)
    assert np.allclose((moved(1e4 * probes + [5e5, 4.2e6]) - 1e6) / 300, fit(probes), atol=1e-5)


def test_interleaved_solves_do_not_disturb_each_other():
    problem = sl.HTVProblem(POINTS, VALUES, mesh=SMALL)
    alone = list(problem.steps(0.01))
    mixed = [fit for fit, _ in zip(problem.steps(0.01), problem.steps(1e-4, method="admm"))]
    assert [fit.objective for fit in mixed] == [fit.objective for fit in alone]


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (POINTS[:2], {}, "at least 3 points"),
        (POINTS[:, :1] * [1, 2], {}, "collinear"),
        (POINTS[:, :1] * [1, 2] + 1e-9 * POINTS, {"mesh": sl.HexLattice(8)}, "collinear"),
        (np.ones((5, 3)), {}, r"points must have shape \(M, 2\)"),
        (3 * POINTS, {"mesh": SMALL}, "outside"),
        (POINTS, {"mesh": sl.HexLattice(2000)}, "too large to factorise"),
        (POINTS, {"mesh": sl.HexLattice(64), "sparsify": "simplex"}, "simplex takes at most"),
    ],
)
def test_bad_input(points, options, message):
    with pytest.raises(ValueError, match=message):
        sl.fit_htv(points, VALUES[: len(points)], 0.1, **options)


@pytest.mark.parametrize("lam", [0, 1e-12])
@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3, 0.1])
@pytest.mark.parametrize("kind", ["repeats", "more samples than vertices"])
def test_a_vanishing_lam_gives_least_squares(kind, noise, lam):
    rng = np.random.default_rng(0)
    points = np.tile(POINTS[:40], (2, 1)) if kind == "repeats" else rng.uniform(-0.25, 0.25, (1500, 2))
    values = np.abs(points[:, 1]) + noise * rng.normal(size=len(points))
    fit = sl.fit_htv(points, values, lam, mesh=SMALL)
    H = SMALL.H(points).toarray()
    least = np.sum((H @ np.linalg.lstsq(H, values)[0] - values) ** 2)
    assert fit.converged and np.sum((fit(points) - values) ** 2) == pytest.approx(least, rel=1e-6, abs=1e-12)
