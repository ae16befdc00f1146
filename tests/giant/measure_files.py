"""Times `wingbeat fft` from file to file against copying the file, and checks sampled bins.

    measure_files.py PROGRAM FOLDER POINTS STEPS [FLAGS...]

STEPS lists `copy`, `cold` and `warm`, with commas between; `cold@cuda` also names the device. The
flags go to the program.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

BLOCK = 1 << 20
NOISE = np.random.default_rng(1).standard_normal((BLOCK, 2), np.float32).view(np.complex64)[:, 0]


def gains(points: int) -> np.ndarray:
    """The input is one block of noise times a gain for each block, so a bin is quickly summed."""
    return np.random.default_rng(2).choice(np.array([1, -1, 1j, -1j], "c8"), points // BLOCK)


def write_input(path: Path, points: int) -> None:
    with path.open("wb") as file:
        header = {"descr": "<c8", "fortran_order": False, "shape": (points,)}
        np.lib.format.write_array_header_1_0(file, header)
        for gain in gains(points):
            file.write((NOISE * gain).data)


def sampled_error(path: Path, points: int) -> float:
    """The error of 16 bins, relative to the mean bin."""

    def wave(step: int, count: int) -> np.ndarray:
        return np.asarray(np.exp(np.arange(count) * step % points * (-2j * np.pi / points)))

    bins = np.load(path, mmap_mode="r")
    errors = [
        bins[k] - (NOISE @ wave(k, BLOCK)) * (gains(points) @ wave(k * BLOCK, points // BLOCK))
        for k in np.random.default_rng(3).integers(0, points, 16).tolist()
    ]
    return float(np.sqrt(np.mean(np.abs(errors) ** 2) / (2 * points)))


def set_cached(path: Path, cached: bool) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
        if not cached:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        while cached and file.read(BLOCK):
            pass


def timed(*words: object) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MiB."""
    start = time.monotonic()
    child = subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{words[0]} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024


def main(program: str, folder: str, count: str, steps: str, *flags: str) -> None:
    points = int(count) // BLOCK * BLOCK
    with tempfile.TemporaryDirectory(dir=folder) as name:
        source, target = Path(name, "in.npy"), Path(name, "out.npy")
        np.save(source, NOISE[:1024])

        def transform(step: str) -> tuple[float, float]:
            device = step.partition("@")[2] or "cpu"
            return timed(program, "fft", source, "-o", target, "--device", device, *flags)

        idle = {step: transform(step)[1] for step in steps.split(",")}
        print(f"{points * 8 / 2**30:.2f} GiB")
        write_input(source, points)
        for step in steps.split(","):
            target.unlink()
            set_cached(source, step.startswith("warm"))
            if step == "copy":
                direct = ("bs=64M", "iflag=direct", "oflag=direct", "conv=fsync", "status=none")
                seconds, _ = timed("dd", f"if={source}", f"of={target}", *direct)
                print(f"copy: {seconds:.1f} s", flush=True)
            else:
                seconds, peak = transform(step)
                error = sampled_error(target, points)
                memory = f"{peak:.0f} MiB ({idle[step]:.0f} for a small transform)"
                print(f"{step}: {seconds:.1f} s, {memory}, error {error:.1e}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
