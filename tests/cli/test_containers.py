"""Files of several arrays give the signal that their writer meant."""

import json
import os
import tarfile
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from files import assert_close, save, write

CLASSES = {"float64": "double", "float32": "single", "complex128": "double", "bool": "logical"}


def save_matlab_73(name, variables):
    def add(group, key, value):
        attributes = {}
        if isinstance(value, dict):
            for field, inner in value.items():
                add(group.require_group(key), field, inner)
            return
        if scipy.sparse.issparse(value):
            add(group, key, {"data": value.data, "ir": value.indices, "jc": value.indptr})
            group[key].attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
            return
        kind = "char" if isinstance(value, str) else str(np.asarray(value).dtype)
        array = np.atleast_2d(np.array([*map(ord, value)], "u2") if kind == "char" else value).T
        if array.size == 0:
            array, attributes = np.array(array.shape, "u8"), {"MATLAB_empty": 1}
        if kind == "complex128":
            array = array.copy().view([("real", "f8"), ("imag", "f8")])
        group[key] = array.astype("u1") if kind == "bool" else array
        group[key].attrs.update(attributes, MATLAB_class=np.bytes_(CLASSES.get(kind, kind)))

    with h5py.File(name, "w", userblock_size=512) as file:
        for key, value in variables.items():
            add(file, key, value)


@pytest.fixture(params=["4", "5", "7", "7.3"])
def matlab(request, wingbeat):
    version = request.param
    wingbeat.needs("hdf5" if version == "7.3" else "matio")

    def make(**variables):
        if version == "7.3":
            save_matlab_73("x.mat", variables)
        elif version == "4":
            scipy.io.savemat("x.mat", variables, format="4")
        else:
            scipy.io.savemat("x.mat", variables, do_compression=version == "7")
        return "x.mat"

    make.version = version
    return make


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [
        ((1, 9000), "c16"),
        ((9000, 1), "i2"),
        ((2, 3), "?"),
        ((9000, 17), "f4"),
        ((17, 9000), "f8"),
        ((3, 4, 5), "c16"),
    ],
)
def test_matlab_arrays_keep_their_shape(wingbeat, matlab, rng, shape, dtype):
    if matlab.version == "4":
        shape = shape[:2]
    x = rng.integers(-2, 3, (*shape, 2)) @ [1, 1j if dtype == "c16" else 0]
    x = (x if dtype == "c16" else x.real).astype(dtype)
    assert_close(wingbeat.samples(matlab(x=x)), x.squeeze())


@pytest.mark.parametrize("shape", [(500, 3), (3, 500)])
def test_matlab_channels_lie_along_the_shorter_axis(wingbeat, matlab, rng, shape):
    x = rng.normal(size=shape)
    expected = (x if shape[0] > 3 else x.T)[:, [2, 0]]
    assert_close(wingbeat.samples(matlab(x=x), "--channel", 2, "--channel", 0), expected)


def test_matlab_has_a_rate_only_where_it_says_so(wingbeat, matlab):
    x = np.arange(40.0)
    assert wingbeat.info(matlab(x=x))["rate_hz"] is None
    for variables in ({"Fs": 250.0, "x": x}, {"x": x, "dt": 0.004}):
        content = Path(matlab(**variables)).read_bytes()
        info = wingbeat.info("-", stdin=content)
        assert (info["rate_hz"], info["shape"]) == (250, [40])


def check_times_beside(wingbeat, make):
    t, x = np.arange(100) / 8, np.cos(np.arange(100))
    pick = ("--dataset", "x")
    info = wingbeat.info(make(t=t, x=x), *pick)
    assert (info["rate"], info["time_unit"]) == (8, "unit of t")
    assert wingbeat.info(make(time=t, x=np.c_[x, x]), *pick)["rate"] == 8
    assert wingbeat.info(make(t=t, x=x, fs=8000.0), *pick)["rate_hz"] == 8000
    assert wingbeat.info(make(t=x, x=x), *pick)["rate_from"] is None
    name = make(t=np.delete(t, [40, 41]), x=np.delete(t, [40, 41]))
    assert "--resample" in wingbeat.error("fft", name, *pick)
    assert_close(wingbeat.samples(name, *pick, "--resample", "--rate", 8), t)


def test_matlab_times_beside_a_signal(wingbeat, matlab):
    check_times_beside(wingbeat, matlab)


def test_npz_times_beside_a_signal(wingbeat):
    wingbeat.needs("libarchive")

    def make(**arrays):
        np.savez("x.npz", **arrays)
        return "x.npz"

    check_times_beside(wingbeat, make)
    assert wingbeat.info(make(t=np.arange(4).astype("M8[s]"), x=np.ones(4)), "--dataset", "x")[
        "shape"
    ] == [4]


