"""The learnable activations as torch modules."""

import copy
import io
import pickle
from functools import partial

import numpy as np
import pytest
import torch
from scipy.interpolate import make_interp_spline

from splinelab import nn
from splinelab.plots.activations import plot_activations

KINDS = [nn.DeepSpline, nn.BoxSpline]


def randomised(layer):
    with torch.no_grad():
        layer.coefficients.normal_(generator=torch.Generator().manual_seed(0))
    return layer


def inputs(layer, *trailing):
    shape = 5, layer.channels * layer.inputs_per_channel, *trailing
    return torch.randn(shape, generator=torch.Generator().manual_seed(1)).to(layer.coefficients)


@pytest.fixture(params=KINDS)
def layer(request, device):
    return randomised(request.param(3)).to(device)


@pytest.mark.parametrize("trailing", [(), (3,), (6, 6)])
def test_gradcheck(layer, trailing):
    def apply(x, coefficients):
        return torch.func.functional_call(layer, {"coefficients": coefficients}, x)

    arguments = inputs(layer.double(), *trailing).requires_grad_(), layer.coefficients
    assert torch.autograd.gradcheck(apply, arguments, fast_mode=True, nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(apply, arguments, fast_mode=True, nondet_tol=1e-12)


def test_layouts_agree(layer):
    x = inputs(layer, 6, 6)
    dense = layer(x.movedim(1, -1).flatten(0, 2)).view(5, 6, 6, -1).movedim(-1, 1)
    assert torch.allclose(layer(x), dense, atol=1e-5)
    assert torch.allclose(layer(x.to(memory_format=torch.channels_last)), dense, atol=1e-5)
    assert layer(x[:0]).shape == (0, 3, 6, 6)
    with pytest.raises(ValueError, match=r"input must have shape \(N, "):
        layer(x[:, :1])


@pytest.mark.parametrize("trailing", [(), (40,)])
def test_nan_in_gives_nan_out(layer, trailing):
    x = inputs(layer, *trailing)
    x[0], x[1], x[2] = torch.nan, torch.inf, -1e30
    out = layer(x.requires_grad_())
    out.sum().backward()
    assert out[0].isnan().all() and not out[1].isfinite().any() and out[2:].isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_dtypes_and_autocast(layer, dtype):
    x = inputs(layer).to(dtype)
    expected, precision = layer(x.float()), max(2 * torch.finfo(dtype).eps, 1e-4)
    assert layer(x).dtype == dtype and torch.allclose(layer(x).float(), expected, precision, 1e-4)
    assert copy.deepcopy(layer).to(dtype)(x).dtype == dtype
    if dtype != torch.float64:
        model = torch.nn.Sequential(torch.nn.Linear(x.shape[1], x.shape[1]), layer).to(x.device)
        with torch.autocast(x.device.type, dtype):
            out = model(x.float())
        out.sum().backward()
        assert out.dtype == dtype and layer.coefficients.grad.any()


def test_compiles_as_one_graph(layer):
    backend = "inductor" if layer.coefficients.is_cuda else "aot_eager"  # on a CPU, inductor needs a C++ compiler
    compiled = torch.compile(layer, fullgraph=True, backend=backend)
    for x in inputs(layer), inputs(layer, 40):
        gradients = [torch.autograd.grad(f(x).square().sum(), layer.coefficients)[0] for f in (layer, compiled)]
        assert torch.allclose(*gradients, rtol=1e-3, atol=1e-2)


def test_copies_after_a_training_step(layer):
    x, model = inputs(layer), torch.nn.Sequential(layer).train()
    model(x).sum().backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    torch.save(model.eval().state_dict(), stored := io.BytesIO())
    fresh = torch.nn.Sequential(type(layer)(3)).to(x.device)
    fresh.load_state_dict(torch.load(io.BytesIO(stored.getvalue()), weights_only=True))
    for twin in copy.deepcopy(model), pickle.loads(pickle.dumps(model)), fresh:
        assert torch.equal(twin(x), model(x))


def test_weights_for_another_grid_are_refused_untouched(layer):
    for other in type(layer)(3, extent=2.0), type(layer)(3, 7):
        before = other.coefficients.clone()
        with pytest.raises(ValueError, match="saved for a grid"):
            other.load_state_dict(layer.state_dict(), strict=False)
        assert torch.equal(other.coefficients, before)


def test_box_spline_is_the_lattices_surface_and_continues_planes():
    layer = randomised(nn.BoxSpline(1, 4, 2.0)).double()
    z, points = layer.coefficients[0].detach().numpy(), np.random.default_rng(0).uniform(-1.2, 1.2, (50, 2))
    assert np.allclose(layer(torch.tensor(points)).detach()[:, 0], layer.lattice.H(points) @ z)
    assert layer.htv().item() == pytest.approx(layer.lattice.htv(z))
    ray = torch.linspace(0, 9, 9001)[:, None] * torch.tensor([1, 0.4])
    assert layer(ray).diff(dim=0).abs().max() < 0.01
    assert torch.allclose(nn.BoxSpline(1, init="identity")(-ray), -ray[:, :1], atol=1e-4)


def test_stored_format_1():
    stored = {"coefficients": torch.tensor([[2.0, 0, 1]]), "_extra_state": torch.tensor([3, 2_000_000_000])}
    spline = nn.DeepSpline(1, 3, extent=2)
    spline.load_state_dict(stored)
    assert spline(torch.tensor([[-4.0], [1]])).tolist() == [[4], [0.5]]


def test_spline_is_scipys_linear_spline_continued():
    spline = randomised(nn.DeepSpline(1, 9, 2.0)).double()
    x = torch.tensor([-100, -2, -0.3, 0, 1.1, 2, 100], dtype=torch.float64)[:, None]
    reference = make_interp_spline(np.linspace(-2, 2, 9), spline.coefficients[0].detach(), k=1)
    assert np.allclose(spline(x).detach(), reference(x))
    b1, b2, a = spline.to_relu()
    assert torch.allclose(b1 + b2 * x + torch.relu(x - spline.grid[1:-1]) @ a.T, spline(x))
    assert torch.allclose(nn.DeepSpline.from_relu(b1, b2, a, 2.0).coefficients, spline.coefficients)


@pytest.mark.parametrize(
    ("init", "values", "tv2", "bv2", "knots"),
    [
        ("even_odd", [[2, -1.5], [0.25, 0]], 4, 5.5, 3),
        ("relu", [[0, 0], [0.25, 0.25]], 2, 4, 2),
        ("leaky_relu", [[-0.02, -0.02], [0.25, 0.25]], 1.98, 3.98, 2),
        ("identity", [[-2, -2], [0.25, 0.25]], 0, 2, 0),
    ],
)
def test_starts(init, values, tv2, bv2, knots):
    spline = nn.DeepSpline(2, init=init)
    assert np.allclose(spline(torch.tensor([[-2, -2], [0.25, 0.25]])).detach(), values, atol=1e-4)
    assert [spline.tv2().item(), spline.bv2().item()] == pytest.approx([tv2, bv2], abs=1e-4)
    assert spline.num_knots() == knots


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_sparsifying_leaves_exact_zeros(dtype, device):
    spline = randomised(nn.DeepSpline(8)).to(device, dtype)
    before, jumps = spline.coefficients.clone(), spline.jumps()
    assert torch.equal(spline.sparsify_(0).coefficients, before)
    simplified = copy.deepcopy(spline).simplify_(1.0)
    assert 0 < simplified.num_knots() < 0.7 * jumps.numel() and (simplified.coefficients - before).std() < 0.6
    assert torch.equal(spline.sparsify_(15).jumps() != 0, jumps.abs() >= 15)
    assert torch.allclose(spline.jumps(), jumps * (jumps.abs() >= 15), atol=1e-3)
    assert torch.allclose(spline.coefficients[:, :2], before[:, :2], atol=1e-4)


def recorded(how, model, x):
    if how == "trace":
        torch.jit.save(torch.jit.trace(model, x), stored := io.BytesIO())
        return torch.jit.load(io.BytesIO(stored.getvalue()))
    if how == "export":
        return torch.export.export(model, (x,), dynamic_shapes=[{0: torch.export.Dim("batch")}]).module()
    return torch.fx.symbolic_trace(model)


@pytest.mark.filterwarnings("error::torch.jit.TracerWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("how", ["trace", "export", "fx"])
@pytest.mark.parametrize("trailing", [(), (6, 6)])
@pytest.mark.parametrize("kind", [*KINDS, partial(nn.DeepSpline, slope_range=(0, 1))])
def test_a_recorded_graph_takes_any_batch_size(kind, trailing, how):
    layer = randomised(kind(3))
    x = inputs(layer, *trailing)
    graph = recorded(how, torch.nn.Sequential(layer), x[:3])
    for batch in x[:1], x, torch.cat([x, -2 * x]):
        assert torch.allclose(graph(batch), layer(batch), atol=1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_rounds_only_the_output(layer, dtype):
    half = layer.to(dtype)
    full, x = copy.deepcopy(half).float(), inputs(half)
    assert torch.equal(half(x), full(x.float()).to(dtype)) and torch.equal(nn.penalty(half), nn.penalty(full))
    with torch.autocast(x.device.type, dtype):
        rounded, penalty = full(x), nn.penalty(full)
    assert torch.equal(rounded, half(x)) and torch.equal(penalty, nn.penalty(full))
    fresh = type(layer)(3).to(x.device)
    fresh.load_state_dict(half.state_dict())
    assert torch.equal(fresh.coefficients, full.coefficients)


def test_a_state_dict_cast_whole_loads_unless_the_grid_is_lost(layer):
    def cast(dtype):
        return {name: value.to(dtype) for name, value in layer.state_dict().items()}

    type(layer)(3).load_state_dict(cast(torch.bfloat16))
    with pytest.raises(ValueError, match="saved for a grid"):
        type(layer)(3, extent=1.1).load_state_dict(cast(torch.bfloat16))
    with pytest.raises(ValueError, match=r"lost the grid. Save model.half\(\)"):
        type(layer)(3).load_state_dict(cast(torch.float16))


def mixed_model():
    parts = {"a": torch.nn.Sequential(torch.nn.Linear(2, 2), nn.DeepSpline(2)), "wide": nn.DeepSpline(100, init="relu")}
    return torch.nn.ModuleDict({**parts, "again": parts["wide"], "box": nn.BoxSpline(1, 4, init="relu")})


def test_penalty_counts_each_activation_once():
    model = mixed_model()
    crease = 2  # a fold of 1 across the lattice, whose width is 2
    assert nn.penalty(model).item() == pytest.approx(4 + 100 + crease, abs=1e-2)
    assert nn.penalty(model, "bv2").item() == pytest.approx(5.5 + 200 + crease, abs=1e-2)
    assert nn.penalty(model).requires_grad and nn.penalty(torch.nn.ReLU()) == 0


def test_every_activation_of_a_model_is_plotted():
    narrow, wide, box = plot_activations(mixed_model().bfloat16())
    assert [narrow.get_title(), wide.get_title()] == ["layer a.1", "layer wide"] and box.collections
    assert np.allclose(narrow.lines[0].get_ydata(), np.abs(narrow.lines[0].get_xdata()), atol=0.02)
    assert len(wide.lines) > 100 and plot_activations(torch.nn.ReLU(), narrow) is narrow
    with pytest.raises(ValueError, match="ax must hold 3 axes"):
        plot_activations(mixed_model(), narrow)
    with pytest.raises(ValueError, match="model must hold a DeepSpline"):
        plot_activations(nn.network((2, 2, 1), "relu"))
