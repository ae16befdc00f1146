"""The library's `StftPlan` as operations that the frameworks can differentiate and trace.

    spectra[t, k] = scale g_k sum_j window[j] x[start + t hop + j] exp(-2 pi i k (j + offset) / n)

Here n is `fft_length`, and g_k is `pair_scale` for a bin that stands for a conjugate pair.
"""

import enum
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from wingbeat import _core
from wingbeat._errors import InvalidArgument, Refused, Unsupported
from wingbeat._frameworks import Array, Framework, Spec, Work, operation
from wingbeat.signal import _plans
from wingbeat.signal._windows import named_window, weights_of

# In the order of the library's enumeration.
PAD_MODES = ("zeros", "reflect", "symmetric", "edge", "wrap", "odd")


class StftOperation(enum.IntEnum):
    FORWARD = 0
    INVERSE = 1
    MEL = 2
    FORWARD_ADJOINT = 3
    INVERSE_ADJOINT = 4
    MEL_GRADIENT = 5


class Frames(NamedTuple):
    window_length: int
    hop: int
    start: int
    count: int  # type: ignore[assignment]
    fft_length: int
    offset: int = 0
    pad: str = "zeros"
    scale: float = 1.0
    pair_scale: float = 1.0
    threads: int = 0
    """The most on the CPU. 0 leaves that to `wingbeat.fft.set_workers`."""


class NamedWindow(NamedTuple):
    """A periodic window of `get_window`. A plan keeps it on its device."""

    name: str
    parameters: tuple[float, ...] = ()


BOXCAR = NamedWindow("boxcar")


class Request(NamedTuple):
    """The library's `StftOperation` and `StftOptions`. Weights are the bytes of doubles."""

    window: bytes
    filters: bytes
    operation: int
    fft_length: int
    hop: int
    offset: int
    lead: int
    frames: int
    pad: int
    scale: float
    pair_scale: float
    least_overlap: float = 0.0
    power: float = 2.0
    log: int = 0
    floor: float | None = None


def is_double(dtype: str) -> bool:
    return dtype in ("float64", "complex128")


def real_dtype(dtype: str) -> str:
    return "float64" if is_double(dtype) else "float32"


def complex_dtype(dtype: str) -> str:
    return "complex128" if is_double(dtype) else "complex64"


def with_dtype(framework: Framework, x: Array, dtype: str) -> Array:
    return x if framework.dtype(x) == dtype else framework.astype(x, dtype)


def transposed(framework: Framework, x: Array) -> Array:
    """With its last two axes exchanged."""
    rank = x.ndim
    return framework.permute(x, (*range(rank - 2), rank - 1, rank - 2))


@functools.lru_cache(maxsize=16)
def _weights(name: str, parameters: tuple[float, ...], length: int) -> bytes:
    # Some windows take a count.
    spelling = (name, *[int(each) if each.is_integer() else each for each in parameters])
    return weights_of(named_window(spelling, length), length).tobytes()


def plan(
    kind: StftOperation,
    frames: Frames,
    samples: Spec,
    device: str,
    window: NamedWindow,
    filters: tuple[Any, bytes] = (None, b""),
    *options: Any,
) -> _core.StftPlan:
    """From the library's cache. `filters` has what names the weights, and then those.

    The options are the last fields of a `Request`.
    """
    request, signal, key = _request(kind, frames, samples, window, filters, options)
    place = _plans.options_for(device)
    if frames.threads:
        place = _plans.PlanOptions(place.device, frames.threads, place.max_workspace_bytes)
    return _core.StftPlan(request, signal, place, key)


@functools.lru_cache(maxsize=16)
def _request(
    kind: StftOperation,
    frames: Frames,
    samples: Spec,
    window: NamedWindow,
    filters: tuple[Any, bytes],
    options: tuple[Any, ...],
) -> tuple[Request, _plans.Samples, bytes]:
    """What a plan is made from, and its key. They take longer to find than a short STFT."""
    window_length, hop, start, count, fft_length, offset, pad, scale, pair_scale, _ = frames
    # The library checks this too, but only once it has the weights.
    if not 0 < window_length <= fft_length <= 1 << 29:
        raise InvalidArgument(
            f"a window of {window_length} must fit its transform of {fft_length}, of at most 2^29"
        )
    offset %= fft_length
    settings = (int(kind), fft_length, hop, offset, offset - start, count, PAD_MODES.index(pad))
    weights = _weights(*window, window_length)
    request = Request(weights, filters[1], *settings, scale, pair_scale, *options)
    signal = _plans.Samples(samples.dtype, samples.shape[-1], math.prod(samples.shape[:-1]))
    key = _plans._key("stft", *window, window_length, filters[0], *request[2:], *signal)
    return request, signal, key


class _Settings(NamedTuple):
    window_length: int
    hop: int
    start: int
    frames: int
    fft_length: int
    offset: int
    pad: str
    scale: float
    pair_scale: float
    threads: int
    # Of a window that is no input.
    window: str
    window_parameters: tuple[float, ...]
    # None for the forward transform and its adjoint.
    least_overlap: float | None
    # Of the samples that are written, or else None.
    length: int | None
    is_complex: bool


