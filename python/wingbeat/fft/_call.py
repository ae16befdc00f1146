"""The one path of every transform: read the arguments, convert, cut or pad, and run."""

from collections.abc import Callable
from typing import Any

from wingbeat import _effort
from wingbeat._arguments import Norm, norm_of
from wingbeat._errors import InvalidArgument, Unsupported
from wingbeat._frameworks import Array, Framework, Shape, framework_of
from wingbeat._plan import Plan
from wingbeat._transform import COMPLEX_OF, REAL_OF, Transform
from wingbeat._workers import threads_for

_ReadAxes = Callable[[Shape, Any, Any, bool], tuple[Shape, tuple[int, ...]]]


class _TooShort(InvalidArgument, RuntimeError):
    """SciPy's error for this is a RuntimeError."""


def promoted(dtype: str) -> str:
    """The dtype in which SciPy computes: its own, or single for a narrower float, or double."""
    if dtype in COMPLEX_OF or dtype in REAL_OF:
        return dtype
    if dtype in ("float128", "complex256"):
        raise Unsupported(f"{dtype} (long double) is not supported; convert it, or use scipy.fft")
    if "complex" in dtype:
        return "complex64"
    return "float32" if "float" in dtype else "float64"


def _resized(shape: Shape, lengths: Shape, axes: tuple[int, ...]) -> Shape:
    resized = list(shape)
    for axis, length in zip(axes, lengths, strict=True):
        resized[axis] = length
    return tuple(resized)


def _fitted(framework: Framework, x: Array, dtype: str, shape: Shape) -> tuple[Array, bool]:
    """`x` as `dtype`, cut or padded to `shape`; and whether that is a copy."""
    kept = tuple(map(min, shape, x.shape))
    if kept != x.shape:
        x = x[tuple(map(slice, kept))]
    converts = framework.dtype(x) != dtype
    if converts:
        x = framework.astype(x, dtype)
    if kept != shape:
        x = framework.pad(x, shape)
    return x, converts or kept != shape


def call(
    kind: str,
    inverse: bool,
    read_axes: _ReadAxes,
    x: Any,
    size: object,
    where: object,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    plan: Plan | None = None,
    orthogonalize: bool = False,
) -> Array:
    """`read_axes` reads `size` and `where`, which are `n` and `axis`, or `s` and `axes`."""
    if plan is not None and not isinstance(plan, Plan):
        raise Unsupported("a precomputed plan must be a wingbeat.Plan")
    framework = framework_of(x)
    x = framework.asarray(x)
    shape = x.shape
    given = framework.dtype(x)
    dtype = promoted(given)
    if kind == "r2c" and dtype in REAL_OF:
        raise TypeError("x must be a real sequence")
    lengths, axes = read_axes(shape, size, where, kind == "c2r")
    threads = threads_for(workers)
    if not axes:
        if kind in ("r2c", "c2r"):
            raise ValueError("at least 1 axis must be transformed")
        return x
    length = lengths[-1]

    if kind == "c2c" and dtype in COMPLEX_OF:
        if plan is None and framework.on_host(x):
            kind = "r2f"
        else:
            dtype = COMPLEX_OF[dtype]
    elif kind == "c2r":
        dtype = COMPLEX_OF.get(dtype, dtype)
        lengths = (*lengths[:-1], length // 2 + 1)
    elif kind == "dct1" and 1 in lengths and 0 not in _resized(shape, lengths, axes):
        raise _TooShort("a DCT of type 1 needs 2 points or more on each axis")
    transform = Transform(
        kind,
        inverse,
        axes,
        norm_of(norm),
        orthogonalize,
        threads,
        _effort.default.effort,
        None,
        length,
    )

    copied = False
    wanted = shape if size is None else _resized(shape, lengths, axes)
    if dtype != given or wanted != shape:
        x, copied = _fitted(framework, x, dtype, wanted)
    if plan is not None:
        return framework.apply(plan._serving(transform, framework, x), x, False)
    return framework.apply(transform, x, copied or bool(overwrite_x))
