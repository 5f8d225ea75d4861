"""`lipschitz_bound` against the largest singular value of the whole Jacobian."""

import numpy as np
import pytest
import torch
from torch import nn

from splinelab.nn import DeepSpline, lipschitz_bound


def stretch(model, x):
    jacobian = torch.autograd.functional.jacobian(model, x, vectorize=True)
    return torch.linalg.matrix_norm(jacobian.reshape(-1, x.numel()), 2).item()


def holds(model, x):
    return stretch(model, x) * (1 - 1e-9) <= lipschitz_bound(model, tight=True) <= lipschitz_bound(model) * (1 + 1e-9)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
@pytest.mark.parametrize("axes", [1, 2, 3])
@pytest.mark.parametrize("mode", ["zeros", "reflect", "replicate", "circular"])
def test_convolutions(axes, mode):
    rng = np.random.default_rng(0)
    for case in range(12):
        size, stride, dilation, padding = (rng.integers(1, 4 - axes // 3, axes).tolist() for _ in range(4))
        stride, padding = [(stride, padding), (1, "same"), (stride, "valid")][case % 3]
        groups = int(rng.integers(1, 3))
        layer = getattr(nn, f"Conv{axes}d")(2, 4, size, stride, padding, dilation, groups, padding_mode=mode).double()
        layer.weight.data = torch.tensor(rng.normal(case % 2 * 5, 1, layer.weight.shape))  # of one sign, they add up
        assert holds(layer, torch.zeros(1, 2, *[[20, 7, 4][axes - 1]] * axes).double()), layer


@pytest.mark.parametrize("stride", [1, 2, 3])
@pytest.mark.parametrize("groups", [1, 2])
def test_transposed_convolutions(stride, groups):
    layer = nn.ConvTranspose2d(2, 4, 3, stride, 1, stride - 1, groups, dilation=groups).double()
    layer.weight.data = torch.tensor(np.random.default_rng(0).normal(3, 1, layer.weight.shape))
    assert holds(layer, torch.zeros(1, 2, 6, 6).double())


def test_the_tight_bound_of_a_convolution_is_near():
    layer = nn.Conv1d(4, 4, 5).double()
    layer.weight.data = torch.tensor(np.random.default_rng(0).normal(size=(4, 4, 5)))
    assert 1 <= lipschitz_bound(layer, tight=True) / stretch(layer, torch.zeros(1, 4, 60).double()) < 1.1


@pytest.mark.parametrize(
    "layer",
    [
        nn.MaxPool2d(2),
        nn.MaxPool2d(3, 1, 1),
        nn.MaxPool2d(2, 2, dilation=2),
        nn.AvgPool2d(2),
        nn.AvgPool2d((3, 2), 1),
        nn.AvgPool2d(2, ceil_mode=True),
        nn.AvgPool2d(2, padding=1, count_include_pad=False),
        nn.AvgPool2d(3, 2, divisor_override=2),
        nn.AdaptiveAvgPool2d(1),
        nn.AdaptiveAvgPool2d((9, None)),
        nn.AdaptiveMaxPool2d(3),
        nn.LeakyReLU(-3),
        nn.ELU(4),
        nn.Softshrink(),
        nn.GELU(),
        nn.SiLU(),
    ],
    ids=str,
)
def test_pooling_and_fixed_activations(layer):
    x = torch.linspace(-3, 3, 49).double().view(1, 1, 7, 7)
    assert holds(layer, x) and holds(layer, torch.where(x == 0, 9, x))  # a peak wins every window that it lies in


def test_a_whole_convolutional_network():
    norm = nn.BatchNorm2d(3)
    norm.running_var.fill_(0.01), norm.weight.data.fill_(-2)
    layers = nn.Conv2d(1, 3, 3), norm, DeepSpline(3), nn.MaxPool2d(2), nn.Dropout(0.5), nn.Flatten(), nn.Linear(12, 2)
    model = nn.Sequential(*layers).double()
    with pytest.raises(ValueError, match=r"BatchNorm2d .* model.eval\(\)"):
        lipschitz_bound(model)
    assert lipschitz_bound(model[4]) == 2
    assert holds(model.eval(), torch.linspace(-1, 1, 36).double().view(1, 1, 6, 6))
    assert lipschitz_bound(norm) == pytest.approx(20, rel=1e-3) and lipschitz_bound(model[4]) == 1


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


@pytest.mark.parametrize("layer", [Residual(nn.ReLU()), nn.LayerNorm(2), nn.Upsample(4)])
def test_other_layers_are_refused_by_name(layer):
    with pytest.raises(ValueError, match=f"has a {type(layer).__name__}"):
        lipschitz_bound(nn.Sequential(nn.ReLU(), layer))
