"""PyTorch's tensors, with autograd, the transforms of torch.func, and tracers."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy.typing as npt
import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from wingbeat._core import run_at
from wingbeat._errors import InvalidArgument, Unsupported
from wingbeat._frameworks.base import Finder, Framework
from wingbeat._frameworks.operation import Array, Operation, Shape, Spec, watch
from wingbeat._frameworks.torch_operators import Call, define, differentiated, record

_DTYPES = {
    str(dtype).removeprefix("torch."): dtype
    for dtype in vars(torch).values()
    if isinstance(dtype, torch.dtype)
}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}

_PLAIN_DISPATCH = torch.Tensor.__torch_dispatch__
_ORDINARY_TYPES = (torch.Tensor, torch.nn.Parameter)
_DLPACK_CPU = 1
_DLPACK_GPU = 10 if torch.version.hip else 2

_is_compiling = torch.compiler.is_dynamo_compiling
_is_tracing = torch._C._is_tracing
_dispatch_modes = torch._C._len_torch_dispatch_stack
_has_function_mode = torch._C._is_torch_function_mode_enabled
_has_functorch = torch._C._are_functorch_transforms_active

# The public way makes a Stream object, which takes about as long as a kernel's launch.
_raw_stream = getattr(
    torch._C,
    "_cuda_getCurrentRawStream",
    lambda index: torch.cuda.current_stream(index).cuda_stream,
)


@functools.cache
def device_name(device: torch.device) -> str:
    """As the library spells it. PyTorch's build for ROCm calls AMD's GPUs cuda too."""
    return str(device).replace("cuda", "hip") if torch.version.hip else str(device)


def _misplaced(x: Array) -> Unsupported:
    return Unsupported(f"the tensor is on {x.device}; move it to the CPU or a CUDA or ROCm GPU")


def _is_intercepted(x: Array) -> bool:
    """Whether operations on `x` are recorded or replaced as they are dispatched."""
    return bool(
        _dispatch_modes()
        or _is_tracing()
        or torch._is_functional_tensor(x)
        or (type(x) is not torch.Tensor and type(x).__torch_dispatch__ is not _PLAIN_DISPATCH)
        or (_has_function_mode() and torch._ops._len_torch_dispatch_stack_pre_dispatch())
    )


def _needs_operator(x: Array) -> bool:
    """Whether work on `x` must go through PyTorch's dispatcher."""
    return bool(
        _is_compiling()
        or _is_intercepted(x)
        or _has_functorch()
        # A wrapper may outlive torch.func, and autograd batches gradients in one of its own.
        or not torch._C._has_storage(x)
        or x.is_meta
        or x._is_zerotensor()
    )


def _has_derivatives(x: Array) -> bool:
    return bool((x.requires_grad and torch.is_grad_enabled()) or forward_ad._current_level >= 0)


@functools.lru_cache(maxsize=1024)
def _remembered(find: Finder, key: Hashable, shape: Shape, dtype: Any, device: Any) -> Call | None:
    """For row-major tensors, which the extension takes by their addresses alone."""
    given = Spec(tuple(shape), _NAMES[dtype])
    known = find(given, key) if device.type in ("cpu", "cuda") else None
    if known is None:
        return None
    work, index, (lengths, name) = known.work, device.index, known.result
    # This is how Inductor's code allocates, in half the dispatcher's time.
    layout = lengths, torch.empty(lengths, device="meta").stride(), _DTYPES[name]
    allocate = getattr(torch._C._dynamo.guards, f"_empty_strided_{device.type}")

    def on_cpu(x: Array) -> Array:
        result = allocate(*layout)
        run_at(work, _DLPACK_CPU, 0, 0, result.data_ptr(), x.data_ptr())
        return result

    def on_gpu(x: Array) -> Array:
        is_current = torch._C._cuda_getDevice() == index
        result = allocate(*layout) if is_current else TORCH.empty(x, lengths, name)
        run_at(work, _DLPACK_GPU, index, _raw_stream(index), result.data_ptr(), x.data_ptr())
        return result

    return Call(TORCH, known.applied, [given], on_cpu if device.type == "cpu" else on_gpu)


