"""Hypothesis looks for a difference from SciPy. WINGBEAT_TEST_EXAMPLES sets how hard."""

import warnings

import numpy as np
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st
from support import FOURIER, NORMS, TRIGONOMETRIC, assert_same, noise

import wingbeat

DTYPES = ["f4", "f8", "c8", "c16"] * 3 + ["f2", "i2", "i8", "u1", "?"]
LENGTHS = st.integers(1, 20) | st.sampled_from([31, 32, 37, 64, 97, 100])


def in_records(x, padding):
    """The same values as a field of records, which are then no whole number of elements apart."""
    records = np.zeros(x.shape, [("value", x.dtype), ("rest", f"V{padding}")])
    records["value"] = x
    return records["value"]


def unaligned(x):
    moved = np.ndarray(x.shape, x.dtype, np.zeros(x.nbytes + 1, "u1"), offset=1)
    moved[...] = x
    return moved


def read_only(x):
    x.flags.writeable = False
    return x


STORAGE = {
    "plain": lambda x: x,
    "fortran": lambda x: np.array(x, order="F"),
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": unaligned,
    "packed": lambda x: in_records(x, 1),
    "records": lambda x: in_records(x, 8),
    "read-only": read_only,
}


@st.composite
def arrays(draw, least=1):
    rank = draw(st.integers(least, 4))
    sizes = LENGTHS if rank < 3 else st.integers(1, 7)
    shape = draw(st.lists(sizes if least else st.integers(0, 4), min_size=rank, max_size=rank))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1, -3, 0])) for _ in shape]
    stored = [length * abs(step) if step else 1 for length, step in zip(shape, steps, strict=True)]
    x = noise(stored, draw(st.sampled_from(DTYPES)), draw(st.integers(0, 9)))
    x = STORAGE[draw(st.sampled_from(list(STORAGE)))](x)
    x = x[(*[slice(None, None, step or 1) for step in steps], ...)]
    if 0 in steps:
        x = np.broadcast_to(x, shape)
    return x.transpose(draw(st.permutations(range(rank))))


@st.composite
def calls(draw, names, sound):
    """A function's name, an array and keywords. Unless `sound`, many of these are faulty."""
    name = draw(st.sampled_from(names))
    x = draw(arrays(1 if sound else 0))
    if sound and name.startswith(("rfft", "ihfft")):
        x = x.real
    axis = st.integers(-x.ndim, x.ndim - 1) if sound else st.integers(-4, 3)
    length = st.integers(1, 24) if sound else st.integers(-2, 4)
    optional = {
        "norm": st.sampled_from(NORMS),
        "workers": st.sampled_from([None, 1, 2, -1]),
        "overwrite_x": st.booleans(),
    }
    if name in TRIGONOMETRIC:
        optional["type"] = st.integers(1, 4)
        optional["orthogonalize"] = st.sampled_from([None, False, True])
    keywords = draw(st.fixed_dictionaries({}, optional=optional))
    if name[-1] not in "2n":
        keywords |= draw(st.fixed_dictionaries({}, optional={"n": length, "axis": axis}))
        return name, x, keywords
    unique = (lambda a: a % x.ndim) if sound else None
    axes = draw(st.none() | st.lists(axis, min_size=int(sound), max_size=4, unique_by=unique))
    if axes is not None or x.ndim < 2 or draw(st.booleans()):
        keywords["axes"] = axes
    if draw(st.booleans()):
        count = len(axes) if axes else 2 if "axes" not in keywords else draw(st.integers(1, 4))
        count = min(count, x.ndim) if sound else draw(st.sampled_from([count, count, 0, 1]))
        keywords["s"] = [draw(length | st.just(-1)) for _ in range(count)]
    return name, x, keywords


