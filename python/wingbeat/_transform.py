"""One transform as a linear map: what it gives, how it runs on any array, and its adjoint."""

from typing import Any, NamedTuple

from wingbeat import _core
from wingbeat._frameworks import Array, Framework, Shape

COMPLEX_OF = {"float32": "complex64", "float64": "complex128"}
REAL_OF = {"complex64": "float32", "complex128": "float64"}

# The norm that scales the other direction as this one scales its own.
_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}

# Unless it is orthogonalized, a cosine or sine transform counts these inputs once, and the others
# twice. The keys are the transform that is really computed: an inverse swaps types 2 and 3.
_SINGLE_INPUTS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
_INVERSE_KIND = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}


def _along(axis: int, part: int | slice) -> tuple[Any, ...]:
    """The index of `part` on an axis that is counted from the end."""
    return (..., part, *[slice(None)] * (-1 - axis))


class Transform(NamedTuple):
    """All of a transform but its array. See `LinearMap`."""

    kind: str
    """c2c, r2c, c2r, dct1 to dst4, or r2f: the full spectrum of real data on the host."""
    inverse: bool
    axes: tuple[int, ...]
    """Counted from the end, so that a batch can be put in front."""
    norm: str
    orthogonalize: bool
    threads: int
    effort: str
    plan: _core.Plan | None
    """It serves the layout that it was made for, and gives the device for any other."""
    length: int
    """Of the last of `axes`, before any halving."""

    def result(self, shape: Shape, dtype: str) -> tuple[Shape, str]:
        kind = self.kind
        if kind == "r2c" or kind == "c2r":
            lengths = list(shape)
            lengths[self.axes[-1]] = self.length if kind == "c2r" else self.length // 2 + 1
            return tuple(lengths), (REAL_OF if kind == "c2r" else COMPLEX_OF)[dtype]
        return shape, COMPLEX_OF[dtype] if kind == "r2f" else dtype

    def settings(self) -> tuple[str, bool, tuple[int, ...], str, bool, int, str, _core.Plan | None]:
        """The last arguments of `_core.transform`."""
        return self[:8]

    def run(self, stream: int, output: object, x: object, scratch: bool = False) -> None:
        """Transforms exported arrays, in place if they are one."""
        _core.transform(stream, output, x, scratch, *self.settings())

    def evaluate(self, framework: Framework, x: Array, scratch: bool) -> Array:
        given = framework.dtype(x)
        shape, dtype = self.result(x.shape, given)
        if 0 in shape:
            return framework.empty(x, shape, dtype)
        # Of the transforms that change the dtype, only c2r has a use for its input's memory.
        if scratch and (dtype == given or self.kind == "c2r") and framework.is_reusable(x):
            stream = framework.stream(x)
            source = framework.export_output(x, stream)
            if dtype == given:
                self.run(stream, source, source)
                return x
            result = framework.empty(x, shape, dtype)
            self.run(stream, framework.export(result, stream), source, True)
            return result
        return framework.compute(self.run, (x,), shape, dtype)

    def adjoint(self, framework: Framework, y: Array) -> Array:
        # The other direction, with this one's scale, but for the terms that one side counts twice.
        back = self._replace(inverse=not self.inverse, norm=_OPPOSITE[self.norm], plan=None)
        paired_bins = _along(self.axes[-1], slice(1, (self.length + 1) // 2))
        if self.kind == "r2f":
            return framework.apply(back._replace(kind="c2c"), y, False).real
        if self.kind == "r2c":
            halved = framework.scaled(y, paired_bins, 0.5)
            return framework.apply(back._replace(kind="c2r"), halved, True)
        if self.kind == "c2r":
            spectrum = framework.apply(back._replace(kind="r2c"), y, False)
            return framework.scaled(spectrum, paired_bins, 2.0)
        x = framework.apply(back, back._weigh_single_inputs(framework, y, 2.0), False)
        return self._weigh_single_inputs(framework, x, 0.5)

    def _weigh_single_inputs(self, framework: Framework, x: Array, factor: float) -> Array:
        if self.orthogonalize:
            return x
        kind = _INVERSE_KIND.get(self.kind, self.kind) if self.inverse else self.kind
        for axis in self.axes:
            for end in _SINGLE_INPUTS.get(kind, ()):
                x = framework.scaled(x, _along(axis, end), factor)
        return x