@operation("stft", inputs=2, linear=True, batched=1)
class Stft(_Settings):
    """From samples to spectra, or back. The second input is the window."""

    __slots__ = ()

    def result(self, x: Spec, *_: Spec) -> Spec:
        if self.length is not None:
            dtype = x.dtype if self.is_complex else real_dtype(x.dtype)
            return Spec((*x.shape[:-2], self.length), dtype)
        bins = self.fft_length if self.is_complex else self.fft_length // 2 + 1
        return Spec((*x.shape[:-1], self.frames, bins), complex_dtype(x.dtype))

    def prepare(self, device: str, x: Spec, *_: Spec) -> Work:
        if self.least_overlap is None:
            kind = StftOperation.FORWARD if self.length is None else StftOperation.FORWARD_ADJOINT
        else:
            kind = StftOperation.INVERSE_ADJOINT if self.length is None else StftOperation.INVERSE
        samples = x if self.length is None else self.result(x)
        window = NamedWindow(self.window, self.window_parameters)
        least = self.least_overlap or 0.0
        made = plan(kind, Frames(*self[:10]), samples, device, window, (None, b""), least)
        return functools.partial(_run_strictly, made) if least else made.execute

    def gradient(
        self, framework: Framework, which: int, y: Array, x: Array, *window: Array
    ) -> Array:
        if which == 0:
            length = x.shape[-1] if self.length is None else None
            # An inverse that has run has no gaps to refuse.
            least_overlap = None if self.least_overlap is None else 0.0
            adjoint = type(self)(*self[:12], least_overlap, length, self.is_complex)
            return framework.apply(adjoint, y, *window)
        if self.least_overlap is not None:
            raise Unsupported("this inverse STFT was traced with a window that needed no gradient")
        samples, spectra = (x, y) if self.length is None else (y, x)
        return window_gradient(framework, samples, spectra, Frames(*self[:10]))


@operation("stft_named", inputs=1, linear=True, batched=1)
class NamedStft(Stft):
    """The same, with a window of the plan's own."""

    __slots__ = ()


def _run_strictly(made: _core.StftPlan, *arguments: int) -> None:
    try:
        made.execute(*arguments)
    except InvalidArgument as error:
        raise Refused(*error.args) from None


def _apply(
    framework: Framework,
    x: Array,
    window: Array | NamedWindow,
    frames: Frames,
    *rest: Any,
) -> Array:
    if isinstance(window, NamedWindow):
        return framework.apply(NamedStft(*frames, *window, *rest), x)
    window = with_dtype(framework, window, real_dtype(framework.dtype(x)))
    return framework.apply(Stft(*frames, "boxcar", (), *rest), x, window)


def _is_complex(framework: Framework, x: Array | NamedWindow) -> bool:
    return not isinstance(x, NamedWindow) and "complex" in framework.dtype(x)


def _by_parts(framework: Framework, window: Array, linear: Callable[[Array], Array]) -> Array:
    if not _is_complex(framework, window):
        return linear(window)
    return linear(window.real) + 1j * linear(window.imag)


def analyse(framework: Framework, x: Array, window: Array | NamedWindow, frames: Frames) -> Array:
    """The spectra of [..., samples], as [..., frame, bin]. With a complex window, x is complex."""
    rest = (None, None, _is_complex(framework, x))
    return _by_parts(framework, window, lambda part: _apply(framework, x, part, frames, *rest))


def synthesise(
    framework: Framework,
    spectra: Array,
    window: Array | NamedWindow,
    frames: Frames,
    length: int,
    is_complex: bool = False,
) -> Array:
    """Overlap-add. With a real window, it is the adjoint of `analyse`."""
    rest = (None, length, is_complex)
    return _by_parts(
        framework, window, lambda part: _apply(framework, spectra, part, frames, *rest)
    )


def invert(
    framework: Framework,
    spectra: Array,
    window: Array | NamedWindow,
    frames: Frames,
    length: int,
    is_complex: bool = False,
    least_overlap: float = 0.0,
) -> Array:
    """The least-squares inverse of `analyse`. Only PyTorch's tensors may have a least overlap."""
    if isinstance(window, NamedWindow) or not (
        framework.is_differentiated(window) or _is_complex(framework, window)
    ):
        return _apply(framework, spectra, window, frames, least_overlap, length, is_complex)

    # The inverse is not linear in its window, so the division is left to the framework.
    xp, dtype = framework.namespace(spectra), framework.dtype(spectra)
    one = xp.ones_like(framework.empty(spectra, (frames.count, 1), dtype))
    constant = framework.pad(one, (frames.count, frames.fft_length // 2 + 1))
    plain = Frames(*frames[:6], threads=frames.threads)
    overlap = synthesise(framework, constant, window * window, plain, length)
    overlap = xp.where(abs(overlap) > float(np.finfo(real_dtype(dtype)).tiny), overlap, 1)
    if least_overlap:
        # This raises on the CPU, and gives NaN on a GPU.
        weights = abs(window.detach())
        overlap = overlap + _apply(
            framework, 0 * constant, weights, plain, least_overlap, length, False
        )
    scale = 1 / (frames.scale * frames.fft_length)
    inverse = Frames(*frames[:6], "zeros", scale, 2 / frames.pair_scale, frames.threads)
    return synthesise(framework, spectra, window, inverse, length, is_complex) / overlap


def window_gradient(framework: Framework, samples: Array, spectra: Array, frames: Frames) -> Array:
    """That of Re <spectra, analyse(samples)>, for each frame and before its real part is taken."""
    size, is_complex = frames.window_length, _is_complex(framework, samples)

    def rows_of(spectra: Array, scale: float, pair_scale: float) -> Array:
        # Frames that are laid end to end are not added.
        apart = Frames(size, size, 0, *frames[3:6], "zeros", scale, pair_scale, frames.threads)
        joined = synthesise(framework, spectra, BOXCAR, apart, frames.count * size, is_complex)
        return framework.reshape(joined, (*joined.shape[:-1], frames.count, size))

    uncut = analyse(framework, samples, BOXCAR, Frames(*frames[:7], threads=frames.threads))
    cut = rows_of(uncut, 1 / frames.fft_length, 2.0)
    return cut.conj() * rows_of(spectra, frames.scale, frames.pair_scale)
