"""The deep-spline activation: a learnable linear spline for each channel.

On a grid t_0, …, t_K with spacing h, the spline is stored by its values c_k = σ(t_k). It has two forms:

    σ(x) = Σ_k c_k·β((x − t_k)/h)                B-splines (hats), of which only two are alive at any x
         = b₁ + b₂·x + Σ_k a_k·(x − t_k)₊        ReLUs, one at each interior node

The jumps of slope are a_k = (c_{k−1} − 2c_k + c_{k+1})/h, and TV2(σ) = Σ_k |a_k|.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..inputs import Array, as_count, as_number, check_choice
from .activation import Crease, GridActivation, look_up

ROUNDING = 1e-6  # times the number of nodes: above any jump that float32 rounding leaves in a straight piece
TINY = 1e-30  # stands in for a size of 0 under a logarithm


def _even_odd(x: Tensor) -> Tensor:
    half = len(x) // 2
    return torch.cat([x[:half].abs(), functional.softshrink(x[half:], 0.5)])


STARTS: dict[str, Callable[[Tensor], Tensor]] = {
    "even_odd": _even_odd,
    "relu": torch.relu,
    "leaky_relu": functional.leaky_relu,
    "identity": torch.clone,
}


class DeepSpline(GridActivation):
    """σ_c takes the values coefficients[c] on a uniform grid over [−extent, extent], and continues linearly.

    The input has shape (N, channels, *). `init` is "even_odd" (|x| for the first half of the channels, the soft
    threshold at ½ for the rest), "relu", "leaky_relu" or "identity". Add λ·tv2() or λ·bv2() to your loss.
    """

    def __init__(self, channels: int, num_coefficients: int = 21, extent: float = 1.0, init: str = "even_odd") -> None:
        check_choice("init", init, STARTS)
        size = as_count("num_coefficients", num_coefficients, 3)
        extent = as_number("extent", extent, positive=True)
        if size % 2 == 0:
            raise ValueError(f"num_coefficients must be odd, so that 0 is on the grid, got {size}")
        self.spacing = 2 * extent / (size - 1)
        nodes = torch.linspace(-extent, extent, size).repeat(as_count("channels", channels, 1), 1)
        super().__init__(STARTS[init](nodes), extent)
        self.sparsify_(ROUNDING * size)

    def _nodes(self, like: Tensor) -> Tensor:
        return torch.linspace(-self.extent, self.extent, self.num_coefficients, dtype=like.dtype, device=like.device)

    @property
    def grid(self) -> Tensor:
        return self._nodes(self.coefficients)

    def evaluate(self, x: Tensor, coefficients: Tensor) -> Tensor:
        """Look up the line of x's cell. The two end cells reach to infinity, and NaN falls in cell 0."""
        left = coefficients[:, :-1]
        right = coefficients[:, 1:]
        slopes = (right - left) / self.spacing
        intercepts = torch.addcmul(left, slopes, self._nodes(x)[:-1], value=-1)  # left − slope·node
        last_cell = self.num_coefficients - 2
        cells = (x.detach() + self.extent).div_(self.spacing).clamp_(0, last_cell).nan_to_num_(0)
        intercept, slope = look_up((intercepts, slopes), cells)
        return torch.addcmul(intercept, slope, x)  # intercept + slope·x

    def jumps(self) -> Tensor:
        """The change of slope at each interior node, shape (channels, num_coefficients − 2)."""
        return self.coefficients.diff(2) / self.spacing

    def num_knots(self) -> int:
        return int(self.jumps().count_nonzero())

    def _anchors(self, coefficients: Tensor) -> Tensor:
        """σ(0) and σ(1)."""
        points = torch.arange(2, dtype=coefficients.dtype, device=coefficients.device)
        return self.evaluate(points.expand(1, len(coefficients), 2), coefficients)[0]

    def tv2(self) -> Tensor:
        """The total bending, summed over the channels."""
        return self.jumps().abs().sum()

    def bv2(self) -> Tensor:
        """TV2 + |σ(0)| + |σ(1)|, summed over the channels. Unlike TV2 it bounds the slope."""
        return self.tv2() + self._anchors(self.coefficients).abs().sum()

    def penalty_matrix(self, norm: str) -> Tensor:
        basis = torch.eye(self.num_coefficients)
        bends = basis.diff(2) / self.spacing
        return torch.cat([bends, self._anchors(basis)], dim=1) if norm == "bv2" else bends

    def creases(self) -> list[Crease]:
        channels = np.eye(self.channels)
        nodes = self.grid[1:-1].tolist()
        return [Crease(channels[channel], nodes[knot]) for channel, knot in self.jumps().nonzero().tolist()]

    def lipschitz(self) -> float:
        """The steepest slope of any channel."""
        return float(self.coefficients.detach().diff().abs().max()) / self.spacing

    def to_relu(self) -> tuple[Tensor, Tensor, Tensor]:
        """(b₁, b₂, a), such that σ_c(x) = b₁[c] + b₂[c]·x + Σ_k a[c, k]·(x − grid[k + 1])₊."""
        slope = (self.coefficients[:, 1] - self.coefficients[:, 0]) / self.spacing
        intercept = self.coefficients[:, 0] + slope * self.extent
        return intercept, slope, self.jumps()

    @classmethod
    def from_relu(cls, intercept: Tensor, slope: Tensor, jumps: Tensor, extent: float = 1.0) -> Self:
        """The inverse of `to_relu`."""
        if jumps.ndim != 2 or not intercept.shape == slope.shape == jumps.shape[:1]:
            shapes = ", ".join(str(tuple(part.shape)) for part in (intercept, slope, jumps))
            raise ValueError(f"intercept, slope and jumps must have shapes (C,), (C,) and (C, K), got {shapes}")
        spline = cls(len(jumps), jumps.shape[1] + 2, extent).to(jumps)
        spline.coefficients.data = spline._rebuilt(intercept - slope * extent, slope, jumps)
        return spline

    def _rebuilt(self, first: Tensor, slope: Tensor, jumps: Tensor) -> Tensor:
        """Coefficients from the first value, the first slope and the jumps, with zero jumps kept exactly zero.

        Rounding everything to one power of two, just above the precision, makes each sum below exact.
        """
        rises = self.spacing * torch.cat([slope[:, None], jumps], dim=1).detach().double().cumsum(1)
        steps = torch.cat([first.detach().double()[:, None], rises], dim=1)
        largest = steps.cumsum(1).abs().amax(1, keepdim=True).clamp(min=TINY)
        quantum = torch.exp2(largest.log2().ceil()) * 2 * torch.finfo(self.coefficients.dtype).eps
        return ((steps / quantum).round() * quantum).cumsum(1).to(self.coefficients.dtype)

    def _drop(self, dropped: Tensor, values: Tensor) -> Self:
        """Become the spline through `values`, but with no knot where `dropped`. Unaffected channels stay."""
        first_slope = values.diff()[:, 0] / self.spacing
        jumps = torch.where(dropped, 0, values.diff(2) / self.spacing)
        rebuilt = self._rebuilt(values[:, 0], first_slope, jumps)
        affected = (dropped & (self.jumps() != 0)).any(1, keepdim=True)
        self.coefficients.copy_(torch.where(affected, rebuilt, self.coefficients))
        return self

    @torch.no_grad()
    def sparsify_(self, tol: float) -> Self:
        """The thesis's rule, in place: delete each knot whose jump is below `tol`. The leftmost piece stays."""
        return self._drop(self.jumps().abs() < as_number("tol", tol), self.coefficients)

    @torch.no_grad()
    def simplify_(self, tol: float) -> Self:
        """Delete knots, in place, while each stands less than `tol` off the line between its neighbours.

        The rest are refitted by least squares, so that, unlike with `sparsify_`, errors do not add up along x.
        """
        height = as_number("tol", tol)
        values = self.coefficients.double().cpu().numpy().copy()
        dropped = np.ones(values.shape, bool)
        for channel, row in enumerate(values):
            kept = _prominent_nodes(row, height)
            dropped[channel, kept] = False
            values[channel] = _refitted(row, kept)
        device = self.coefficients.device
        return self._drop(torch.tensor(dropped[:, 1:-1], device=device), torch.tensor(values, device=device))


def _prominent_nodes(values: Array, height: float) -> Array:
    """Remove the node that is nearest to the chord between its neighbours, until all are `height` or more off it."""
    kept = np.arange(len(values))
    while len(kept) > 2:
        before = np.diff(kept)[:-1]
        after = np.diff(kept)[1:]
        chords = (after * values[kept[:-2]] + before * values[kept[2:]]) / (before + after)
        offsets = np.abs(values[kept[1:-1]] - chords)
        if offsets.min() >= height:
            break
        kept = np.delete(kept, offsets.argmin() + 1)
    return kept


def _refitted(values: Array, kept: Array) -> Array:
    """At every node, the least-squares fit to `values` by a broken line that bends only at the nodes `kept`."""
    nodes = np.arange(len(values))
    hats = np.transpose([np.interp(nodes, kept, unit) for unit in np.eye(len(kept))])
    return hats @ np.linalg.lstsq(hats, values)[0]
