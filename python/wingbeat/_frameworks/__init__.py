"""Finds the `Framework` of an array. None is imported until the user has passed an array of it."""

import importlib
import sys

import numpy as np

from wingbeat._frameworks.base import Array, Framework, LinearMap, Shape
from wingbeat._frameworks.numpy_arrays import NUMPY

__all__ = ["NUMPY", "Array", "Framework", "LinearMap", "Shape", "framework_of"]

# A framework's module, its class of arrays, and our module for them.
_ADAPTERS = (
    ("torch", "Tensor", "torch_tensors"),
    ("cupy", "ndarray", "cupy_arrays"),
    ("jax", "Array", "jax_arrays"),
)

_by_type: dict[type, Framework] = {np.ndarray: NUMPY}


def _adapter(name: str) -> Framework:
    framework: Framework = importlib.import_module(f"{__name__}.{name}").FRAMEWORK
    return framework


def _find(x: object) -> Framework:
    for module, array_class, adapter in _ADAPTERS:
        if isinstance(x, getattr(sys.modules.get(module), array_class, ())):
            return _adapter(adapter)
    standard = hasattr(x, "__dlpack__") and hasattr(x, "__array_namespace__")
    return _adapter("standard_arrays") if standard and not isinstance(x, np.ndarray) else NUMPY


def framework_of(x: object) -> Framework:
    """The framework of `x`. Whatever is not an array of another is NumPy's to convert."""
    framework = _by_type.get(type(x))
    if framework is None:
        framework = _find(x)
        # Classes that are made on the fly must not be kept for ever.
        if len(_by_type) < 256:
            _by_type[type(x)] = framework
    return framework
