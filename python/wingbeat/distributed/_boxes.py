"""Boxes as tuples of slices, and the grid that the ranks' boxes imply."""

import operator
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import Shape
from wingbeat.distributed._imports import native

Box: TypeAlias = tuple[slice, ...]


class Bounds(NamedTuple):
    """The library's `Box`."""

    begin: Shape
    end: Shape

    @property
    def shape(self) -> Shape:
        return tuple(map(operator.sub, self.end, self.begin))


def brick_grid(shape: Sequence[int], ranks: int) -> tuple[int, ...]:
    """The parts along each axis that give `ranks` boxes the least surface."""
    return tuple(native.brick_grid(list(map(operator.index, shape)), ranks))


def grid_box(shape: Sequence[int], grid: Sequence[int], rank: int) -> Box:
    """The box of `rank`, when each axis is cut into `grid[axis]` parts as evenly as can be.

    Ranks fill the grid in row-major order, and those past its end hold nothing.
    """
    lengths, parts = (list(map(operator.index, each)) for each in (shape, grid))
    return tuple(map(slice, *native.grid_box(lengths, parts, rank)))


def checked(name: str, box: object) -> Box:
    """The box with plain integers, which can be sent to the other ranks."""
    slices = (box,) if isinstance(box, slice) else box
    if not isinstance(slices, tuple | list) or not all(isinstance(s, slice) for s in slices):
        raise TypeError(f"{name} is {box!r}; give a tuple with a slice for each axis")
    if any(s.step not in (None, 1) for s in slices):
        raise InvalidArgument(f"{name} is {box!r}; a box has no gaps, so give no step")
    return tuple(
        slice(*(None if end is None else operator.index(end) for end in (s.start, s.stop)))
        for s in slices
    )


def bounds_of(box: Box, shape: Shape) -> Bounds:
    """As NumPy would index an array of `shape`."""
    ranges = [range(*s.indices(n)) for s, n in zip(box, shape, strict=True)]
    return Bounds(tuple(r.start for r in ranges), tuple(r.start + len(r) for r in ranges))


def implied_shape(inputs: Sequence[Box], outputs: Sequence[Box], halved: int | None) -> Shape:
    """The input's. Where its boxes leave an axis open, the output's may show its length."""
    shape = []
    for axis in range(len(inputs[0])):
        length = _reach(inputs, axis)
        if length is None and axis != halved:
            length = _reach(outputs, axis)
        if length is None:
            raise InvalidArgument(
                f"the boxes do not show the length of axis {axis}; give their slices both ends, "
                "or give shape"
            )
        shape.append(length)
    return tuple(shape)


def _is_open(part: slice) -> bool:
    return part.stop is None or min(part.start or 0, part.stop) < 0


def _reach(boxes: Sequence[Box], axis: int) -> int | None:
    parts = [box[axis] for box in boxes if all(_is_open(s) or s.stop > (s.start or 0) for s in box)]
    if any(map(_is_open, parts)):
        return None
    return max((int(part.stop) for part in parts), default=0)
