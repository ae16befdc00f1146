"""Correlation, which unlike `fftconvolve` keeps the type of its inputs."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt

from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import NUMPY, Array, framework_of
from wingbeat.signal._arrays import FLOATS, is_empty, mirrored, on_host, promoted, warn, with_filter
from wingbeat.signal._convolution import check_mode, check_ranks, convolve, kept

Values = npt.NDArray[Any]

_METHODS = ("auto", "direct", "fft")
_TRANSFORMED = (*FLOATS, "float16")
# In products. Up to here, summing them is quicker than finding a plan.
_MOST_DIRECT_WORK = 1 << 17
_FEW = 11
# With up to so many taps, "auto" sums again directly where a transform has spread a NaN.
_MOST_TAPS_TO_REDO = 1 << 10
# A convolution's error is a few roundings of the product of its inputs' norms. Below this, it is
# under 1/16 in double, so whole numbers come out exactly.
_MOST_EXACT = 2.0**44


def correlate(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    """Slides the conjugate of `in2` along `in1`, on every axis: `scipy.signal.correlate`.

    Args:
        in1, in2: Arrays of one rank. The result has their common type; for integers it is exact,
            and wraps around as their own arithmetic does.
        mode: As for `fftconvolve`.
        method: "fft", "direct" for plain sums on the host, or "auto".
    """
    framework, (x, h) = with_filter(in1, in2)
    check_ranks(x, h)
    if x.ndim == 0:
        return x * mirrored(framework, h)
    check_mode(mode, x.shape, h.shape, range(x.ndim))
    if method not in _METHODS:
        raise InvalidArgument(
            f"Acceptable method flags are 'auto', 'direct', or 'fft', not {method!r}"
        )
    if is_empty(x) or is_empty(h):
        raise InvalidArgument("in1 and in2 cannot be empty")

    dtype = promoted(framework.dtype(x), framework_of(h).dtype(h))
    if framework is NUMPY:
        return _on_host(x, h, mode, method, dtype)
    if method == "direct" or dtype not in _TRANSFORMED:
        return framework.from_numpy(x, _on_host(on_host(x), on_host(h), mode, method, dtype))
    result = convolve(framework, x, h, mode, range(x.ndim), correlate=True)
    return result if framework.dtype(result) == dtype else framework.astype(result, dtype)


def _on_host(x: Values, h: Values, mode: str, method: str, dtype: str) -> Values:
    whole = np.dtype(dtype).kind in "biu"
    transformable = whole or dtype in _TRANSFORMED
    if method == "direct" or (method == "auto" and (_is_small(x, h, mode) or not transformable)):
        return _directly(x, h, mode, dtype)
    if whole:
        return _exactly(x.astype(np.int64), h.astype(np.int64), mode).astype(dtype)

    result: Values = convolve(NUMPY, x, h, mode, range(x.ndim), correlate=True)
    if not np.isfinite(result).all():
        if method == "auto" and min(x.size, h.size) <= _MOST_TAPS_TO_REDO:
            return _directly(x, h, mode, dtype)
        warn(
            "Use of fft convolution on input with NAN or inf results in NAN or inf output. "
            "Consider using method='direct' instead.",
            RuntimeWarning,
        )
    return result.astype(dtype, copy=False)


def _is_small(x: Values, h: Values, mode: str) -> bool:
    """Whether plain sums are quicker: there are few products, or few taps or results in a line."""
    shorter, longer = sorted((x.size, h.size))
    if x.ndim > 1:
        return shorter <= _FEW and shorter * longer <= _MOST_DIRECT_WORK
    results = longer - shorter + 1 if mode == "valid" else longer
    return min(shorter, results) <= _FEW or shorter * results <= _MOST_DIRECT_WORK


def _exactly(x: Values, h: Values, mode: str) -> Values:
    """Modulo 2^64. Numbers that are too large for one transform go in halves of their bits."""
    first, second = x.astype(np.float64), h.astype(np.float64)
    if math.sqrt(np.square(first).sum() * np.square(second).sum()) <= _MOST_EXACT:
        result = convolve(NUMPY, first, second, mode, range(x.ndim), correlate=True)
        return np.asarray(np.rint(result), np.int64)
    bits = [int(np.abs(each).max()).bit_length() for each in (first, second)]
    shift = max(bits) // 2
    mask = (1 << shift) - 1
    if bits[0] >= bits[1]:
        high, low = _exactly(x >> shift, h, mode), _exactly(x & mask, h, mode)
    else:
        high, low = _exactly(x, h >> shift, mode), _exactly(x, h & mask, mode)
    return np.asarray((high << shift) + low)


def _directly(x: Values, h: Values, mode: str, dtype: str) -> Values:
    x, h = x.astype(dtype, copy=False), mirrored(NUMPY, h.astype(dtype, copy=False))
    parts = tuple(kept(mode, n, m) for n, m in zip(x.shape, h.shape, strict=True))
    if x.ndim == 1:
        return np.convolve(x, h, "valid") if mode == "valid" else np.convolve(x, h)[parts]
    if h.size > x.size:
        x, h = h, x
    full = np.zeros(np.add(x.shape, h.shape) - 1, dtype)
    with np.errstate(all="ignore"):
        for corner, tap in np.ndenumerate(h):
            full[tuple(map(slice, corner, np.add(corner, x.shape)))] += tap * x
    return np.ascontiguousarray(full[parts])
