"""One transform as an operation: what it gives, how it runs on any array, and its adjoint."""

import functools
import math
from typing import Any, NamedTuple

from wingbeat import _core
from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import Array, Framework, Ready, Shape, Spec, operation

COMPLEX_OF = {"float32": "complex64", "float64": "complex128"}
REAL_OF = {"complex64": "float32", "complex128": "float64"}
WIDENED = {"float16": "float32", "bfloat16": "float32", "complex32": "complex64"}
"""The types of 16 bits that a Fourier transform reads as they are, and what it computes in."""

# The norm that scales the other direction as this one scales its own.
_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}
_ADJOINT_KIND = {"r2c": "c2r", "c2r": "r2c"}

# Unless it is orthogonalized, a cosine or sine transform counts these inputs once, and the others
# twice. The keys are the transform that is really computed: an inverse swaps types 2 and 3.
_SINGLE_INPUTS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
_INVERSE_KIND = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


def _along(axis: int, part: int | slice) -> tuple[Any, ...]:
    """The index of `part` on an axis that is counted from the end."""
    return (..., part) + (slice(None),) * (-1 - axis)


def resized(shape: Shape, axes: tuple[int, ...], sizes: Shape) -> Shape:
    """`shape`, with these sizes on these axes."""
    changed = list(shape)
    for axis, size in zip(axes, sizes, strict=True):
        changed[axis] = size
    return tuple(changed)


def spectrum_sizes(kind: str, lengths: Shape, modes: Shape) -> Shape:
    """What the spectrum holds of each transformed axis."""
    sizes = [2 * count for count in modes] if modes else list(lengths)
    if kind == "r2c" or kind == "c2r":
        sizes[-1] = modes[-1] if modes else lengths[-1] // 2 + 1
    return tuple(sizes)


def takes_spectrum(kind: str, inverse: bool) -> bool:
    return kind == "c2r" or (kind == "c2c" and inverse)


@operation("transform", inputs=1, linear=True, batched=1, strided=True)
class Transform(NamedTuple):
    """All of a transform but its array. Each tuple has a number for each of `axes`."""

    kind: str
    """c2c, r2c, c2r, or dct1 to dst4. A c2c also takes real data."""
    inverse: bool
    axes: tuple[int, ...]
    """Counted from the end, so that a batch can be put in front."""
    lengths: tuple[int, ...]
    """Of the transform, before any halving."""
    sizes: tuple[int, ...]
    """Of the input. A Fourier transform takes what it lacks for zeros."""
    norm: str
    orthogonalize: bool
    threads: int
    effort: str
    modes: tuple[int, ...] = ()
    centered: bool = False
    narrowed: str | None = None
    """The type of 16 bits in which a c2r stores its result."""
    adjoint: bool = False
    """The library's `Problem::adjoint`."""

    def _sides(self) -> tuple[Shape, Shape]:
        """The sizes of the input, with any zeros, and of the output."""
        spectrum = spectrum_sizes(self.kind, self.lengths, self.modes)
        if takes_spectrum(self.kind, self.inverse):
            return spectrum, self.lengths
        return self.lengths, spectrum

    def result(self, x: Spec) -> Spec:
        # A trace holds the cuts and the padding of the lengths that it saw, and may meet others.
        given = tuple([x.shape[axis] for axis in self.axes])
        if given != self.sizes:
            raise InvalidArgument(
                f"the transform was traced for lengths {self.sizes}, and is given {given}; "
                "trace it again"
            )
        dtype = WIDENED.get(x.dtype, x.dtype)
        if self.kind == "c2r":
            dtype = self.narrowed or REAL_OF[dtype]
        elif self.kind == "c2c" or self.kind == "r2c":
            dtype = COMPLEX_OF.get(dtype, dtype)
        return Spec(resized(x.shape, self.axes, self._sides()[1]), dtype)

    def prepare(self, device: str, x: Spec) -> _core.Transform:
        return native(self, x)

    def gradient(self, framework: Framework, which: int, y: Array, x: Spec) -> Array:
        # The other direction, with this one's scale, but for the terms that one side counts twice.
        if self.kind in ("c2c", "r2c", "c2r"):
            result = self._go_back(framework, y, x)
        else:
            y = self._back(x.dtype)._weigh_single_inputs(framework, y, 2.0)
            result = self._weigh_single_inputs(framework, self._go_back(framework, y, x), 0.5)
        return result if result.shape == x.shape else result[tuple(map(slice, x.shape))]

    def _back(self, dtype: str) -> "Transform":
        """The other direction, with this one's scale, to an input of `dtype` with all its zeros."""
        return self._replace(
            kind=_ADJOINT_KIND.get(self.kind, self.kind),
            inverse=not self.inverse,
            sizes=self._sides()[1],
            norm=_OPPOSITE[self.norm],
            narrowed=dtype if self.kind == "r2c" and dtype in WIDENED else None,
            adjoint=self.kind in _ADJOINT_KIND and not self.adjoint,
        )

    def _go_back(self, framework: Framework, y: Array, x: Spec) -> Array:
        result = framework.apply_quickly(y, _ready_to_go_back, (self, x.dtype))
        return framework.apply(self._back(x.dtype), y) if result is None else result

    def _weigh_single_inputs(self, framework: Framework, x: Array, factor: float) -> Array:
        if self.orthogonalize:
            return x
        kind = _INVERSE_KIND.get(self.kind, self.kind) if self.inverse else self.kind
        for axis in self.axes:
            for end in _SINGLE_INPUTS.get(kind, ()):
                x = framework.scaled(x, _along(axis, end), factor)
        return x


@functools.lru_cache(maxsize=1024)
def native(transform: Transform, x: Spec) -> _core.Transform:
    """The extension's form of a transform of `x`. It holds no plan, and serves every device."""
    padded_from = () if transform.sizes == transform._sides()[0] else transform.sizes
    shape = resized(x.shape, transform.axes, transform.lengths)
    if math.prod(max(length, 1) for length in shape) >= 1 << 62:
        raise InvalidArgument(f"the number of elements overflows; no array has the shape {shape}")
    return _core.Transform(transform, shape, padded_from, x, transform.result(x))


def ready(transform: Transform, x: Spec) -> Ready | None:
    """None where there is nothing to transform."""
    return None if 0 in x.shape else Ready(transform, native(transform, x), transform.result(x))


def _ready_to_go_back(y: Spec, forward: tuple[Transform, str]) -> Ready | None:
    return ready(forward[0]._back(forward[1]), y)
