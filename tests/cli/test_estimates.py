"""psd and spectrogram equal SciPy's, in chunks of any size and in bounded memory."""

import os
import subprocess

import h5py
import numpy as np
import pytest
from files import assert_close, save, write
from PIL import Image
from scipy import signal

SCIPY = {"psd": signal.welch, "spectrogram": signal.spectrogram}


@pytest.mark.parametrize("command", SCIPY)
@pytest.mark.parametrize("seed", range(12))
def test_equals_scipy_for_any_flags(wingbeat, command, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(3, 1, (rng.integers(2000, 9000), rng.integers(1, 4))).squeeze()
    if seed % 3 == 0:
        x = x + 1j * rng.normal(size=x.shape)
    segment, overlap = rng.integers(5, 300), rng.choice([0, 0.25, 0.5, 0.875])
    window = ["hann", "boxcar", ("kaiser", 8)][seed // 2 % 3]
    detrend, scaling = (
        rng.choice(["constant", "linear", "none"]),
        rng.choice(["density", "spectrum"]),
    )
    flags = ["--rate", 50, "--segment", segment, "--overlap", overlap, "--detrend", detrend]
    flags += ["--window", window if isinstance(window, str) else "kaiser:8", "--scaling", scaling]
    flags += ["--memory", "200k"] * (seed % 2)  # Forces many chunks.
    expected = SCIPY[command](
        x,
        50,
        window,
        segment,
        int(overlap * segment),
        detrend=detrend != "none" and str(detrend),
        return_onesided=np.isrealobj(x),
        scaling=scaling,
        axis=0,
    )[-1]
    assert_close(
        wingbeat.array(command, save("x.npy", x.T if seed % 4 == 1 else x), *flags), expected, 1e-12
    )


@pytest.mark.parametrize(
    ("command", "length", "segment"),
    [("psd", 100, 100), ("psd", 9000, 1024), ("spectrogram", 9000, 128)],
)
def test_the_defaults_are_scipys(wingbeat, rng, command, length, segment):
    x = rng.normal(size=length).astype("f4")
    power = wingbeat.array(command, save("x.npy", x))
    assert power.dtype == "f4"
    assert_close(power, SCIPY[command](x.astype(float), nperseg=segment)[-1], 1e-6)


@pytest.mark.parametrize("command", SCIPY)
@pytest.mark.parametrize("scale", [1e-22, 1e25])
def test_squares_that_leave_the_range_of_float(wingbeat, rng, command, scale):
    x = (scale * rng.normal(size=1000)).astype("f4")
    power = wingbeat.array(command, save("x.npy", x), "--segment", 64)
    assert_close(power, SCIPY[command](x.astype(float), nperseg=64)[-1])


def test_a_faint_channel_beside_a_loud_one_keeps_its_power(wingbeat, rng):
    x = (rng.normal(size=(1000, 2)) * [1, 1e-24]).astype("f4")
    power = wingbeat.array("psd", save("x.npy", x), "--segment", 64)
    assert_close(1e48 * power[:, 1], signal.welch(1e24 * x[:, 1].astype(float), nperseg=64)[1])
    x[:, 1] = 0
    assert wingbeat.array("psd", save("x.npy", x), "--segment", 64).dtype == np.float32


def test_psd_as_csv(wingbeat, rng):
    x = rng.normal(size=(64, 2))
    np.savetxt("x.csv", x, delimiter=",", header="a,b", comments="")
    wingbeat.run("psd", "x.csv", "--rate", 10, "--segment", 16, "-o", "out.csv")
    table = np.genfromtxt("out.csv", delimiter=",", names=True)
    hertz, power = signal.welch(x, 10, nperseg=16, axis=0)
    assert table.dtype.names == ("frequency_hz", "a", "b")
    assert_close(table["frequency_hz"], hertz)
    assert_close(table["b"], power[:, 1])


def test_spectrogram_as_csv_and_hdf5(wingbeat, rng):
    x = rng.normal(size=(900, 2))
    hertz, times, power = signal.spectrogram(x, 10, nperseg=17, axis=0)
    words = ["spectrogram", save("x.npy", x), "--rate", 10, "--segment", 17, "--memory", "20k"]
    assert "--channel" in wingbeat.error(*words, "-o", "out.csv", code=2)
    wingbeat.run(*words, "--channel", 1, "-o", "out.csv")
    table = np.genfromtxt("out.csv", delimiter=",")
    for actual, expected in [
        (table[0, 1:], hertz),
        (table[1:, 0], times),
        (table[1:, 1:].T, power[:, 1]),
    ]:
        assert_close(actual, expected)
    wingbeat.needs("hdf5")
    wingbeat.run(*words, "-o", "out.h5")
    with h5py.File("out.h5") as file:
        for name, expected in [("frequency_hz", hertz), ("time_s", times), ("spectrogram", power)]:
            assert_close(file[name][:], expected)


@pytest.mark.parametrize("command", SCIPY)
def test_peaks_and_pictures(wingbeat, command):
    name = save("x.npy", 2 * np.exp(-2j * np.pi * np.arange(4096) / 8))
    report = wingbeat.json(command, name, "--rate", 80, "--scaling", "spectrum")
    peak = report["channels"][0]["peaks"][0]
    assert (peak["frequency"], peak["power"]) == (-10, pytest.approx(4))
    assert "#" in wingbeat.run(command, name, env={}).stdout
    wingbeat.needs("cairo")
    wingbeat.run(command, name, "-o", "p.png")
    assert Image.open("p.png").size == (960, 540)


def run_in_little_memory(wingbeat, line):
    if os.environ.get("WINGBEAT_SANITIZE"):
        pytest.skip("a sanitizer takes memory")
    words = f'ulimit -v 200000; exec "$0" {line} --threads 1'
    subprocess.run(["sh", "-c", words, wingbeat.path], check=True, capture_output=True)


@pytest.mark.parametrize("command", SCIPY)
def test_memory_does_not_grow_with_the_file(wingbeat, command):
    os.truncate(write("x.bin", b"\1\2" * 999), 64 << 20)  # 512 MiB as doubles.
    run_in_little_memory(wingbeat, f"{command} x.bin --dtype u1")


@pytest.mark.parametrize("shape", [(2, 16 << 20), (16 << 20, 2)])
def test_memory_does_not_grow_with_an_hdf5_array(wingbeat, shape):
    wingbeat.needs("hdf5")
    with h5py.File("x.h5", "w") as file:
        file.create_dataset("x", shape, "u1")[:2, :2] = 1  # 256 MiB as doubles.
    run_in_little_memory(wingbeat, "psd x.h5")


@pytest.mark.parametrize("command", SCIPY)
def test_a_late_nan_leaves_no_output(wingbeat, command):
    name = save("x.npy", np.append(np.ones(9000), [np.nan] + [1] * 999))
    assert "sample 9000 is NaN" in wingbeat.error(command, name, "--memory", "200k", "-o", "p.npy")
    assert os.listdir() == [name]


@pytest.mark.parametrize(
    ("flags", "code", "cause"),
    [
        ("--segment 101", 1, "use 100 or fewer"),
        ("--overlap 1", 2, "fraction"),
        ("--overlap half", 2, "fraction"),
        ("--window square", 2, "square"),
        ("--memory 1k", 1, "--segment"),
    ],
)
def test_wrong_flags(wingbeat, flags, code, cause):
    assert cause in wingbeat.error("psd", save("x.npy", np.ones(100)), *flags.split(), code=code)


def test_a_volume_is_not_a_recording(wingbeat):
    assert "use spectrum" in wingbeat.error("psd", save("x.npy", np.ones((3, 4, 5))))
