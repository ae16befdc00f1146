"""What the signal functions do to arrays of any framework."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from wingbeat._errors import InvalidArgument, Unsupported
from wingbeat._frameworks import NUMPY, Array, Framework, framework_of

FLOATS = ("float32", "float64", "complex64", "complex128")
# Types that NumPy lacks, and those in which they are computed.
_WIDENED = {"bfloat16": "float32", "complex32": "complex64"}


def as_one_framework(*inputs: Any) -> tuple[Framework, list[Array]]:
    """The inputs as arrays of one framework on one device. NumPy's and lists join the others."""
    frameworks = [framework_of(x) for x in inputs]
    arrays = [framework.asarray(x) for framework, x in zip(frameworks, inputs, strict=True)]
    foreign = [pair for pair in zip(frameworks, arrays, strict=True) if pair[0] is not NUMPY]
    if not foreign:
        return NUMPY, arrays
    framework, like = foreign[0]
    for other, x in foreign[1:]:
        if other is not framework:
            raise TypeError(f"a {type(like)} and a {type(x)} cannot be mixed; convert one")
        traced = framework.is_traced(x) or framework.is_traced(like)
        if not traced and framework.device(x) != framework.device(like):
            places = f"{framework.device(like)} and {framework.device(x)}"
            raise InvalidArgument(f"the arrays are on {places}; move them to one device")
    return framework, [
        framework.from_numpy(like, x) if own is NUMPY else x
        for own, x in zip(frameworks, arrays, strict=True)
    ]


def with_filter(x: Any, h: Any) -> tuple[Framework, list[Array]]:
    """As `as_one_framework`, but a filter of NumPy's stays on the host, where a plan reads it."""
    if framework_of(h) is not NUMPY or np.ndim(h) == 0:
        return as_one_framework(x, h)
    framework, arrays = as_one_framework(x)
    return framework, [*arrays, NUMPY.asarray(h)]


def on_host(x: Any) -> npt.NDArray[Any]:
    framework = framework_of(x)
    x = framework.asarray(x)
    dtype = framework.dtype(x)
    return framework.to_numpy(framework.astype(x, _WIDENED[dtype]) if dtype in _WIDENED else x)


def is_empty(x: Array) -> bool:
    return math.prod(x.shape) == 0


def axis_index(axis: Any, ndim: int) -> int:
    """`axis`, counted from 0."""
    if not -ndim <= int(axis) < ndim:
        # NumPy 1.25 moved it.
        raise getattr(np, "exceptions", np).AxisError(int(axis), ndim)
    return int(axis) % ndim


def moveaxis(framework: Framework, x: Array, source: int, destination: int) -> Array:
    """NumPy's `moveaxis`."""
    source, destination = source % x.ndim, destination % x.ndim
    if source == destination:
        return x
    order = [axis for axis in range(x.ndim) if axis != source]
    order.insert(destination, source)
    return framework.permute(x, tuple(order))


def as_contiguous(framework: Framework, x: Array, dtype: str) -> Array:
    """`x` as a row-major array of `dtype`, copied only if it is not one."""
    return framework.contiguous(x) if framework.dtype(x) == dtype else framework.astype(x, dtype)


def function_of(framework: Framework, x: Array, name: str, standard_name: str) -> Any:
    """One that the array API standard has renamed."""
    space = framework.namespace(x)
    return getattr(space, name, None) or getattr(space, standard_name)


def concatenate(framework: Framework, parts: Sequence[Array]) -> Array:
    """Along the last axis."""
    if len(parts) == 1:
        return parts[0]
    return function_of(framework, parts[0], "concatenate", "concat")(parts, axis=-1)


def padded_to(framework: Framework, x: Array, length: int) -> Array:
    """With zeros at the end of the last axis."""
    return x if x.shape[-1] == length else framework.pad(x, (*x.shape[:-1], length))


def times(framework: Framework, x: Array, factors: Array) -> Array:
    """The product, in the precision of `x`. The factors are of its framework, or NumPy's."""
    own = framework_of(factors)
    dtype = real_type(framework.dtype(x))
    if is_complex(own.dtype(factors)):
        dtype = promoted(dtype, "complex64")
    factors = as_contiguous(own, factors, dtype)
    return x * (factors if own is framework else framework.from_numpy(x, factors))


def power(framework: Framework, z: Array) -> Array:
    """|z|^2, which unlike |z| has a gradient at 0."""
    if not is_complex(framework.dtype(z)):
        return z * z
    space = framework.namespace(z)
    return space.real(z) ** 2 + space.imag(z) ** 2


def reversed_conjugate(framework: Framework, x: Array) -> Array:
    """Reversed on every axis, and conjugated."""
    for axis, length in enumerate(x.shape):
        if length > 1:
            x = framework.flip(x, axis)
    return framework.namespace(x).conj(x) if is_complex(framework.dtype(x)) else x


@functools.lru_cache(maxsize=256)
def promoted(*dtypes: str) -> str:
    try:
        return np.result_type(*(_WIDENED.get(dtype, dtype) for dtype in dtypes)).name
    except TypeError:
        raise TypeError(f"an array holds {' or '.join(dtypes)}, which are not numbers") from None


def floating(*dtypes: str) -> str:
    """The narrowest of FLOATS that holds all of `dtypes`."""
    dtype = promoted("float32", *dtypes)
    if dtype in FLOATS:
        return dtype
    if dtype.startswith(("float", "complex")):
        raise Unsupported(f"Wingbeat has no {dtype}; convert the data to double")
    raise TypeError(f"an array holds {dtype}; convert it to float32 or float64")


def transformed_type(dtype: str) -> str:
    """As `floating`, but a transform takes any integers in double."""
    return floating(dtype if "float" in dtype or "complex" in dtype else "float64")


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def real_type(dtype: str) -> str:
    return "float32" if floating(dtype) in ("float32", "complex64") else "float64"