def test_matlab_text_and_empty_arrays_are_no_signal(wingbeat, matlab):
    name = matlab(note="words " * 500, none=np.zeros((0, 0)), x=np.arange(20.0), fs=8.0)
    assert_close(wingbeat.samples(name), np.arange(20))
    assert "'/note' is text" in wingbeat.error("fft", name, "--dataset", "note")
    assert "'/x' is empty" in wingbeat.error("fft", matlab(x=np.zeros((0, 5)), fs=8.0))
    sparse = scipy.sparse.csc_array(np.arange(99.0)[:, None])
    assert "'/x' is sparse" in wingbeat.error("fft", matlab(x=sparse, fs=8.0))


def test_matlab_structures(wingbeat, matlab, rng):
    if matlab.version == "4":
        pytest.skip("version 4 has no structures")
    x = rng.normal(size=9000)
    name = matlab(run={"x": x, "y": x[::-1], "fs": 50.0})
    assert "--dataset: /run/x, /run/y" in wingbeat.error("fft", name)
    assert_close(wingbeat.samples(name, "--dataset", "run.y"), x[::-1])
    assert wingbeat.info(name, "--dataset", "run.x")["rate_hz"] == 50


def test_a_cut_matlab_file_is_refused(wingbeat, matlab, rng):
    content = Path(matlab(x=rng.normal(size=999))).read_bytes()
    line = wingbeat.error("fft", write("x.mat", content[:-40]))
    assert "cut short" in line or "truncated" in line


def test_a_matlab_array_that_claims_too_much_is_refused(wingbeat):
    wingbeat.needs("matio")
    scipy.io.savemat("x.mat", {"x": np.ones(100)})
    content = Path("x.mat").read_bytes().replace(b"\1\0\0\0\x64", b"\1\0\0\0\x65")
    assert "claims more" in wingbeat.error("fft", write("x.mat", content))


@pytest.fixture(params=[1, 2, 4])
def netcdf(request, wingbeat):
    """Writes `level`, whose first axis is `t`. `axis` is another place for `t`."""
    version = request.param
    wingbeat.needs("hdf5" if version == 4 else "netcdf")

    def make(level, times=None, units="seconds since 2001-01-01", axis=0, **attributes):
        times = np.arange(level.shape[axis]) / 2 if times is None else times
        if version == 4:
            with h5py.File("x.nc", "w") as file:
                fill = attributes.get(
                    "_FillValue", -32767 if level.dtype == "i2" else 15 * 2.0**119
                )
                fill = None if level.itemsize == 1 else fill
                file.create_dataset("level", data=level, fillvalue=fill).attrs.update(attributes)
                file.create_dataset("t", data=times).attrs["units"] = units
                file["t"].make_scale("t")
                file["level"].dims[axis].attach_scale(file["t"])
            return "x.nc"
        with scipy.io.netcdf_file("x.nc", "w", version=version) as file:
            names = ["t" if i == axis else f"d{i}" for i in range(level.ndim)]
            for name, length in zip(names, level.shape, strict=True):
                file.createDimension(name, None if name == names[0] == "t" else length)
            file.createVariable("t", "d", ["t"])[:] = times
            file.variables["t"].units = units
            variable = file.createVariable("level", level.dtype, names)
            variable[:] = level
            for name, value in attributes.items():
                setattr(variable, name, value)
        return "x.nc"

    return make


def test_netcdf_values_are_unpacked(wingbeat, netcdf, rng):
    x = rng.integers(-30000, 30000, (40, 3, 2), "i2")
    name = netcdf(x, scale_factor=np.float64(0.01), add_offset=np.float64(7))
    assert_close(wingbeat.samples(name), x * 0.01 + 7)
    x = np.array([0, 127, 128, 254], "u1")
    assert_close(wingbeat.samples(netcdf(x.view("i1"), _Unsigned="true")), x)


@pytest.mark.parametrize(
    ("dtype", "marker", "attributes"),
    [
        ("f4", -9999, {"_FillValue": np.float32(-9999)}),
        ("f4", 1e20, {"missing_value": np.float64(1e20)}),
        ("i2", -2, {"missing_value": np.array([-1, -2], "i2")}),
        ("f8", 15 * 2.0**119, {}),
        ("i2", -32767, {"scale_factor": np.float32(2)}),
        ("i2", 10, {"valid_range": np.array([0, 9], "i2"), "scale_factor": np.float32(2)}),
        ("i2", 10, {"valid_range": np.array([0, 18], "f4"), "scale_factor": np.float32(2)}),
        ("f4", -1, {"valid_min": np.float32(0)}),
        ("i1", -1, {"_FillValue": np.int8(-1), "_Unsigned": "true"}),
    ],
)
def test_netcdf_missing_values_need_filling(wingbeat, netcdf, dtype, marker, attributes):
    x = np.arange(10).astype(dtype)
    x[4] = marker
    name = netcdf(x, **attributes)
    assert "sample 4 is NaN or marked as missing" in wingbeat.error("fft", name)
    expected = np.arange(10) * attributes.get("scale_factor", 1)
    assert_close(wingbeat.samples(name, "--fill", "linear"), expected)


