"""The one path of every transform: read the arguments, convert or cut, and run.

Reading them takes longer than a short transform, so what comes of it is remembered.
"""

import functools
import operator
from typing import Any, NamedTuple, TypeAlias

from wingbeat import _core, _effort
from wingbeat._arguments import (
    Integers,
    Norm,
    integers,
    many_axes,
    norm_of,
    one_axis,
    whole_number,
)
from wingbeat._errors import InvalidArgument, Refused, Unsupported
from wingbeat._frameworks import Array, Framework, Ready, Shape, Spec, framework_of
from wingbeat._plan import Plan
from wingbeat._transform import (
    COMPLEX_OF,
    REAL_OF,
    WIDENED,
    Transform,
    native,
    ready,
    resized,
    spectrum_sizes,
    takes_spectrum,
)
from wingbeat._workers import threads_for

_FOURIER = ("c2c", "r2c", "c2r")

Request: TypeAlias = tuple[Any, ...]
"""A function that gives the `Call` for an input's `Spec`, and then its other arguments."""


class Call(NamedTuple):
    """A transform, and what its input must be cut, padded or converted to."""

    transform: Transform
    input: Spec


def promoted(dtype: str) -> str:
    """The dtype in which SciPy computes: its own, or single for a narrower float, or double."""
    if dtype in COMPLEX_OF or dtype in REAL_OF:
        return dtype
    if dtype in ("float128", "complex256"):
        raise Unsupported(f"{dtype} (long double) is not supported; convert it, or use scipy.fft")
    if "complex" in dtype:
        return "complex64"
    return "float32" if "float" in dtype else "float64"


def call_of(x: Spec, dtype: str, transform: Transform, copies: bool = False) -> Call:
    """For a transform in the precision of `dtype`, whose sizes are those of the whole input.

    Unless it `copies`, a Fourier transform pads and converts its input as it reads it.
    """
    kind, axes, sizes = transform.kind, transform.axes, transform.sizes
    if kind == "c2r" or (kind == "c2c" and copies):
        dtype = COMPLEX_OF.get(dtype, dtype)
    if kind in _FOURIER and not copies:
        if WIDENED.get(x.dtype) == dtype:
            dtype = x.dtype
        # A tracer would keep `min` as an expression, where a comparison settles the case.
        pairs = zip([x.shape[axis] for axis in axes], sizes, strict=True)
        sizes = tuple([has if has < size else size for has, size in pairs])
        # The compiler of PyTorch 2.4 cannot trace `_replace`.
        settings: tuple[Any, ...] = (*transform[:4], sizes, *transform[5:])
        transform = Transform(*settings)
    return Call(transform, Spec(resized(x.shape, axes, sizes), dtype))


