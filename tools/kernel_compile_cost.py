"""Measures nvcc's time for a 4096-point kernel, and its output for the usual slips.

It compares the in-kernel FFT with an empty kernel, and with cuFFTDx if that is given.
"""

import argparse
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

EMPTY = "__global__ void transform(float2* data) { data[threadIdx.x].x = 0; }\n"

WINGBEAT = """#include <wingbeat/kernel.hpp>
using namespace wingbeat::kernel;
using F = Fft<DESCRIPTION>;
__global__ void transform(float2* data, const float2* filter) {
  extern __shared__ char shared[];
  float2* line = data + F::transform_index() * F::size;
#ifdef CONVOLVE
  F::convolve(read(line), result() * read(filter), write(line), shared);
#else
  F::run([&](int i) { return reinterpret_cast<F::Input*>(line)[i]; }, write(line), shared);
#endif
}
"""

CUFFTDX = """#include <cufftdx.hpp>
using namespace cufftdx;
constexpr auto c2c = Type<fft_type::c2c>();
constexpr auto r2c = Type<fft_type::r2c>();
constexpr auto forward = Direction<fft_direction::forward>();
constexpr auto inverse = Direction<fft_direction::inverse>();
using F = decltype(Block() + Precision<float>() + SM<900>() + DESCRIPTION);
__global__ void transform(F::value_type* data, const F::value_type* filter) {
  extern __shared__ char shared[];
  F::value_type* line = data + blockIdx.x * F::input_length + threadIdx.x;
  F::value_type v[F::storage_size];
  for (int i = 0; i < F::elements_per_thread; ++i) v[i] = line[i * F::stride];
  F().execute(v, shared);
#ifdef CONVOLVE
  for (int i = 0; i < F::elements_per_thread; ++i) v[i] *= filter[threadIdx.x + i * F::stride];
  replace_t<F, Direction<fft_direction::inverse>>().execute(v, shared);
#endif
  for (int i = 0; i < F::elements_per_thread; ++i) line[i * F::stride] = v[i];
}
"""

# Each description for Wingbeat, and for cuFFTDx.
SOUND = ("size(4096)", "Size<4096>() + c2c + forward")
SLIPS = {
    "no size": ("c2c", "c2c + forward"),
    "two sizes": ("size(8) + size(16)", "Size<8>() + Size<16>() + c2c + forward"),
    "inverse r2c": ("size(64) + r2c + inverse", "Size<64>() + r2c + inverse"),
    "too large": ("size(65536)", "Size<65536>() + c2c + forward"),
    "unfit elements": (
        "size(1024) + elements_per_thread(12)",
        "Size<1024>() + c2c + forward + ElementsPerThread<12>()",
    ),
}


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_source(source: str, flags: list[str], *, sound: bool) -> tuple[float, str]:
    """The processor time of nvcc, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "user.cu").write_text(source)
        command = ["nvcc", "-std=c++20", "-arch=sm_90", *flags, "-c", "user.cu"]
        start = processor_seconds()
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    output = result.stdout + result.stderr
    if (result.returncode == 0) != sound:
        raise SystemExit(f"nvcc gave status {result.returncode} for\n{source}\n{output}")
    return processor_seconds() - start, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mathdx", type=Path, help="the folder nvidia/mathdx of nvidia-mathdx")
    parser.add_argument("--turns", type=int, default=3, help="the times are medians of so many")
    arguments = parser.parse_args()

    libraries = [("wingbeat", WINGBEAT, [f"-I{ROOT / 'include'}"])]
    if arguments.mathdx:
        folders = [arguments.mathdx / "include", arguments.mathdx / "external/cutlass/include"]
        libraries.append(("cufftdx", CUFFTDX, [f"-isystem={path.resolve()}" for path in folders]))

    programs: dict[str, tuple[str, list[str]]] = {"empty kernel": (EMPTY, [])}
    for (name, text, flags), description in zip(libraries, SOUND, strict=False):
        source = text.replace("DESCRIPTION", description)
        programs[f"{name}, FFT"] = (source, flags)
        programs[f"{name}, convolution"] = (source, [*flags, "-DCONVOLVE"])
    times: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(arguments.turns):
        for name, (source, flags) in programs.items():
            times[name].append(compile_source(source, flags, sound=True)[0])
    for name, seconds in times.items():
        print(f"{name}: {statistics.median(seconds):.1f} s")

    for slip, descriptions in SLIPS.items():
        for (name, text, flags), description in zip(libraries, descriptions, strict=False):
            _, output = compile_source(text.replace("DESCRIPTION", description), flags, sound=False)
            print(f"{name}, {slip}: {len(output.splitlines())} lines, {len(output)} characters")


if __name__ == "__main__":
    main()
