import pickle

import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator

import splinelab as sl
from splinelab import datasets

rng = np.random.default_rng


@pytest.mark.parametrize("P", [4, 18])
def test_lattice_counts(P):
    free, zero = sl.HexLattice(P), sl.HexLattice(P, boundary="zero")
    assert free.vertices.shape == ((P + 1) ** 2, 2) and len(free.triangles) == 2 * P**2
    assert free.L.shape[0] == 3 * P**2 - 2 * P and zero.L.shape[0] == 3 * P**2 + 2 * P - 4
    assert np.linalg.matrix_rank(free.L.toarray()) == (P + 1) ** 2 - 3
    assert np.linalg.matrix_rank(zero.L.toarray()) == zero.unknowns.sum() == (P - 1) ** 2


@pytest.mark.parametrize("boundary", ["free", "zero"])
@pytest.mark.parametrize("radius", [2, 6])
def test_pyramid_worked_out_on_paper(boundary, radius):
    lattice = sl.HexLattice(12 if boundary == "zero" else 16, boundary=boundary)
    z = datasets.pyramid(radius).truth(lattice.vertices)
    for surface in z, np.minimum(z, 0.5):
        assert lattice.htv(surface) == pytest.approx(8 * np.sqrt(3))
        assert np.sum(np.abs(lattice.L @ surface) > 1e-9) == 12 * radius


@pytest.mark.parametrize("seed", range(5))
def test_htv_is_the_sum_over_folds_on_any_mesh(seed):
    mesh, z = sl.Mesh(rng(seed).random((25, 2))), rng(seed).normal(size=25)
    gradients = [np.linalg.solve(np.c_[mesh.vertices[t], np.ones(3)], z[t])[:2] for t in mesh.triangles]
    total = 0
    for ends in mesh.edges:
        one, two = np.flatnonzero(np.isin(mesh.triangles, ends).sum(axis=1) == 2)
        total += np.linalg.norm(np.diff(mesh.vertices[ends], axis=0)) * np.linalg.norm(gradients[one] - gradients[two])
    assert mesh.htv(z) == pytest.approx(total)
    assert np.allclose(mesh.gradients(z), gradients)

    turn = 7 * np.array([[np.cos(seed), np.sin(seed)], [-np.sin(seed), np.cos(seed)]])
    moved = sl.Mesh(mesh.vertices @ turn + 100, mesh.triangles)
    assert moved.htv(z + mesh.vertices @ [3, -2] + 5) == pytest.approx(total)


def test_a_valley_is_positive():
    lattice = sl.HexLattice(4)
    assert (lattice.L @ np.abs(lattice.vertices[:, 1])).min() > -1e-12


@pytest.mark.parametrize("mesh", [sl.HexLattice((6, 3), 0.5, (3, -1), angle=0.7), sl.Mesh(rng(0).random((30, 2)))])
def test_H_interpolates_like_scipy_up_to_the_rim(mesh):
    z = rng(1).normal(size=len(mesh))
    points = np.einsum("tk,tkd->td", rng(2).dirichlet([1, 1, 1], len(mesh.triangles)), mesh.vertices[mesh.triangles])
    assert np.allclose(mesh.H(points) @ z, LinearNDInterpolator(mesh.vertices, z)(points))
    assert np.allclose(pickle.loads(pickle.dumps(mesh)).H(mesh.vertices) @ z, z)
    with pytest.raises(ValueError, match="1 are outside"):
        mesh.H([mesh.vertices[0], [50, 50]])


@pytest.mark.parametrize("boundary", ["free", "zero"])
def test_refining_keeps_the_function_and_its_htv(boundary):
    lattice, points = sl.HexLattice(6, boundary=boundary), rng(0).uniform(-1.5, 1.5, (50, 2))
    z = rng(1).normal(size=len(lattice))
    fine, same = lattice.refine(z)
    assert np.allclose(fine.H(points) @ same, lattice.H(points) @ z)
    assert fine.htv(same) == pytest.approx(lattice.htv(z))


@pytest.mark.parametrize("shape", [[[1, 0], [0, 1]], [[500, 0], [0, 1]], [[1, 0], [0, 500]], [[50, 50], [-1, 1]]])
def test_covering_lattice_holds_the_points_and_resolves_thin_clouds(shape):
    points = rng(0).random((300, 2)) @ shape + [5e5, 4.2e6]
    lattice = sl.HexLattice.covering(points, 2000)
    assert (lattice.find(points)[0] >= 0).all() and 2000 <= len(lattice) < 6000
    assert len(np.unique(lattice.find(points)[0])) > 250


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: sl.HexLattice(1), "size must be an integer"),
        (lambda: sl.HexLattice(100_000), "too large for memory"),
        (lambda: sl.HexLattice(4, spacing=0), "spacing must be above 0"),
        (lambda: sl.HexLattice(4, boundary="wrap"), "boundary must be one of"),
        (lambda: sl.Mesh([[0, 0], [1, 1], [2, 2]]), "collinear"),
        (lambda: sl.Mesh([[0, 0], [1, 0], [0, 1]], [[0, 1, 3]]), "row numbers"),
        (lambda: sl.Mesh([[0, 0], [1, 0], [2, 0], [0, 1]], [[0, 1, 2], [0, 1, 3]]), "must have an area"),
        (lambda: sl.Mesh([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]], [[0, 1, 2], [0, 3, 4]]), "one piece"),
    ],
)
def test_bad_meshes(build, message):
    with pytest.raises(ValueError, match=message):
        build()
