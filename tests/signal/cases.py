"""What the tests of signals share.

The device `cuda` is the emulator. With WINGBEAT_TEST_GPU set it is the machine's GPU, and gets more
cases.
"""

import os
from pathlib import Path

import numpy as np
import pytest

TYPES = [np.dtype(name) for name in ("f4", "f8", "c8", "c16", "i1", "u1", "i2", "u2")]
# In the order of the library's enumeration.
ESTIMATES = ["welch", "periodogram", "csd", "coherence", "spectrogram", "stft"]
DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")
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
