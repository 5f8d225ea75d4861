"""The exact HTV of a piecewise-linear network with two inputs: cut the domain into its flat regions."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

from ..inputs import Array
from .activation import GridActivation
from .network_fit import NetworkFit

ONE_CREASE = nn.ReLU, nn.LeakyReLU, nn.PReLU
MAX_EDGES = 4_000_000


class Regions:
    """Convex polygons, as a list of their anticlockwise edges. Points are complex numbers."""

    def __init__(self, box: Array) -> None:
        self.start = box[0, [0, 1, 1, 0]] + 1j * box[1, [0, 0, 1, 1]]
        self.end, self.region, self.interior = np.roll(self.start, -1), np.zeros(4, int), np.zeros(4, bool)
        self.parent = np.zeros(1, int)  # of each region, at the start of this layer

    def centres(self) -> Array:
        sums = np.bincount(self.region, self.start.real) + 1j * np.bincount(self.region, self.start.imag)
        return sums / np.bincount(self.region)

    def cut(self, offset: Array, gradient: Array) -> None:
        """Split each region where offset + gradient·x, given for each parent, changes sign."""
        parents, count = self.parent[self.region], len(self.parent)
        a, b = (offset[parents] + (gradient[parents].conj() * point).real for point in (self.start, self.end))
        noise = 1e-11 * np.abs(a).max()
        split = (np.bincount(self.region, a > noise, count) > 0) & (np.bincount(self.region, a < -noise, count) > 0)
        twin = count + np.cumsum(split) - 1  # the positive half gets a new number
        rising, falling = (np.flatnonzero(split[self.region] & m) for m in ((a <= 0) & (b > 0), (a > 0) & (b <= 0)))
        crossing = np.concatenate([rising, falling])
        old, points = self.region[crossing], self.start[crossing]
        points = points + (self.end[crossing] - points) * a[crossing] / (a[crossing] - b[crossing])
        up, down = np.zeros((2, count), complex)
        up[self.region[rising]], down[self.region[falling]] = points[: len(rising)], points[len(rising) :]

        tails, self.end[crossing] = self.end[crossing], points
        self.region = np.where(split[self.region] & (a > 0), twin[self.region], self.region)
        self.start = np.concatenate([self.start, points, up[split], down[split]])
        self.end = np.concatenate([self.end, tails, down[split], up[split]])
        halves = np.where(b[crossing] > 0, twin[old], old), np.flatnonzero(split), twin[split]
        self.region = np.concatenate([self.region, *halves])
        self.interior = np.concatenate([self.interior, self.interior[crossing], np.ones(2 * split.sum(), bool)])
        self.parent = np.concatenate([self.parent, self.parent[split]])
        if len(self.start) > MAX_EDGES:
            raise ValueError(f"model has too many flat regions in this domain: their edges exceed {MAX_EDGES:,}")


def _rows(points: Array) -> torch.Tensor:
    return torch.tensor(np.column_stack([points.real, points.imag]))


def _gradients(model: nn.Module, points: Array) -> Array:
    with torch.enable_grad():
        chunks = [chunk.requires_grad_() for chunk in _rows(points).split(10_000)]
        return torch.cat([torch.autograd.grad(model(chunk).sum(), chunk)[0] for chunk in chunks]).numpy() @ [1, 1j]


def _exact(model: nn.Sequential, box: Array) -> float:
    regions = Regions(box)
    for depth, layer in enumerate(model):
        if isinstance(layer, (*ONE_CREASE, GridActivation)):
            # On each region so far, the layer's input is affine: find its value at the centre, and its gradient.
            centres, regions.parent = regions.centres(), np.arange(len(regions.parent))
            (values, dx), (_, dy) = (
                torch.autograd.functional.jvp(model[:depth], _rows(centres), _rows(0 * centres + d)) for d in (1, 1j)
            )
            creases = layer.creases() if isinstance(layer, GridActivation) else [(e, 0) for e in np.eye(dx.shape[1])]
            for mixture, level in creases:
                gradient = dx.numpy() @ mixture + 1j * (dy.numpy() @ mixture)
                regions.cut(values.numpy() @ mixture - level - (gradient.conj() * centres).real, gradient)
    edges = regions.interior & (regions.start != regions.end)
    start, end = regions.start[edges], regions.end[edges]
    just_outside = (start + end) / 2 - 1e-9j * np.diff(box).max() * np.sign(end - start)
    jumps = _gradients(model, just_outside) - _gradients(model, regions.centres())[regions.region[edges]]
    return float(np.abs(jumps) @ np.abs(end - start) / 2)  # each fold is seen from both sides


@torch.no_grad()
def network_htv(model: Any, box: Array, if_smooth: Callable[[Callable[[Array], Any]], float]) -> float:
    """Of a torch module, or of a NetworkFit in the caller's units (for a classifier, of its log-odds)."""
    layers, factor, origin = [model], 1.0, box.mean(axis=1)
    entry = nn.utils.skip_init(nn.Linear, 2, 2, dtype=torch.float64)  # we work around the origin, to keep digits
    entry.weight.data, entry.bias.data = torch.eye(2).double(), torch.tensor(origin)
    if isinstance(model, NetworkFit):
        if len(model.problem.reach) != 2:
            raise ValueError(f"model must have 2 inputs, got {len(model.problem.reach)}")
        layers, factor = [model.network], model.problem.spread
        entry.weight.data = torch.diag(torch.tensor(1 / model.problem.reach))
        entry.bias.data = torch.tensor((origin - model.problem.centre) / model.problem.reach)
    while any(type(layer) is nn.Sequential for layer in layers):
        layers = [part for layer in layers for part in (layer if type(layer) is nn.Sequential else [layer])]
    flat = nn.Sequential(entry, *copy.deepcopy(layers)).to("cpu", torch.float64).eval().requires_grad_(False)
    if flat(torch.zeros(1, 2).double()).numel() != 1:
        raise ValueError("model must have one output")
    known = nn.Linear, nn.Identity, nn.Flatten, nn.Dropout, nn.BatchNorm1d, GridActivation, *ONE_CREASE
    if all(isinstance(layer, known) for layer in flat):
        return factor * _exact(flat, box - origin[:, None])
    return factor * if_smooth(lambda x: torch.cat([flat(chunk) for chunk in torch.tensor(x - origin).split(10_000)]))