def scipy_result(name, x, keywords):
    function = getattr(scipy.fft, name)
    keywords = keywords | {"overwrite_x": False}
    # SciPy widens float16 to single, but to double if its bytes are swapped.
    x = x.astype(x.dtype.newbyteorder("=")) if x.dtype.char == "e" else x
    # SciPy 1.18 refuses strides that are no whole number of elements.
    x = x.copy() if any(stride % x.itemsize for stride in x.strides) else x
    result = function(x, **keywords)
    if result is not x and name in TRIGONOMETRIC and x.dtype.kind == "c":
        # SciPy forgets `orthogonalize` for complex input.
        result.real, result.imag = function(x.real, **keywords), function(x.imag, **keywords)
    return None if result is x else result


def outcome(function, *arguments, **keywords):
    try:
        return function(*arguments, **keywords)
    except (ValueError, TypeError, IndexError, RuntimeError) as error:
        return error


def check(name, x, keywords):
    before = x.copy()
    expected = outcome(scipy_result, name, x, keywords)
    actual = outcome(getattr(wingbeat.fft, name), x, **keywords)
    if isinstance(expected, Exception):
        assert isinstance(actual, type(expected))
    elif expected is None:  # No axis was transformed.
        np.testing.assert_array_equal(actual, before)
    else:
        assert not isinstance(actual, Exception)
        assert_same(actual, expected)
    if isinstance(expected, Exception) or not keywords.get("overwrite_x"):
        np.testing.assert_array_equal(x, before)


@given(calls(FOURIER, True))
def test_fourier_transforms_match(call):
    check(*call)


@given(calls(TRIGONOMETRIC, True))
def test_cosine_and_sine_transforms_match(call):
    check(*call)


@given(calls(FOURIER + TRIGONOMETRIC, False))
def test_the_same_calls_are_refused(call):
    check(*call)


@given(
    st.sampled_from(["fht", "ifht"]),
    st.integers(1, 70),
    st.sampled_from([0.01, 0.3, 2.0, -0.2]),
    st.floats(-9, 9).map(lambda mu: round(mu, 2)) | st.integers(-5, 5),
    st.floats(-1, 1),
    st.floats(-0.4, 0.4),
    st.sampled_from([0, 0, 1, -1, 0.25, -0.6]),
)
def test_hankel_transforms_match(name, n, dln, mu, initial, detuning, bias):
    offsets = [module.fhtoffset(dln, mu, initial, bias) for module in (scipy.fft, wingbeat.fft)]
    assert abs(offsets[0] - offsets[1]) < 1e-12
    # Half a step from that offset, the kernel's last bin is 0 and the inverse is singular.
    offset = offsets[0] + detuning * dln
    x = noise((2, n), "f8")
    results = []
    for module in (scipy.fft, wingbeat.fft):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            results.append(getattr(module, name)(x, dln, mu, offset, bias))
        results.append([str(w.message) for w in caught if w.category is UserWarning])
    expected, expected_warnings, actual, actual_warnings = results
    assert actual_warnings == expected_warnings
    # The kernel's phases reach 1000 radians, and the bias scales the rounding with the values.
    j = np.arange(n) - (n - 1) / 2
    weights = np.exp((bias if name == "fht" else -bias) * j * dln)
    assert np.abs((actual - expected) * weights).max() <= 1e-11 * np.abs(expected * weights).max()


@given(st.integers(0, 5000) | st.integers(0, 10**9), st.booleans())
def test_fast_lengths_match(target, real):
    assert wingbeat.fft.next_fast_len(target, real) == scipy.fft.next_fast_len(target, real)
    assert wingbeat.fft.prev_fast_len(target, real) == scipy.fft.prev_fast_len(target, real)


@given(arrays(), st.sampled_from([None, 0, -1, (0,), (0, -1)]))
def test_shifts_match(x, axes):
    for name in ("fftshift", "ifftshift"):
        expected = getattr(scipy.fft, name)(x, axes)
        np.testing.assert_array_equal(getattr(wingbeat.fft, name)(x, axes), expected)