def _read_modes(kind: str, lengths: Shape, modes: Shape) -> Shape:
    """One count for each axis."""
    counts = modes * len(lengths) if len(modes) == 1 else modes
    if len(counts) != len(lengths):
        raise InvalidArgument(
            f"modes has {len(modes)} counts for {len(lengths)} axes; give one for each, or just one"
        )
    most = [length // 2 for length in lengths]
    if kind != "c2c":
        most[-1] += 1
    if any(not 1 <= count <= limit for count, limit in zip(counts, most, strict=True)):
        raise InvalidArgument(
            f"modes is {counts}, and lengths of {lengths} can keep from 1 to {tuple(most)}"
        )
    return counts


def _read_as_scipy(
    x: Spec,
    kind: str,
    inverse: bool,
    size: Any,
    where: Any,
    norm: Norm,
    orthogonalize: bool,
    threads: int,
    effort: str,
    modes: Shape | None,
    centered: bool,
    copies: bool,
) -> Call | None:
    """None if no axis is transformed."""
    dtype = promoted(x.dtype)
    if kind == "r2c" and dtype in REAL_OF:
        raise TypeError("x must be a real sequence")
    from_spectrum = takes_spectrum(kind, inverse)
    if modes is not None and from_spectrum and size is None:
        raise InvalidArgument("the modes do not tell how long the result is; give n or s as well")
    read_axes = one_axis if isinstance(where, int) else many_axes
    lengths, axes = read_axes(x.shape, size, where, kind == "c2r")
    if not axes:
        if kind in ("r2c", "c2r"):
            raise ValueError("at least 1 axis must be transformed")
        return None

    counts = () if modes is None else _read_modes(kind, lengths, modes)
    sizes = spectrum_sizes(kind, lengths, counts) if from_spectrum else lengths
    if (centered or (counts and from_spectrum)) and resized(x.shape, axes, sizes) != x.shape:
        raise InvalidArgument(
            f"x has the shape {x.shape}, and must have {resized(x.shape, axes, sizes)}: neither "
            "centered data nor a spectrum of modes can be cut or padded"
        )
    if kind == "dct1" and 1 in lengths and 0 not in resized(x.shape, axes, sizes):
        raise Refused("a DCT of type 1 needs 2 points or more on each axis")
    settings = norm_of(norm), orthogonalize, threads, effort, counts, bool(centered)
    return call_of(x, dtype, Transform(kind, inverse, axes, lengths, sizes, *settings), copies)


def _read(x: Spec, request: Request) -> Call | None:
    call: Call | None = request[0](x, *request[1:])
    return call


_cached_call = functools.lru_cache(maxsize=1024)(_read)


def ready_for(x: Spec, request: Request) -> Ready | None:
    """None unless the array is fit as it is."""
    call = _cached_call(x, request)
    return ready(call.transform, x) if call and call.input == x else None


def _made_fit(framework: Framework, x: Array, wanted: Spec) -> tuple[Array, bool]:
    """`x` converted, and cut or padded; and whether that is a copy."""
    # A trace may run on a larger batch, so an axis that is not cut gets no bound.
    bounds = [n if n < has else None for n, has in zip(wanted.shape, x.shape, strict=True)]
    if any(bound is not None for bound in bounds):
        x = x[tuple([slice(bound) for bound in bounds])]
    pads = x.shape != wanted.shape
    converts = framework.dtype(x) != wanted.dtype
    if converts:
        x = framework.astype(x, wanted.dtype)
    if pads:
        x = framework.pad(x, wanted.shape)
    return x, converts or pads


def _over_input(framework: Framework, transform: Transform, x: Array) -> Array:
    """The transform of an array that it may destroy."""
    given = framework.spec(x)
    result = transform.result(given)
    in_place = result == given and not transform.modes
    # Of the others, only c2r has a use for its input's memory.
    if not (in_place or transform.kind == "c2r") or 0 in given.shape:
        return framework.apply(transform, x)
    stream = framework.stream(x)
    source = framework.export_output(x, stream)
    output = x if in_place else framework.empty(x, *result)
    _core.run_over_input(native(transform, given), stream, framework.export(output, stream), source)
    return output


def run(x: Any, request: Request, overwrite_x: bool = False, plan: Plan | None = None) -> Array:
    """Transforms any array."""
    framework = framework_of(x)
    if plan is None:
        if (
            not overwrite_x
            and (result := framework.apply_quickly(x, ready_for, request)) is not None
        ):
            return result
    elif not isinstance(plan, Plan):
        raise Unsupported("a precomputed plan must be a wingbeat.Plan")
    x = framework.asarray(x)
    given = framework.spec(x)
    # A tracer's lengths are symbols, which cannot be a key.
    call = (_read if framework.is_traced(x) else _cached_call)(given, request)
    if call is None:
        return x
    copied = False
    # The compiler of PyTorch 2.11 would fix every length to compare two named tuples.
    if call.input.dtype != given.dtype or call.input.shape != given.shape:
        x, copied = _made_fit(framework, x, call.input)
    if plan is not None:
        return plan._serve(call.transform, framework, x)
    if (copied or overwrite_x) and framework.is_plain(x) and framework.is_reusable(x):
        return _over_input(framework, call.transform, x)
    return framework.apply(call.transform, x)


def request_of(
    kind: str,
    inverse: bool,
    size: int | Shape | None,
    where: int | Shape | None,
    norm: Norm,
    workers: int | None = None,
    modes: Integers | None = None,
    centered: bool = False,
    orthogonalize: bool = False,
    copies: bool = False,
) -> Request:
    """By SciPy's rules: for one axis if `where` is a number, and else for many."""
    counts = None if modes is None else integers(modes, "modes")
    threads, effort = threads_for(workers), _effort.default.effort
    return (
        _read_as_scipy,
        kind,
        inverse,
        size,
        where,
        norm,
        orthogonalize,
        threads,
        effort,
        counts,
        centered,
        copies,
    )


def along_axis(
    kind: str,
    inverse: bool,
    x: Any,
    n: Any,
    axis: Any,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    plan: Plan | None = None,
    modes: Integers | None = None,
    centered: bool = False,
    orthogonalize: bool = False,
) -> Array:
    n, axis = None if n is None else whole_number(n), operator.index(axis)
    request = request_of(
        kind, inverse, n, axis, norm, workers, modes, centered, orthogonalize, plan is not None
    )
    return run(x, request, overwrite_x, plan)


def over_axes(
    kind: str,
    inverse: bool,
    x: Any,
    s: Any,
    axes: Any,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    plan: Plan | None = None,
    modes: Integers | None = None,
    centered: bool = False,
    orthogonalize: bool = False,
) -> Array:
    axes = None if axes is None else integers(axes, "axes")
    s = None if s is None else integers(s, "shape")
    request = request_of(
        kind, inverse, s, axes, norm, workers, modes, centered, orthogonalize, plan is not None
    )
    return run(x, request, overwrite_x, plan)