@pytest.mark.parametrize(
    ("units", "rate", "unit"),
    [
        ("seconds since 2001-01-01", 2, "s"),
        ("Days since 1850-1-1 0:0:0", 2 / 86400, "s"),
        ("months since 1960-01-01", 24, "year"),
        ("BJD - 2457000, days", 2 / 86400, "s"),
        ("", 2, "unit of t"),
        ("degrees_east", 1, "sample"),
    ],
)
def test_netcdf_rate_comes_from_its_time(wingbeat, netcdf, units, rate, unit):
    info = wingbeat.info(netcdf(np.ones(9), units=units))
    assert (info["rate"], info["time_unit"]) == (pytest.approx(rate), unit)


def test_netcdf_with_a_gap_in_time_is_refused(wingbeat, netcdf):
    name = netcdf(np.ones(99), np.delete(np.arange(100.0), 50))
    assert "--resample" in wingbeat.error("fft", name)
    assert wingbeat.info(name, "--rate", 3)["rate_hz"] == 3


def test_netcdf_with_uneven_times_is_resampled(wingbeat, netcdf):
    times = np.delete(np.arange(100.0), [7, 50, 51])
    name = netcdf(3 * times, 1e9 + times, "minutes since 2001-01-01")
    assert_close(wingbeat.samples(name, "--resample", "--rate", 0.1), np.arange(595) / 2)


def test_netcdf_is_resampled_for_a_transform_of_all_axes(wingbeat, netcdf):
    times = np.delete(np.arange(100.0), [7, 50, 51])
    name = netcdf(np.outer(times, [1, 2, 3]), times)
    bins = wingbeat.array("fft", name, "--resample", "--rate", 2)
    assert_close(bins, np.fft.fft2(np.outer(np.arange(199) / 2, [1, 2, 3])))


@pytest.mark.parametrize("axis", [0, 1])
def test_netcdf_rate_holds_for_its_axis_alone(wingbeat, netcdf, rng, axis):
    x = rng.normal(size=(8, 20))
    name = netcdf(x, axis=axis)
    assert wingbeat.json("fft", name, "--axes", axis)["frequency_unit"] == "Hz"
    assert wingbeat.json("fft", name, "--axes", 1 - axis)["frequency_unit"] == "cycles/sample"
    assert_close(wingbeat.samples(name, "--channel", 3), x.take(3, 1 - axis))


def test_a_cut_netcdf_file_is_refused(wingbeat, netcdf):
    line = wingbeat.error("fft", write("x.nc", Path(netcdf(np.ones(99))).read_bytes()[:-4]))
    assert "cut short" in line or "truncated" in line


@pytest.fixture
def h5(wingbeat):
    wingbeat.needs("hdf5")
    return lambda name="x.h5": h5py.File(name, "a")


def test_hdf5_channels_keep_their_rate_beside_a_spacing(wingbeat, h5):
    t = np.arange(4096) / 100
    with h5() as file:
        file["v"] = np.outer(np.sin(2 * np.pi * 12.5 * t), np.ones(3))
        for axis, (name, values, unit) in enumerate([("time", t, "s"), ("x", [0, 2, 4], "m")]):
            file.create_dataset(name, data=values).attrs["units"] = unit
            file[name].make_scale()
            file["v"].dims[axis].attach_scale(file[name])
    for command in "psd", "spectrogram":
        peak = wingbeat.json(command, "x.h5", "--fmin", 10)["channels"][0]["peaks"][0]
        assert peak["frequency"] == pytest.approx(12.5, abs=0.01)


def test_hdf5_links_lead_to_one_array(wingbeat, h5):
    with h5() as file:
        file["raw/x"] = np.arange(9)
        file["raw"].attrs["fs"] = 40
        file["also"] = file["raw/x"]
        file["latest"] = h5py.SoftLink("/raw")
        file["gone"] = h5py.SoftLink("/nothing")
    for flags in ([], ["--dataset", "latest/x"], ["--dataset", "/raw/x"]):
        assert_close(wingbeat.samples("x.h5", *flags), np.arange(9))
        assert wingbeat.info("x.h5", *flags)["rate_hz"] == 40
    assert "/nothing" in wingbeat.error("fft", "x.h5", "--dataset", "gone")


