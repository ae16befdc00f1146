"""Real-to-real transforms against scipy.fft and FFTW's stored results."""

import itertools

import numpy as np
import pytest
from bridge import WingbeatError, explanation
from cases import (
    DATA,
    REAL_GPU,
    assert_close,
    needs_data,
    noise,
    on_each_device,
    on_real_devices,
    pick,
    seeds,
    widen,
)
from layouts import random_strides, transform
from scipy import fft

TRIGONOMETRIC = [f"{family}{number}" for family in ("dct", "dst") for number in range(1, 5)]
KINDS = [*TRIGONOMETRIC, "r2hc", "hc2r", "hartley"]


def along(x, kind, axis=-1, inverse=False, norm="backward", orthogonalize=None):
    if kind in TRIGONOMETRIC:
        function = getattr(fft, "i" * inverse + kind[:3])
        return function(x, int(kind[3]), axis=axis, norm=norm, orthogonalize=orthogonalize)
    x = np.moveaxis(x, axis, -1)
    n = x.shape[-1]
    if kind == "hartley":
        bins = fft.fft(x)
        y = bins.real - bins.imag
    elif (kind == "r2hc") != inverse:
        bins = fft.rfft(x)
        y = np.concatenate([bins.real, bins.imag[..., (n - 1) // 2 : 0 : -1]], axis=-1)
    else:
        bins = x[..., : n // 2 + 1] + 0j
        bins[..., 1 : (n + 1) // 2] += 1j * x[..., : n // 2 : -1]
        y = fft.irfft(bins, n, norm="forward")
    divisor = np.sqrt(n) if norm == "ortho" else n if (norm == "backward") == inverse else 1
    return np.moveaxis(y / divisor, -1, axis)


def check_lines(device, kind, length, dtype, lines=3, **options):
    x = noise(np.random.default_rng(length), (lines, length), dtype)
    got = transform(kind, x, "axes=1", device=device, **options)
    assert_close(got, along(x.astype(np.longdouble), kind), 2.5 * np.sqrt(1 + np.log2(length)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_every_short_length_and_some_long_ones(kind, dtype):
    for length in [*range(1 + (kind == "dct1"), 70), 127, 1000, 1009, 4096, 65537, 100_000]:
        check_lines("cpu", kind, length, dtype, lines=19 if length < 70 else 2)


@seeds(330, 11, 44)
def test_random_problems_equal_scipys(device, seed):
    rng = np.random.default_rng(seed)
    rank = pick(rng, 1, 2, 2, 3, 4)
    longest = [600, 70, 20, 9][rank - 1]
    shape = [pick(rng, 1, 2, *rng.integers(3, longest, 6)) for _ in range(rank)]
    axes = rng.permutation(rank)[: rng.integers(rank) + 1][: 4 if device == "cpu" else 2]
    kinds = [KINDS[seed % len(KINDS)], *(pick(rng, *KINDS) for _ in axes[1:])]
    for axis, kind in zip(axes, kinds, strict=True):
        shape[axis] = max(shape[axis], 1 + (kind == "dct1"), 5 * (device != "cpu"))
    x = noise(rng, shape, pick(rng, "f4", "f8"))
    inverse, norm = pick(rng, False, True), pick(rng, "backward", "ortho", "forward")
    orthogonalize = pick(rng, None, None, False, True)
    fields = [f"axes={','.join(map(str, axes))}", f"norm={norm}"]
    fields += ["inverse"] * inverse + ["inplace"] * pick(rng, 0, 0, 1)
    fields += [] if orthogonalize is None else [f"orthogonalize={orthogonalize:d}"]
    first, second = random_strides(rng, shape), random_strides(rng, shape)
    strides = pick(rng, (None, None), (first, first), (first, second))

    expected = widen(x)
    for axis, kind in zip(axes, kinds, strict=True):
        expected = along(expected, kind, axis, inverse, norm, orthogonalize)
    assert_close(transform(",".join(kinds), x, *fields, strides=strides, device=device), expected)


@pytest.mark.parametrize("shape", [(1 << 18,), (300, 700), (50, 60, 70), (20_000, 9)], ids=str)
@pytest.mark.parametrize("options", [{"threads": 3}, {"effort": 2}], ids=str)
def test_threads_and_measured_plans(shape, options):
    if "effort" in options:
        shape = tuple(n // 8 for n in shape)
    x = noise(np.random.default_rng(0), shape, "f4")
    assert_close(transform("dct2", x, **options), fft.dctn(widen(x)))


@on_each_device
def test_no_axes_is_a_copy(device):
    x = noise(np.random.default_rng(0), (5, 7), "f4")
    assert np.array_equal(transform("dct2", x, "axes=", strides=(None, [1, 5]), device=device), x)


@on_each_device
def test_a_nan_stays_in_its_line(device):
    x = noise(np.random.default_rng(0), (16, 6), "f4")
    x[3, 2] = np.nan
    got = transform("dct2", x, "axes=0", device=device)
    assert np.isnan(got).all(axis=0).tolist() == [False, False, True, False, False, False]
    assert np.isfinite(np.delete(got, 2, axis=1)).all()


@needs_data
@pytest.mark.parametrize(("name", "dtype"), [("single", "f4"), ("double", "f8")])
def test_fftws_references_hold(name, dtype):
    stored = np.load(DATA / "dct_ref" / f"fftw_{name}_ref.npz")
    for kind in TRIGONOMETRIC:
        for length in stored["sizes"]:
            got = transform(kind, np.arange(length, dtype=dtype))
            assert_close(got, widen(stored[f"{kind[:3]}_{kind[3]}_{length}"]), 8)


@pytest.mark.parametrize(
    ("kind", "shape", "words"),
    [
        ("dct1", (4, 1), "axis 1 has length 1; a DCT-I needs 2"),
        ("dct2,dct2", (4, 4, 4), "2 real kinds for 3 transformed axes"),
        ("r2r", (4,), "0 real kinds for 1"),
        ("dct5", (4,), "is not a kind"),
    ],
)
def test_a_problem_that_is_not_sound_is_refused(kind, shape, words):
    with pytest.raises(WingbeatError, match=words):
        transform(kind, np.ones(shape))


@on_real_devices
@pytest.mark.parametrize("kind", TRIGONOMETRIC)
def test_ramps_are_right(device, kind):
    """The input of FFTW's references, for a machine that lacks their files."""
    for length, dtype in [(2, "f4"), (17, "f8"), (1024, "f4")]:
        x = np.arange(length, dtype=dtype)
        assert_close(transform(kind, x, device=device), along(widen(x), kind), 8)


@pytest.mark.parametrize(
    ("kind", "length"),
    [("dst3", 1009), ("dct4", 1 << 19)]
    + REAL_GPU
    * [
        ("dct2", 600_000),
        ("dct3", 1 << 22),
        ("dct2", 1_000_003),
        ("dst1", 1 << 20),
        ("hartley", 4099),
    ],
)
def test_primes_and_lengths_of_several_trips_on_a_gpu(kind, length):
    check_lines("cuda", kind, length, "f4", lines=1 + REAL_GPU)


@pytest.mark.parametrize("seed", range(24 if REAL_GPU else 4))
def test_small_dcts_of_several_axes_are_one_trip_on_a_gpu(seed):
    """No length is a prime past the radices of double, which would get a trip of its own."""
    rng = np.random.default_rng(seed)
    name, rank = ["dctn", "idctn"][seed % 2], 2 + seed // 2 % 2
    shape = [pick(rng, 1, 37), *rng.integers(2, [47, 17][rank - 2], rank)]
    x = noise(rng, shape, pick(rng, "f4", "f8"))
    norm = ["ortho", "backward", "forward"][seed % 3]
    fields = [f"axes={'1,2,3'[: 2 * rank - 1]}", f"norm={norm}", *["inverse"] * (seed % 2)]
    fields += ["inplace"] * pick(rng, 0, 1)
    got = transform("dct2", x, *fields, device="cuda")
    assert_close(got, getattr(fft, name)(widen(x), axes=range(1, rank + 1), norm=norm))
    assert "total: 1 trip" in explanation()


@pytest.mark.parametrize(
    ("kinds", "shape", "dtype", "fields"),
    [
        ("dct2", (130, 512, 512), "f4", []),
        ("dct2", (17, 1080, 1920), "f4", ["inplace"]),
        ("dct3", (59, 390, 750), "f8", []),
        ("dct2", (17, 128, 128, 128), "f4", []),
        ("dst2,dct3,dct2", (1, 520, 256, 256), "f4", []),
    ]
    if REAL_GPU
    else [
        ("dst3,dct2", (41, 90, 125), "f4", ["inplace"]),
        ("dst2,dct2,dct2", (21, 24, 20, 24), "f8", []),
    ],
    ids=str,
)
def test_two_trips_of_a_large_batch_share_a_kernel_on_a_gpu(kinds, shape, dtype, fields):
    expected = x = noise(np.random.default_rng(0), shape, dtype)
    axes = range(1, len(shape))
    for axis, kind in zip(axes, itertools.cycle(kinds.split(","))):
        expected = along(widen(expected), kind, axis)
    got = transform(kinds, x, f"axes={','.join(map(str, axes))}", *fields, device="cuda")
    assert_close(got, expected)
    assert "reads from L2" in explanation()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("norm", ["backward", "ortho"])
@pytest.mark.parametrize(
    ("shape", "axes"),
    [((3, 5, 8, 4), (2, 3)), ((9, 16, 70, 16), (1, 3)), ((8, 40_000), (0,)), ((40_000, 8), (1,))],
    ids=str,
)
def test_the_blocks_of_images_go_by_their_matrix(shape, axes, norm, dtype):
    x = noise(np.random.default_rng(0), shape, dtype)
    fields = [f"axes={','.join(map(str, axes))}", f"norm={norm}"]
    assert_close(
        transform("dct2", x, *fields, threads=3), fft.dctn(widen(x), axes=axes, norm=norm), 6
    )
    got = transform("dct2", x, *fields, "inverse", "inplace", threads=3)
    assert_close(got, fft.idctn(widen(x), axes=axes, norm=norm), 6)
    assert "by its matrix" in explanation()
