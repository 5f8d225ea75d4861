"""The interior-point method on other people's H and L, and its linear algebra."""

import numpy as np
import pytest
from reference import cost, optimum
from scipy import sparse

import splinelab as sl
from splinelab.core import Problem
from splinelab.solvers import Objective, interior_point
from splinelab.solvers.algebra.augmented import AugmentedMatrix
from splinelab.solvers.algebra.cholesky import NormalMatrix
from splinelab.solvers.interior.cones import cone_of, pairs


def own_model(kind, rng):
    """H, y, L and a moderate λ."""
    x = rng.random(100)
    y = 5 + np.sin(6 * x) + (x > 0.5) + 0.1 * rng.normal(size=100)
    if kind == "lasso":
        return rng.normal(size=(100, 30)) * 10 ** rng.uniform(-2, 2, 30), y, np.eye(30), 3.0
    if kind == "deblurring":
        blur = np.exp(-(((x[:, None] - np.linspace(0, 1, 150)) / 0.05) ** 2))
        return blur, y, np.diff(np.eye(150), axis=0), 1.0
    if kind == "surface":
        lattice = sl.HexLattice(10, 0.1)
        return lattice.H(rng.uniform(-0.2, 0.2, (100, 2))), y, lattice.L, 0.1
    grid = sl.BSplineGrid(128, kind)
    return grid.H(x), y, grid.L, 0.3 / 20 ** (kind - 1)


@pytest.mark.parametrize("factor", [1, 1e7])
@pytest.mark.parametrize("kind", [1, 2, 3, 4, "lasso", "deblurring", "surface"])
def test_units_do_not_matter(kind, factor):
    rng = np.random.default_rng(0)
    H, y, L, lam = own_model(kind, rng)
    expected = min(optimum(H, y, L, factor * lam), optimum(H, y, L, min(factor, 1e4) * lam) * (1 + 1e-3))
    for of_H, of_L, of_y in 10 ** rng.uniform(-8, 8, (3, 3)):
        scaled_lam = factor * lam * of_y * of_H / of_L
        *_, last = interior_point(Objective(of_H * H, of_y * y, of_L * L), scaled_lam)
        fit = Problem(y=of_y * y, H=of_H * H, L=of_L * L).solve(scaled_lam)
        assert last.converged and fit.converged
        assert max(last.objective, fit.objective) / of_y**2 <= expected * (1 + 2e-6)
        if factor == 1:
            assert cost(H, y, L, lam, last.c * of_H / of_y) == pytest.approx(expected, rel=2e-6)


def test_third_differences_on_a_fine_grid():
    """The normal equations alone end far from the optimum."""
    x, y, _ = sl.datasets.bent_line(200)
    grid = sl.BSplineGrid(2048, 3)
    *_, last = interior_point(Objective(grid.H(x), y, grid.L), 1e-3)
    exact = sl.fit_gtv(x, y, 1e-3, order=3, cells=2048, domain=(0, 1))
    assert last.converged and cost(grid.H(x), y, grid.L, 1e-3, last.c) == pytest.approx(exact.objective)


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_linear_solvers_agree_with_a_dense_one(shuffled):
    """In their order the matrices are banded. Shuffled, they go to CHOLMOD, or are reordered."""
    rng = np.random.default_rng(0)
    grid = sl.BSplineGrid(300, 2, (0, 300))
    columns = rng.permutation(grid.size) if shuffled else np.arange(grid.size)
    H, L = grid.H(300 * rng.random(50))[:, columns], grid.L[:, columns]
    G = sparse.csr_array(H.T @ H)
    d, force, stretch = 10 ** rng.uniform(-1, 1, 299), rng.normal(size=301), rng.normal(size=299)
    whole = sparse.block_array([[G, L.T], [L, sparse.diags_array(-1 / d)]]).toarray()
    expected = np.linalg.solve(whole, np.concatenate([force, stretch]))
    assert np.allclose(np.concatenate(AugmentedMatrix(G, L).solve(d, force, stretch)), expected)
    assert np.allclose(NormalMatrix(G, L).solve(d, force + L.T @ (d * stretch)), expected[:301])
    sweep = np.argsort(columns)
    assert np.allclose(NormalMatrix(G, L, sweep).solve(d, force + L.T @ (d * stretch)), expected[:301])


@pytest.mark.parametrize("boundary", ["free", "zero"])
@pytest.mark.parametrize("size", [(20, 20), (20, 50), (50, 20)])
def test_the_sweep_of_a_lattice_narrows_the_band(size, boundary):
    lattice = sl.HexLattice(size, boundary=boundary)
    L = lattice.L[:, lattice.unknowns][:, lattice.sweep]
    rows, columns = (L.T @ L).nonzero()
    assert np.max(rows - columns) <= 1.5 * 20 + 3


@pytest.mark.parametrize("small", [1e-4, 1e-5])
def test_least_squares_that_need_huge_coefficients_are_found_or_not_claimed(small):
    """Coefficients near 1/small² meet the first three rows. The other two leave a misfit of 2."""
    H = sparse.csr_array([[1, small, 0, 0], [0, 1, small, 0], [1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 1]])
    y = np.array([0.1, 0, 0, 1, -1])
    *_, last = interior_point(Objective(H, y, np.diff(np.eye(4), axis=0), jump_size=1.0), 0)
    assert last.bound <= 2 * (1 + 1e-6)
    assert not last.converged or last.objective == pytest.approx(2, rel=2e-6)


def as_matrix(t, u):
    return np.array([[t.real + u.real, u.imag], [u.imag, t.real - u.real]])


def test_the_step_for_vectors_is_the_step_for_numbers_in_2_by_2_matrices():
    rng = np.random.default_rng(0)
    u, p, dp, trial_du, trial_dp = rng.uniform(-0.7, 0.7, (5, 2)).view(complex)
    cone = cone_of(*pairs(np.abs(u) + 0.2, u, p, prices=np.ones(1)))
    trial = np.array([[0.3], trial_du]), np.array([[0], -trial_dp])
    aim = cone.aim(0.05, *trial)
    dx, ds = cone.change(aim, dp, extension=cone.stiffness.inverse() * dp)
    X, S, dX, dS, trial_dX, trial_dS = (as_matrix(*each[:, 0]) for each in (cone.x, cone.s, dx, ds, *trial))
    expected = (0.05 * np.eye(2) - trial_dX @ trial_dS - X @ dS) @ np.linalg.inv(S)
    assert np.allclose(X + dX, (expected + expected.T) / 2)
    room = cone.room(dx, ds)
    assert np.linalg.eigvalsh([X + room * dX, S + room * dS]).min() == pytest.approx(0, abs=1e-12)
