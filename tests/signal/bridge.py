"""Calls what only C++ offers, through bridge.cpp."""

import ctypes
import os

import numpy as np
from cases import GUARD, REAL_GPU, TYPES


class WingbeatError(Exception):
    pass


class Buffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("type", ctypes.c_int64), ("size", ctypes.c_int64))


Allocate = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64)
library = ctypes.CDLL(os.environ["WINGBEAT_BRIDGE"])
library.call.restype = ctypes.c_char_p
library.explain.restype = ctypes.c_char_p


def explanation():
    return library.explain().decode()


def call(name, *arrays, written=None, **fields):
    """The arrays that the call made. Checks that it wrote nothing else, but for `written`."""
    inputs = [array if array is written else np.array(array, order="C") for array in arrays]
    buffers = [Buffer(a.ctypes.data, TYPES.index(a.dtype), a.size) for a in inputs]
    results = []

    def allocate(code, size):
        results.append(np.full(size + 2 * GUARD, np.nan, TYPES[code]))
        return results[-1][GUARD:].ctypes.data

    line = " ".join(f"{key}={value}" for key, value in fields.items())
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
