"""The library's plans for signals, which its one plan cache keeps by their arguments."""

import marshal
import sys
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from wingbeat import _core
from wingbeat._frameworks import Shape
from wingbeat._workers import threads_for
from wingbeat.signal._framing import Framing
from wingbeat.signal._windows import is_array

# A longer filter is not compared with those of earlier calls.
_MOST_FILTER_BYTES = 4 << 20
_UNCACHED = b""


class PlanOptions(NamedTuple):
    """The library's `PlanOptions`."""

    device: str
    threads: int
    max_workspace_bytes: int = sys.maxsize


class Samples(NamedTuple):
    """The library's `Signal`."""

    dtype: str
    length: int
    channels: int
    interleaved: int = 0


class Convolution(NamedTuple):
    """The library's `ConvolutionOptions`, with the shapes of one signal and one filter."""

    shape: Shape
    filter_shape: Shape
    mode: int
    correlate: bool
    batch: int
    filters: int


def options_for(device: str) -> PlanOptions:
    return PlanOptions(device, threads_for(None))


def _key(*fields: Any) -> bytes:
    # Later versions of the format spell equal values differently if they are one object.
    return marshal.dumps(fields, 2)


def spectral_plan(framing: Framing, samples: Samples, device: str) -> _core.SpectralPlan:
    if is_array(framing.window):
        # It comes with each call, and is no part of a plan.
        framing = framing._replace(window="boxcar")
    key = _key(int(framing.estimate), *framing[1:], *samples)
    return _core.SpectralPlan(framing, samples, options_for(device), key)


def convolution_plan(
    problem: Convolution, taps: npt.NDArray[Any], device: str
) -> _core.ConvolutionPlan:
    """A plan holds its filter's spectrum, so the filter's values are a part of the key."""
    key = _UNCACHED
    if taps.nbytes <= _MOST_FILTER_BYTES:
        values = taps.tobytes()
        key = _key(*problem, taps.dtype.char, values)
        # The plan is made from the same copy, which no other thread can change meanwhile.
        taps = np.frombuffer(values, taps.dtype)
    return _core.ConvolutionPlan(problem, taps, options_for(device), key)


def typed_convolution_plan(
    problem: Convolution, types: tuple[str, str, str], device: str
) -> _core.ConvolutionPlan:
    """Its filters come with each call. The types are the input's, theirs and the output's."""
    return _core.ConvolutionPlan(problem, types, options_for(device), _key(*problem, *types))
