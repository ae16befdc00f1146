"""Calls the library through bridge.cpp, with SciPy's names for arguments.

The device `cuda` is the emulator. With WINGBEAT_TEST_GPU set it is the machine's GPU, and gets more
cases.
"""

import ctypes
import os
from pathlib import Path

import numpy as np
import pytest

TYPES = [np.dtype(name) for name in ("f4", "f8", "c8", "c16", "i1", "u1", "i2", "u2")]
ENUMS = {
    "estimate": ["welch", "periodogram", "csd", "coherence", "spectrogram", "stft", "istft"],
    "detrend": [False, "constant", "linear"],
    "scaling": ["density", "spectrum"],
    "average": ["mean", "median"],
    "boundary": [None, "zeros", "even", "odd", "constant"],
    "mode": ["full", "same", "valid", "circular"],
    "norm": ["backward", "ortho", "forward"],
}
DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


class WingbeatError(Exception):
    pass


class Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("type", ctypes.c_int64), ("size", ctypes.c_int64))


Allocate = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
library = ctypes.CDLL(os.environ["WINGBEAT_BRIDGE"])
library.call.restype = ctypes.c_char_p
library.explain.restype = ctypes.c_char_p
GUARD = 16
REAL_GPU = bool(os.environ.get("WINGBEAT_TEST_GPU"))
DEVICES = ["cpu", "cuda"]
on_each_device = pytest.mark.parametrize("device", DEVICES)
# For work that is too much for the emulator.
on_real_devices = pytest.mark.parametrize("device", DEVICES if REAL_GPU else ["cpu"])


def seeds(cpu, emulated, gpu):
    """Gives a test each device with so many seeds. Every new kernel costs a compile."""
    counts = {"cpu": cpu, "cuda": gpu if REAL_GPU else emulated}
    cases = [(device, seed) for device in DEVICES for seed in range(counts[device])]
    return pytest.mark.parametrize(("device", "seed"), cases)


def explanation():
    return library.explain().decode()


def spell(name, value):
    if name in ENUMS:
        return ENUMS[name].index(value)
    if isinstance(value, tuple | list):
        return (":" if name == "window" else ",").join(map(str, value))
    return int(value) if isinstance(value, bool) else value


def call(name, *arrays, written=None, **fields):
    """The arrays that the call made. Checks that it wrote nothing else, but for `written`."""
    inputs = [array if array is written else np.array(array, order="C") for array in arrays]
    buffers = [Buffer(a.ctypes.data, TYPES.index(a.dtype), a.size) for a in inputs]
    results = []

    def allocate(code, size):
        results.append(np.full(size + 2 * GUARD, np.nan, TYPES[code]))
        return results[-1][GUARD:].ctypes.data

    line = " ".join(f"{key}={spell(key, value)}" for key, value in fields.items())
    error = library.call(
        f"call={name} {line}".encode(), (Buffer * len(buffers))(*buffers), Allocate(allocate)
    )
    if error:
        raise WingbeatError(error.decode())
    assert all(np.array_equal(a, b, equal_nan=True) for a, b in zip(inputs, arrays, strict=True))
    assert all(np.isnan(r[:GUARD]).all() and np.isnan(r[-GUARD:]).all() for r in results)
    return [result[GUARD:-GUARD] for result in results]


if not REAL_GPU and "WINGBEAT_TEST_NVRTC" not in os.environ:
    call("emulate")


def noise(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    values = rng.standard_normal(shape)
    return (values + 1j * rng.standard_normal(shape) if dtype.kind == "c" else values).astype(dtype)


def widen(array):
    return array.astype(np.result_type(array, np.float64))


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def assert_close(got, expected, roundings=16):
    """The relative L2 error is within that many roundings of the result's type."""
    assert got.shape == expected.shape
    error = np.linalg.norm((got - expected).ravel())
    assert error <= roundings * np.finfo(got.dtype).eps / 2 * np.linalg.norm(expected.ravel())
