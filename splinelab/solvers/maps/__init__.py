"""Matrices that are known by their products in torch, on any device. Importing this loads torch."""

from .base import LinearMap, Product
from .forward import as_forward_model
from .grids import RepeatedRows, StencilMap
from .stored import ChosenRows, StoredMatrix

__all__ = ["ChosenRows", "LinearMap", "Product", "RepeatedRows", "StencilMap", "StoredMatrix", "as_forward_model"]
