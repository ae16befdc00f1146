"""What Wingbeat needs of a library of arrays."""

import functools
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy.typing as npt

from wingbeat import _core
from wingbeat._errors import Unsupported
from wingbeat._frameworks.operation import TRAITS, Array, Operation, Shape, Spec, Work

# DLPack's numbers for the memory that the CPU and each kind of GPU work on.
_HOST_TYPES = (1, 3, 11)
_GPU_TYPES = {2: "cuda", 13: "cuda", 10: "hip"}


class Ready(NamedTuple):
    """A transform, with all that follows from the shape and dtype of its input."""

    applied: Operation
    work: _core.Transform
    result: Spec


Finder: TypeAlias = Callable[[Spec, Any], Ready | None]
"""Gives the transform that a key stands for, unless the input is not fit for it as it is."""


@functools.lru_cache(maxsize=1024)
def _remembered(find: Finder, x: Spec, key: Hashable) -> Ready | None:
    return find(x, key)


class Framework(ABC):
    """The operations on one library's arrays. A dtype is given by its NumPy name.

    Arrays also have `shape`, `ndim`, slices and arithmetic, which need no adapter.
    """

    @abstractmethod
    def namespace(self, x: Array) -> Any:
        """The module of the framework's functions."""

    def asarray(self, x: Any) -> Array:
        """What the user passed, as an array that the other methods take."""
        return x

    @abstractmethod
    def dtype(self, x: Array) -> str: ...

    def spec(self, x: Array) -> Spec:
        return Spec(tuple(x.shape), self.dtype(x))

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

    @abstractmethod
    def to_numpy(self, x: Array) -> npt.NDArray[Any]:
        """The values of `x` on the host, which may share its memory."""

    def is_contiguous(self, x: Array) -> bool:
        """Whether `x` is known to be row-major with no gaps."""
        return False

    def permute(self, x: Array, axes: Sequence[int]) -> Array:
        """A view, where the framework has views."""
        return self.namespace(x).permute_dims(x, tuple(axes))

    def reshape(self, x: Array, shape: Shape) -> Array:
        return self.namespace(x).reshape(x, tuple(shape))

    def roll(self, x: Array, shifts: Sequence[int], axes: Sequence[int]) -> Array:
        return self.namespace(x).roll(x, tuple(shifts), axis=tuple(axes))

    def flip(self, x: Array, axis: int) -> Array:
        return self.namespace(x).flip(x, axis=axis)

    def sum(self, x: Array, axes: Sequence[int]) -> Array:
        """The axes are kept, with one element each."""
        return self.namespace(x).sum(x, axis=tuple(axes), keepdims=True) if axes else x

    def map(
        self, function: Callable[[dict[int, Array]], Array], batches: dict[int, Array]
    ) -> Array:
        """The results of `function` for each index of the arrays' first axis, stacked."""
        first = next(iter(batches.values()))
        rows = [{key: x[row] for key, x in batches.items()} for row in range(first.shape[0])]
        return self.namespace(first).stack([function(row) for row in rows])

    def scaled(self, x: Array, index: tuple[Any, ...], factor: float) -> Array:
        """A copy of `x` in which `x[index]` is multiplied by `factor`."""
        x = self.astype(x, self.dtype(x))
        x[index] *= factor
        return x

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
        """The device as the library spells it: cpu, cuda:N or hip:N."""
        kind, index = x.__dlpack_device__()
        if kind in _HOST_TYPES:
            return "cpu"
        if kind in _GPU_TYPES:
            return f"{_GPU_TYPES[kind]}:{index}"
        raise Unsupported(f"the array is on {x.device}; move it to the CPU or a CUDA or ROCm GPU")

    def on_host(self, x: Array) -> bool:
        """Whether `x` is known to be in the CPU's memory."""
        return self.device(x) == "cpu"

    def stream(self, x: Array) -> int:
        """The handle of the stream on which work on `x` belongs; 0 is the default stream."""
        return 0

    @abstractmethod
    def export(self, x: Array, stream: int) -> object:
        """`x` as the extension takes it, with no copy, and ready for work on `stream`."""

    def export_output(self, x: Array, stream: int) -> object:
        """As `export`, for an array of the user's that is about to be written."""
        return self.export(x, stream)

    def is_reusable(self, x: Array) -> bool:
        """Whether `x` is known to be writable and row-major, as a result would be."""
        return self.is_contiguous(x)

    def is_differentiated(self, x: Array) -> bool:
        """Whether the framework may differentiate or batch an operation on `x`."""
        return False

    def is_traced(self, x: Array) -> bool:
        """Whether operations on `x` are being recorded. Its lengths may then be symbols."""
        return False

    def is_recorded(self, x: Array) -> bool:
        """Whether the framework must see each operation on `x`, for either reason."""
        return self.is_traced(x) or self.is_differentiated(x)

    def is_plain(self, x: Array) -> bool:
        """Whether `compute` is as good as `apply` for `x`."""
        return True

    def refuse_tracing(self, x: Array) -> None:
        """For work that bypasses `apply`, which a tracer would miss."""
        if self.is_traced(x):
            raise Unsupported(
                "this call cannot be traced, as transforms without out= and convolutions of floats "
                "can; make it outside jax.jit, or PyTorch's tracer or dispatch mode"
            )

    def apply(self, applied: Operation, *inputs: Array) -> Array:
        """An operation's result, in a way that the framework can differentiate, batch and trace."""
        return self.evaluate(applied, *inputs)

    def apply_quickly(self, x: Array, find: Finder, key: Hashable) -> Array | None:
        """As `apply`, for the transform `find(spec, key)`; or None, where that needs more care.

        Reading a call's arguments takes longer than a short transform, so the answer is remembered.
        """
        if not self.is_plain(x := self.asarray(x)):
            return None
        known = _remembered(find, self.spec(x), key)
        return known and self.compute(known.work, (x,), *known.result)

    def evaluate(self, applied: Operation, *inputs: Array) -> Array:
        """An operation's result, unseen by the framework."""
        specs = [self.spec(x) for x in inputs]
        shape, dtype = result = applied.result(*specs)
        if self.needs_no_work(applied, result, specs):
            return self.pad(self.empty(inputs[0], (0,) * len(shape), dtype), shape)
        if not TRAITS[type(applied)].strided:
            inputs = tuple([self.contiguous(x) for x in inputs])
        return self.compute(applied.prepare(self.device(inputs[0]), *specs), inputs, shape, dtype)

    @staticmethod
    def needs_no_work(applied: Operation, result: Spec, inputs: Sequence[Spec]) -> bool:
        """Whether the result is empty, or is all zeros because an input is."""
        for spec in inputs:
            if 0 in spec.shape and TRAITS[type(applied)].linear:
                return True
        return 0 in result.shape

    def compute(self, work: Work, inputs: Sequence[Array], shape: Shape, dtype: str) -> Array:
        """A new array, which `work` fills. The inputs must not be recorded."""
        stream = self.stream(inputs[0])
        result = self.empty(inputs[0], shape, dtype)
        work(stream, *map(self.export, (result, *inputs), itertools.repeat(stream)))
        return result
