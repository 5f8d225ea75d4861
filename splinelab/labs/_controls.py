"""The controls that labs are made of, and the wording of their status line."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

from ..inputs import as_number, as_pair


def _looks(label: str, width: int) -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "initial"}, "layout": {"width": f"{width}px"}}


def log_slider(label: str, low: float, high: float, value: float | None = None, width: int = 400) -> Any:
    """Starts at `value`, or in the middle. Click its number to type one."""
    value = float(np.sqrt(low) * np.sqrt(high)) if value is None else as_number(label, value, positive=True)
    first, last = np.floor(20 * np.log10(min(low, value))) / 20, np.ceil(20 * np.log10(max(high, value))) / 20
    return widgets.FloatLogSlider(
        value, min=first, max=last, step=0.05, readout_format=".2e" if first < -4 else ".3g", **_looks(label, width)
    )


def lam_pair(ranges: Sequence[tuple[float, float]], lam: Any) -> dict[str, Any]:
    values = (None, None) if lam is None else as_pair("lam", lam)
    return {f"lam{k + 1}": log_slider("λ" + "₁₂"[k], *ranges[k], values[k]) for k in (0, 1)}


def slider(label: str, low: float, high: float, value: float, step: float = 1, width: int = 280) -> Any:
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value, min=low, max=high, step=step, **_looks(label, width))


def choice(label: str, options: Sequence[Any], value: Any, width: int = 150) -> Any:
    return widgets.Dropdown(options=options, value=value, **_looks(label, width))


def limits(control: Any) -> tuple[Any, Any]:
    """The values at a control's two ends."""
    if isinstance(control, widgets.Dropdown):
        return control.options[0], control.options[-1]
    if isinstance(control, widgets.FloatLogSlider):
        return control.base**control.min, control.base**control.max
    return control.min, control.max


def make_room(name: str, control: Any, value: Any) -> None:
    """A slider would silently clip a value outside its range. Widen it if it is logarithmic, or else refuse."""
    if isinstance(control, widgets.Dropdown):
        if value not in control.options:
            raise ValueError(f"{name} must be one of {control.options}, got {value!r}")
    elif isinstance(control, widgets.FloatLogSlider):
        exponent = 20 * np.log10(as_number(name, value, positive=True))
        control.min = min(control.min, np.floor(exponent + 1e-9) / 20)
        control.max = max(control.max, np.ceil(exponent - 1e-9) / 20)
    elif not control.min <= value <= control.max:
        raise ValueError(f"{name} must be from {control.min:g} to {control.max:g} in this lab, got {value!r}")


def describe(fit: Any) -> str:
    progress = fit.method if fit.converged else f"{fit.method}, iteration {fit.iterations}"
    return f"λ = {fit.lam_text} · {progress} · objective {fit.objective:.6g} · {fit.complexity}"


def given(**data: Any) -> bool:
    """Did the caller pass data? It must be all of it or none."""
    missing = [name for name, value in data.items() if value is None]
    if 0 < len(missing) < len(data):
        raise ValueError(f"{' and '.join(data)} must be given together, but {missing[0]} is missing")
    return not missing
