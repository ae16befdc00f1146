"""The functions of NumPy 2's numpy.fft, with its signatures, dtypes and classes of errors.

`out` is written directly where it has the result's shape and dtype, and is the input or apart from
it. Any other is filled from a new array. Threads follow `wingbeat.fft.set_workers`.
"""

import operator
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import numpy.typing as npt
from numpy.fft import fftfreq, fftshift, ifftshift, rfftfreq

from wingbeat._arguments import Norm
from wingbeat._errors import warn
from wingbeat._frameworks import NUMPY, as_ndarray, refuse_masked
from wingbeat.fft._call import Request, ready_for, request_of, run

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_Result: TypeAlias = npt.NDArray[Any]
_Out: TypeAlias = npt.NDArray[Any] | None
_Integers: TypeAlias = Sequence[int] | None


def _numbers(a: npt.ArrayLike) -> _Result:
    x = a if type(a) is np.ndarray and a.dtype.isnative else as_ndarray(a)
    if x.dtype.kind not in "fciub":
        raise TypeError(f"the array holds {x.dtype}; convert it to floats or complex numbers")
    return x


def _written_directly(out: _Result, x: _Result, request: Request) -> bool:
    known = ready_for(NUMPY.spec(x), request)
    if (
        not known
        or known.result != NUMPY.spec(out)
        or not (out.flags.behaved and out.dtype.isnative)
    ):
        return False
    if any(stride % out.itemsize for stride in out.strides):
        return False
    if out is not x and np.may_share_memory(x, out):
        return False
    known.work(0, out, x)
    return True


def _transform(
    kind: str, inverse: bool, x: _Result, n: Any, axes: Any, norm: Norm, out: _Out
) -> Any:
    request = request_of(kind, inverse, n, axes, norm)
    if out is None:
        result = run(x, request)
        # NumPy gives the real result of one axis the precision of its input.
        keeps_half = x.dtype == np.float16 and kind == "c2r" and np.size(axes) == 1
        return result.astype(np.float16) if keeps_half else result
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out is a {type(out).__name__}; it must be of ArrayType, a numpy.ndarray")
    refuse_masked(out)
    if not _written_directly(out, x, request):
        result = run(x, request)
        if out.ndim != result.ndim or np.any(
            np.take(out.shape, axes) != np.take(result.shape, axes)
        ):
            raise ValueError(f"output array has wrong shape: {out.shape}, and not {result.shape}")
        np.copyto(out, result, "same_kind")
    return out


def _along(kind: str, inverse: bool, a: Any, n: Any, axis: int, norm: Norm, out: _Out) -> _Result:
    x, n, axis = _numbers(a), None if n is None else operator.index(n), operator.index(axis)
    if (length := x.shape[axis] if n is None else n) < 1:
        raise ValueError(f"Invalid number of FFT data points ({length}) specified")
    result: _Result = _transform(kind, inverse, x, n, axis, norm, out)
    return result


def _over(kind: str, inverse: bool, a: Any, s: Any, axes: Any, norm: Norm, out: _Out) -> _Result:
    x = _numbers(a)
    if axes is None:
        if s is not None:
            warn("`axes` should not be `None` if `s` is not `None`; list them", DeprecationWarning)
        axes = range(-(x.ndim if s is None else len(s)), 0)
    axes = [operator.index(axis) for axis in axes]
    if s is not None and len(s) != len(axes):
        raise ValueError("Shape and axes have different lengths.")
    if s is not None and any(n is None for n in s):
        warn("passing an array containing `None` values to `s` is deprecated", DeprecationWarning)
    lengths = []
    for place, axis in enumerate(axes):
        n, has = None if s is None else s[place], x.shape[axis]
        if n is None:
            n = 2 * (has - 1) if kind == "c2r" and place == len(axes) - 1 else has
        elif n == -1:
            n = has
        lengths.append(operator.index(n))
    if not axes:
        if kind != "c2c":
            raise IndexError("at least 1 axis must be transformed")
        return x
    if len({axis % x.ndim for axis in axes}) == len(axes):
        result: _Result = _transform(kind, inverse, x, tuple(lengths), tuple(axes), norm, out)
        return result
    # An axis that is listed twice is transformed twice, so the order matters.
    steps = [("c2c", n, axis) for n, axis in zip(lengths, axes, strict=True)]
    steps[-1] = (kind, lengths[-1], axes[-1])
    *first, (kind, n, axis) = steps if kind == "c2r" else steps[::-1]
    for step in first:
        x = _along(step[0], inverse, x, step[1], step[2], norm, None)
    return _along(kind, inverse, x, n, axis, norm, out)


class _OneAxis(Protocol):
    def __call__(
        self,
        a: npt.ArrayLike,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        out: _Out = None,
    ) -> _Result: ...


class _ManyAxes(Protocol):
    def __call__(
        self,
        a: npt.ArrayLike,
        s: _Integers = None,
        axes: _Integers = ...,
        norm: Norm = None,
        out: _Out = None,
    ) -> _Result: ...


def _named(function: Any, name: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"`numpy.fft.{name}`."
    return function


def _family(name: str, kind: str, inverse: bool) -> tuple[_OneAxis, _ManyAxes, _ManyAxes]:
    """A transform of one axis, of the last two, and of all."""

    def of_one(a: Any, n: Any = None, axis: int = -1, norm: Norm = None, out: _Out = None) -> Any:
        return _along(kind, inverse, a, n, axis, norm, out)

    def of_two(
        a: Any, s: Any = None, axes: Any = (-2, -1), norm: Norm = None, out: _Out = None
    ) -> Any:
        return _over(kind, inverse, a, s, axes, norm, out)

    def of_all(a: Any, s: Any = None, axes: Any = None, norm: Norm = None, out: _Out = None) -> Any:
        return _over(kind, inverse, a, s, axes, norm, out)

    return _named(of_one, name), _named(of_two, f"{name}2"), _named(of_all, f"{name}n")


fft, fft2, fftn = _family("fft", "c2c", False)
ifft, ifft2, ifftn = _family("ifft", "c2c", True)
rfft, rfft2, rfftn = _family("rfft", "r2c", False)
irfft, irfft2, irfftn = _family("irfft", "c2r", True)
hfft = _family("hfft", "c2r", False)[0]
ihfft = _family("ihfft", "r2c", True)[0]
