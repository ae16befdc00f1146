"""The arguments of a transform, read by SciPy's rules and refused with its errors."""

import operator
from collections.abc import Collection, Iterable
from numbers import Number
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np

from wingbeat._frameworks import Shape, framework_of, refuse_masked

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]

_NORMS = {None: "backward", "backward": "backward", "ortho": "ortho", "forward": "forward"}


def norm_of(norm: Norm) -> str:
    if norm not in _NORMS:
        raise ValueError(f'Invalid norm value {norm!r}, should be "backward", "ortho" or "forward"')
    return _NORMS[norm]


def index(value: Any) -> int:
    """`operator.index`, but a length that a tracer of PyTorch keeps as a symbol stays one."""
    if type(value) is int or type(value).__name__ == "SymInt":
        length: int = value
        return length
    return operator.index(value)


def integers(values: Any, name: str) -> tuple[int, ...]:
    listed: Any = values
    # Asking an abstract class is slow, and most are plain numbers or tuples of them.
    if type(values) is int:
        return (values,)
    if type(values) is tuple:
        for value in values:
            if type(value) is not int:
                break
        else:
            return values
    elif isinstance(values, Number):
        listed = (values,)
    try:
        return tuple([index(value) for value in listed])
    except TypeError as error:
        raise ValueError(f"{name} must be a scalar or iterable of integers") from error


def scalar(value: Any) -> Any:
    """`value`, or the element of an array that has just one, as a MATLAB file gives a number."""
    is_array = isinstance(value, np.ndarray | list | tuple)
    return np.asarray(value).item() if is_array and np.size(value) == 1 else value


def real_number(value: Any) -> float:
    if type(value) is float or type(value) is int:
        return float(value)
    refuse_masked(value)
    framework_of(value).refuse_tracing(value)
    return float(scalar(value))


def whole_number(value: Any) -> int:
    """An integer, or what SciPy takes for one: a whole number of any type but Python's float."""
    try:
        return index(value)
    except TypeError:
        number = scalar(value)
        is_number = isinstance(number, Number | np.bool_) and not isinstance(value, float)
        if not is_number or number % 1:
            raise
        return int(number)


def refuse_unknown(options: Iterable[str], known: Collection[str]) -> None:
    """For keywords that a function takes as `**options`."""
    for name in sorted(set(options).difference(known)):
        raise TypeError(f"{name!r} is not an option; there are {', '.join(known)}")


def too_few(lengths: object) -> ValueError:
    return ValueError(f"invalid number of data points ({lengths}) specified")


def axes_of(axes: Integers, rank: int) -> tuple[int, ...]:
    """The axes, counted from the end."""
    listed = [operator.index(axis) for axis in integers(axes, "axes")]
    if any(not -rank <= axis < rank for axis in listed):
        raise ValueError("axes exceeds dimensionality of input")
    counted = tuple([axis if axis < 0 else axis - rank for axis in listed])
    if len(set(counted)) < len(counted):
        raise ValueError("all axes must be unique")
    return counted


def one_axis(shape: Shape, n: int | None, axis: int, halved: bool) -> tuple[Shape, tuple[int, ...]]:
    """The length to transform and its axis. `halved` says that the array is half a spectrum."""
    if halved and n == 0:
        n = 1  # SciPy takes it for the one sample that a single bin holds.
    if n is not None and n < 1:
        raise too_few(n)
    rank = len(shape)
    if not -rank <= axis < rank:
        raise IndexError(f"axis {axis} is out of range for an array of {rank} dimensions")
    if n is None:
        n = 2 * (shape[axis] - 1) if halved else shape[axis]
        if n < 1:
            raise too_few(n)
    return (n,), (axis if axis < 0 else axis - rank,)


def many_axes(
    shape: Shape, s: Integers | None, axes: Integers | None, halved: bool
) -> tuple[Shape, tuple[int, ...]]:
    """As `one_axis`, for the arguments `s` and `axes`."""
    rank = len(shape)
    chosen = None if axes is None else axes_of(axes, rank)
    if s is None:
        if chosen is None:
            chosen = tuple(range(-rank, 0))
        lengths = [shape[axis] for axis in chosen]
    else:
        lengths = list(integers(s, "shape"))
        if chosen is None:
            if len(lengths) > rank:
                raise ValueError("shape requires more axes than are present")
            chosen = tuple(range(-len(lengths), 0))
        elif chosen and len(chosen) != len(lengths):
            raise ValueError("when given, axes and shape arguments have to be of the same length")
        lengths = [shape[a] if n == -1 else n for n, a in zip(lengths, chosen, strict=False)]
    if lengths and min(lengths) < 1:
        raise too_few(lengths)
    if halved and s is None and lengths:
        lengths[-1] = max(2 * (lengths[-1] - 1), 1)
    return tuple(lengths), chosen
