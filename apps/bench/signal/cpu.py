"""Times Welch and convolution against scipy.signal, and the DCT-II against FFTW, on one thread.

python3 apps/bench/signal/cpu.py build/lib/libwingbeat_bench_signal.so [GROUP]...
"""

import ctypes
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import signal

Floats = NDArray[np.float32]
Work = Callable[[], object]
Rows = Iterator[tuple[str, float]]

LIBRARY = ctypes.CDLL(sys.argv[1])
RNG = np.random.default_rng(0)


def noise(*shape: int) -> Floats:
    return RNG.standard_normal(shape, np.float32)


@contextmanager
def planned(name: str, *arguments: Floats | int | bytes) -> Iterator[Work]:
    function = getattr(LIBRARY, f"plan_{name}")
    function.restype = ctypes.c_void_p
    converted = [
        a.ctypes if isinstance(a, np.ndarray) else ctypes.c_int64(a) if isinstance(a, int) else a
        for a in arguments
    ]
    handle = ctypes.c_void_p(function(*converted))
    yield partial(LIBRARY.run, handle)
    LIBRARY.destroy(handle)


def speedup(ours: Work, *peers: Work) -> float:
    """Over the fastest peer, by the best time of each as they take turns."""
    best = [float("inf")] * (1 + len(peers))
    start, rounds = time.perf_counter(), 0
    while rounds < 3 or time.perf_counter() - start < 0.2:
        rounds += 1
        for i, work in enumerate([ours, *peers]):
            before = time.perf_counter()
            work()
            best[i] = min(best[i], time.perf_counter() - before)
    return min(best[1:]) / best[0]


def check(ours: Floats, theirs: Floats) -> None:
    if not np.linalg.norm(ours - theirs) < 1e-5 * np.linalg.norm(theirs):
        sys.exit("the results differ")


def welch() -> Rows:
    for channels, length, segment in [(1, 1 << 20, 256), (1, 1 << 20, 1000), (8, 1 << 18, 4096)]:
        x, power = noise(channels, length), noise(channels, segment // 2 + 1)
        theirs = partial(signal.welch, x, nperseg=segment)
        with planned("welch", x, power, channels, length, segment) as ours:
            ratio = speedup(ours, theirs)
        check(power, theirs()[1])
        yield f"{channels} x {length}, segment {segment}", ratio


def convolve(fresh: bool = False) -> Rows:
    sizes = [(1, 1 << 20, 64), (1, 1 << 20, 4096), (1, 65536, 65536), (2, 1024, 31), (2, 512, 512)]
    for rank, n, m in [*sizes, (3, 64, 9)]:
        x, h, y = (noise(*[length] * rank) for length in (n, m, n + m - 1))
        peers = [partial(function, x, h) for function in (signal.fftconvolve, signal.oaconvolve)]
        with planned("convolution", x, y, h, rank, n, m, fresh) as ours:
            ratio = speedup(ours, *peers)
        check(y, peers[0]())
        yield f"{n}^{rank} with {m}^{rank}", ratio


def dct() -> Rows:
    lines = ["8", "16", "32", "64", "256", "1000", "1024", "1009", "4096", "65536"]
    for shape in [*lines, "8x8", "64x64", "512x512", "64x64x64"]:
        points = int(np.prod([int(n) for n in shape.split("x")]))
        batch = max(65536 // points, 1)
        spelling = f"dct2:f32:{shape}:b{batch}".encode()
        x, y, expected = (noise(batch * points) for _ in range(3))
        with (
            planned("dct", x, y, spelling) as ours,
            planned("fftw_dct", x, expected, spelling) as peer,
        ):
            x[:] = noise(x.size)
            ratio = speedup(ours, peer)
        check(y, expected)
        yield shape, ratio


def main() -> None:
    groups: dict[str, Callable[[], Rows]] = {
        "welch": welch,
        "convolve": convolve,
        "convolve-once": partial(convolve, fresh=True),
        "dct": dct,
    }
    for name in sys.argv[2:] or groups:
        ratios = []
        for label, ratio in groups[name]():
            print(f"{label:32} {ratio:6.2f} times as fast", flush=True)
            ratios.append(ratio)
        print(f"{name}: geometric mean {statistics.geometric_mean(ratios):.2f}\n")


if __name__ == "__main__":
    main()
