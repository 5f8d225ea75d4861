import numpy as np
import pytest
import torch

import splinelab as sl
from splinelab import datasets, nn

SQUARE = [(-1, 1), (-1, 1)]


def by_differences(function, side=1500):
    z = function(datasets.square_grid(side)).reshape(side, side)
    return np.abs(np.diff(z, 2, 0)).sum() + np.abs(np.diff(z, 2, 1)).sum()


def test_coinciding_creases_on_paper():
    model = nn.network((2, 3, 1), "relu").requires_grad_(False)
    model[0].weight[:], model[0].bias[:] = torch.tensor([[1.0, 1], [-2, -2], [0, 1]]), torch.tensor([0, 0, -1.0])
    model[2].weight[:] = torch.tensor([3.0, -1, 9])  # the first two partly cancel; the third folds on the border
    assert sl.htv(model, SQUARE) == pytest.approx(np.sqrt(2) * 2 * np.sqrt(2))


@pytest.mark.parametrize("activation", ["relu", "prelu", "spline", "box"])
def test_deep_networks_against_fine_differences(activation):
    model = nn.network((2, 3, 2, 1), activation, seed=2).double().requires_grad_(False)
    estimate = by_differences(lambda x: model(torch.tensor(x)).numpy())
    assert sl.htv(model, SQUARE, p=2) == pytest.approx(estimate, rel=0.015) and estimate > 0.1


def test_a_fitted_network_is_measured_in_the_callers_units():
    points, values, _ = datasets.planes()
    fit = nn.fit_network(points * [5, 2] + 3, 10 * values, 1e-4, hidden=[4], activation="relu", epochs=20)
    assert sl.htv(fit, np.add(SQUARE, 3)) == pytest.approx(by_differences(lambda x: fit(x + 3), 300), rel=0.05)


def test_meshes_on_part_of_their_domain():
    lattice = sl.HexLattice(16)
    fit = sl.fit_htv(lattice.vertices, datasets.pyramid().truth(lattice.vertices), 0, mesh=lattice)
    assert sl.htv(fit) == pytest.approx(8 * np.sqrt(3))
    assert sl.htv(fit, [(0, 50), (-50, 50)]) == pytest.approx(4 * np.sqrt(3))


@pytest.mark.parametrize("p", [1, 2, 3.5, np.inf])
def test_smooth_models(p):
    exact = 6 * sl.schatten_norm([[2, 3], [3, -4]], p)
    assert sl.htv(lambda x: x[:, 0] ** 2 + 3 * x.prod(axis=1) - 2 * x[:, 1] ** 2, [(0, 3), (5, 7)], p) == pytest.approx(
        exact
    )
    assert sl.htv(lambda x: x @ [1, 2] + 5, SQUARE, p) < 1e-9


def test_a_gaussian_and_a_crease():
    assert sl.htv(lambda x: np.exp(-np.sum(x**2, axis=1) * 50), SQUARE) == pytest.approx(
        8 * np.pi / np.exp(0.5), rel=2e-3
    )
    with pytest.raises(ValueError, match="creases"):
        sl.htv(datasets.pyramid(1).truth, SQUARE)
    with pytest.raises(ValueError, match="domain must be given"):
        sl.htv(np.sum)


def test_a_kernel_fit_over_a_sliver():
    """As when the axes are in very unlike units. Its HTV is the sliver's width times an integral along it."""
    rng = np.random.default_rng(0)
    points = rng.uniform(size=(100, 2)) * [2000, 0.003]
    fit = sl.fit_kernel_ridge(points, np.sin(points[:, 0] / 300), 0.01, width=300)
    x = np.linspace(0, 2000, 2001)
    line = np.column_stack([x, 0 * x])
    along, across = (fit(line + step) - 2 * fit(line) + fit(line - step) for step in np.eye(2))
    expected = 0.003 * np.trapezoid(np.abs(along) + np.abs(across), x)
    assert sl.htv(fit, [(0, 2000), (0, 0.003)]) == pytest.approx(expected, rel=3e-3)
