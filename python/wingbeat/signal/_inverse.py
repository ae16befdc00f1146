"""From a short-time Fourier transform back to the signal."""

import functools
import math
from typing import Any

import numpy as np

from wingbeat._errors import InvalidArgument, warn
from wingbeat._frameworks import Array, Framework, run_eagerly
from wingbeat.signal import _composed
from wingbeat.signal._arrays import (
    as_contiguous,
    as_one_framework,
    axis_index,
    floating,
    moveaxis,
    padded_to,
    real_type,
    transformed_type,
)
from wingbeat.signal._estimator import with_window
from wingbeat.signal._framing import (
    BOUNDARIES,
    Estimate,
    Framing,
    framing_of,
    segment_length,
    stft_scaling,
    with_options,
)
from wingbeat.signal._plans import Samples, spectral_plan
from wingbeat.signal._windows import WindowLike, given_window, is_array, is_named, weights_of


@run_eagerly
def istft(
    Zxx: Any,
    fs: float = 1.0,
    window: WindowLike = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    input_onesided: bool = True,
    boundary: bool = True,
    time_axis: int = -1,
    freq_axis: int = -2,
    scaling: str = "spectrum",
) -> tuple[Array, Array]:
    """The times, and the signal whose STFT is nearest to `Zxx`: `scipy.signal.istft`.

    Give the arguments that made `Zxx`. `nperseg` and `nfft` default to what its bins imply, and
    `boundary` says whether the ends were extended. Warns where the windows leave a gap. There is
    a time for each sample.
    """
    framework, (z,) = as_one_framework(Zxx)
    if z.ndim < 2:
        raise InvalidArgument(f"Input stft must be at least 2d! Its shape is {tuple(z.shape)}")
    time_axis, freq_axis = axis_index(time_axis, z.ndim), axis_index(freq_axis, z.ndim)
    if time_axis == freq_axis:
        raise InvalidArgument("Must specify differing time and frequency axes!")
    count, bins = int(z.shape[time_axis]), int(z.shape[freq_axis])

    implied = 2 * (bins - 1) if input_onesided else bins
    segment = segment_length(implied if nperseg is None else nperseg)
    if nfft is None:
        nfft = segment if input_onesided and segment == implied + 1 else implied
    if not is_named(window) and given_window(window)[1] != segment:
        raise InvalidArgument(f"window must have length of {segment}")
    framing = framing_of(Estimate.ISTFT, None, fs, window, segment, noverlap, nfft)
    framing = with_options(framing, False, input_onesided, stft_scaling(scaling))
    framing = framing._replace(boundary=BOUNDARIES.index("zeros" if boundary else None))

    others = [axis for axis in range(z.ndim) if axis not in (time_axis, freq_axis)]
    z = framework.permute(z, (*others, time_axis, freq_axis))
    framing, framework, (z,), is_recorded = with_window(framing, framework, [z])
    is_fused = not is_recorded and not is_array(framing.window)
    x = _overlap_added(framing, framework, z, is_fused)
    if not is_array(framing.window) and _leaves_gaps(framing, count):
        hint = "" if boundary else " Possibly due to missing boundary"
        warn(f"NOLA condition failed, STFT may not be invertible.{hint}")
    times = framework.from_numpy(z, np.arange(int(x.shape[-1])) / framing.rate)
    return times, moveaxis(framework, x, -1, time_axis - (freq_axis < time_axis))


def _length(framing: Framing, count: int) -> int:
    return max(framing.segment + (count - 1) * framing.hop - 2 * framing.extension, 0)


def _overlap_added(framing: Framing, framework: Framework, z: Array, is_fused: bool) -> Array:
    """`z` has its segments and then its bins last."""
    spectral = floating(transformed_type(framework.dtype(z)), "complex64")
    # Like any inverse transform of a given length, this cuts the bins or pads them.
    bins = framing.fft_length // 2 + 1 if framing.one_sided else framing.fft_length
    z = as_contiguous(framework, z[..., :bins], spectral)
    dtype = real_type(framework.dtype(z)) if framing.one_sided else framework.dtype(z)
    *outer, count, _ = z.shape
    shape = (*outer, _length(framing, int(count)))
    if count == 0 or math.prod(shape) == 0:
        return framework.from_numpy(z, np.zeros(shape, dtype))
    z = padded_to(framework, z, bins)
    if not is_fused:
        # Planning checks the arguments.
        spectral_plan(framing, Samples(dtype, shape[-1], 1), "cpu")
        return _composed.inverse(framing, framework, z, shape[-1])
    samples = Samples(dtype, shape[-1], math.prod(outer))
    plan = spectral_plan(framing, samples, framework.device(z))
    return framework.compute(plan.execute, [z], shape, dtype)


def _leaves_gaps(framing: Framing, count: int) -> bool:
    # Away from the ends the cover repeats, so this many segments show all that it does.
    return _has_gap(framing, min(count, 2 * -(-framing.segment // framing.hop) + 1))


@functools.lru_cache(maxsize=4)
def _has_gap(framing: Framing, count: int) -> bool:
    depth = -(-framing.segment // framing.hop)
    rows = count + depth - 1
    squares = np.zeros(max(rows, depth) * framing.hop)
    weights = weights_of(framing.window, framing.segment)
    squares[: framing.segment] = (weights / (np.abs(weights).max() or 1)) ** 2
    # Row j of the cover is the sum of the `count` rows of the squares that end with row j.
    sums = np.cumsum(squares.reshape(-1, framing.hop), axis=0)
    cover = sums.copy()
    cover[count:] -= sums[: len(sums) - count]
    kept = cover.ravel()[framing.extension :][: _length(framing, count)]
    return bool((kept <= _composed.LEAST_COVER).any())
