"""Estimates of a signal that arrives in chunks, in memory that does not grow."""

import math
import threading
from typing import Any, Generic, TypeVar

import numpy as np
import numpy.typing as npt

from wingbeat import _core
from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import NUMPY, Shape
from wingbeat.signal._arrays import axis_index, on_host
from wingbeat.signal._estimator import outer_shape, result_type, sample_type, with_bins_at
from wingbeat.signal._framing import Detrend, Estimate, Framing, choice, cut, with_options
from wingbeat.signal._plans import Samples
from wingbeat.signal._windows import WindowLike

Native = TypeVar("Native", _core.SpectralAccumulator, _core.SpectrogramStream)
Values = npt.NDArray[Any]

_ACCUMULATED = {"welch": Estimate.WELCH, "csd": Estimate.CSD, "coherence": Estimate.COHERENCE}


class _Stream(Generic[Native]):
    """The library's stream, which is made when the first chunk shows its type and its channels."""

    def __init__(self, kind: type[Native], framing: Framing, detrend: Detrend, axis: int) -> None:
        if callable(detrend):
            raise InvalidArgument("a stream's detrend is 'constant', 'linear' or False")
        self.lock = threading.Lock()
        self.framing = framing
        self.native: Native | None = None
        self._kind: type[Native] = kind
        self._axis = int(axis)
        self._outer: Shape = ()
        self._samples = Samples("float32", 0, 1)
        self._frequencies = np.empty(0)

    def take(self, *chunks: Values) -> tuple[Native, list[Values]]:
        """The library's stream, and the chunks as it reads them."""
        first = chunks[0]
        axis = axis_index(self._axis, first.ndim)
        if chunks[-1].shape != first.shape:
            raise InvalidArgument(f"x is {first.shape} and y {chunks[-1].shape}; give one shape")
        if self.native is None:
            self._outer = outer_shape(first, axis)
            dtype = sample_type(*map(NUMPY.dtype, chunks))
            self._samples = Samples(dtype, 0, math.prod(self._outer), int(axis < first.ndim - 1))
            self.native = self._kind(self.framing, self._samples)
            self._frequencies = np.frombuffer(self.native.frequencies())
        if outer_shape(first, axis) != self._outer:
            raise InvalidArgument(
                f"the chunk has the channels {outer_shape(first, axis)}, and the first chunk had "
                f"{self._outer}"
            )
        dtype = self._samples.dtype
        for chunk in chunks:
            if chunk.size > 0 and not np.can_cast(chunk.dtype, dtype):
                raise TypeError(f"the chunk holds {chunk.dtype}, and the stream is of {dtype}")
        place = 0 if self._samples.interleaved else -1
        return self.native, [np.asarray(np.moveaxis(x, axis, place), dtype, "C") for x in chunks]

    def length_of(self, chunk: Values) -> int:
        return chunk.size // self._samples.channels

    def allocate(self, *segments: int) -> Values:
        dtype = result_type(self.framing.estimate, self._samples.dtype)
        return np.empty((*self._outer, *segments, self._frequencies.size), dtype)

    def present(self, values: Values) -> tuple[Values, Values]:
        arranged = with_bins_at(NUMPY, self.framing.estimate, values, self._axis)
        return self._frequencies.copy(), arranged


class SpectralAccumulator:
    """The mean of `welch`, `csd` or `coherence` over chunks of any size.

    The result is that of one call on all the samples so far, and the other arguments are those of
    `welch`. The first chunk fixes the dtype and the channels. The work is done on the CPU, on the
    calling thread, and the results are NumPy's arrays.
    """

    def __init__(
        self,
        estimate: str = "welch",
        *,
        fs: float = 1.0,
        window: WindowLike = "hann_periodic",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: Detrend = "constant",
        return_onesided: bool = True,
        scaling: str = "density",
        axis: int = -1,
    ) -> None:
        choice("estimate", estimate, list(_ACCUMULATED))
        framing = cut(_ACCUMULATED[estimate], None, fs, window, nperseg, noverlap, nfft)
        framing = with_options(framing, detrend, return_onesided, scaling)
        self._stream = _Stream(_core.SpectralAccumulator, framing, detrend, axis)

    @property
    def segments(self) -> int:
        """Those that are complete so far."""
        with self._stream.lock:
            return 0 if self._stream.native is None else self._stream.native.segments()

    def push(self, x: Any, y: Any = None) -> None:
        """Takes the next samples; for "csd" and "coherence", those of both signals."""
        if (y is None) != (self._stream.framing.estimate == Estimate.WELCH):
            raise InvalidArgument("give y for 'csd' and 'coherence', and only for those")
        chunks = [on_host(x)] if y is None else [on_host(x), on_host(y)]
        with self._stream.lock:
            native, chunks = self._stream.take(*chunks)
            native.push(*chunks)

    def result(self) -> tuple[Values, Values]:
        """The frequencies and the estimate, once a segment is complete. More chunks may follow."""
        with self._stream.lock:
            if self._stream.native is None:
                raise InvalidArgument("no segment is complete; push some samples first")
            values = self._stream.allocate()
            self._stream.native.result(values)
            return self._stream.present(values)


class SpectrogramStream:
    """`spectrogram`, over chunks of any size.

    The first chunk fixes the dtype and the channels. The work is done on the CPU, on the calling
    thread, and the results are NumPy's arrays.
    """

    def __init__(
        self,
        *,
        fs: float = 1.0,
        window: WindowLike = ("tukey_periodic", 0.25),
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: Detrend = "constant",
        return_onesided: bool = True,
        scaling: str = "density",
        axis: int = -1,
    ) -> None:
        framing = cut(Estimate.SPECTROGRAM, None, fs, window, nperseg, noverlap, nfft, 8)
        framing = with_options(framing, detrend, return_onesided, scaling)
        self._stream = _Stream(_core.SpectrogramStream, framing, detrend, axis)
        self._segments = 0

    def push(self, x: Any) -> tuple[Values, Values, Values]:
        """The frequencies, the times and the power of the segments that `x` completes, if any."""
        chunk, framing = on_host(x), self._stream.framing
        with self._stream.lock:
            native, (chunk,) = self._stream.take(chunk)
            count = native.segments_from(self._stream.length_of(chunk))
            values = self._stream.allocate(count)
            native.push(values, chunk)
            starts = np.arange(self._segments, self._segments + count) * framing.hop
            self._segments += count
        frequencies, values = self._stream.present(values)
        return frequencies, (starts + framing.segment / 2) / framing.rate, values
