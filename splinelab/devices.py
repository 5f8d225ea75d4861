"""Where torch computes."""

import warnings
from collections.abc import Callable
from functools import cache

import torch

ADVICE = "Install a build of torch that supports it (see pytorch.org/get-started), or pass device='cpu'."


def pick_device(device: str | torch.device | None = None) -> torch.device:
    """CUDA if there is a card that works, else the CPU, unless the caller names one."""
    if not device:
        return _default_device()
    try:
        chosen = torch.device(device)
    except RuntimeError:
        raise ValueError(f"device must be 'cpu', 'cuda' or another torch device, got {device!r}") from None
    if chosen.type == "mps":
        raise ValueError("device 'mps' has no float64, which splinelab needs. On a Mac, leave device out")
    if chosen.type == "cuda" and (chosen.index or 0) >= torch.cuda.device_count():
        raise ValueError(f"device is {str(chosen)!r}, but torch finds {torch.cuda.device_count()} CUDA cards")
    if fault := _fault(chosen):
        raise ValueError(f"device is {str(chosen)!r}, but torch cannot compute there ({fault}). {ADVICE}")
    return chosen


def _default_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    if fault := _fault(torch.device("cuda")):
        warnings.warn(f"torch cannot use the CUDA card ({fault}), so the CPU is used. {ADVICE}", stacklevel=1)
        return torch.device("cpu")
    return torch.device("cuda")


@cache
def _fault(device: torch.device) -> str | None:
    """Why a small kernel fails there, if it does. torch also calls a card available that is too old or new for it."""
    try:
        torch.ones(2, dtype=torch.float64, device=device).sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:  # the last two if torch was built without that device
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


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
