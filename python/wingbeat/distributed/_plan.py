"""A distributed transform and its inverse."""

import threading
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from wingbeat._errors import InvalidArgument, Unsupported
from wingbeat._frameworks import NUMPY, Array, Framework, Shape, Spec, framework_of
from wingbeat.distributed._boxes import Box, bounds_of
from wingbeat.distributed._communicator import Communicator, Vote
from wingbeat.distributed._imports import MPI, native
from wingbeat.distributed._options import Options, settings_of
from wingbeat.distributed._problem import global_shapes, share_of

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Plan:
    """A transform of a 1D, 2D or 3D grid, from the boxes that ranks hold to those that they want.

    Making a plan, `forward` and `backward` are collective. A bad argument on any rank
    raises the same error on every rank, and leaves the plan usable.

    Args:
        comm: An mpi4py communicator, which the plan does not keep.
        in_box: This rank's part of the global input, as a slice for each axis. The ranks' boxes
            hold every element once, and may be uneven or empty.
        out_box: The same for the output, whose last transformed axis "r2c" halves.
        kind: "c2c", "r2c", or a real-to-real kind: "dct1" to "dct4", "dst1" to "dst4", "r2hc",
            "hc2r" or "hartley". A tuple gives one of those for each transformed axis.
        dtype: float32 or complex64 for single precision; float64 or complex128 for double.
        options: See `Options`.
    """

    def __init__(
        self,
        comm: MPI.Intracomm,
        in_box: Box,
        out_box: Box,
        kind: str | Sequence[str] = "c2c",
        dtype: npt.DTypeLike = np.complex128,
        **options: "Unpack[Options]",
    ) -> None:
        self._lock = threading.Lock()
        self._ranks = ranks = Communicator(comm)
        try:
            shares = ranks.gather(lambda: share_of(in_box, out_box, kind, dtype, options))
            request, *boxes = shares[comm.rank]
            self._shapes = shape, _ = global_shapes(shares)
            source, target = map(bounds_of, boxes, self._shapes)

            def prepare() -> None:
                settings = settings_of(options)
                ranks.transforms = [
                    native.LazyPlan(request.spelling(shape, False), source, target, settings),
                    native.LazyPlan(request.spelling(shape, True), target, source, settings),
                ]

            ranks.gather(prepare)
            ranks.transforms[Vote.FORWARD].open(ranks.handle)
        except Exception:
            ranks.close()
            raise
        batch = () if request.batch is None else (request.batch,)
        in_dtype, out_dtype = request.dtypes()
        self._input = Spec((*batch, *source.shape), in_dtype)
        self._output = Spec((*batch, *target.shape), out_dtype)
        weakref.finalize(self, ranks.drop)

    @property
    def shape(self) -> Shape:
        """That of the global input, without any batch."""
        return self._shapes[0]

    @property
    def input_shape(self) -> Shape:
        """That of this rank's array, which `forward` takes and `backward` gives."""
        return self._input.shape

    @property
    def output_shape(self) -> Shape:
        """That of this rank's array, which `forward` gives and `backward` takes."""
        return self._output.shape

    @property
    def input_dtype(self) -> np.dtype[Any]:
        return np.dtype(self._input.dtype)

    @property
    def output_dtype(self) -> np.dtype[Any]:
        return np.dtype(self._output.dtype)

    def forward(self, x: Any, out: Array = None) -> Array:
        """This rank's `out_box` of the transform, from its `in_box` of the data.

        `x` is converted to `input_dtype`, and is never written unless it is also `out`. The result
        is `out`, or else a new array of the kind of `x`.
        """
        return self._execute(Vote.FORWARD, x, out, self._input, self._output)

    def backward(self, y: Any, out: Array = None) -> Array:
        """The inverse of `forward`, with the plan's norm. The first call plans it."""
        return self._execute(Vote.BACKWARD, y, out, self._output, self._input)

    def explain(self) -> str:
        """The steps of `forward`, and what this rank sends. The text is for people."""
        with self._lock:
            self._ranks.require_open()
            return self._ranks.transforms[Vote.FORWARD].explain()

    def close(self) -> None:
        """Frees the plan, whatever the other ranks do. It is harmless again, or after MPI's end."""
        with self._lock:
            self._ranks.close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _execute(self, vote: Vote, x: Any, out: Array, source: Spec, target: Spec) -> Array:
        with self._lock:
            result, call = self._ranks.agree(vote, lambda: _prepare(x, out, source, target))
            transform = self._ranks.transforms[vote]
            transform.open(self._ranks.handle)
            transform.execute(call)
        framework = framework_of(x)
        return result if framework_of(result) is framework else framework.from_numpy(x, result)


def _prepare(x: Any, out: Array, source: Spec, target: Spec) -> tuple[Array, native.Call]:
    framework = framework_of(x)
    x = framework.asarray(x)
    if tuple(x.shape) != source.shape and (0 not in x.shape or 0 not in source.shape):
        raise InvalidArgument(f"the array is {tuple(x.shape)}, and its box is {source.shape}")
    dtype = framework.dtype(x)
    if not dtype.startswith(("float", "bfloat", "int", "uint", "bool", source.dtype[:7])):
        raise TypeError(f"the array holds {dtype}, and the plan takes {source.dtype}")
    if framework.is_differentiated(x):
        raise Unsupported("a distributed transform has no gradient, and cannot be traced")
    if out is not None:
        _check_out(framework, out, target)
    elif framework.namespace(x).__name__.startswith("jax"):
        # It lends an output only within a callback on its own thread, where MPI may not be called.
        framework, x = NUMPY, framework.to_numpy(x)
    if out is None:
        out = framework.empty(x, target.shape, target.dtype)
    if dtype != source.dtype or out is x or (framework is NUMPY and np.may_share_memory(x, out)):
        x = framework.astype(x, source.dtype)
    x, stream = framework.contiguous(x), framework.stream(x)
    exported = framework.export_output(out, stream), framework.export(x, stream)
    return out, native.Call(stream, *exported)


def _check_out(framework: Framework, out: Array, target: Spec) -> None:
    if framework_of(out) is not framework or not hasattr(out, "dtype"):
        raise TypeError(f"out is a {type(out)}; give an array of the input's kind")
    if framework.spec(out) != target:
        raise InvalidArgument(
            f"out is {tuple(out.shape)} of {out.dtype}, and the result is {target.shape} of "
            f"{target.dtype}"
        )
