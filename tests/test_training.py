import numpy as np
import pytest
import torch
from torch.nn import functional

import splinelab as sl
from splinelab import datasets, labs, nn

X, Y, INSIDE = datasets.disc(60)
GRID = datasets.square_grid()
LOSSES = {
    "binary": (Y, lambda out, y: functional.binary_cross_entropy_with_logits(out[:, 0], y.float())),
    "three": (Y + (X[:, 0] > 0), functional.cross_entropy),
    "regression": (X[:, 0] ** 2, lambda out, y: functional.mse_loss(out[:, 0], y.float())),
}


@pytest.mark.parametrize("activation", ["spline", "relu", "prelu"])
@pytest.mark.parametrize(("y", "loss"), LOSSES.values(), ids=LOSSES)
def test_a_batch_of_networks_trains_like_torchs_adam_on_each(activation, y, loss, device):
    lams, mus, task = [0.02, 0.001], [0.001, 0.01], "regression" if y.dtype == float else "classification"
    options = {"hidden": [3, 2], "activation": activation, "task": task, "norm": "bv2", "device": device}
    training = nn.Training(X, y, lams, mu=mus, seed=[4, 5], epochs=10, rate=0.003, schedule="steps", **options)
    with torch.no_grad():  # away from the corners of the penalty, where rounding picks the subgradient
        training.parameters.add_(
            0.2 * torch.randn(training.parameters.shape, generator=torch.manual_seed(0)).to(device)
        )
    alone = [training.network(k) for k in range(2)]
    training.run()
    for k, model in enumerate(alone):
        adam = torch.optim.Adam(model.parameters(), 0.003)
        schedule = torch.optim.lr_scheduler.MultiStepLR(adam, [7, 9])
        for epoch in range(11):
            objective = loss(model(torch.tensor(X).float()), torch.tensor(y))
            objective += mus[k] * sum(layer.weight.square().sum() for layer in model[::2])
            objective += lams[k] * sum(layer.bv2() for layer in model if isinstance(layer, nn.DeepSpline))
            if epoch < 10:
                adam.zero_grad(), objective.backward(), adam.step(), schedule.step()
        assert training.objective()[k] == pytest.approx(objective.item(), rel=1e-3)
        assert np.allclose(training.outputs(X)[k], model(torch.tensor(X).float()).detach().squeeze(1), atol=5e-3)


def test_seeded_independent_and_resumable(device):
    options, state = {"epochs": 6, "batch_size": 25, "rate": 0.003, "device": device}, torch.get_rng_state()
    whole = nn.Training([X, -X, X], Y, seed=[1, 2, 3], **options).run()
    part = nn.Training(-X, Y, seed=2, **options)
    for epoch in part:
        if epoch == 2:
            part.cancel()
    assert part.epoch == 2 and part.run().epoch == 6
    assert np.allclose(part.outputs(X)[0], whole.outputs(X)[1], atol=1e-4)
    assert not np.allclose(whole.outputs(X)[0], whole.outputs(X)[2], atol=0.01)
    assert torch.equal(torch.get_rng_state(), state) and torch.is_grad_enabled()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lam": -1}, "lam must be at least 0"),
        ({"lam": [1, 2], "seed": [1, 2, 3]}, "lam must be given once, or for each of the 3"),
        ({"y": Y[1:]}, "y must have one entry"),
        ({"y": Y + 0.5}, "task='regression'"),
        ({"activation": "tanh"}, "activation must be one of"),
        ({"device": "cuda:99"}, "CUDA cards"),
        ({"num_coefficients": 20}, "must be odd"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(ValueError, match=message):
        nn.Training(**{"X": X, "y": Y, **options})


def test_parameter_counts_of_the_thesis():
    assert [nn.count_parameters(nn.network((2, 10, 1), kind)) for kind in ("relu", "prelu")] == [41, 51]
    assert nn.count_parameters(nn.network((2, 2, 1))) == 7 + 4 + 3


@pytest.mark.parametrize("seed", range(10))
def test_lipschitz_bounds_hold(seed):
    model = nn.network((2, 3, 2, 1), ["spline", "prelu"][seed % 2], seed)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.normal_(generator=torch.manual_seed(seed))
    x = torch.tensor(3 * GRID[::7], dtype=torch.float32, requires_grad=True)
    steepest = torch.autograd.grad(model(x).sum(), x)[0].norm(dim=1).max()
    assert steepest <= nn.lipschitz_bound(model, tight=True) <= nn.lipschitz_bound(model)


def test_lipschitz_bound_is_attained():
    assert nn.lipschitz_bound(nn.DeepSpline(1, init="identity")) == pytest.approx(1, abs=1e-5)


@torch.no_grad()
def test_the_best_rescaling_meets_the_optimality_relation():
    def rescaled(t):
        model = nn.network((2, 2, 1))
        model[1].coefficients *= t
        model[2].weight /= t
        return model

    best = min(map(rescaled, np.geomspace(0.2, 5, 400)), key=lambda m: 0.3 * m[1].bv2() + m[2].weight.square().sum())
    assert nn.optimality_ratios(best, 0.3, 1, "bv2") == pytest.approx([1], abs=0.02)


def test_the_lab_learns_the_disc_for_most_seeds(device):
    lab = labs.deep_spline(device=device)
    right = [np.mean(lab.set(seed=seed).wait().fit.predict(GRID) == INSIDE(GRID)) for seed in range(20)]
    assert np.sum(np.array(right) >= 0.983) >= 16 and lab.status.endswith(device)


def test_fit_network_on_ordinary_data():
    points, labels, _ = datasets.disc(400)
    names, order = np.array(["in", "out"])[1 - labels], np.random.default_rng(0).permutation(400)
    fit = nn.fit_network(1024 * points[order], names[order].tolist(), 1e-4, hidden=[2], epochs=150, device="cpu")
    assert np.mean((fit.predict(1024 * GRID) == "in") == INSIDE(GRID)) > 0.96 and fit.plot().has_data()
    settled = labs.deep_spline(points, names, device="cpu").wait().fit
    assert np.allclose(settled(GRID), fit(1024 * GRID))

    days = np.datetime64("2024-01-01") + np.arange(80)
    curve = 1e6 + 50 * np.abs(np.arange(80) - 30)
    assert np.abs(nn.fit_network(days, curve)(days) - curve).max() < 100
    assert np.allclose(nn.fit_network(days, np.full(80, 3), 1e-3, epochs=2)(days), 3)
    assert sl.nn.fit_network(points, np.array(list("abc"))[labels + (points[:, 0] > 0)], 1e-4)(X).shape == (60, 3)
