"""Splines that are monotone or Lipschitz by construction. Slopes are measured from the outputs."""

import copy

import numpy as np
import pytest
import torch
from sklearn.isotonic import IsotonicRegression

from splinelab import nn

RANGES = [(0, None), (-1, 1), (-np.inf, 0), (0.1, 0.3), (2, 5), (-1e6, 1)]
X = torch.linspace(-3, 3, 241)[:, None]


@torch.no_grad()
def within(spline, limits):
    x = X.double().expand(-1, spline.channels)
    slopes = copy.deepcopy(spline).double()(x).diff(dim=0) / x.diff(dim=0)
    return torch.allclose(slopes, slopes.clamp(*limits), rtol=0, atol=1e-7)


@torch.no_grad()
def shaken(spline):
    spline.coefficients.normal_(0, 3, generator=torch.Generator().manual_seed(0))
    return spline


def train(spline, target, optimiser, steps):
    def loss():
        optimiser.zero_grad()
        value = (spline(X) - target).square().mean()
        value.backward()
        return value

    for _ in range(steps):
        optimiser.step(loss)
    return loss().sqrt().item()


@pytest.mark.parametrize("limits", RANGES)
def test_from_the_start_and_after_wild_steps(limits):
    assert all(within(nn.DeepSpline(2, init=init, slope_range=limits), limits) for init in nn.spline.STARTS)
    for kind in torch.optim.SGD, torch.optim.AdamW, torch.optim.RMSprop:
        spline = nn.DeepSpline(1, slope_range=limits)
        train(spline, 9 * torch.sin(3 * X), kind(spline.parameters(), 0.5), 10)
        assert within(spline, limits)
    huge = torch.linspace(-1e9, 1e9, 1000)
    slopes = spline.slope_range.mirrored(huge)
    assert torch.equal(slopes, slopes.clamp(*limits))


def test_a_start_that_is_in_range_is_kept():
    x = X.expand(-1, 2)
    limited, free = nn.DeepSpline(2, slope_range=(-1, 1)), nn.DeepSpline(2)
    assert torch.allclose(limited(x), free(x), atol=1e-4) and limited.num_knots() == 3
    assert limited.bv2().item() == pytest.approx(5.5, abs=1e-4) and nn.lipschitz_bound(limited) == 1


@pytest.mark.parametrize("limits", [(0, None), (0, 1)])
def test_a_spline_held_at_a_limit_comes_back(limits):
    spline = nn.DeepSpline(1, init="relu", slope_range=limits)
    adam = torch.optim.Adam(spline.parameters(), 0.01)
    train(spline, -X, adam, 300)
    assert spline.lipschitz() < 0.05
    assert train(spline, 0.5 * X + 0.3 * X.clamp(-0.5, 0.5), adam, 400) < 0.02


def test_it_finds_the_isotonic_regression():
    target = X + torch.sin(3 * X)
    best = IsotonicRegression().fit_transform(X[:, 0], target[:, 0])
    spline = nn.DeepSpline(1, 61, 3, slope_range=(0, None))
    train(spline, target, torch.optim.Adam(spline.parameters(), 0.02), 600)
    assert np.abs(spline(X)[:, 0].detach().numpy() - best).max() < 0.1


@pytest.mark.parametrize("limits", RANGES)
def test_sparsifying_keeps_the_range(limits):
    spline = shaken(nn.DeepSpline(4, slope_range=limits))
    x = X.expand(-1, 4)
    size = float(spline.jumps().detach().abs().median())
    sparse, _ = nn.sparsify(spline, lambda trial: -float((trial(x) - spline(x)).std()), size)
    for thin in copy.deepcopy(spline).sparsify_(size), copy.deepcopy(spline).simplify_(0.05 * size), sparse:
        assert within(thin, limits) and thin.num_knots() < 0.8 * spline.num_knots()
    assert copy.deepcopy(spline).simplify_(1e3).num_knots() == 0


@pytest.mark.parametrize("limits", RANGES)
def test_the_relu_form_is_the_function_that_is_evaluated(limits):
    spline = shaken(nn.DeepSpline(1, slope_range=limits)).double()
    x = X.double()
    b1, b2, a = spline.to_relu()
    assert torch.allclose(b1 + b2 * x + torch.relu(x - spline.grid[1:-1]) @ a.T, spline(x))
    assert torch.allclose(nn.DeepSpline.from_relu(b1, b2, a, slope_range=limits)(x), spline(x))
    slopes = (spline(x).diff(dim=0) / x.diff(dim=0))[:, 0].detach()
    assert spline.tv2().item() == pytest.approx(slopes.diff().abs().sum().item(), rel=1e-4)
    assert nn.lipschitz_bound(spline, tight=True) == pytest.approx(slopes.abs().max().item(), rel=1e-4)
    with pytest.raises(ValueError, match="outside slope_range"):
        nn.DeepSpline.from_relu(b1, b2, a, slope_range=(100, None))


def test_loading_keeps_the_function_or_refuses():
    x = X.expand(-1, 2)
    saved = shaken(nn.DeepSpline(2, slope_range=(0, 1))).simplify_(0.03)
    for limits in (0, 1), (0, None), (-1, 2), None:
        other, back = nn.DeepSpline(2, slope_range=limits), nn.DeepSpline(2, slope_range=(0, 1))
        other.load_state_dict(saved.state_dict())
        back.load_state_dict(other.state_dict())
        assert torch.allclose(other(x), saved(x), atol=1e-3) and torch.allclose(back(x), saved(x), atol=1e-3)
        assert other.num_knots() == back.num_knots() == saved.num_knots()
    assert other.state_dict()["_extra_state"].tolist() == [21, 1_000_000_000]  # format 1
    before = back.coefficients.clone()
    with pytest.raises(ValueError, match="slopes from -1 to 1, outside slope_range"):
        back.load_state_dict(nn.DeepSpline(2).state_dict())
    assert torch.equal(back.coefficients, before)


def test_stored_format_2():
    stored = {"coefficients": torch.tensor([[1.0, -2, 3]]), "_extra_state": torch.tensor([3, 4 * 10**9, 0, 2**62])}
    spline = nn.DeepSpline(1, 3, extent=4, slope_range=(0, None))
    spline.load_state_dict(stored)
    assert spline(torch.tensor([[-4.0], [1]])).tolist() == [[-3], [2.5]]


def test_fit_network_passes_it_on():
    x = np.linspace(-1, 1, 100)
    fit = nn.fit_network(x, np.abs(x), 1e-4, slope_range=(0, 1), hidden=[6], epochs=200, device="cpu")
    assert within(fit.network[1], (0, 1)) and np.abs(fit(x) - np.abs(x)).max() < 0.05
    decay = 1e-5 * sum(layer.weight.square().sum() for layer in fit.network[::2])
    loss = np.mean((fit(x) - np.abs(x)) ** 2) / np.abs(x).var()
    assert fit.objective == pytest.approx(loss + (decay + 1e-4 * nn.penalty(fit.network)).item(), rel=1e-2)


@pytest.mark.parametrize("limits", [1, (1,), (1, 0), (1, 1), (0, np.nan), "01", (0, 1, 2)])
def test_bad_ranges(limits):
    with pytest.raises(ValueError, match="slope_range must"):
        nn.DeepSpline(1, slope_range=limits)