class Torch(Framework):
    def namespace(self, x: Array) -> Any:
        return torch

    def asarray(self, x: Any) -> Array:
        if x.layout is not torch.strided or x.is_nested:
            raise Unsupported("the tensor is sparse or nested; make it dense first")
        return x

    def dtype(self, x: Array) -> str:
        return _NAMES[x.dtype]

    def astype(self, x: Array, dtype: str) -> Array:
        return x.to(_DTYPES[dtype], memory_format=torch.contiguous_format, copy=True)

    def contiguous(self, x: Array) -> Array:
        return x.contiguous()

    def empty(self, like: Array, shape: Shape, dtype: str) -> Array:
        # PyTorch reads separate lengths in half the time that it takes over a sequence.
        return like.new_empty(*shape or [()], dtype=_DTYPES[dtype])

    def from_numpy(self, like: Array, values: npt.NDArray[Any]) -> Array:
        return torch.from_numpy(values.copy()).to(like.device)

    def to_numpy(self, x: Array) -> npt.NDArray[Any]:
        self.refuse_tracing(x)
        values: npt.NDArray[Any] = x.numpy(force=True)
        return values

    def is_contiguous(self, x: Array) -> bool:
        return bool(x.is_contiguous())

    def permute(self, x: Array, axes: Sequence[int]) -> Array:
        return x.permute(tuple(axes))

    def roll(self, x: Array, shifts: Sequence[int], axes: Sequence[int]) -> Array:
        return x.roll(tuple(shifts), tuple(axes))

    def flip(self, x: Array, axis: int) -> Array:
        return x.flip(axis)

    def pad(self, x: Array, shape: Shape) -> Array:
        widths = [(0, wanted - length) for wanted, length in zip(shape, x.shape, strict=True)]
        return torch.constant_pad_nd(x, [width for pair in reversed(widths) for width in pair])

    def device(self, x: Array) -> str:
        if x.is_cpu:
            return "cpu"
        if not x.is_cuda:
            raise _misplaced(x)
        return device_name(x.device)

    def on_host(self, x: Array) -> bool:
        return bool(x.is_cpu)

    def stream(self, x: Array) -> int:
        return int(_raw_stream(x.get_device())) if x.is_cuda else 0

    def export(self, x: Array, stream: int) -> object:
        if not (x.is_cuda or x.is_cpu):
            raise _misplaced(x)
        # DLPack describes memory, and knows nothing of a conjugation or negation that is put off.
        if x.is_conj() or x.is_neg():
            x = x.resolve_conj().resolve_neg()
        # Unlike Tensor.__dlpack__, this takes any device's tensor, and leaves the streams alone.
        return to_dlpack(x)

    def export_output(self, x: Array, stream: int) -> object:
        self.refuse_tracing(x)
        if x.is_conj() or x.is_neg() or x.requires_grad:
            raise InvalidArgument(
                "the output requires a gradient, or is a lazily conjugated or negated view; "
                "pass an ordinary tensor"
            )
        # Autograd may have saved this tensor, and must learn that it has changed.
        if not x.is_inference():
            torch.autograd.graph.increment_version(x)
        return self.export(x, stream)

    def is_reusable(self, x: Array) -> bool:
        return bool(x.is_contiguous()) and not (x.is_conj() or x.is_neg() or x.requires_grad)

    def is_differentiated(self, x: Array) -> bool:
        return _has_derivatives(x) or _has_functorch()

    def is_traced(self, x: Array) -> bool:
        return _is_compiling() or _is_intercepted(x)

    def is_plain(self, x: Array) -> bool:
        return not (_needs_operator(x) or _has_derivatives(x))

    def refuse_tracing(self, x: Array) -> None:
        # torch.compile runs what it cannot trace between its graphs.
        if not _is_compiling():
            super().refuse_tracing(x)

    def apply(self, applied: Operation, *inputs: Array) -> Array:
        for x in inputs:
            if _needs_operator(x):
                return record(applied, *inputs)
        for x in inputs:
            if _has_derivatives(x):
                evaluate = functools.partial(self.evaluate, applied)
                call = Call(self, applied, [self.spec(x) for x in inputs], evaluate)
                return differentiated(call, *inputs)
        return self.evaluate(applied, *inputs)

    def apply_quickly(self, x: Array, find: Finder, key: Hashable) -> Array | None:
        # The questions of `is_plain`, but as few as will do, and with no call between.
        if (
            _is_compiling()
            or type(x) not in _ORDINARY_TYPES
            or _dispatch_modes()
            or _has_function_mode()
            or _is_tracing()
            or _has_functorch()
        ):
            return None
        try:
            # Sparse and nested tensors and wrappers raise, and others with no memory give 0.
            shape, address = x.shape, x.data_ptr()
        except RuntimeError:
            return None
        if not (address and x.is_contiguous()) or x.is_conj() or x.is_neg():
            return None
        call = _remembered(find, key, shape, x.dtype, x.device)
        if call is None:
            return None
        if (x.requires_grad and torch.is_grad_enabled()) or forward_ad._current_level >= 0:
            return differentiated(call, x)
        return call.evaluate(x)


TORCH = Torch()
watch(functools.partial(define, TORCH))
