"""The inputs and outputs of giant transforms, and how the library reaches each."""

import math
import operator
import os
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from wingbeat._arguments import Integers, integers
from wingbeat._errors import InvalidArgument, IoError
from wingbeat._frameworks import Shape, refuse_masked
from wingbeat._library import Path, encoded
from wingbeat.giant._maps import Mapping, Values, mapping_of


@dataclass(frozen=True)
class RawFile:
    """A file of bare, row-major elements.

    An input needs its `dtype`, and without a `shape` is one line. Its elements start `offset`
    bytes into the file, and go to the end. An output needs only its `path`.
    """

    path: Path
    dtype: npt.DTypeLike | None = None
    shape: Integers | None = None
    offset: int = 0


Source: TypeAlias = Path | RawFile | npt.ArrayLike
Target: TypeAlias = Path | RawFile | Values


class Endpoint(NamedTuple):
    """The library's `GiantArray`: an array, a raw file, or else a .npy file."""

    array: Values | None = None
    path: bytes = b""
    raw_dtype: str | None = None
    offset: int = 0


class Input:
    """Any input, as an array that is not read until it must be. A file's is a map."""

    def __init__(self, source: Source) -> None:
        self.file: Endpoint | None = None
        if isinstance(source, RawFile):
            self.array = _open_raw(source)
            self.file = Endpoint(None, encoded(source.path), self.array.dtype.name, source.offset)
        elif isinstance(source, str | bytes | os.PathLike):
            self.array = _open_npy(source)
            self.file = Endpoint(None, encoded(source))
        else:
            array = np.asanyarray(source)
            refuse_masked(source if isinstance(source, list | tuple) else array)
            self.array = np.asarray(array)
        if self.array.ndim == 0:
            raise InvalidArgument("the input has no axes; give an array, or the path of a file")
        self.mapping = mapping_of(self.array)

    def endpoint(self, dtype: np.dtype[Any]) -> Endpoint | None:
        """Where the library finds it in `dtype`; None if it must first be copied."""
        if self.array.dtype != dtype or not self.array.flags.c_contiguous:
            return None
        if self.file is not None:
            return self.file
        if self.mapping is None:
            return Endpoint(self.array) if self.array.flags.aligned else None
        if self.mapping.path is None or not self.mapping.shared:
            return None
        offset = self.mapping.offset_of(self.array)
        if offset + self.array.nbytes != os.path.getsize(self.mapping.path):
            return None
        return Endpoint(None, encoded(self.mapping.path), dtype.name, offset)


class Output:
    """A file to make, or an array to fill."""

    def __init__(self, target: Target, shape: Shape, dtype: np.dtype[Any]) -> None:
        self.shape, self.dtype = shape, dtype
        self.array: Values | None = None
        self.mapping: Mapping | None = None
        self.endpoint: Endpoint | None = None
        """None if the result must first go to a file of its own."""
        self.path: str | None = None
        if isinstance(target, np.ndarray):
            refuse_masked(target)
            self._check(target.shape, target.dtype)
            if not target.flags.writeable:
                raise InvalidArgument("out is read-only; open its file with mode 'r+' or 'w+'")
            self.array, self.mapping = target, mapping_of(target)
            if self.mapping is not None:
                self.path = self.mapping.path
            elif target.flags.c_contiguous and target.flags.aligned:
                self.endpoint = Endpoint(target)
            return
        if isinstance(target, RawFile):
            given = dtype if target.dtype is None else np.dtype(target.dtype)
            self._check(shape if target.shape is None else integers(target.shape, "shape"), given)
            self.endpoint = Endpoint(None, encoded(target.path), dtype.name, target.offset)
        elif isinstance(target, str | bytes | os.PathLike):
            self.endpoint = Endpoint(None, encoded(target))
        else:
            raise TypeError(f"out is a {type(target)}; give a NumPy array, a path or a RawFile")
        self.path = os.path.realpath(os.fsdecode(self.endpoint.path))

    def _check(self, shape: Shape, dtype: np.dtype[Any]) -> None:
        if (shape, dtype) != (self.shape, self.dtype):
            raise InvalidArgument(
                f"out is {shape} of {dtype}, and the result is {self.shape} of {self.dtype}"
            )

    def overlaps(self, source: Input) -> bool:
        if self.array is not None and np.may_share_memory(self.array, source.array):
            return True
        if source.mapping is None or source.mapping.path is None or self.path is None:
            return False
        return os.path.exists(self.path) and os.path.samefile(self.path, source.mapping.path)

    def result(self) -> Values:
        if self.array is not None:
            return self.array
        assert self.endpoint is not None and self.path is not None
        if self.endpoint.raw_dtype is None:
            return _open_npy(self.path)
        return _open_raw(RawFile(self.path, self.dtype, self.shape))


def _open_npy(path: Path) -> Values:
    name = os.fsdecode(encoded(path))
    try:
        array: Values = np.lib.format.open_memmap(name, "r")  # type: ignore[no-untyped-call,unused-ignore]
    except ValueError as error:
        raise IoError(
            f"cannot read {name!r} as a .npy file: {error}; for bare elements, give a RawFile"
        ) from None
    return array


def _open_raw(file: RawFile) -> Values:
    name = os.fsdecode(encoded(file.path))
    if file.dtype is None:
        raise InvalidArgument(f"{name!r} is a raw input, and so needs a dtype")
    dtype = np.dtype(file.dtype)
    if dtype.kind not in "biufc":
        raise TypeError(f"{name!r} is said to hold {dtype}; give a type of numbers")
    held = os.path.getsize(name) - operator.index(file.offset)
    if file.offset < 0 or held < 0:
        raise InvalidArgument(f"the offset {file.offset} is not within {name!r}")
    shape = (held // dtype.itemsize,) if file.shape is None else integers(file.shape, "shape")
    if math.prod(shape) * dtype.itemsize != held:
        raise InvalidArgument(
            f"{name!r} has {held} bytes of elements, and {shape} of {dtype} takes "
            f"{math.prod(shape) * dtype.itemsize}"
        )
    return np.memmap(name, dtype, "r", file.offset, shape) if held else np.empty(shape, dtype)