def test_hdf5_rate_in_a_number_keeps_its_unit(wingbeat, h5):
    with h5() as file:
        file["run/x"], file["dt"] = np.ones(9), 2
        file["dt"].attrs["units"] = "ms"
    assert wingbeat.info("x.h5")["rate_hz"] == 500


def test_hdf5_from_octave_keeps_its_shape(wingbeat, h5):
    x = np.arange(6).reshape(2, 3)
    with h5() as file:
        file["x/type"], file["x/value"] = "matrix", x.T
        file["x"].attrs["OCTAVE_NEW_FORMAT"] = 1
    assert_close(wingbeat.samples("x.h5"), x)


def test_hdf5_links_into_other_files(wingbeat, h5):
    with h5() as file, h5("other.h5") as other:
        other["y"] = np.arange(9)
        file["flags"] = np.ones(3)
        file["x"] = h5py.ExternalLink("other.h5", "/y")
    assert_close(wingbeat.samples("x.h5", "--dataset", "x"), np.arange(9))
    assert "other.h5" in wingbeat.info("x.h5")["warnings"][0]
    assert "is the input" in wingbeat.error(
        "fft", "x.h5", "--dataset", "x", "-o", "other.h5", code=2
    )
    os.remove("other.h5")
    assert "other.h5" in wingbeat.error("fft", "x.h5", "--dataset", "x")


def test_hdf5_virtual_datasets_need_all_their_parts(wingbeat, h5):
    os.mkdir("run")
    with h5("run/x.h5") as file, h5("run/part.h5") as part:
        file["a"], part["b"] = np.arange(1, 5), np.arange(5, 9)
        for name, length in (("whole", 8), ("longer", 10)):
            layout = h5py.VirtualLayout((length,), "i8")
            layout[:4] = h5py.VirtualSource(".", "a", (4,))
            layout[4:8] = h5py.VirtualSource("part.h5", "b", (4,))
            file.create_virtual_dataset(name, layout)
    flags = ["run/x.h5", "--dataset", "whole"]
    assert_close(wingbeat.samples(*flags), np.arange(1, 9))
    assert "never written" in wingbeat.error("fft", "run/x.h5", "--dataset", "longer")
    with h5("run/part.h5") as part:
        del part["b"]
    assert "part.h5, which has no 'b'" in wingbeat.error("fft", *flags)
    os.remove("run/part.h5")
    assert "part.h5, which is absent" in wingbeat.error("fft", *flags)


@pytest.mark.parametrize("compression", [None, "gzip"])
@pytest.mark.parametrize("fill", [None, -1, np.nan])
def test_hdf5_chunks_that_were_never_written_are_missing(wingbeat, h5, compression, fill):
    with h5() as file:
        x = file.create_dataset("x", 10, "f4", chunks=(4,), compression=compression, fillvalue=fill)
        x[:8] = np.arange(8)
    assert "--fill" in wingbeat.error("fft", "x.h5")
    assert_close(wingbeat.samples("x.h5", "--fill", "zero"), [*range(8), 0, 0])


def test_hdf5_with_external_storage_names_the_file(wingbeat, h5):
    with h5() as file:
        file.create_dataset("x", 8, "f4", external=[("bare.bin", 0, 32)])
    assert "bare.bin" in wingbeat.error("fft", "x.h5")


@pytest.mark.parametrize("form", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_sigmf_archives_with_long_names(wingbeat, form):
    wingbeat.needs("libarchive")
    meta = write("m", json.dumps({"global": {"core:datatype": "rf32_le"}}))
    data = write("d", np.arange(9, dtype="f4").tobytes())
    with tarfile.open("x.sigmf", "w", format=form) as archive:
        archive.add(data, "é" * 90 + "/._x.sigmf-meta")
        archive.add(meta, "é" * 90 + "/x.sigmf-meta")
        archive.add(data, "é" * 90 + "/x.sigmf-data")
    assert_close(wingbeat.samples("x.sigmf"), np.arange(9))


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_npz_members_are_read_in_any_order(wingbeat, rng, method):
    wingbeat.needs("libarchive")
    x = np.asfortranarray(rng.normal(size=(70_000, 3)))
    with zipfile.ZipFile("x.npz", "w", method) as archive:
        archive.write(save("a.npy", [1, 2]))
        archive.write(save("x.npy", x), "Höhe.npy")
    assert_close(wingbeat.samples("x.npz", "--dataset", "Höhe", "--fill", "zero"), x)


def test_rows_that_must_be_held_count_against_memory(wingbeat):
    wingbeat.needs("libarchive")
    np.savez_compressed("x.npz", np.zeros((2, 1 << 20), "u1"))
    assert "--memory allows" in wingbeat.error("psd", "x.npz", "--memory", "8M")
    wingbeat.run("psd", "x.npz", "--memory", "8M", "--channel", 0)
