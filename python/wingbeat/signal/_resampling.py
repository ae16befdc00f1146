"""Signals that are made by editing the whole of a spectrum."""

import operator
from typing import Any

import numpy as np

from wingbeat import fft
from wingbeat._arguments import too_few
from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import Array, Framework, framework_of, run_eagerly
from wingbeat.signal._arrays import (
    as_one_framework,
    axis_index,
    concatenate,
    is_complex,
    moveaxis,
    padded_to,
    promoted,
    transformed_type,
)
from wingbeat.signal._framing import choice
from wingbeat.signal._windows import get_window


def hilbert(x: Any, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal, whose imaginary part is the Hilbert transform: `scipy.signal.hilbert`.

    The real signal `x` is first cut to `N` samples, or padded with zeros.
    """
    framework, (x,) = as_one_framework(x)
    if is_complex(framework.dtype(x)):
        raise InvalidArgument("x must be real; an analytic signal is made from its real part")
    axis = axis_index(axis, x.ndim)
    length = x.shape[axis] if N is None else operator.index(N)
    if length < 1:
        raise InvalidArgument(f"N must be positive, and is {length}")
    spectrum = fft.rfft(framework.contiguous(moveaxis(framework, x, axis, -1)), length)
    spectrum = framework.scaled(spectrum, (..., slice(1, (length + 1) // 2)), 2.0)
    return moveaxis(framework, fft.ifft(spectrum, length, overwrite_x=True), -1, axis)


@run_eagerly
def resample(
    x: Any, num: int, t: Any = None, axis: int = 0, window: Any = None, domain: str = "time"
) -> Any:
    """One period of `x` in `num` samples, by cutting or padding its spectrum.

    It is `scipy.signal.resample`.

    Args:
        t: The times of the first two samples. With it, the new samples' times are returned too.
        window: A filter on the spectrum of `x`: a weight for each bin, a function of the bins'
            frequencies, or an argument of `get_window`, whose middle goes on frequency 0.
        domain: "freq" says that `x` is already the spectrum.
    """
    is_spectrum = choice("domain", domain, ("time", "freq"))
    framework, (x, *given) = as_one_framework(x, *[window] * hasattr(window, "shape"))
    axis, num = axis_index(axis, x.ndim), operator.index(num)
    length = int(x.shape[axis])
    if min(length, num) < 1:
        raise too_few(min(length, num))
    if callable(window):
        frequencies = framework.from_numpy(x, fft.fftfreq(length))
        framework, (x, *given) = as_one_framework(x, window(frequencies))
    if given and tuple(given[0].shape) != (length,):
        raise InvalidArgument(f"window.shape={tuple(given[0].shape)}; give {length} weights")
    weights = given[0] if given else None
    if window is not None and not given:
        weights = framework.from_numpy(x, fft.fftshift(get_window(window, length)))

    x = moveaxis(framework, x, axis, -1)
    if is_spectrum or is_complex(framework.dtype(x)):
        dtype = promoted(transformed_type(framework.dtype(x)), "complex64")
        spectrum = (
            framework.astype(x, dtype) / length if is_spectrum else fft.fft(x, norm="forward")
        )
        y = _from_both_sides(framework, spectrum, weights, num)
    else:
        y = _from_one_side(framework, fft.rfft(x, norm="forward"), weights, length, num)
    y = moveaxis(framework, y, -1, axis)
    if t is None:
        return y
    clock = framework_of(t)
    return y, t[0] + (t[1] - t[0]) * clock.from_numpy(t, np.arange(num) * (length / num))


def _from_one_side(
    framework: Framework, spectrum: Array, weights: Array, length: int, num: int
) -> Array:
    shorter = min(length, num)
    spectrum = spectrum[..., : shorter // 2 + 1]
    if weights is not None:
        weights = framework.astype(weights, framework.dtype(spectrum))
        mirrored = framework.roll(framework.flip(weights, 0), (1,), (0,))
        spectrum = spectrum * ((weights + mirrored)[: shorter // 2 + 1] / 2)
    if shorter % 2 == 0 and num != length:
        # The shorter signal has one bin for the two frequencies at half its rate.
        spectrum = framework.scaled(spectrum, (..., shorter // 2), 2.0 if num < length else 0.5)
    return fft.irfft(spectrum, num, norm="forward", overwrite_x=True)


def _from_both_sides(framework: Framework, spectrum: Array, weights: Array, num: int) -> Array:
    length = spectrum.shape[-1]
    if weights is not None:
        spectrum = spectrum * weights
    if num != length:
        half, is_odd = divmod(min(length, num), 2)
        low, high = spectrum[..., : half + 1], spectrum[..., length - half :]
        if not is_odd and num < length:
            parts = [low[..., :half], low[..., half:] + high[..., :1], high[..., 1:]]
        else:
            if not is_odd:
                low = framework.scaled(low, (..., half), 0.5)
                high = framework.scaled(high, (..., 0), 0.5)
            parts = [padded_to(framework, low, num - half), high]
        spectrum = concatenate(framework, parts)
    return fft.ifft(spectrum, norm="forward", overwrite_x=True)
