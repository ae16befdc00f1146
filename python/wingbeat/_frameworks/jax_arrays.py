"""JAX's arrays and tracers.

They are immutable, and their stream is XLA's own. So all work runs in a call that XLA makes.
"""

import functools
import json
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt

from wingbeat._errors import InvalidArgument, Overflow
from wingbeat._frameworks import jax_primitive
from wingbeat._frameworks.base import Framework
from wingbeat._frameworks.numpy_arrays import name_of
from wingbeat._frameworks.operation import Array, Operation, Shape, Spec, Work


def _is_traced(x: Array) -> bool:
    return isinstance(x, jax.core.Tracer)


class _EagerRunner:
    """Runs one piece of work after another, and waits for it, with one compile for each shape."""

    def __init__(self) -> None:
        self._work: Work | None = None
        self._error: BaseException | None = None
        _runners[id(self)] = self
        self._call = jax.jit(functools.partial(jax_primitive.call, id(self)), static_argnums=0)

    def __call__(self, *arguments: object) -> None:
        try:
            assert self._work is not None
            self._work(*arguments)
        except BaseException as error:  # XLA would keep only its text.
            self._error = error

    def compute(self, work: Work, inputs: Sequence[Array], result: Spec) -> Array:
        self._work = work
        try:
            # Inside a jit, the call would otherwise be put off, though its inputs are known.
            with jax.ensure_compile_time_eval():
                output = self._call(result, *inputs).block_until_ready()
            if self._error is not None:
                raise self._error
            return output
        except KeyboardInterrupt:
            # XLA may still call this runner, which must not have the next call's work by then.
            _abandoned.append(self)
            _thread.runner = _EagerRunner()
            raise
        finally:
            self._work = self._error = None


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.runner = _EagerRunner()


_runners: weakref.WeakValueDictionary[int, _EagerRunner] = weakref.WeakValueDictionary()
_abandoned: list[_EagerRunner] = []
_thread = _PerThread()


def _find_work(text: str, device: str) -> Work:
    request = json.loads(text)
    return _runners[request] if isinstance(request, int) else jax_primitive.prepare(request, device)


class Jax(Framework):
    def namespace(self, x: Array) -> Any:
        return jnp

    def dtype(self, x: Array) -> str:
        return name_of(x.dtype)

    def astype(self, x: Array, dtype: str) -> Array:
        # Unless 64-bit types are switched on, float64 stands for float32.
        return x.astype(jax.dtypes.canonicalize_dtype(dtype))

    def contiguous(self, x: Array) -> Array:
        return x

    def empty(self, like: Array, shape: Shape, dtype: str) -> Array:
        return jnp.zeros_like(like, jax.dtypes.canonicalize_dtype(dtype), shape)

    def from_numpy(self, like: Array, values: npt.NDArray[Any]) -> Array:
        narrowed = jax.dtypes.canonicalize_dtype(values.dtype)
        if values.dtype.kind in "iu" and not np.array_equal(values.astype(narrowed), values):
            raise Overflow(
                f"the integers overflow JAX's {narrowed}; convert the arrays to floats, or enable "
                "jax_enable_x64"
            )
        # An array that is committed to no device follows those that it meets.
        return jnp.asarray(values)

    def to_numpy(self, x: Array) -> npt.NDArray[Any]:
        self.refuse_tracing(x)
        return np.asarray(x)

    def is_contiguous(self, x: Array) -> bool:
        return True

    def map(
        self, function: Callable[[dict[int, Array]], Array], batches: dict[int, Array]
    ) -> Array:
        return jax.lax.map(function, batches)

    def scaled(self, x: Array, index: tuple[Any, ...], factor: float) -> Array:
        return x * jnp.ones(x.shape[1 - len(index) :], x.dtype).at[index].set(factor)

    def pad(self, x: Array, shape: Shape) -> Array:
        return jnp.pad(x, [(0, wanted - has) for wanted, has in zip(shape, x.shape, strict=True)])

    def device(self, x: Array) -> str:
        self.refuse_tracing(x)
        return super().device(x)

    def on_host(self, x: Array) -> bool:
        return not _is_traced(x) and all(device.platform == "cpu" for device in x.devices())

    def export(self, x: Array, stream: int) -> object:
        self.device(x)
        return x.block_until_ready().__dlpack__()

    def export_output(self, x: Array, stream: int) -> object:
        raise InvalidArgument("a JAX array is immutable, so it cannot be an output; use the result")

    def is_reusable(self, x: Array) -> bool:
        return False

    def is_differentiated(self, x: Array) -> bool:
        return _is_traced(x)

    def is_traced(self, x: Array) -> bool:
        return _is_traced(x)

    def is_plain(self, x: Array) -> bool:
        # `compute` waits for its work.
        return False

    def apply(self, applied: Operation, *inputs: Array) -> Array:
        # What planning refuses is raised here with its class, of which XLA would keep only text.
        if not any(map(_is_traced, inputs)) and len(inputs[0].devices()) == 1:
            specs = [self.spec(x) for x in inputs]
            if not self.needs_no_work(applied, applied.result(*specs), specs):
                applied.prepare(self.device(inputs[0]), *specs)
        return jax_primitive.bind(applied, *inputs)

    def compute(self, work: Work, inputs: Sequence[Array], shape: Shape, dtype: str) -> Array:
        for x in inputs:
            self.refuse_tracing(x)
        return _thread.runner.compute(work, inputs, Spec(tuple(shape), dtype))


JAX = Jax()
jax_primitive.define(JAX, _find_work)
