"""sl.htv: the Hessian total variation of any model with two inputs, as a measure of its complexity."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .inputs import Array, as_floats
from .models import ImageFit, SurfaceFit
from .spaces import Mesh


def _on_mesh(mesh: Mesh, z: Array, box: Array | None) -> float:
    """Each fold counts with the fraction of its length that lies inside the box."""
    jumps = np.abs(mesh.L @ z)
    if box is None:
        return float(jumps.sum())
    start, end = np.moveaxis(mesh.vertices[mesh.edges], 1, 0)
    inner = box + 1e-12 * np.diff(box) * [1, -1]  # a fold along the border does not count
    crossings = (inner - start[..., None]) / np.where(end == start, 1e-100, end - start)[..., None]
    return float(
        jumps @ (crossings.max(axis=2).min(axis=1).clip(0, 1) - crossings.min(axis=2).max(axis=1).clip(0, 1)).clip(0)
    )


def quadrature(function: Callable[[Array], Any], box: Array, p: float) -> Iterator[float]:
    """∫‖Hessian‖ from second differences on ever finer grids, until it settles to 0.1%.

    On a crease such an estimate settles too, but at a wrong value. Creases show in the integral of the squared
    Hessian, which then doubles with each halving of the step.
    """
    previous = np.inf, np.inf
    for cells in 24 * 2 ** np.arange(7):
        steps = np.diff(box)[:, 0] / cells
        ticks = box[:, :1] + steps[:, None] * np.arange(-0.5, cells + 1)
        points = np.stack(np.meshgrid(*ticks, indexing="ij"), axis=-1).reshape(-1, 2)
        f = as_floats("model's output", function(points))
        if f.size != len(points):
            raise ValueError(f"model must give one number for each point, got shape {f.shape} for {len(points)} points")
        f = f.reshape(cells + 2, -1)
        xx, yy = np.diff(f, 2, 0)[:, 1:-1] * steps[1] / steps[0], np.diff(f, 2, 1)[1:-1] * steps[0] / steps[1]
        xy = (f[2:, 2:] - f[2:, :-2] - f[:-2, 2:] + f[:-2, :-2]) / 4
        spread = np.hypot(xx - yy, 2 * xy)
        value = float(np.linalg.norm([xx + yy + spread, xx + yy - spread], p, axis=0).sum() / 2)
        energy = np.sum(xx**2 + yy**2 + 2 * xy**2) * cells**2
        yield value
        rounding = 1e-14 * np.abs(f).max() * cells**2
        if value <= rounding or (abs(value - previous[0]) <= 3e-3 * value and energy < 1.05 * previous[1]):
            return
        previous = value, energy
    raise ValueError("model has creases, or detail too fine for a grid of 1536², so quadrature would be wrong")


def htv(model: Any, domain: ArrayLike | None = None, p: float = 1) -> float:
    """∫‖Hessian‖_Sp over domain = ((x₁ low, x₁ high), (x₂ low, x₂ high)).

    Exact, and the same for every p, for fits on a mesh (as far as the mesh reaches, which is the default domain) and
    for dense piecewise-linear networks. Any other function of points (M, 2) must be smooth, and is integrated to
    about 0.1%.
    """
    if not p >= 1:
        raise ValueError(f"p must be from 1 to inf, got {p}")
    box = None if domain is None else as_floats("domain", domain)
    if box is not None and (box.shape != (2, 2) or np.diff(box).min() <= 0):
        raise ValueError(f"domain must be ((low, high), (low, high)) with low < high, got {domain!r}")
    if isinstance(model, SurfaceFit):
        return _on_mesh(model.mesh, model.coefficients, box)
    if isinstance(model, ImageFit) and isinstance(model.problem.space, Mesh):
        return sum(_on_mesh(model.problem.space, z, box) for z in model.coefficients.T)
    if box is None:
        raise ValueError("domain must be given, except for a fit on a mesh")
    if hasattr(model, "network") or hasattr(model, "state_dict"):
        from .nn.regions import network_htv

        return network_htv(model, box, lambda function: deque(quadrature(function, box, p), maxlen=1).pop())
    return deque(quadrature(model, box, p), maxlen=1).pop()
