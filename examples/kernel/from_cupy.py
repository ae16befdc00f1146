"""Power spectra of windowed frames, by a kernel that CuPy compiles with NVRTC."""

import sys
from pathlib import Path

import cupy as cp
import numpy as np

INCLUDE = Path(__file__).resolve().parents[2] / "include"
SIZE = 1000

SOURCE = r"""
#include <wingbeat/kernel.hpp>
namespace wk = wingbeat::kernel;
using Fft = wk::Fft<wk::size(SIZE) + wk::r2c>;

extern "C" {
__device__ wk::Traits traits = Fft::traits;

__global__ void __launch_bounds__(Fft::block_dim, Fft::blocks_per_sm)
    power(const float* frames, float* spectra, long long count) {
  extern __shared__ char shared[];
  const long long t = Fft::transform_index();
  Fft::run(wk::read(frames + t * Fft::input_length) * wk::hann<Fft::size>(),
           wk::write(spectra + t * Fft::output_length, wk::power(wk::result())), shared,
           {.active = t < count});
}
}
"""


def main() -> int:
    options = ("-std=c++20", "-default-device", f"-I{INCLUDE}", f"-DSIZE={SIZE}")
    module = cp.RawModule(code=SOURCE, options=options)
    traits = cp.ndarray((4,), cp.int32, module.get_global("traits"))
    block_dim, shared_bytes, _cluster_dim, transforms_per_block = traits.tolist()
    power = module.get_function("power")
    power.max_dynamic_shared_size_bytes = shared_bytes

    count = 333
    frames = np.random.default_rng(1).standard_normal((count, SIZE), np.float32)
    spectra = cp.empty((count, SIZE // 2 + 1), cp.float32)
    blocks = -(-count // transforms_per_block)
    arguments = (cp.asarray(frames), spectra, np.int64(count))
    power((blocks,), (block_dim,), arguments, shared_mem=shared_bytes)

    expected = np.abs(np.fft.rfft(frames * np.hanning(SIZE + 1)[:-1])) ** 2
    error = np.linalg.norm(spectra.get() - expected) / np.linalg.norm(expected)
    print(f"relative error {error:.1e}")
    return 0 if error < 1e-6 else 1


if __name__ == "__main__":
    sys.exit(main())
