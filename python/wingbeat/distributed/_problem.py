"""What a distributed plan computes, from the arguments of all its ranks."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wingbeat._arguments import axes_of, integers, norm_of
from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import Shape
from wingbeat.distributed._boxes import Box, checked, implied_shape
from wingbeat.distributed._options import Options, index_of

_REAL_KINDS = (
    *(f"{family}{n}" for family in ("dct", "dst") for n in range(1, 5)),
    "r2hc",
    "hc2r",
    "hartley",
)
_PRECISIONS = {"float32": 32, "complex64": 32, "float64": 64, "complex128": 64}


class Request(NamedTuple):
    """The arguments on which the ranks must agree."""

    kind: str
    precision: int
    dimensions: int
    shape: Shape | None
    axes: tuple[int, ...]
    norm: str
    batch: int | None

    @property
    def halved(self) -> int | None:
        return self.axes[-1] if self.kind == "r2c" else None

    def dtypes(self) -> tuple[str, str]:
        """Of the input and of the output."""
        real, complex_ = f"float{self.precision}", f"complex{2 * self.precision}"
        return {"c2c": (complex_, complex_), "r2c": (real, complex_)}.get(self.kind, (real, real))

    def spelling(self, shape: Shape, backward: bool) -> str:
        kind = "c2r" if backward and self.kind == "r2c" else self.kind
        fields = (
            f"{kind}:f{self.precision}:{'x'.join(map(str, shape))}",
            f"b{1 if self.batch is None else self.batch}:axes={','.join(map(str, self.axes))}",
            f"{'inverse' if backward else 'forward'}:norm={self.norm}",
        )
        return ":".join(fields)


class Share(NamedTuple):
    """The arguments of one rank."""

    request: Request
    in_box: Box
    out_box: Box


def share_of(in_box: Any, out_box: Any, kind: Any, dtype: Any, options: Options) -> Share:
    boxes = checked("in_box", in_box), checked("out_box", out_box)
    dimensions = len(boxes[0])
    given, listed = options.get("shape"), options.get("axes")
    shape = None if given is None else integers(given, "shape")
    if len(boxes[1]) != dimensions or (shape is not None and len(shape) != dimensions):
        raise InvalidArgument(f"in_box has {dimensions} axes; give out_box and any shape as many")
    if not 1 <= dimensions <= 3:
        raise InvalidArgument(f"the boxes have {dimensions} axes; a distributed grid has 1 to 3")
    if shape is not None and min(shape) < 1:
        raise InvalidArgument(f"the shape is {shape}; use lengths of 1 or more")
    axes = axes_of(range(dimensions) if listed is None else listed, dimensions)
    if not axes:
        raise InvalidArgument("axes is empty; name at least one")

    name = np.dtype(dtype).name
    if name not in _PRECISIONS:
        raise TypeError(f"dtype is {name}; use one of {', '.join(_PRECISIONS)}")
    batch = options.get("batch")
    request = Request(
        _spelled(kind),
        _PRECISIONS[name],
        dimensions,
        shape,
        tuple(axis % dimensions for axis in axes),
        norm_of(options.get("norm")),
        None if batch is None else operator.index(batch),
    )
    return Share(request, *boxes)


def global_shapes(shares: Sequence[Share]) -> tuple[Shape, Shape]:
    """Of the input and of the output. Every rank has the same shares, and so the same errors."""
    first = shares[0].request
    for rank, share in enumerate(shares):
        for name, own, usual in zip(Request._fields, share.request, first, strict=True):
            if own != usual:
                raise InvalidArgument(
                    f"on rank {rank}: the {name} is {own}, but on rank 0 it is {usual}; "
                    "give all ranks the same"
                )
    inputs, outputs = [s.in_box for s in shares], [s.out_box for s in shares]
    shape = first.shape or implied_shape(inputs, outputs, first.halved)
    return shape, tuple(n // 2 + 1 if axis == first.halved else n for axis, n in enumerate(shape))


def _spelled(kind: Any) -> str:
    if isinstance(kind, str):
        index_of("kind", kind, ("c2c", "r2c", *_REAL_KINDS))
        return str(kind)
    return ",".join(_REAL_KINDS[index_of("an axis's kind", each, _REAL_KINDS)] for each in kind)
