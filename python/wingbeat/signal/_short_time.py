"""Estimates that keep each segment."""

import math
from typing import Any

from wingbeat._errors import InvalidArgument, warn
from wingbeat._frameworks import Array, Framework, framework_of, run_eagerly
from wingbeat.signal._arrays import (
    as_one_framework,
    axis_index,
    concatenate,
    function_of,
    is_complex,
    is_empty,
    moveaxis,
)
from wingbeat.signal._estimator import empty_results, run
from wingbeat.signal._framing import (
    BOUNDARIES,
    Detrend,
    Estimate,
    Framing,
    choice,
    framing_of,
    stft_scaling,
    with_options,
)
from wingbeat.signal._windows import WindowLike

_MODES = ("psd", "complex", "magnitude", "angle", "phase")


@run_eagerly
def spectrogram(
    x: Any,
    fs: float = 1.0,
    window: WindowLike = ("tukey_periodic", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    mode: str = "psd",
) -> tuple[Array, Array, Array]:
    """The frequencies, the times and the spectrum of each segment: `scipy.signal.spectrogram`.

    The result has the bins at `axis`, and the segments last. `mode` is "psd", "complex",
    "magnitude", "angle", or "phase", which is unwrapped along the bins. Segments overlap by an
    eighth by default, and the other arguments are those of `welch`.
    """
    if mode not in _MODES:
        raise InvalidArgument(f"unknown value for mode {mode}, must be one of {list(_MODES)}")
    framework, (x,) = as_one_framework(x)
    if is_empty(x):
        return empty_results(framework, x, x.shape, 3)
    length = x.shape[axis_index(axis, x.ndim)]
    estimate = Estimate.SPECTROGRAM if mode == "psd" else Estimate.STFT
    framing = framing_of(estimate, length, fs, window, nperseg, noverlap, nfft, overlap_share=8)
    framing = with_options(framing, detrend, return_onesided, scaling)
    frequencies, times, values = _segments(framing, framework, x, int(axis), detrend)
    if mode == "magnitude":
        values = abs(values)
    elif mode in ("angle", "phase"):
        framework, space = framework_of(values), framework_of(values).namespace(values)
        angle_of = function_of(framework, values, "arctan2", "atan2")
        values = angle_of(space.imag(values), space.real(values))
        if mode == "phase":
            values = _unwrapped(framework, values, axis_index(axis, x.ndim))
    return frequencies, times, values


@run_eagerly
def stft(
    x: Any,
    fs: float = 1.0,
    window: WindowLike = "hann_periodic",
    nperseg: int | None = 256,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = False,
    return_onesided: bool = True,
    boundary: str | None = "zeros",
    padded: bool = True,
    axis: int = -1,
    scaling: str = "spectrum",
) -> tuple[Array, Array, Array]:
    """The frequencies, the times and the short-time Fourier transform: `scipy.signal.stft`.

    The result has the bins at `axis`, and the segments last. `boundary` extends each end by half
    a segment: "zeros", "even", "odd", "constant" or None. `padded` appends zeros to fill the last
    segment. `scaling` is "spectrum" or "psd", and the other arguments are those of `welch`.
    """
    scaling = stft_scaling(scaling)
    extension = choice("boundary", boundary, BOUNDARIES)
    framework, (x,) = as_one_framework(x)
    if is_empty(x):
        return empty_results(framework, x, x.shape, 3)
    length = x.shape[axis_index(axis, x.ndim)]
    framing = framing_of(Estimate.STFT, length, fs, window, nperseg, noverlap, nfft)
    framing = with_options(framing, detrend, return_onesided, scaling)
    framing = framing._replace(boundary=extension, padded=bool(padded))
    return _segments(framing, framework, x, int(axis), detrend)


def _segments(
    framing: Framing, framework: Framework, x: Array, axis: int, detrend: Detrend
) -> tuple[Array, Array, Array]:
    if framing.one_sided and is_complex(framework.dtype(x)):
        warn("Input data is complex, switching to return_onesided=False")
    return run(framing, framework, [x], axis, detrend)


def _unwrapped(framework: Framework, angles: Array, axis: int) -> Array:
    angles = moveaxis(framework, angles, axis, -1)
    jumps = framework.namespace(angles).round((angles[..., 1:] - angles[..., :-1]) / math.tau)
    turns = function_of(framework, angles, "cumsum", "cumulative_sum")(jumps, axis=-1)
    angles = concatenate(framework, [angles[..., :1], angles[..., 1:] - math.tau * turns])
    return moveaxis(framework, angles, -1, axis)
