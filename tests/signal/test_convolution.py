"""Convolution and correlation against scipy.signal."""

import numpy as np
import pytest
from cases import TYPES, assert_close, noise, on_each_device, pick, seeds, widen
from checked import checked, explanation
from scipy import fft, signal

import wingbeat.signal
from wingbeat.signal._plans import Convolution, convolution_plan, typed_convolution_plan

MODES = ["full", "same", "valid", "circular", "causal"]


def convolve(x, h, mode, correlate=False, in_call=False, **place):
    """The library's plan, with all its modes. The first axis of each array is its batch."""
    problem = Convolution(x.shape[1:], h.shape[1:], MODES.index(mode), correlate, len(x), len(h))
    with checked(**place):
        if in_call:
            plan = typed_convolution_plan(problem, (x.dtype.name,) * 3, "cpu")
        else:
            plan = convolution_plan(problem, h, "cpu")
        y = np.empty((max(len(x), len(h)), *plan.output_shape()), x.dtype)
        plan.execute(0, y, x, *[h] * in_call)
    return y


def reference(x, h, mode, correlate):
    if mode == "circular":
        spectrum = fft.fftn(h, x.shape)
        y = fft.ifftn(fft.fftn(x) * (spectrum.conj() if correlate else spectrum))
        return y if x.dtype.kind == "c" else y.real
    h = np.flip(h).conj() if correlate else h
    if mode == "causal":
        kept = [slice(-n, None) if correlate else slice(n) for n in x.shape]
        return signal.fftconvolve(x, h)[tuple(kept)]
    return signal.fftconvolve(x, h, mode)


def compare(x, h, mode="full", correlate=False, **ours):
    """Rounding errors scale with the norms of the inputs, however few of the results are kept."""
    got = convolve(x, h, mode=mode, correlate=correlate, **ours)
    pairs = [(x[i % len(x)], h[i % len(h)]) for i in range(max(len(x), len(h)))]
    expected = np.array([reference(widen(a), widen(b), mode, correlate) for a, b in pairs])
    assert got.shape == expected.shape
    typical = np.sqrt(np.mean(abs(x) ** 2) * np.mean(abs(h) ** 2) * min(x[0].size, h[0].size))
    error = np.sqrt(np.mean(abs(got - expected) ** 2))
    assert error <= 6 * np.finfo(x.dtype).eps * typical


@seeds(400, 5, 40)
def test_random_arguments_equal_scipys(device, seed):
    rng = np.random.default_rng(seed)
    mode, rank = MODES[seed % 5], 1 + seed % 3
    shape = rng.integers(1, [pick(rng, 20, 300, 9000), 60, 16][rank - 1], rank)
    reach = shape if mode in ("valid", "circular") else 2 * shape
    taps = rng.integers(1, np.maximum(reach // pick(rng, 1, 1, 8), 1), endpoint=True)
    if mode == "valid" and pick(rng, False, False, True):
        shape, taps = taps, shape
    signals, filters = pick(rng, (1, 1), (5, 1), (1, 3), (3, 3), (6, 2))
    dtype = TYPES[(seed + seed // 4) % 4]
    x, h = noise(rng, (signals, *shape), dtype), noise(rng, (filters, *taps), dtype)
    compare(x, h, mode, pick(rng, False, True), in_call=seed % 2 == 0, device=device)


@on_each_device
@pytest.mark.parametrize(("mode", "dtype"), [("same", "f4"), ("circular", "c8")])
def test_a_long_signal_goes_by_overlap_save(device, mode, dtype):
    rng = np.random.default_rng(0)
    compare(
        noise(rng, (1, 300_007), dtype), noise(rng, (1, 100), dtype), mode, device=device, threads=3
    )
    assert " blocks of " in explanation()


@on_each_device
@pytest.mark.parametrize("mode", ["circular", "same"])
@pytest.mark.parametrize("in_call", [False, True])
def test_a_filter_as_long_as_a_long_signal(device, mode, in_call):
    rng = np.random.default_rng(0)
    x, h = noise(rng, (1, 1 << 18), "f8"), noise(rng, (2, 1 << 18), "f8")
    compare(x, h, mode, correlate=True, in_call=in_call, device=device)
    if device != "cpu":
        assert f"total: {5 if in_call else 3} trips" in explanation()


@on_each_device
@pytest.mark.parametrize(("shape", "dtype"), [((50,), "f4"), ((6, 9), "c8")])
def test_several_filters_of_a_correlation_come_with_the_call(device, shape, dtype):
    rng = np.random.default_rng(0)
    x, h = noise(rng, (6, *shape), dtype), noise(rng, (3, *shape), dtype)
    compare(x, h, "causal", correlate=True, in_call=True, device=device)


@on_each_device
def test_a_batch_keeps_to_a_cap_on_workspace(device):
    rng = np.random.default_rng(0)
    x, h = noise(rng, (7, 60, 50), "f4"), noise(rng, (7, 30, 20), "f4")
    compare(x, h, "same", device=device, max_workspace_bytes=200_000)
    x = noise(rng, (35, 60, 50), "f4")
    compare(x, h, "same", in_call=True, device=device, max_workspace_bytes=400_000)


def test_correlation_is_scipys():
    rng = np.random.default_rng(0)
    x, h = noise(rng, (1, 9, 10), "c16"), noise(rng, (1, 4, 5), "c16")
    for mode in MODES[:3]:
        expected = signal.correlate(x[0], h[0], mode, method="direct")
        assert_close(convolve(x, h, mode=mode, correlate=True)[0], expected)


@on_each_device
def test_one_sample_keeps_its_mode(device):
    got = convolve(np.array([[1.0]]), np.array([[1.0, -1.0]]), mode="same", device=device)
    assert got.tolist() == [[1.0]]
    assert wingbeat.signal.fftconvolve([1], [1, -1], "same").tolist() == [1]


@on_each_device
def test_mode_same_keeps_a_broadcast_axis(device):
    rng = np.random.default_rng(0)
    x, h = noise(rng, (1, 100), "f8"), noise(rng, (7, 10), "f8")
    with checked(device):
        got = wingbeat.signal.fftconvolve(x, h, "same", axes=1)
    assert_close(got, np.array([signal.fftconvolve(x[0], row, "same") for row in h]), 12)


@on_each_device
def test_a_nan_stays_in_its_signal(device):
    x = noise(np.random.default_rng(0), (4, 64), "f4")
    x[1, 5] = np.nan
    got = convolve(x, x[:1, :8], mode="circular", device=device)
    assert np.isnan(got).any(axis=1).tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("shape", "taps", "mode", "words"),
    [
        ((1, 4), (1, 5), "circular", "the filter is longer than the signal"),
        ((1, 4, 9), (1, 5, 5), "valid", "at least as long as the other on every axis"),
        ((1, 4, 4), (1, 3), "full", "the same rank"),
        ((2, 4), (3, 4), "full", "as many filters as signals"),
        ((1, 0), (1, 3), "full", "at least 1"),
    ],
)
def test_arguments_that_are_not_sound_are_refused(shape, taps, mode, words):
    with pytest.raises(ValueError, match=words):
        convolve(np.ones(shape), np.ones(taps), mode=mode)
