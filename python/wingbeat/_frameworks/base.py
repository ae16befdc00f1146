"""What Wingbeat needs of a library of arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy.typing as npt

from wingbeat._errors import Unsupported

Array: TypeAlias = Any
"""An array of any framework. They share no type, and none but NumPy need be installed."""
Shape: TypeAlias = tuple[int, ...]

# DLPack's numbers for the memory that the CPU and a CUDA GPU work on.
_HOST_TYPES = (1, 3)
_CUDA_TYPES = (2, 13)


class Framework(ABC):
    """The operations on one library's arrays. A dtype is given by its NumPy name.

    Arrays also have `shape`, `ndim`, slices and arithmetic, which need no adapter.
    """

    mutable = True
    """Whether the user's arrays may be written to."""

    def asarray(self, x: Any) -> Array:
        """What the user passed, as an array that the other methods take."""
        return x

    @abstractmethod
    def dtype(self, x: Array) -> str: ...

    @abstractmethod
    def astype(self, x: Array, dtype: str) -> Array:
        """A new, row-major array."""

    @abstractmethod
    def contiguous(self, x: Array) -> Array:
        """`x` if it is row-major with no gaps, or else such a copy."""

    @abstractmethod
    def empty(self, like: Array, shape: Shape, dtype: str) -> Array:
        """A new, row-major array on the device of `like`, from the framework's allocator."""

    @abstractmethod
    def from_numpy(self, like: Array, values: npt.NDArray[Any]) -> Array:
        """`values`, on the device of `like`."""

    def pad(self, x: Array, shape: Shape) -> Array:
        """A new array of `shape`, with `x` in its first corner and zeros elsewhere."""
        padded = self.empty(x, shape, self.dtype(x))
        corner = tuple(slice(length) for length in x.shape)
        for axis, length in enumerate(x.shape):
            if length < shape[axis]:
                padded[(*corner[:axis], slice(length, None), ...)] = 0
        padded[corner] = x
        return padded

    def device(self, x: Array) -> str:
        """The device as the library spells it: cpu, or cuda:N."""
        kind, index = x.__dlpack_device__()
        if kind in _HOST_TYPES:
            return "cpu"
        if kind in _CUDA_TYPES:
            return f"cuda:{index}"
        raise Unsupported(f"the array is on {x.device}; move it to the CPU or a CUDA GPU")

    def stream(self, x: Array) -> int:
        """The handle of the CUDA stream on which work on `x` belongs; 0 is the default stream."""
        return 0

    @abstractmethod
    def export(self, x: Array, stream: int) -> object:
        """`x` as the extension takes it, with no copy, and ready for work on `stream`."""

    def compute(
        self, work: Callable[..., object], inputs: Sequence[Array], shape: Shape, dtype: str
    ) -> Array:
        """A new array, which `work(stream, output, *inputs)` fills. It gets them exported."""
        stream = self.stream(inputs[0])
        result = self.empty(inputs[0], shape, dtype)
        work(stream, self.export(result, stream), *[self.export(x, stream) for x in inputs])
        return result
