import numpy as np
import pytest

import splinelab as sl

pytestmark = pytest.mark.parametrize("order", [1, 2, 3, 4])
rng = np.random.default_rng


def test_basis_is_a_partition_of_unity(order):
    H = sl.BSplineGrid(7, order, (-2, 5)).H(np.linspace(-2, 5, 50))
    assert H.min() >= 0 and np.allclose(H.sum(axis=1), 1) and np.diff(H.indptr).max() <= order


def test_L_lists_the_jumps_of_the_last_derivative(order):
    grid = sl.BSplineGrid(9, order, (1, 4))
    c = rng(0).normal(size=grid.size)
    last = grid.to_scipy(c)(grid.nodes[:-1] + grid.spacing / 2, nu=order - 1)
    assert np.allclose(grid.L @ c, np.diff(last))
    assert np.allclose(grid.L @ grid.null_space, 0)


@pytest.mark.parametrize("cells", [2, 3, 10])
def test_greens_functions_invert_L(order, cells):
    grid = sl.BSplineGrid(cells, order, (0, 3))
    jumps, H = rng(1).normal(size=cells - 1), rng(2).normal(size=(5, grid.size))
    assert np.allclose(grid.L @ grid.from_jumps(jumps), jumps)
    assert np.allclose(grid.dictionary(H) @ jumps, H @ grid.from_jumps(jumps))


def test_refining_keeps_the_function_and_its_penalty(order):
    grid, x = sl.BSplineGrid(6, order), rng(3).random(40)
    c = rng(4).normal(size=grid.size)
    fine, same = grid.refine(c)
    assert np.allclose(fine.H(x) @ same, grid.H(x) @ c)
    assert np.isclose(np.abs(fine.L @ same).sum(), np.abs(grid.L @ c).sum())


@pytest.mark.parametrize("omega", [0.5, 7.0, 300.0])
def test_fourier_samples_match_the_known_transform(order, omega):
    grid, k, phase = sl.BSplineGrid(10, order, (0, 2)), 3, 0.4
    h = grid.spacing
    expected = h * np.cos(omega * h * (k + order / 2) + phase) * np.sinc(omega * h / (2 * np.pi)) ** order
    H = grid.H(sl.FourierSamples([omega], phase, (0, 2))).toarray()
    assert H[0, k + order - 1] == pytest.approx(expected, abs=1e-13)


def test_approximation_error_falls_as_h_to_the_order(order):
    x, errors = np.linspace(0, 1, 2000), []
    for cells in 16, 32:
        H = sl.BSplineGrid(cells, order).H(x).toarray()
        errors.append(np.linalg.norm(H @ np.linalg.lstsq(H, np.sin(5 * x))[0] - np.sin(5 * x)))
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.1)
