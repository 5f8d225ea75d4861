"""sl.htv: the Hessian total variation of any model with two inputs, as a measure of its complexity."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .inputs import Array, as_floats
from .models import ImageFit, KernelFit, SurfaceFit
from .quadrature import quadrature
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


def finest_detail(model: Any) -> float | None:
    """A sum of Gaussians has no feature narrower than they are. Of other functions we know nothing."""
    return model.kernel.width if isinstance(model, KernelFit) and model.kernel.name == "gaussian" else None


def htv(model: Any, domain: ArrayLike | None = None, p: float = 1) -> float:
    """∫‖Hessian‖_Sp over domain = ((x₁ low, x₁ high), (x₂ low, x₂ high)).

    Exact, and the same for every p, for fits on a mesh (as far as the mesh reaches, which is the default domain) and
    for dense piecewise-linear networks. Any other function of points (M, 2) must be smooth, and is integrated to
    about 0.1%. It is sampled at 768 points to a side, and more where it has detail; what lies between those is missed.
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
    return deque(quadrature(model, box, p, finest_detail(model)), maxlen=1).pop()
