"""Frequencies, shifts and fast lengths."""

import functools
from typing import Any, SupportsIndex

import numpy as np

from wingbeat._arguments import Integers, integers, whole_number
from wingbeat._frameworks import NUMPY, Array, as_ndarray, framework_of

# SciPy's bound, below which its search stays within 64 bits.
_LARGEST_TARGET = (2**64 - 1) // 11 + 1


def _odd_smooth_numbers(limit: int, real: bool) -> list[int]:
    """Those up to `limit` whose factors are 3 and 5, and for complex data 7 and 11."""
    numbers = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        # The list grows as it is read, which gives the higher powers.
        for number in numbers:
            if number * prime <= limit:
                numbers.append(number * prime)
    return numbers


@functools.lru_cache(maxsize=1024)
def _fast_lengths(length: int, real: bool) -> tuple[int, int]:
    """The nearest at or below `length`, and at or above it."""
    if length < 0:
        raise ValueError("Target length must be positive")
    if length > _LARGEST_TARGET:
        raise ValueError(f"Target length is too large to perform an FFT: {length}")
    if length == 0:
        return 0, 0
    odds = _odd_smooth_numbers(2 * length, real)
    below = max(odd << ((length // odd).bit_length() - 1) for odd in odds if odd <= length)
    return below, min(odd << ((length - 1) // odd).bit_length() for odd in odds)


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The least length from `target` up whose prime factors are at most 11, or 5 if `real`."""
    return _fast_lengths(int(whole_number(target)), bool(real))[1]


def prev_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The greatest length up to `target` whose prime factors are at most 11, or 5 if `real`."""
    return _fast_lengths(int(whole_number(target)), bool(real))[0]


def _frequencies(name: str, n: Any, d: Any, xp: Any, device: Any) -> Array:
    # NumPy's short integers would wrap around in n d.
    n, d = (int(each) if isinstance(each, np.integer) else each for each in (n, d))
    if xp is None or xp is np:
        if device not in (None, "cpu"):
            raise ValueError(f"NumPy has no device {device!r}; pass the framework as xp")
        return getattr(np.fft, name)(n, d)
    placed = {} if device is None else {"device": device}
    if hasattr(xp, "fft"):
        return getattr(xp.fft, name)(n, d=d, **placed)
    return xp.asarray(getattr(np.fft, name)(n, d), **placed)


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """The frequency of each bin of `fft`, for `n` samples `d` apart.

    The array is NumPy's, or that of the module `xp` on its `device`.
    """
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Array:
    """As `fftfreq`, for the n // 2 + 1 bins of `rfft`."""
    return _frequencies("rfftfreq", n, d, xp, device)


def _shift(x: Any, axes: Integers | None, sign: int) -> Array:
    framework = framework_of(x)
    x = as_ndarray(x) if framework is NUMPY else framework.asarray(x)
    listed = range(x.ndim) if axes is None else integers(axes, "axes")
    if not listed:
        return x
    return framework.roll(x, [sign * (x.shape[axis] // 2) for axis in listed], listed)


def fftshift(x: Any, axes: Integers | None = None) -> Array:
    """Moves the bin of frequency 0 to the middle of each of `axes`, by default all."""
    return _shift(x, axes, 1)


def ifftshift(x: Any, axes: Integers | None = None) -> Array:
    """The inverse of `fftshift`. The two differ for odd lengths."""
    return _shift(x, axes, -1)
