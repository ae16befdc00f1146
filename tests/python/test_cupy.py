"""CuPy itself, on a real GPU. test_emulated_gpu.py runs the same adapter without either."""

import numpy as np
import pytest
import scipy.fft
from support import FOURIER, TRIGONOMETRIC, assert_same, input_for, noise

import wingbeat

cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
if len(wingbeat.devices()) == 1:
    pytest.skip("there is no GPU for CuPy", allow_module_level=True)


@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC)
def test_results_are_cupy_arrays_with_scipys_values(name):
    x = input_for(name, (6, 10), single=True)
    result = getattr(wingbeat.fft, name)(cupy.asarray(x).T[::-2])
    assert isinstance(result, cupy.ndarray)
    assert_same(result.get(), getattr(scipy.fft, name)(x.T[::-2]))


def test_conversion_padding_overwriting_and_the_hankel_transform():
    x = noise((3, 5), "i2")
    assert_same(wingbeat.fft.fft(cupy.asarray(x), 8).get(), scipy.fft.fft(x, 8))
    array = cupy.asarray(noise(8))
    assert wingbeat.fft.fft(array, overwrite_x=True) is array
    assert_same(array.get(), scipy.fft.fft(noise(8)))
    x = noise(16, "f4")
    assert_same(wingbeat.fft.fht(cupy.asarray(x), 0.1, 1).get(), scipy.fft.fht(x, 0.1, 1))


def test_work_follows_the_current_stream_and_the_result_is_from_the_pool():
    x = cupy.zeros((4096, 4096), cupy.complex64)
    wingbeat.fft.fft(x)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        for _ in range(100):
            x += 1
        used = cupy.get_default_memory_pool().used_bytes()
        result = wingbeat.fft.fft(x)
        assert cupy.get_default_memory_pool().used_bytes() == used + result.nbytes
        np.testing.assert_array_equal(result[:, 0].get(), 409600)
