"""As much of CuPy as Wingbeat uses, over the arrays of fake_gpu, with CuPy's habits.

It allocates on the current device, and its DLPack has version 14's fault with negative strides.
"""

import ctypes
import types

import fake_gpu

_entered = [0]


class Device(int):
    @property
    def id(self):
        return int(self)

    def __enter__(self):
        _entered.append(self.id)

    def __exit__(self, *_):
        _entered.pop()


class ndarray(fake_gpu.Array):
    def __init__(self, view, device):
        super().__init__(view, Device(device))
        self.flags, self.strides, self.itemsize = view.flags, view.strides, view.itemsize

    def astype(self, dtype, order):
        assert order == "C" and self.device == _entered[-1]
        return self._made(self.get().astype(dtype))

    def __dlpack__(self, *, stream=None):
        capsule = super().__dlpack__(stream=stream)
        field = fake_gpu.capsule_pointer(capsule, b"dltensor") + 32
        if address := ctypes.c_size_t.from_address(field).value:
            strides = (ctypes.c_int64 * self.ndim).from_address(address)
            strides[:] = [stride % 2**64 // self.itemsize for stride in self.strides]
        return capsule


def empty(shape, dtype):
    return ndarray(fake_gpu.empty(shape, dtype=dtype, device=_entered[-1]).view, _entered[-1])


def asarray(values):
    return ndarray(fake_gpu.asarray(values, device=_entered[-1]).view, _entered[-1])


cuda = types.SimpleNamespace(
    Device=Device,
    get_current_stream=lambda device: types.SimpleNamespace(ptr=fake_gpu.current_stream(device)),
)
