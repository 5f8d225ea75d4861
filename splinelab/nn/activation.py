"""What the learnable activations share: coefficients on a grid that is saved with them."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..inputs import Array

LONG_ROW = 32  # from this length on, gathering along the rows beats indexing the flattened table
EXTENT_UNITS = 1e9  # the extent is saved as a whole number of billionths


class Crease(NamedTuple):
    """An activation may fold where mixture @ input = level."""

    mixture: Array
    level: float


def look_up(tables: tuple[Tensor, ...], cells: Tensor) -> list[Tensor]:
    """table[c, cells[n, c, k]] for each table of shape (C, cells). `cells` holds floats, and is rounded down."""
    if cells.shape[2] >= LONG_ROW:
        index = cells.long()
        return [table.expand(len(cells), -1, -1).gather(2, index) for table in tables]
    channels, width = tables[0].shape
    starts = torch.arange(0, channels * width, width, dtype=torch.int32, device=cells.device)
    index = (cells.int() + starts[:, None]).flatten()
    return [table.flatten().index_select(0, index).view(cells.shape) for table in tables]


class GridActivation(torch.nn.Module):
    """Maps (N, C, *) to (N, channels, *). Subclasses give `evaluate`, `penalty_matrix` and `creases`."""

    inputs_per_channel = 1

    def __init__(self, coefficients: Tensor, extent: float) -> None:
        super().__init__()
        self.channels, self.num_coefficients = coefficients.shape
        self.extent = extent
        self.coefficients = torch.nn.Parameter(coefficients)

    def evaluate(self, x: Tensor, coefficients: Tensor) -> Tensor:
        """For x of shape (N, C, K) and any coefficients on this grid, so that a trainer can stack networks."""
        raise NotImplementedError

    def penalty_matrix(self, norm: str) -> Tensor:
        """The matrix D for which the penalty of each channel is ‖coefficients @ D‖₁."""
        raise NotImplementedError

    def creases(self) -> list[Crease]:
        """Everywhere that the activation may fold."""
        raise NotImplementedError

    def forward(self, x: Tensor) -> Tensor:
        expected = self.channels * self.inputs_per_channel
        if x.ndim < 2 or x.shape[1] != expected:
            raise ValueError(f"input must have shape (N, {expected}, *), got {tuple(x.shape)}")
        # Half precision cannot tell neighbouring cells apart, so work in at least float32.
        dtype = torch.promote_types(torch.promote_types(x.dtype, self.coefficients.dtype), torch.float32)
        rows = x.flatten(2) if x.ndim > 2 else x[..., None]
        values = self.evaluate(rows.to(dtype), self.coefficients.to(dtype))
        return values.reshape(len(x), self.channels, *x.shape[2:]).to(x.dtype if x.is_floating_point() else dtype)

    def get_extra_state(self) -> Tensor:
        """The grid, in whole numbers so that casting a state_dict to half precision does not round it."""
        return torch.tensor([self.num_coefficients, round(self.extent * EXTENT_UNITS)], device="cpu")

    def set_extra_state(self, state: Tensor) -> None:
        """Nothing to set: `_load_from_state_dict` has made sure that the grid is ours."""

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any, **kwargs: Any) -> None:
        saved = state_dict.get(prefix + "_extra_state")
        if saved is not None and saved.tolist() != self.get_extra_state().tolist():
            theirs = f"{int(saved[0])} coefficients and extent {float(saved[1]) / EXTENT_UNITS:g}"
            ours = f"{self.num_coefficients} and {self.extent:g}"
            raise ValueError(f"{prefix}coefficients were saved for a grid with {theirs}, but this module has {ours}")
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def extra_repr(self) -> str:
        return f"{self.channels}, num_coefficients={self.num_coefficients}, extent={self.extent:g}"
