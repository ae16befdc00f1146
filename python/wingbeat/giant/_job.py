"""Runs a giant transform: any copies in, the library's trips, and any copy out."""

import contextlib
import functools
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wingbeat import _core
from wingbeat._arguments import Integers, Norm, axes_of, norm_of
from wingbeat._errors import InvalidArgument, Unsupported
from wingbeat._library import encoded
from wingbeat.giant._copies import NAMES, copy_in, copy_out, folder_for, remove, reserve_output
from wingbeat.giant._maps import Values
from wingbeat.giant._options import Options, Progress, settings_of
from wingbeat.giant._stores import Endpoint, Input, Output, Source, Target

# The transform's share of the progress, where a copy has 1.
_TRANSFORM_WEIGHT = 4


def transform(
    kind: str,
    direction: str,
    x: Source,
    out: Target,
    axes: Integers | None,
    n: int | None,
    norm: Norm,
    options: Options,
) -> Values:
    def describe() -> tuple[str, Input, np.dtype[Any], Output]:
        """The problem's spelling, its input, the real type of its precision, and its output."""
        source = Input(x)
        real = _precision_of(source)
        if kind == "r2c" and source.array.dtype.kind == "c":
            raise TypeError(
                f"the input holds {source.array.dtype}; use fft or fftn for complex data"
            )
        shape, result = list(source.array.shape), list(source.array.shape)
        listed = axes_of(range(len(shape)) if axes is None else axes, len(shape))
        if not listed:
            raise InvalidArgument("axes is empty; name at least one")
        last = listed[-1]
        if kind == "r2c":
            result[last] = shape[last] // 2 + 1
        elif kind == "c2r":
            shape[last] = result[last] = _real_length(shape[last], n)
        fields = (
            f"{kind}:f{8 * real.itemsize}:{'x'.join(map(str, shape))}",
            f"axes={','.join(map(str, listed))}:{direction}:norm={norm_of(norm)}",
        )
        output = Output(out, tuple(result), real if kind == "c2r" else _complex(real))
        return ":".join(fields), source, real, output

    if (comm := options.get("comm")) is not None:
        from wingbeat.giant._ranks import transform_on_ranks

        return transform_on_ranks(comm, describe, options)
    problem, source, real, output = describe()
    return _run(functools.partial(_core.giant_transform, problem), [source], real, output, options)


def convolution(first: Source, second: Source, out: Target, options: Options) -> Values:
    if options.get("comm") is not None:
        raise Unsupported("a giant convolution runs in one process; leave out comm")
    sources = [Input(first), Input(second)]
    real = _precision_of(*sources)
    one, two = (source.array for source in sources)
    if one.ndim != two.ndim or one.size == 0 or two.size == 0:
        raise InvalidArgument(
            f"cannot convolve {one.shape} with {two.shape}; give arrays of one rank, not empty"
        )
    shape = tuple(n + m - 1 for n, m in zip(one.shape, two.shape, strict=True))
    output = Output(out, shape, _complex(real) if "c" in (one.dtype.kind, two.dtype.kind) else real)
    work = functools.partial(_core.giant_convolve, one.shape, two.shape)
    return _run(work, sources, real, output, options)


def _complex(real: np.dtype[Any]) -> np.dtype[Any]:
    return np.result_type(real, np.complex64)


def _precision_of(*sources: Input) -> np.dtype[Any]:
    """The narrower of float32 and float64 that holds them all."""
    dtypes = [source.array.dtype for source in sources]
    for dtype in dtypes:
        if dtype.kind not in "biufc":
            raise TypeError(f"the input holds {dtype}, which are not numbers")
    real = np.finfo(np.result_type(np.float32, *dtypes)).dtype
    if real.itemsize > 8:
        raise Unsupported(f"Wingbeat has no {real}; convert the data to double")
    return real


def _real_length(bins: int, n: int | None) -> int:
    length = 2 * (bins - 1) if n is None else operator.index(n)
    if length // 2 + 1 != bins:
        raise InvalidArgument(f"n is {n}, and {bins} bins are of {2 * bins - 2} or {2 * bins - 1}")
    return length


class _Meter:
    """Joins the progress of the steps into one."""

    def __init__(self, callback: Callable[[Progress], object] | None, copies: int) -> None:
        self._callback = callback
        self._whole = copies + _TRANSFORM_WEIGHT
        self._begun = 0
        self._resumed = 0.0

    def step(self, weight: int) -> Callable[..., None]:
        before, self._begun = self._begun, self._begun + weight

        def report(done: float, resumed: float = 0) -> None:
            self._resumed = max(self._resumed, weight * resumed / self._whole)
            if self._callback is not None:
                self._callback(Progress((before + weight * done) / self._whole, self._resumed))

        return report


def _run(
    work: Callable[..., None],
    sources: Sequence[Input],
    real: np.dtype[Any],
    output: Output,
    options: Options,
) -> Values:
    """`work` takes the endpoints, the settings and a function to report to."""
    settings = settings_of(options)
    if any(map(output.overlaps, sources)):
        raise InvalidArgument("the output is also an input, which is never written; give another")
    dtypes = [_complex(real) if each.array.dtype.kind == "c" else real for each in sources]
    endpoints = [each.endpoint(dtype) for each, dtype in zip(sources, dtypes, strict=True)]
    copies = sum(endpoint is None for endpoint in (*endpoints, output.endpoint))
    meter = _Meter(options.get("progress"), copies)

    with contextlib.ExitStack() as stack:
        folder = (
            stack.enter_context(folder_for(output, settings.scratch_directory)) if copies else ""
        )
        *paths, result = (os.path.join(folder, name) for name in NAMES)
        for i, source in enumerate(sources):
            if endpoints[i] is None:
                copy_in(source, dtypes[i], paths[i], settings.host_memory, meter.step(1))
                endpoints[i] = Endpoint(None, encoded(paths[i]), dtypes[i].name)
        target = output.endpoint or Endpoint(None, encoded(result), output.dtype.name)
        report = meter.step(_TRANSFORM_WEIGHT)
        unreserved = output.mapping

        def report_trips(done: float, resumed: float) -> None:
            nonlocal unreserved
            # The first call comes before the first tile.
            if unreserved is not None and output.array is not None:
                reserve_output(output.array, unreserved, folder)
            unreserved = None
            report(done, resumed)

        work(*endpoints, target, settings, report_trips)
        if output.endpoint is None and output.array is not None:
            remove(folder, NAMES[:-1])
            copy_out(result, output.array, output.mapping, settings.host_memory, meter.step(1))
    if output.path is not None:
        _core.giant_discard_work(encoded(output.path))
    return output.result()
