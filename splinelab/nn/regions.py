"""The exact HTV of a piecewise-linear network with two inputs: cut the domain into its flat regions.

    HTV(f) = Σ_edges length·‖∇f on one side − ∇f on the other‖

Each layer's creases are straight within each region that the layers before it have left, so regions stay convex.
"""

import copy
from collections.abc import Callable, Iterator

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import nn

from ..inputs import Array, unwrap
from .activation import Crease, GridActivation
from .input_map import ColumnMap
from .network_fit import NetworkFit
from .networks import linear_layer

ONE_CREASE = nn.ReLU, nn.LeakyReLU, nn.PReLU
AFFINE = nn.Linear, nn.Identity, nn.Flatten, nn.Dropout, nn.BatchNorm1d  # the last two, once training is over
MAX_EDGES = 4_000_000  # to bound the memory
CHUNK = 10_000  # points go through the network this many at a time, for the same reason
GRAZING = 1e-11  # a crease that enters a region by less than this relative depth only touches it, but for rounding
NUDGE = 1e-9  # of the domain: a step over an edge that is far above rounding, and far below the size of a region


class Regions:
    """Convex polygons, as a list of their anticlockwise edges. Points are complex numbers."""

    def __init__(self, box: Array) -> None:
        self.start = box[0, [0, 1, 1, 0]] + 1j * box[1, [0, 0, 1, 1]]
        self.end = np.roll(self.start, -1)
        self.region = np.zeros(4, int)  # the one that each edge bounds
        self.interior = np.zeros(4, bool)  # False for the edges on the border of the box
        self.parent = np.zeros(1, int)  # of each region, at the start of this layer

    def centres(self) -> Array:
        sums = np.bincount(self.region, self.start.real) + 1j * np.bincount(self.region, self.start.imag)
        return sums / np.bincount(self.region)

    def cut(self, offset: Array, gradient: Array) -> None:
        """Split each region where offset + gradient·x, given for each parent, changes sign."""
        count = len(self.parent)
        parents = self.parent[self.region]
        a, b = (offset[parents] + _dot(gradient[parents], point) for point in (self.start, self.end))
        noise = GRAZING * np.abs(a).max()
        split = (np.bincount(self.region, a > noise, count) > 0) & (np.bincount(self.region, a < -noise, count) > 0)
        twin = count + np.cumsum(split) - 1  # the positive half gets a new number

        # Going round a split region, the value rises through 0 on one edge, at `up`, and falls on another, at `down`.
        rising = np.flatnonzero(split[self.region] & (a <= 0) & (b > 0))
        falling = np.flatnonzero(split[self.region] & (a > 0) & (b <= 0))
        crossing = np.concatenate([rising, falling])
        old = self.region[crossing]
        starts = self.start[crossing]
        tails = self.end[crossing]
        points = starts + (tails - starts) * a[crossing] / (a[crossing] - b[crossing])
        up, down = np.zeros((2, count), complex)
        up[self.region[rising]] = points[: len(rising)]
        down[self.region[falling]] = points[len(rising) :]

        # Those edges now end at the crease. Append their tails, and the crease once for each half.
        self.end[crossing] = points
        self.region = np.where(split[self.region] & (a > 0), twin[self.region], self.region)
        self.start = np.concatenate([self.start, points, up[split], down[split]])
        self.end = np.concatenate([self.end, tails, down[split], up[split]])
        halves = np.where(b[crossing] > 0, twin[old], old), np.flatnonzero(split), twin[split]
        self.region = np.concatenate([self.region, *halves])
        self.interior = np.concatenate([self.interior, self.interior[crossing], np.ones(2 * split.sum(), bool)])
        self.parent = np.concatenate([self.parent, self.parent[split]])
        if len(self.start) > MAX_EDGES:
            raise ValueError(f"model has too many flat regions in this domain: their edges exceed {MAX_EDGES:,}")


def _dot(u: Array, v: Array) -> Array:
    return (u.conj() * v).real


def _rows(points: Array) -> torch.Tensor:
    return torch.tensor(np.column_stack([points.real, points.imag]))


def _gradients(model: nn.Module, points: Array) -> Array:
    with torch.enable_grad():
        chunks = [chunk.requires_grad_() for chunk in _rows(points).split(CHUNK)]
        return torch.cat([torch.autograd.grad(model(chunk).sum(), chunk)[0] for chunk in chunks]).numpy() @ [1, 1j]


