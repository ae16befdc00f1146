"""Convolution of arrays of any rank, along any axes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from wingbeat import fft
from wingbeat._arguments import Integers, axes_of
from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import NUMPY, Array, Framework, Shape, framework_of, run_eagerly
from wingbeat.signal import _integers
from wingbeat.signal._arrays import (
    as_contiguous,
    floating,
    is_complex,
    is_empty,
    on_host,
    promoted,
    reversed_conjugate,
    transformed_type,
    with_filter,
)
from wingbeat.signal._plans import Convolution, convolution_plan, typed_convolution_plan

MODES = ("full", "same", "valid")

_MOST_FUSED_AXES = 3


@run_eagerly
def fftconvolve(in1: Any, in2: Any, mode: str = "full", axes: Integers | None = None) -> Array:
    """The convolution of two arrays of one rank: `scipy.signal.fftconvolve`.

    It goes by overlap-save wherever that is faster than one long transform.

    Args:
        in1, in2: The arrays. Integers are convolved in float64.
        mode: "full" keeps all n + m - 1 on each axis, "same" the middle n, and "valid" the
            |n - m| + 1 that need no padding.
        axes: Those to convolve along, by default all. The others are broadcast.
    """
    framework, (x, h) = with_filter(in1, in2)
    check_ranks(x, h)
    if x.ndim == 0:
        return _product(framework, x, h)
    if is_empty(x) or is_empty(h):
        return framework.from_numpy(x, np.empty(0))
    return convolve(framework, x, h, mode, _listed(axes, x.ndim))


def oaconvolve(in1: Any, in2: Any, mode: str = "full", axes: Integers | None = None) -> Array:
    """`scipy.signal.oaconvolve`. It is `fftconvolve`, whose planner already chooses blocks."""
    return fftconvolve(in1, in2, mode, axes)


def check_ranks(x: Array, h: Array) -> None:
    if x.ndim != h.ndim:
        raise InvalidArgument(
            f"in1 and in2 should have the same dimensionality, and have {x.ndim} and {h.ndim} axes"
        )


def check_mode(mode: str, first: Shape, second: Shape, axes: Sequence[int]) -> None:
    if mode not in MODES:
        raise InvalidArgument(f"acceptable mode flags are 'valid', 'same', or 'full', not {mode!r}")
    differences = [first[axis] - second[axis] for axis in axes]
    if mode == "valid" and differences and min(differences) < 0 < max(differences):
        raise InvalidArgument(
            "For 'valid' mode, one must be at least as large as the other in every dimension, "
            f"and they are {tuple(first)} and {tuple(second)}"
        )


def kept_slice(mode: str, n: int, m: int) -> slice:
    """The part of a full convolution that a mode keeps."""
    if mode == "same":
        return slice((m - 1) // 2, (m - 1) // 2 + n)
    return slice(0, n + m - 1) if mode == "full" else slice(min(n, m) - 1, max(n, m))


def convolve(
    framework: Framework,
    x: Array,
    h: Array,
    mode: str,
    listed: Sequence[int],
    correlate: bool = False,
) -> Array:
    """Of arrays from `with_filter`, not empty. `correlate` reverses and conjugates `h`."""
    # Where either has one element, convolving is broadcasting.
    axes = sorted(axis for axis in listed if x.shape[axis] > 1 and h.shape[axis] > 1)
    for axis, (n, m) in enumerate(zip(x.shape, h.shape, strict=True)):
        if axis not in axes and n != m and n != 1 and m != 1:
            shapes = f"{tuple(x.shape)} and {tuple(h.shape)}"
            raise InvalidArgument(f"incompatible shapes for in1 and in2: {shapes}")
    check_mode(mode, x.shape, h.shape, axes)

    lone = [axis for axis in listed if x.shape[axis] == 1 < h.shape[axis]]
    # The shorter array is the better filter, but "same" has the shape of the first.
    swap = mode != "same" and _volume(x, axes) < _volume(h, axes)
    fused = 0 < len(axes) <= _MOST_FUSED_AXES and _fuses(x, h, axes)
    if correlate and (swap or not fused or any(h.shape[a] > 1 for a in listed if a not in axes)):
        h, correlate = reversed_conjugate(framework_of(h), h), False
    if mode == "same" and lone:
        h = h[_index(h, {axis: kept_slice(mode, 1, h.shape[axis]) for axis in lone})]
    if (swap or not fused) and framework_of(h) is not framework:
        h = framework.from_numpy(x, h.copy())
    if not axes:
        return _product(framework, x, h)
    if swap:
        x, h = h, x
    dtype = floating(*(transformed_type(framework_of(each).dtype(each)) for each in (x, h)))
    if fused:
        return _in_one_plan(framework, x, h, mode, axes, dtype, correlate)
    return _by_transforms(framework, x, h, mode, axes, dtype)


def is_recorded(*arrays: Array) -> bool:
    """Whether a framework must see each operation on them, to differentiate or to trace it."""
    return any(framework_of(x).is_recorded(x) for x in arrays)


def _product(framework: Framework, x: Array, h: Array) -> Array:
    """A convolution with one tap. Integers keep their type, as in SciPy, where it holds them."""
    dtypes = framework.dtype(x), framework.dtype(h)
    dtype = promoted(*dtypes)
    if _integers.is_integer(dtype):
        if framework is NUMPY:
            ends = [int(a) * int(b) for a in (x.min(), x.max()) for b in (h.min(), h.max())]
            if _integers.holds(dtype, min(ends), max(ends)):
                return x * h
        x, h = (framework.astype(each, "float64") for each in (x, h))
    elif dtype == "float16" or dtype not in dtypes:
        x, h = (framework.astype(each, floating(dtype)) for each in (x, h))
    return x * h


def _listed(axes: Integers | None, ndim: int) -> Sequence[int]:
    if axes is None:
        return range(ndim)
    listed = [axis % ndim for axis in axes_of(axes, ndim)]
    if not listed:
        raise InvalidArgument("when provided, axes cannot be empty")
    return listed


def _volume(x: Array, axes: Sequence[int]) -> int:
    return math.prod(x.shape[axis] for axis in axes)


def _index(x: Array, parts: dict[int, slice]) -> tuple[slice, ...]:
    return tuple(parts.get(axis, slice(None)) for axis in range(x.ndim))


def _fuses(x: Array, h: Array, axes: Sequence[int]) -> bool:
    """Whether one plan takes the batches: one filter for each signal, or just one of either."""
    if is_recorded(x, h):
        return False
    batches = [[n for axis, n in enumerate(each.shape) if axis not in axes] for each in (x, h)]
    return batches[0] == batches[1] or 1 in map(math.prod, batches)


def _in_one_plan(
    framework: Framework,
    x: Array,
    h: Array,
    mode: str,
    axes: Sequence[int],
    dtype: str,
    correlate: bool,
) -> Array:
    others = [axis for axis in range(x.ndim) if axis not in axes]
    order = (*others, *axes)
    shape, filter_shape = (tuple(each.shape[axis] for axis in axes) for each in (x, h))
    problem = Convolution(
        shape, filter_shape, MODES.index(mode), correlate, _volume(x, others), _volume(h, others)
    )
    in_order = order == tuple(range(x.ndim))

    def arranged(each: Array) -> Array:
        return as_contiguous(framework, each if in_order else framework.permute(each, order), dtype)

    inputs = [arranged(x)]
    # JAX may have no 64-bit types.
    dtype = framework.dtype(inputs[0])
    if framework_of(h).on_host(h):
        taps = np.asarray(on_host(h).transpose(order), dtype, "C")
        plan = convolution_plan(problem, taps, framework.device(x))
    else:
        inputs.append(arranged(h))
        plan = typed_convolution_plan(problem, (dtype, dtype, dtype), framework.device(x))
    outer = (max(x.shape[axis], h.shape[axis]) for axis in others)
    result = framework.compute(plan.execute, inputs, (*outer, *plan.output_shape()), dtype)
    return result if in_order else framework.permute(result, tuple(map(order.index, range(x.ndim))))


def _by_transforms(
    framework: Framework, x: Array, h: Array, mode: str, axes: Sequence[int], dtype: str
) -> Array:
    real = not is_complex(dtype)
    forward, inverse = (fft.rfftn, fft.irfftn) if real else (fft.fftn, fft.ifftn)
    lengths = [fft.next_fast_len(x.shape[axis] + h.shape[axis] - 1, real) for axis in axes]
    # With these norms the product of the spectra is about as large as the result, and so in range.
    first = forward(as_contiguous(framework, x, dtype), lengths, axes, "ortho")
    second = forward(as_contiguous(framework, h, dtype), lengths, axes)
    whole = inverse(first * second, lengths, axes, "ortho", overwrite_x=True)
    parts = {axis: kept_slice(mode, x.shape[axis], h.shape[axis]) for axis in axes}
    return framework.contiguous(whole[_index(whole, parts)])
