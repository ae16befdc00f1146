"""Each example builds with no warning or spill, and passes its own check where there is a GPU."""

import ctypes
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "kernel"
NVCC = os.environ.get("NVCC", "nvcc")
NO_GPU = 77


@pytest.mark.parametrize("source", sorted(EXAMPLES.glob("*.cu")), ids=lambda path: path.stem)
def test_example(source, tmp_path):
    program = tmp_path / source.stem
    strict = ["-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra", "-Xptxas=-v"]
    command = [NVCC, "-std=c++20", "-arch=sm_90", "-Iinclude", *strict, source, "-o", program]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert built.returncode == 0, built.stderr
    assert set(re.findall(r"(\d+) bytes stack frame", built.stdout + built.stderr)) == {"0"}

    ran = subprocess.run([program], capture_output=True, text=True, check=False)
    if ran.returncode == NO_GPU:
        pytest.skip(f"built, but not run: {ran.stderr.strip()}")
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_nvrtc_compiles_the_kernel_of_the_cupy_example():
    library = Path(shutil.which(NVCC)).resolve().parents[1] / "lib64" / "libnvrtc.so"
    if not library.exists():
        pytest.skip("NVRTC is not beside nvcc")
    nvrtc = ctypes.CDLL(str(library))
    source = (EXAMPLES / "from_cupy.py").read_bytes().split(b'r"""')[1].split(b'"""')[0]
    options = [b"-std=c++20", b"-default-device", b"-DSIZE=134", b"-I" + bytes(ROOT / "include")]
    program = ctypes.c_void_p()
    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"user.cu", 0, None, None) == 0
    status = nvrtc.nvrtcCompileProgram(program, 4, (ctypes.c_char_p * 4)(*options))
    size = ctypes.c_size_t()
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.value.decode()) == (0, "")


@pytest.mark.skipif(not importlib.util.find_spec("cupy"), reason="CuPy is not installed")
def test_example_from_cupy():
    subprocess.run([sys.executable, EXAMPLES / "from_cupy.py"], check=True)
