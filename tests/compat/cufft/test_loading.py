"""How programs reach the drop-in, as it is installed and then moved. No GPU is needed.

A plan is logged whether it is made or refused for want of a GPU, so the log shows who got the call.
"""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
REAL = Path(os.environ["CUFFT_LIBRARY"])
INCLUDE = os.environ["CUFFT_INCLUDE_DIR"]
needs_cufft = pytest.mark.skipif(not REAL.exists(), reason="cuFFT was not found")


def output_of(*command, check=True, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(
        command, env=environment, check=check, text=True, stdout=subprocess.PIPE
    ).stdout


def exports(library):
    lines = output_of("nm", "--dynamic", "--defined-only", library).splitlines()
    return {name.split("@")[0] for _, kind, name in map(str.split, lines) if kind != "A"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of(
        "cmake",
        "--install",
        os.environ["WINGBEAT_BUILD"],
        "--component",
        "library",
        "--prefix",
        folder / "first",
    )
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def drop_in(prefix):
    return next(prefix.glob("lib*/**/libwingbeat_cufft.so"))


@pytest.fixture(params=["drop-in", "stand-ins"])
def preload(request, drop_in):
    if request.param == "drop-in":
        return drop_in
    return ":".join(f"{drop_in.parent}/wingbeat/libcufft.so.{major}" for major in (11, 12))


@pytest.fixture
def log_of(tmp_path):
    def run(*command, **variables):
        log = tmp_path / "log"
        log.write_text("")
        output_of(
            *command, check=False, WINGBEAT_CUFFT_LOG=log, WINGBEAT_CACHE_DIR=tmp_path, **variables
        )
        return log.read_text()

    return run


def compile_program(path, *flags):
    runtime = [f"-L{REAL.parent}", f"-Wl,-rpath,{REAL.parent}", "-lcudart"]
    output_of("cc", HERE / "program.c", f"-I{INCLUDE}", "-o", path, *flags, *runtime)
    return path


@pytest.fixture(scope="module")
def linked_with_cufft(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("program") / "program", "-lcufft")


def test_it_exports_only_cuffts_names_and_the_errors_that_it_catches(drop_in):
    names = exports(drop_in)
    assert "cufftXtExec" in names
    errors = ["Error", "InvalidArgument", "Unsupported", "OutOfMemory", "DeviceError"]
    types = {f"_ZTIN8wingbeat{len(error)}{error}E" for error in errors}
    others = {name for name in names if not re.match("(__)?cufft", name)}
    assert {name.replace("B6libcxx", "") for name in others} == types


@needs_cufft
def test_no_call_can_fall_through_to_cufft(drop_in):
    assert exports(REAL) - exports(drop_in) == set()


@needs_cufft
def test_a_preload_takes_a_linked_programs_calls(linked_with_cufft, preload, log_of):
    assert log_of(linked_with_cufft) == ""
    assert "cufftPlan1d: " in log_of(linked_with_cufft, LD_PRELOAD=preload)


@needs_cufft
def test_the_stand_ins_serve_from_the_library_path(linked_with_cufft, drop_in, log_of):
    assert "cufftPlan1d: " in log_of(linked_with_cufft, LD_LIBRARY_PATH=drop_in.parent / "wingbeat")


@pytest.mark.parametrize("name", ["libcufft.so.11", "libcufft.so.12"])
def test_a_stand_in_takes_the_calls_of_a_program_that_opens_cufft(drop_in, name, log_of):
    script = f"import ctypes; ctypes.CDLL('{name}').cufftDestroy(5)"
    log = log_of(sys.executable, "-c", script, LD_PRELOAD=drop_in.parent / "wingbeat" / name)
    assert "cufftDestroy: CUFFT_INVALID_PLAN: 5 is not a handle" in log


@needs_cufft
def test_a_program_links_it_through_pkg_config(drop_in, tmp_path, log_of):
    flags = output_of(
        "pkg-config", "--libs", "wingbeat_cufft", PKG_CONFIG_PATH=drop_in.parent / "pkgconfig"
    )
    program = compile_program(tmp_path / "program", *flags.split())
    assert "cufftPlan1d: " in log_of(program, LD_LIBRARY_PATH=drop_in.parent)


def test_a_program_links_it_through_cmake(prefix, tmp_path, log_of):
    (tmp_path / "main.c").write_text("int cufftDestroy(int); int main(void) { cufftDestroy(5); }")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.22)
        project(user C)
        find_package(wingbeat REQUIRED)
        add_executable(user main.c)
        target_link_libraries(user PRIVATE wingbeat::cufft)
    """)
    output_of("cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path / "build")
    assert "cufftDestroy: CUFFT_INVALID_PLAN" in log_of(tmp_path / "build" / "user")


def file_of_package(package, pattern):
    spec = importlib.util.find_spec(package)
    found = spec and next(Path(spec.submodule_search_locations[0]).glob(pattern), None)
    return found or pytest.skip(f"{package} for CUDA is not installed")


def test_torch_binds_every_call_to_it(preload, tmp_path):
    library = file_of_package("torch", "lib/libtorch_cuda.so")
    wanted = set(
        re.findall(r" U (cufft\w+)", output_of("nm", "--dynamic", "--undefined-only", library))
    )
    trace = {"LD_BIND_NOW": 1, "LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": tmp_path / "trace"}
    output_of(sys.executable, "-c", "import torch", LD_PRELOAD=preload, **trace)
    text = "".join(path.read_text() for path in tmp_path.glob("trace.*"))
    bound = re.findall(
        r"libtorch_cuda\S+ \S+ to \S*/(\S+?)\.so\S* \S+ normal symbol `(cufft\w+)", text
    )
    assert "cufftXtExec" in wanted
    assert set(bound) == {("libwingbeat_cufft", name) for name in wanted}


def test_cupy_plans_through_it(preload, log_of):
    file_of_package("cupy", "cuda/cufft.*.so")
    script = "import cupy; cufft = cupy.cuda.cufft; cufft.Plan1d(8, cufft.CUFFT_C2C, 1)"
    assert "cufftMakePlan1d: " in log_of(sys.executable, "-c", script, LD_PRELOAD=preload)
