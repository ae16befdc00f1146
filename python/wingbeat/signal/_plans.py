"""The library's plans for signals, made once for each set of arguments."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from wingbeat import _core
from wingbeat._frameworks import Shape
from wingbeat._plan_cache import SIGNAL_PLANS
from wingbeat._workers import threads_for
from wingbeat.signal._framing import Framing

# What a plan holds beside its tables: its description, its code and a tile's filter on a GPU.
_ALLOWANCE = 256 << 10
# A longer filter is not compared with those of earlier calls.
_MOST_FILTER_BYTES = 4 << 20


class Place(NamedTuple):
    """Where a plan runs."""

    device: str
    threads: int
    max_workspace_bytes: int = sys.maxsize


class Samples(NamedTuple):
    """The library's `Signal`."""

    dtype: str
    length: int
    channels: int
    interleaved: int = 0


class Spectral(NamedTuple):
    plan: _core.SpectralPlan
    frequencies: npt.NDArray[np.float64]
    times: npt.NDArray[np.float64]
    """Empty for an average. Neither array is writable."""


class Convolution(NamedTuple):
    """The library's `ConvolutionOptions`, with the shapes of one signal and one filter."""

    shape: Shape
    filter_shape: Shape
    mode: int
    correlate: bool
    batch: int
    filters: int


def place_on(device: str) -> Place:
    return Place(device, threads_for(None))


def spectral_plan(framing: Framing, samples: Samples, device: str) -> Spectral:
    place = place_on(device)

    def make() -> tuple[Spectral, int]:
        plan = _core.SpectralPlan(framing, samples, place)
        times = np.frombuffer(b"" if framing.estimate.is_average else plan.times())
        # The window, the twiddles and the frequencies.
        size = 48 * framing.fft_length + times.nbytes + _ALLOWANCE
        return Spectral(plan, np.frombuffer(plan.frequencies()), times), size

    return SIGNAL_PLANS.get((framing, samples, place), make)


def convolution_plan(
    problem: Convolution, taps: npt.NDArray[Any], device: str
) -> _core.ConvolutionPlan:
    """A plan holds its filter's spectrum, so the filter's values are a part of the key."""
    place = place_on(device)
    if taps.nbytes > _MOST_FILTER_BYTES:
        return _core.ConvolutionPlan(problem, taps, place)
    values = taps.tobytes()

    def make() -> tuple[_core.ConvolutionPlan, int]:
        # From the key, which no other thread can change meanwhile.
        plan = _core.ConvolutionPlan(problem, np.frombuffer(values, taps.dtype), place)
        # A spectrum is no larger than a block, and that no larger than the padded whole.
        whole = math.prod(map(sum, zip(problem.shape, problem.filter_shape, strict=True)))
        spectrum = min(2 * whole * taps.itemsize, plan.workspace_bytes() + _ALLOWANCE)
        return plan, problem.filters * spectrum + len(values) + _ALLOWANCE

    return SIGNAL_PLANS.get((problem, taps.dtype, values, place), make)
