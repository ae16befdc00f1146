"""NumPy's arrays, and whatever NumPy can convert."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from wingbeat._frameworks.base import Array, Framework, Shape


@functools.lru_cache(maxsize=64)
def name_of(dtype: np.dtype[Any]) -> str:
    """`dtype.name`, which takes NumPy longer than a short transform takes."""
    return dtype.name


class NumPy(Framework):
    def namespace(self, x: Array) -> Any:
        return np

    def asarray(self, x: Any) -> Array:
        array = np.asarray(x)
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))

    def dtype(self, x: Array) -> str:
        return name_of(x.dtype)

    def astype(self, x: Array, dtype: str) -> Array:
        return x.astype(dtype, order="C")

    def contiguous(self, x: Array) -> Array:
        return np.asarray(x, order="C")

    def empty(self, like: Array, shape: Shape, dtype: str) -> Array:
        return np.empty(shape, dtype)

    def from_numpy(self, like: Array, values: npt.NDArray[Any]) -> Array:
        return values

    def to_numpy(self, x: Array) -> npt.NDArray[Any]:
        return np.asarray(x)

    def is_contiguous(self, x: Array) -> bool:
        return bool(x.flags.c_contiguous)

    def permute(self, x: Array, axes: Sequence[int]) -> Array:
        return x.transpose(tuple(axes))

    def device(self, x: Array) -> str:
        return "cpu"

    def export(self, x: Array, stream: int) -> object:
        # The buffer protocol is quicker than DLPack, and also describes odd strides.
        return x

    def is_reusable(self, x: Array) -> bool:
        return bool(x.flags.carray)

    def compute(
        self, work: Callable[..., object], inputs: Sequence[Array], shape: Shape, dtype: str
    ) -> Array:
        result = np.empty(shape, dtype)
        work(0, result, *inputs)
        return result


NUMPY = NumPy()
