"""Where torch computes."""

from collections.abc import Callable
from functools import cache

import torch


def pick_device(device: str | torch.device | None = None) -> torch.device:
    """CUDA if there is a card, else the CPU, unless the caller names one."""
    try:
        chosen = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
    except RuntimeError:
        raise ValueError(f"device must be 'cpu', 'cuda' or another torch device, got {device!r}") from None
    if chosen.type == "cuda" and (chosen.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"device is {str(chosen)!r}, but torch finds {torch.cuda.device_count()} CUDA cards")
    return chosen


def replayable(step: Callable[[], None], device: torch.device) -> Callable[[], None]:
    """On a GPU, record `step` as a CUDA graph, so that all its small kernels start with one launch.

    `step` must work in place on tensors that outlive it. Its first call runs as usual, which warms it up.
    """
    if device.type != "cuda":
        return step
    graph, recorded = torch.cuda.CUDAGraph(), False

    def replay() -> None:
        nonlocal recorded
        if recorded:
            return graph.replay()
        # By hand, because torch.cuda.graph also collects garbage, which would cost a lab its first frame.
        main, side = torch.cuda.current_stream(device), _side_stream(device)
        side.wait_stream(main)
        with torch.cuda.stream(side):
            step()
            graph.capture_begin(capture_error_mode="thread_local")
            try:
                step()
            finally:
                graph.capture_end()
        main.wait_stream(side)
        recorded = True

    return replay


@cache
def _side_stream(device: torch.device) -> "torch.cuda.Stream":
    """One for all graphs, as cuBLAS keeps a workspace for each stream that it meets."""
    return torch.cuda.Stream(device)
