"""dct, dst, their inverses and convolve, against SciPy."""

import numpy as np
import pytest
from files import save
from scipy import fft, signal
from scipy.io import wavfile


@pytest.mark.parametrize("name", ["dct", "idct", "dst", "idst"])
def test_each_transform_is_scipys(wingbeat, rng, name):
    x = rng.standard_normal((6, 9))
    function = getattr(fft, name + "n")
    np.testing.assert_allclose(wingbeat.array(name, save("x.npy", x)), function(x), atol=1e-13)
    got = wingbeat.array(
        name, save("x.npy", x), "--type", 3, "--axes", 1, "-n", 12, "--norm", "ortho"
    )
    np.testing.assert_allclose(got, function(x, 3, [12], [1], "ortho"), atol=1e-13)
    got = wingbeat.array(name, save("x.npy", x), "--type", "1,4")
    np.testing.assert_allclose(got, function(function(x, 1, axes=0), 4, axes=1), atol=1e-13)


@pytest.mark.parametrize(("name", "number"), [("dct", 1), ("dct", 2), ("dst", 1), ("dst", 4)])
def test_a_coefficient_has_the_frequency_of_its_sinusoid(wingbeat, name, number):
    x = getattr(fft, "i" + name)(np.eye(20)[5], number)
    wingbeat.run(name, save("x.npy", x), "--type", number, "--rate", 100, "-o", "out.csv")
    frequency = np.loadtxt("out.csv", delimiter=",", skiprows=1)[5, 0]
    np.testing.assert_allclose(
        x[2:] + x[:-2], 2 * np.cos(np.pi * frequency / 50) * x[1:-1], atol=1e-15
    )


@pytest.mark.parametrize("shape", [(30,), (8, 9)])
def test_coefficients_and_convolutions_are_drawn(wingbeat, shape):
    wingbeat.needs("cairo")
    path = save("x.npy", np.ones(shape))
    for words in (["dct", path], ["convolve", path, path]):
        assert "Drew out.svg" in wingbeat.run(*words, "--plot", "out.svg").stdout


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolve_is_scipys(wingbeat, rng, mode):
    x, h = rng.standard_normal((20, 30)), rng.standard_normal((4, 10)).view(complex)
    np.save("h.npy", h)
    got = wingbeat.array("convolve", save("x.npy", x), "h.npy", "--mode", mode)
    np.testing.assert_allclose(got, signal.convolve(x, h, mode), atol=1e-13)
    got = wingbeat.array("convolve", save("x.npy", x), "h.npy", "--mode", mode, "--correlate")
    np.testing.assert_allclose(got, signal.correlate(x, h, mode), atol=1e-13)


@pytest.mark.parametrize("channels", [(2, 1), (1, 2), (2, 2)])
def test_channels_meet_their_filters(wingbeat, rng, channels):
    x, h = (
        rng.uniform(-0.1, 0.1, shape).astype("f4")
        for shape in zip((500, 40), channels, strict=True)
    )
    wavfile.write("x.wav", 8000, x)
    wavfile.write("h.wav", 4000, h)
    assert (
        "neither is resampled" in wingbeat.run("convolve", "x.wav", "h.wav", "-o", "y.wav").stderr
    )
    rate, y = wavfile.read("y.wav")
    assert rate == 8000
    np.testing.assert_allclose(y, signal.fftconvolve(x, h, axes=0), atol=1e-7)


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("convolve line.npy", 2, "needs a FILTER"),
        ("convolve line.npy line.npy line.npy", 2, "takes two operands"),
        ("convolve line.npy plane.npy", 1, "the same number of axes"),
        ("convolve line.npy iq.npy -o iq.npy", 2, "is the input"),
        ("dct iq.npy", 1, "takes real ones"),
        ("dct line.npy --type 5", 2, "--type"),
        ("dct line.npy --type 1,2", 2, "gives 2 types, for 1 transformed axis"),
    ],
)
def test_a_mistake_is_named(wingbeat, line, code, cause):
    for name, array in {
        "line": np.ones(4),
        "plane": np.ones((4, 4)),
        "iq": np.ones(4) * 1j,
    }.items():
        np.save(name, array)
    assert cause in wingbeat.error(*line.split(), code=code)