def _flat_regions(model: nn.Sequential, box: Array) -> Regions:
    regions = Regions(box)
    for depth, layer in enumerate(model):
        if not isinstance(layer, (*ONE_CREASE, GridActivation)):
            continue
        # On each region so far, the layer's input is affine: find its value at the centre, and its gradient.
        centres = regions.centres()
        regions.parent = np.arange(len(centres))
        values, dx = _value_and_slope(model[:depth], centres, 1)
        _, dy = _value_and_slope(model[:depth], centres, 1j)
        for mixture, level in _creases(layer, inputs=values.shape[1]):
            gradient = dx @ mixture + 1j * (dy @ mixture)
            regions.cut(values @ mixture - level - _dot(gradient, centres), gradient)
    return regions


def _value_and_slope(model: nn.Module, points: Array, direction: complex) -> tuple[Array, Array]:
    values, slopes = torch.autograd.functional.jvp(model, _rows(points), _rows(np.full_like(points, direction)))
    return values.numpy(), slopes.numpy()


def _creases(layer: nn.Module, inputs: int) -> list[Crease]:
    if isinstance(layer, GridActivation):
        return layer.creases()
    return [Crease(unit, 0) for unit in np.eye(inputs)]


def _exact(model: nn.Sequential, box: Array) -> float:
    regions = _flat_regions(model, box)
    edges = regions.interior & (regions.start != regions.end)
    start = regions.start[edges]
    end = regions.end[edges]
    outward = -1j * np.sign(end - start)
    just_outside = (start + end) / 2 + NUDGE * np.diff(box).max() * outward
    jumps = _gradients(model, just_outside) - _gradients(model, regions.centres())[regions.region[edges]]
    return float(np.abs(jumps) @ np.abs(end - start) / 2)  # each fold is seen from both sides


def _layers(module: nn.Module) -> Iterator[nn.Module]:
    """With nested Sequentials opened up. A subclass of Sequential may have a `forward` of its own, so it stays shut."""
    if type(module) is nn.Sequential:
        for part in module:
            yield from _layers(part)
    else:
        yield module


def _map_layers(maps: list[ColumnMap], origin: Array) -> list[nn.Module]:
    """A fit's input maps, as layers that take x − origin. Each is a·(t − x)₊ + Σ_k a_k·(x − t_k)₊ + its first level."""
    if len(maps) != 2:
        raise ValueError(f"model must have 2 inputs, got {len(maps)}")
    signs, knots, slopes = [], [], []
    for each, centre in zip(maps, origin):
        signs.append(np.r_[-1, np.ones(len(each.slopes))][:, None])
        knots.append(np.r_[each.knots[0], each.knots[:-1]] - centre)
        slopes.append(np.r_[-each.slopes[0], np.diff(each.slopes, prepend=0)])
    inner = block_diag(*signs)
    first_levels = [each.levels[0] for each in maps]
    return [
        linear_layer(torch.tensor(inner), torch.tensor(-inner.sum(axis=1) * np.concatenate(knots))),
        nn.ReLU(),
        linear_layer(torch.tensor(block_diag(*slopes)), torch.tensor(first_levels, dtype=torch.float64)),
    ]


def _centred(model: nn.Module | NetworkFit, origin: Array) -> nn.Sequential:
    """A copy in float64 that takes x − origin, which keeps the digits of a domain that is far from 0."""
    if isinstance(model, NetworkFit):
        network: nn.Module = model.network
        entry = _map_layers(model.problem.maps, origin)
    else:
        network = model
        entry = [linear_layer(torch.eye(2), torch.tensor(origin))]
    layers = copy.deepcopy(list(_layers(network)))
    return nn.Sequential(*entry, *layers).to("cpu", torch.float64).eval().requires_grad_(False)


@torch.no_grad()
def network_htv(
    model: nn.Module | NetworkFit, box: Array, if_smooth: Callable[[Callable[[Array], Array]], float]
) -> float:
    """Of a torch module, or of a NetworkFit in the caller's units (for a classifier, of its log-odds).

    A network with a layer that is not known to be piecewise linear goes to `if_smooth`, as a function of points.
    """
    origin = box.mean(axis=1)
    network = _centred(model, origin)
    if network(torch.zeros(1, 2).double()).numel() != 1:
        raise ValueError("model must have one output")
    factor = model.problem.spread if isinstance(model, NetworkFit) else 1.0
    if all(isinstance(layer, (*AFFINE, *ONE_CREASE, GridActivation)) for layer in network):
        return factor * _exact(network, box - origin[:, None])

    def function(points: Array) -> Array:
        outputs = [network(chunk) for chunk in torch.tensor(points - origin).split(CHUNK)]
        return unwrap("model's output", torch.cat(outputs))

    return factor * if_smooth(function)
