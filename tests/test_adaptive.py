import numpy as np
import pytest
from reference import optimum

import splinelab as sl
from splinelab import datasets

POINTS, VALUES, TRUTH = datasets.roof_and_hill(120)
GRID = datasets.square_grid(9)
CLOUDS = {
    "scattered": POINTS,
    "repeated": np.vstack([POINTS[:80], POINTS[:20], POINTS[:20] + 1e-13]),
    "a turned grid": 0.3 * GRID @ [[0.8, 0.6], [-0.6, 0.8]],
    "slivers on the hull": 0.3 * GRID + 1e-9 * np.random.default_rng(0).normal(size=GRID.shape),
    "thin": POINTS * [1, 1e-3],
    "map coordinates": 1e3 * GRID @ [[0.8, 0.6], [-0.6, 0.8]] + [5e5, 4.2e6],
}


@pytest.mark.parametrize("points", CLOUDS.values(), ids=CLOUDS)
def test_the_datas_own_mesh(points):
    mesh, values = sl.Mesh(points), VALUES[: len(points)]
    fit = sl.fit_htv(points, values, 0.003, mesh=mesh)
    assert fit.objective <= optimum(mesh.H(points), values, mesh.L, 0.003) * (1 + 1e-6)
    assert sl.fit_adaptive_htv(points, values, 0.003, max_vertices=100).converged


def test_vertices_go_where_they_pay():
    points, values, truth = datasets.roof_and_hill(3000, 0.003)
    fit, tests = sl.fit_adaptive_htv(points, values, 3e-4, max_vertices=300), 0.28 * datasets.square_grid(60)
    uniform = sl.fit_htv(points, values, 3e-4, mesh=sl.HexLattice.covering(points, 600))
    assert np.std(fit(tests) - truth(tests)) < np.std(uniform(tests) - truth(tests))
    assert len(fit.mesh) <= 300 and fit.plot().has_data()


def test_growth_stops_by_itself():
    assert len(sl.fit_adaptive_htv(POINTS, POINTS @ [1, 2], 0.01).mesh) == 25
    noise = sl.fit_adaptive_htv(POINTS, np.random.default_rng(0).normal(size=120), 0.01)
    assert len(noise.history) < 15
