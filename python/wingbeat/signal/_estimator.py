"""Runs a spectral estimate on arrays: their types, their layout and the user's own detrending."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wingbeat._frameworks import NUMPY, Array, Framework, Shape, framework_of
from wingbeat.signal import _composed
from wingbeat.signal._arrays import (
    as_contiguous,
    as_one_framework,
    concatenate,
    floating,
    moveaxis,
    on_host,
    promoted,
    real_type,
)
from wingbeat.signal._framing import Detrend, Estimate, Framing
from wingbeat.signal._plans import Samples, spectral_plan
from wingbeat.signal._segments import cut, end_to_end, through
from wingbeat.signal._windows import given_window, is_array

# The library widens these as it loads them.
_SHORT_INTEGERS = ("int8", "uint8", "int16", "uint16")


def sample_type(*dtypes: str) -> str:
    """The type in which the library is given signals of these."""
    if dtypes[0] in _SHORT_INTEGERS and len(set(dtypes)) == 1:
        return dtypes[0]
    return floating(*dtypes)


def result_type(estimate: Estimate, dtype: str) -> str:
    if estimate in (Estimate.CSD, Estimate.STFT):
        return promoted(real_type(dtype), "complex64")
    return real_type(dtype)


def outer_shape(x: Array, axis: int) -> Shape:
    shape = list(x.shape)
    del shape[axis]
    return tuple(shape)


def with_bins_at(framework: Framework, estimate: Estimate, values: Array, axis: int) -> Array:
    """From the library's order, in which the bins are last."""
    return moveaxis(framework, values, -1, axis if axis >= 0 or estimate.is_average else axis - 1)


def with_window(
    framing: Framing, framework: Framework, signals: Sequence[Array]
) -> tuple[Framing, Framework, Sequence[Array], bool]:
    """The window and the signals in one place, and whether any is recorded."""
    window, like = framing.window, signals[0]
    is_recorded = any(map(framework.is_recorded, signals))
    if not is_array(window):
        return framing, framework, signals, is_recorded
    own = framework_of(window)
    if not own.is_recorded(window) and (
        own is not framework or (not is_recorded and own.device(window) != own.device(like))
    ):
        framing = framing._replace(window=given_window(window, False)[0])
        return framing, framework, signals, is_recorded
    framework, (*joined, window) = as_one_framework(*signals, window)
    is_recorded = is_recorded or framework.is_recorded(window)
    return framing._replace(window=window), framework, joined, is_recorded


def empty_results(framework: Framework, like: Array, shape: Shape, count: int) -> tuple[Array, ...]:
    """What SciPy gives for a signal with no samples."""
    return tuple(framework.from_numpy(like, np.empty(shape)) for _ in range(count))


def run(
    framing: Framing, framework: Framework, signals: Sequence[Array], axis: int, detrend: Detrend
) -> tuple[Array, ...]:
    """The frequencies, any times, and the estimate of one or two signals of one shape.

    The bins take the place of the samples' `axis`, and any segments come last.
    """
    framing, framework, signals, is_recorded = with_window(framing, framework, signals)
    is_fused = not is_recorded and (len(signals) == 1 or not is_array(framing.window))
    like, outer = signals[0], outer_shape(signals[0], axis)
    dtype = sample_type(*map(framework.dtype, signals))
    length, interleaved, labels = int(like.shape[axis]), False, None
    if is_fused and not callable(detrend):
        arrays, interleaved = _in_library_layout(framework, signals, axis, dtype)
    else:
        # This plan is not run: it checks the arguments, and gives the frequencies and times.
        labels = spectral_plan(framing, Samples(dtype, length, 1), "cpu")
        count = labels.segments()
        arrays = [moveaxis(framework, x, axis, -1) for x in signals]
        arrays = [as_contiguous(framework, x, floating(dtype)) for x in arrays]
    if callable(detrend):
        arrays = [_detrended(framing, framework, x, count, axis, detrend) for x in arrays]
        # Laid end to end, the segments are a signal with no overlap.
        estimate = Estimate.WELCH if framing.estimate == Estimate.PERIODOGRAM else framing.estimate
        framing = framing._replace(estimate=estimate, overlap=0, boundary=0, padded=False)
        length = count * framing.segment
    # JAX may have no 64-bit types.
    dtype = framework.dtype(arrays[0])
    if is_fused:
        samples = Samples(dtype, length, math.prod(outer), int(interleaved))
        plan = spectral_plan(framing, samples, framework.device(like))
    labels = labels or plan

    # A copy to a GPU may wait for the stream, so these go before the work is queued.
    frequencies = framework.from_numpy(like, np.frombuffer(labels.frequencies()))
    times = []
    if not framing.estimate.is_average:
        times = [framework.from_numpy(like, np.frombuffer(labels.times()))]
        outer = (*outer, times[0].shape[0])
    shape, dtype = (*outer, frequencies.shape[0]), result_type(framing.estimate, dtype)
    if not is_fused:
        values = _composed.estimate(framing, framework, arrays, count)
    elif is_array(framing.window):
        window = _composed.scaled_window(framing, framework, arrays[0])
        # The kernel tries again with the others where the powers leave the range.
        gain = 2.0 ** (np.finfo(dtype).maxexp // 2)
        windows = concatenate(framework, [window, window * gain, window / gain])
        values = framework.compute(plan.execute_with_windows, [*arrays, windows], shape, dtype)
    else:
        values = framework.compute(plan.execute, arrays, shape, dtype)
    return frequencies, *times, with_bins_at(framework, framing.estimate, values, axis)


def _in_library_layout(
    framework: Framework, signals: Sequence[Array], axis: int, dtype: str
) -> tuple[list[Array], bool]:
    """The signals as the library reads them, and whether their channels are interleaved."""

    def are_packed(destination: int) -> bool:
        return all(
            framework.is_contiguous(moveaxis(framework, x, axis, destination)) for x in signals
        )

    ndim = signals[0].ndim
    if axis % ndim == 0:
        interleaved = ndim > 1 and are_packed(0)
    else:
        interleaved = not are_packed(-1) and are_packed(0)
    arrays = [moveaxis(framework, x, axis, 0 if interleaved else -1) for x in signals]
    return [as_contiguous(framework, x, dtype) for x in arrays], interleaved


def _detrended(
    framing: Framing,
    framework: Framework,
    x: Array,
    count: int,
    axis: int,
    detrend: Callable[[Any], Any],
) -> Array:
    """The `count` segments of `x` end to end, after a function that is called as SciPy calls it."""
    if framework is not NUMPY and not framework.is_recorded(x):
        return framework.from_numpy(x, _detrended(framing, NUMPY, on_host(x), count, axis, detrend))
    segments = cut(framework, framing.extend(framework, x), framing.segment, framing.hop, count)
    segments = through(detrend, framework, segments, None if framing.estimate.is_average else axis)
    return framework.contiguous(end_to_end(framework, segments))
