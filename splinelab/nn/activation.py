"""What the learnable activations share: coefficients on a grid that is saved with them."""

from functools import reduce
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..inputs import Array

LONG_ROW = 32  # from this length on, gathering along the rows beats indexing the flattened table
BILLION = 1e9  # a state_dict records the extent as a whole number of billionths


class Crease(NamedTuple):
    """An activation may fold where mixture @ input = level."""

    mixture: Array
    level: float


def working_dtype(*dtypes: torch.dtype) -> torch.dtype:
    """The widest of them, and at least float32: half precision cannot tell neighbouring cells apart."""
    return reduce(torch.promote_types, dtypes, torch.float32)


def look_up(tables: tuple[Tensor, ...], cells: Tensor) -> list[Tensor]:
    """table[c, cells[n, c, k]] for each table of shape (C, cells). `cells` holds floats, and is rounded down."""
    recording = torch.jit.is_tracing() or torch.compiler.is_compiling()  # a graph must not branch on a size
    if recording or cells.shape[2] >= LONG_ROW:
        index = cells.long()
        return [table.expand(cells.shape[0], -1, -1).gather(2, index) for table in tables]
    channels, width = tables[0].shape
    starts = torch.arange(0, channels * width, width, dtype=torch.int32, device=cells.device)
    index = (cells.int() + starts[:, None]).flatten()
    return [table.flatten().index_select(0, index).view(cells.shape) for table in tables]


@torch.fx.wrap  # torch.fx cannot follow an `if` on a shape, so it is told to record such a function as one call
def _as_rows(x: Tensor, inputs: int, coefficients: Tensor) -> Tensor:
    """From (N, inputs, *) to (N, inputs, K), in the working dtype."""
    if not torch.jit.is_tracing() and (x.ndim < 2 or x.shape[1] != inputs):
        raise ValueError(f"input must have shape (N, {inputs}, *), got {tuple(x.shape)}")
    rows = x.flatten(2) if x.ndim > 2 else x[..., None]
    return rows.to(working_dtype(x.dtype, coefficients.dtype))


@torch.fx.wrap
def _shaped_like(rows: Tensor, x: Tensor) -> Tensor:
    """The way back. Sizes are read from `shape`, which a trace leaves free; `len` would fix the batch size."""
    values = rows.reshape(*rows.shape[:2], *x.shape[2:])
    return values.to(x.dtype) if x.is_floating_point() else values


class GridActivation(torch.nn.Module):
    """Maps (N, C, *) to (N, channels, *). Subclasses give `evaluate`, `penalty_matrix` and `creases`.

    In float16 or bfloat16, and under autocast, it computes in float32 and rounds only its output. Penalties stay in
    float32. To store a model in half precision, save model.half().state_dict(), which keeps the record of the grid.
    """

    inputs_per_channel = 1

    def __init__(self, coefficients: Tensor, extent: float) -> None:
        super().__init__()
        self.channels, self.num_coefficients = coefficients.shape
        self.extent = extent
        self.coefficients = torch.nn.Parameter(coefficients)

    def evaluate(self, x: Tensor, coefficients: Tensor) -> Tensor:
        """For x of shape (N, C, K) and any coefficients on this grid, so that a trainer can stack networks."""
        raise NotImplementedError

    def node_values(self, coefficients: Tensor) -> Tensor:
        """The function at the nodes of the grid. Unless a subclass says otherwise, that is what is stored."""
        return coefficients

    def penalty_matrix(self, norm: str) -> Tensor:
        """The matrix D for which the penalty of each channel is ‖node values @ D‖₁."""
        raise NotImplementedError

    def creases(self) -> list[Crease]:
        """Everywhere that the activation may fold."""
        raise NotImplementedError

    def forward(self, x: Tensor) -> Tensor:
        rows = _as_rows(x, self.channels * self.inputs_per_channel, self.coefficients)
        return _shaped_like(self.evaluate(rows, self.coefficients.to(rows.dtype)), x)

    def _working(self) -> Tensor:
        """The coefficients, in the working dtype."""
        return self.coefficients.to(working_dtype(self.coefficients.dtype))

    def get_extra_state(self) -> Tensor:
        """The grid, in integers, which survive a cast of a state_dict's floating-point entries."""
        return torch.tensor([self.num_coefficients, round(self.extent * BILLION)], device="cpu")

    def set_extra_state(self, state: Tensor) -> None:
        """Nothing to set: `_load_from_state_dict` has made sure that the grid is ours."""

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *args: Any, **kwargs: Any) -> None:
        record = state_dict.get(prefix + "_extra_state")
        if record is not None:
            self._check_grid(record, prefix)
        name = prefix + "coefficients"
        if name in state_dict:
            state_dict = {**state_dict, name: self._adopted(name, state_dict[name], record)}
        super()._load_from_state_dict(state_dict, prefix, *args, **kwargs)

    def _check_grid(self, record: Tensor, prefix: str) -> None:
        if not record.isfinite().all():
            raise ValueError(
                f"{prefix}_extra_state was cast to {record.dtype}, which has lost the grid. Save "
                "model.half().state_dict(), or cast only the entries for which is_floating_point() holds"
            )
        if record[:2].tolist() != self.get_extra_state()[:2].to(record.dtype).tolist():
            theirs = f"{int(record[0])} coefficients and extent {float(record[1]) / BILLION:g}"
            ours = f"{self.num_coefficients} and {self.extent:g}"
            raise ValueError(f"{prefix}coefficients were saved for a grid with {theirs}, but this module has {ours}")

    def _adopted(self, name: str, saved: Tensor, record: Tensor | None) -> Tensor:
        """The coefficients that give this module the function that was saved."""
        return saved

    def extra_repr(self) -> str:
        return f"{self.channels}, num_coefficients={self.num_coefficients}, extent={self.extent:g}"
