"""A usual slip stops nvcc with one plain sentence, in a few lines."""

import os
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
NVCC = os.environ.get("NVCC", "nvcc")

PROGRAM = """#include <wingbeat/kernel.hpp>
namespace wk = wingbeat::kernel;
using Fft = wk::Fft<{description}>;
__global__ void transform(float2* data) {{
  extern __shared__ char shared[];
  Fft::run({load}, {store}, shared);
}}
void start(float2* data) {{ transform<<<1, Fft::block_dim, Fft::shared_bytes>>>(data); }}
"""
SOUND = {
    "description": "wk::size(64)",
    "load": "[&](int i) { return data[i].x; }",
    "store": "[&](int k, Fft::Complex bin) { data[k] = bin; }",
}


def described(text):
    return {"description": text}


SLIPS = {
    "no size": (described("wk::r2c"), "the description has no size; add one"),
    "two sizes": (described("wk::size(8) + wk::size(16)"), "the description has two sizes"),
    "inverse r2c": (described("wk::size(8) + wk::r2c + wk::inverse"), "r2c is always forward"),
    "too large": (described("wk::size(65536)"), "this size does not fit one block"),
    "too large for -arch": (described("wk::size(16384)"), "this size does not fit one block on"),
    "cluster before sm_90": (described("wk::size(64) + wk::cluster"), "clusters need -arch=sm_90"),
    "unfit elements": (
        described("wk::size(1024) + wk::elements_per_thread(12)"),
        "elements_per_thread must divide the size",
    ),
    "store without a value": ({"store": "[&](int k) { data[k].x = 0; }"}, "the store must take"),
    "pointer as a load": ({"load": "data"}, "the load must take an index"),
    "complex input of r2c": (
        {"description": "wk::size(64) + wk::r2c", "load": "wk::read(data)"},
        "the input of r2c is real",
    ),
}


@pytest.mark.parametrize(("change", "sentence"), SLIPS.values(), ids=SLIPS)
def test_slip_gives_one_sentence(change, sentence, tmp_path):
    (tmp_path / "slip.cu").write_text(PROGRAM.format(**SOUND | change))
    command = [NVCC, "-std=c++20", "-arch=sm_75", f"-I{INCLUDE}", "-c", "slip.cu"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    lines = (result.stdout + result.stderr).splitlines()
    print(*lines, sep="\n")
    assert result.returncode != 0
    assert f'error: static assertion failed with "{sentence}' in lines[0]
    assert lines[-1].startswith("1 error detected")
    assert len(lines) < 15
