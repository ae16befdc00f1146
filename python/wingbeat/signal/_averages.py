"""Estimates that average over segments."""

from typing import Any

import numpy as np

from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import Array, Framework, Shape, run_eagerly
from wingbeat.signal._arrays import (
    as_contiguous,
    as_one_framework,
    axis_index,
    floating,
    is_empty,
    moveaxis,
    padded_to,
    real_type,
)
from wingbeat.signal._estimator import empty_results, outer_shape, run
from wingbeat.signal._framing import Detrend, Estimate, framing_of, with_options
from wingbeat.signal._windows import WindowLike, given_window, is_named


@run_eagerly
def periodogram(
    x: Any,
    fs: float = 1.0,
    window: WindowLike | None = "boxcar",
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
) -> tuple[Array, Array]:
    """The frequencies, and the power spectrum of the whole of `x`: `scipy.signal.periodogram`.

    `nfft` pads the signal with zeros, or cuts it. The other arguments are those of `welch`.
    """
    framework, (x,) = as_one_framework(x)
    if is_empty(x):
        return empty_results(framework, x, x.shape, 2)
    length = x.shape[axis_index(axis, x.ndim)]
    length = length if nfft is None else min(length, int(nfft))
    window = "boxcar" if window is None else window
    if not is_named(window) and given_window(window)[1] != length:
        raise InvalidArgument(
            "the size of the window must be the same size of the input on the specified axis, "
            f"which is {length}"
        )
    framing = framing_of(Estimate.PERIODOGRAM, length, fs, window, length, 0, nfft)
    framing = with_options(framing, detrend, return_onesided, scaling)
    return run(framing, framework, [x], int(axis), detrend)


@run_eagerly
def welch(
    x: Any,
    fs: float = 1.0,
    window: WindowLike = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the power spectrum of `x` by Welch's method: `scipy.signal.welch`.

    Args:
        x: The signal. Floats of up to 32 bits and integers of up to 16 give float32.
        fs: Samples for each unit of time.
        window: A name, a tuple of a name and its parameters, or an array of weights.
        nperseg: The length of a segment: by default that of the weights, or else 256.
        noverlap: The samples that neighbouring segments share; by default half of one.
        nfft: Segments are padded with zeros to this length.
        detrend: "constant", "linear", False, or a function of a segment as a NumPy array.
        return_onesided: Keeps the bins up to `fs` / 2. Complex signals always give both sides.
        scaling: "density", in V^2/Hz, or "spectrum", in V^2.
        axis: That of the samples, which in the result is that of the bins.
        average: "mean", or "median", which is corrected for its bias.
    """
    framework, (x,) = as_one_framework(x)
    if is_empty(x):
        return empty_results(framework, x, x.shape, 2)
    length = x.shape[axis_index(axis, x.ndim)]
    framing = framing_of(Estimate.WELCH, length, fs, window, nperseg, noverlap, nfft)
    framing = with_options(framing, detrend, return_onesided, scaling, average)
    return run(framing, framework, [x], int(axis), detrend)


@run_eagerly
def csd(
    x: Any,
    y: Any,
    fs: float = 1.0,
    window: WindowLike = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """The frequencies, and the average of conj(X) Y over segments: `scipy.signal.csd`.

    The shorter signal is padded with zeros, and the other axes are broadcast. The result is
    complex, unless `y` is the very object `x`. The other arguments are those of `welch`.
    """
    if y is x:
        rest = (detrend, return_onesided, scaling, axis, average)
        return welch(x, fs, window, nperseg, noverlap, nfft, *rest)
    framework, (x, y) = as_one_framework(x, y)
    axis = int(axis)
    outer, lengths = _paired_shape(x, y, axis)
    if is_empty(x) or is_empty(y):
        shape = list(outer)
        shape.insert(axis % (len(outer) + 1), min(lengths))
        return empty_results(framework, x, tuple(shape), 2)
    framing = framing_of(Estimate.CSD, max(lengths), fs, window, nperseg, noverlap, nfft)
    framing = with_options(framing, detrend, return_onesided, scaling, average)
    return run(framing, framework, _broadcast(framework, x, y, axis), axis, detrend)


@run_eagerly
def coherence(
    x: Any,
    y: Any,
    fs: float = 1.0,
    window: WindowLike = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    axis: int = -1,
) -> tuple[Array, Array]:
    """The frequencies, and |Pxy|^2 / (Pxx Pyy): `scipy.signal.coherence`.

    The arguments are those of `csd`.
    """
    framework, (x, y) = as_one_framework(x, y)
    axis = int(axis)
    _, (length, other_length) = _paired_shape(x, y, axis)
    if length != other_length or is_empty(x) or is_empty(y):
        options = (fs, window, nperseg, noverlap, nfft, detrend, True, "density", axis)
        return _coherence_from_powers(framework, x, y, options)
    framing = framing_of(Estimate.COHERENCE, length, fs, window, nperseg, noverlap, nfft)
    signals = _broadcast(framework, x, y, axis)
    return run(with_options(framing, detrend), framework, signals, axis, detrend)


def _coherence_from_powers(
    framework: Framework, x: Array, y: Array, options: tuple[Any, ...]
) -> tuple[Array, Array]:
    """For signals of two lengths. Each power is of its own signal alone, with no padding."""
    dtypes = framework.dtype(x), framework.dtype(y)
    # The powers of floats may lie beyond a float's range, where their ratio does not.
    x, y = (as_contiguous(framework, z, floating("float64", *dtypes)) for z in (x, y))
    frequencies, cross = csd(x, y, *options)
    ratio = abs(cross) / welch(x, *options)[1] ** 0.5 / welch(y, *options)[1] ** 0.5
    return frequencies, framework.astype(ratio**2, real_type(floating(*dtypes)))


def _paired_shape(x: Array, y: Array, axis: int) -> tuple[Shape, list[int]]:
    """The channels of two signals, broadcast together, and the length of each."""
    lengths = [z.shape[axis_index(axis, z.ndim)] for z in (x, y)]
    try:
        return np.broadcast_shapes(outer_shape(x, axis), outer_shape(y, axis)), lengths
    except ValueError:
        raise InvalidArgument(
            f"x and y cannot be broadcast together: {tuple(x.shape)} and {tuple(y.shape)}"
        ) from None


def _broadcast(framework: Framework, x: Array, y: Array, axis: int) -> list[Array]:
    """The two signals in one shape: the shorter is padded with zeros."""
    if x.shape == y.shape:
        return [x, y]
    outer, lengths = _paired_shape(x, y, axis)
    dtype = floating(framework.dtype(x), framework.dtype(y))
    return [_expanded(framework, z, axis, (*outer, max(lengths)), dtype) for z in (x, y)]


def _expanded(framework: Framework, x: Array, axis: int, shape: Shape, dtype: str) -> Array:
    """`x`, padded and broadcast to a shape that has the samples last."""
    x = as_contiguous(framework, moveaxis(framework, x, axis, -1), dtype)
    x = padded_to(framework, x, shape[-1])
    if tuple(x.shape) != shape:
        x = x * framework.from_numpy(x, np.ones((*shape[:-1], 1), dtype))
    return moveaxis(framework, x, -1, axis)
