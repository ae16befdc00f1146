"""The drop-in against the real cuFFT, call for call: results, and error codes.

run_on_gpu.py runs it in parts. Given the emulator's module in place of both libraries, it holds
the drop-in to NumPy and to the codes that are listed here.
"""

import ctypes
import math
from ctypes import byref, c_int, c_longlong, c_size_t, c_void_p
from dataclasses import dataclass

import numpy as np

FORWARD, INVERSE = -1, 1
C2C, R2C = 0x29, 0x2A
# For each format: the real and complex cudaDataType, the type of its bits, and its unit roundoff.
FORMATS = {
    "f16": (2, 6, np.float16, 2.0**-11),
    "bf16": (14, 15, np.uint16, 2.0**-8),
    "f32": (0, 4, np.float32, 2.0**-24),
    "f64": (1, 5, np.float64, 2.0**-53),
}
# What cuFFT may be off by, in units of roundoff. Wingbeat is held to its own bound.
CUFFT_ERROR = 32


class Driver:
    """Memory on cuda:0. It is freed with the process."""

    def __init__(self, path):
        self.library = ctypes.CDLL(path)
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name, *arguments):
        if result := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} gave {result}")

    def allocate(self, size, memory="device"):
        address = c_void_p()
        name, *flags = {
            "device": ["cuMemAlloc_v2"],
            "managed": ["cuMemAllocManaged", 1],
            "pinned": ["cuMemHostAlloc", 2],
        }[memory]
        self.call(name, byref(address), c_size_t(max(size, 1)), *flags)
        return address

    def upload(self, array, memory="device"):
        address = self.allocate(array.nbytes, memory)
        if memory == "device":
            self.call(
                "cuMemcpyHtoD_v2", address, c_void_p(array.ctypes.data), c_size_t(array.nbytes)
            )
        else:
            ctypes.memmove(address, array.ctypes.data, array.nbytes)
        self.call("cuCtxSynchronize")
        return address

    def download(self, address, like, memory):
        array = np.empty_like(like)
        self.call("cuCtxSynchronize")
        if memory == "device":
            self.call(
                "cuMemcpyDtoH_v2", c_void_p(array.ctypes.data), address, c_size_t(array.nbytes)
            )
        else:
            ctypes.memmove(array.ctypes.data, address, array.nbytes)
        self.call("cuCtxSynchronize")
        return array


@dataclass
class Case:
    """The arguments of cufftXtMakePlanMany. A side is (embed, stride, distance), or None."""

    kind: str
    format: str
    n: tuple
    batch: int = 1
    input: tuple | None = None
    output: tuple | None = None
    in_place: bool = False
    direction: int = FORWARD
    memory: str = "device"
    # Whether cuFFT's documentation settles the result. Where it does not, a difference is a note.
    documented: bool = True
    hermitian: bool = True

    def is_real(self, side):
        return self.kind == ("r2c" if side == "input" else "c2r")

    def offsets(self, side):
        """Of each element's first real number, as an array of the side's shape."""
        real = self.is_real(side)
        bins = self.n[-1] // 2 + 1
        shape = self.n if real or self.kind == "c2c" else (*self.n[:-1], bins)
        if self.input and self.output:
            embed, stride, distance = getattr(self, side)
        else:
            embed = (*shape[:-1], 2 * bins) if real and self.in_place else shape
            stride, distance = 1, math.prod(embed)
        batch, *indices = np.indices((self.batch, *shape))
        position = 0
        for index, length in zip(indices, embed, strict=True):
            position = position * length + index
        return (batch * distance + position * stride) * (1 if real else 2)


def encode(numbers, name):
    if name == "bf16":
        return (numbers.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return numbers.astype(FORMATS[name][2])


def decode(bits, name):
    wide = (bits.astype(np.uint32) << 16).view(np.float32) if name == "bf16" else bits
    return wide.astype(np.longdouble)


def gather(bits, case, side):
    numbers, offsets = decode(bits, case.format), case.offsets(side)
    return numbers[offsets] if case.is_real(side) else numbers[offsets] + 1j * numbers[offsets + 1]


def random_input(case, size):
    random = np.random.default_rng(case.n)
    numbers = random.uniform(-1, 1, size)
    if case.kind == "c2r" and case.hermitian:
        signal = random.uniform(-1, 1, (case.batch, *case.n))
        spectrum = np.fft.rfftn(signal, axes=range(1, signal.ndim), norm="ortho")
        offsets = case.offsets("input")
        numbers[offsets], numbers[offsets + 1] = spectrum.real, spectrum.imag
    return encode(numbers, case.format)


def reference(case, values):
    axes = range(1, values.ndim)
    if case.kind == "c2r":
        return np.fft.irfftn(values, case.n, axes, norm="forward")
    if case.kind == "r2c":
        return np.fft.rfftn(values, axes=axes)
    if case.direction == FORWARD:
        return np.fft.fftn(values, axes=axes)
    return np.fft.ifftn(values, axes=axes, norm="forward")


def error_of(library, driver, case):
    """The relative L2 error of a library's result. Raises where a call fails."""

    def call(name, *arguments):
        if result := getattr(library, name)(*arguments):
            raise RuntimeError(f"{name} gave {result}")

    def longs(values):
        return (c_longlong * len(values))(*values)

    def side(name):
        embed, stride, distance = getattr(case, name) or (None, 1, 1)
        data_type = real_type if case.is_real(name) else complex_type
        return embed and longs(embed), c_longlong(stride), c_longlong(distance), data_type

    real_type, complex_type, *_ = FORMATS[case.format]
    size = int(max(case.offsets("input").max(), case.offsets("output").max())) + 2
    bits = random_input(case, size)
    source = driver.upload(bits, case.memory)
    target = source if case.in_place else driver.upload(np.zeros_like(bits), case.memory)

    handle, work_size = c_int(), c_size_t()
    call("cufftCreate", byref(handle))
    call("cufftSetAutoAllocation", handle, 0)
    layout = (len(case.n), longs(case.n), *side("input"), *side("output"), c_longlong(case.batch))
    call("cufftXtMakePlanMany", handle, *layout, byref(work_size), complex_type)
    call("cufftSetWorkArea", handle, driver.allocate(work_size.value))
    call("cufftXtExec", handle, source, target, INVERSE if case.kind == "c2r" else case.direction)
    actual = gather(driver.download(target, bits, case.memory), case, "output")
    call("cufftDestroy", handle)

    expected = reference(case, gather(bits, case, "input"))
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


SMALL_CASES = [
    Case("c2c", "f16", (64,), 3, direction=INVERSE),
    Case("r2c", "bf16", (32,), 2, in_place=True),
    Case("c2c", "f32", (12,), 3, in_place=True, direction=INVERSE),
    Case("r2c", "f32", (6, 9), 2, in_place=True),
    Case("c2r", "f64", (3, 4, 6), 2, in_place=True),
    Case("c2c", "f64", (4, 6), 2, ((4, 7), 2, 60), ((5, 6), 3, 100)),
    Case("c2c", "f32", (10,), 1, ((0,), 2, 0), ((0,), 1, 0), documented=False),
    Case("c2r", "f32", (4, 6), 5, ((4, 4), 5, 1), ((4, 6), 5, 1)),
    Case("r2c", "f32", (4, 6), 2, ((4, 12), 1, 48), ((4, 6), 1, 24), in_place=True),
    Case("r2c", "f32", (16,), 9, ((16,), 1, 4), ((9,), 1, 9)),
    Case("r2c", "f32", (8,), 3, ((8,), 3, 1), ((5,), 3, 1), in_place=True, documented=False),
    Case("r2c", "f32", (8,), 3, ((8,), 1, 8), ((5,), 1, 5), in_place=True, documented=False),
    Case("c2c", "f32", (8,), 2, ((8,), 2, 20), None, documented=False),
    Case("c2c", "f32", (8,), 2, None, ((8,), 2, 20), documented=False),
    Case("c2r", "f32", (6, 8), 2, hermitian=False, documented=False),
]
CASES = [
    *SMALL_CASES,
    Case("c2r", "f16", (16, 32), 2),
    Case("c2c", "bf16", (1024,), 4),
    Case("c2c", "f32", (1 << 20,), in_place=True),
    Case("r2c", "f64", (100003,), 2),
    Case("c2r", "f32", (96, 100, 90)),
    Case("c2c", "f32", (4096,), 8, memory="managed"),
    Case("r2c", "f32", (1000,), 4, memory="pinned"),
]


def bound_of(case):
    """Wingbeat's promise. In 16 bits it rounds only the result."""
    unit = FORMATS[case.format][3]
    if case.format in ("f16", "bf16"):
        return unit
    return 2.5 * unit * math.sqrt(1 + math.log2(math.prod(case.n)))


def compare_results(ours, theirs, driver, cases):
    """Yields a verdict and a line for each case. `theirs` may be None."""
    for case in cases:
        verdict, line = "ok", str(case)
        for name, library, bound in [
            ("Wingbeat", ours, bound_of(case)),
            ("cuFFT", theirs, CUFFT_ERROR * FORMATS[case.format][3]),
        ]:
            if library is None:
                continue
            try:
                error = error_of(library, driver, case)
                line += f", {name} {error:.1e}"
            except RuntimeError as failure:
                error = math.inf
                line += f", {name}: {failure}"
            if not error <= bound and verdict != "FAILED":
                verdict = "FAILED" if library is ours or case.documented else "note"
        yield verdict, line


def probes(cufft, driver):
    """Misuses, as (name, call, the drop-in's code, whether cuFFT's documentation gives that)."""
    out, size, n = byref(c_int()), byref(c_size_t()), (c_int * 4)(4, 4, 4, 4)
    data = driver.allocate(1024)

    def handle(length=None):
        made = c_int()
        cufft.cufftCreate(byref(made))
        if length:
            cufft.cufftMakePlan1d(made, length, C2C, 1, size)
        return made

    def destroyed():
        made = handle()
        cufft.cufftDestroy(made)
        return made

    def many(rank=1, istride=1, idist=4, odist=4):
        return cufft.cufftPlanMany(out, rank, n, n, istride, idist, n, 1, odist, C2C, 2)

    def typed(input_type, output_type):
        one = c_longlong(1)
        sides = (None, one, one, input_type, None, one, one, output_type)
        return cufft.cufftXtMakePlanMany(handle(), 1, byref(c_longlong(8)), *sides, one, size, 4)

    return [
        ("a length of 0", lambda: cufft.cufftPlan1d(out, 0, C2C, 1), 8, True),
        ("a negative length", lambda: cufft.cufftPlan2d(out, 8, -1, R2C), 8, True),
        ("a batch of 0", lambda: cufft.cufftPlan1d(out, 8, C2C, 0), 8, True),
        ("a second plan", lambda: cufft.cufftMakePlan1d(handle(12), 12, C2C, 1, size), 1, True),
        ("an unknown handle", lambda: cufft.cufftSetStream(99999, None), 1, True),
        ("a second destroy", lambda: cufft.cufftDestroy(destroyed()), 1, True),
        ("destroying CUFFT_PLAN_NULL", lambda: cufft.cufftDestroy(-1), 0, True),
        ("an unknown library property", lambda: cufft.cufftGetProperty(9, out), 3, True),
        ("a NULL property", lambda: cufft.cufftGetProperty(0, None), 4, True),
        ("a direction of 2", lambda: cufft.cufftExecC2C(handle(12), data, data, 2), 4, True),
        ("NULL data", lambda: cufft.cufftExecC2C(handle(12), None, None, FORWARD), 4, True),
        ("an unknown type", lambda: cufft.cufftPlan1d(out, 8, 1, 1), 3, False),
        ("a rank of 0", lambda: many(rank=0), 8, False),
        ("a rank of 4", lambda: many(rank=4, idist=256, odist=256), 8, False),
        ("a stride of 0", lambda: many(istride=0), 4, False),
        ("a negative distance", lambda: many(idist=-4), 4, False),
        ("outputs that overlap", lambda: many(odist=2), 4, False),
        ("real to real", lambda: typed(0, 0), 3, False),
        ("mixed precisions", lambda: typed(4, 5), 3, False),
        ("the size of no plan", lambda: cufft.cufftGetSize(handle(), size), 1, False),
        ("executing no plan", lambda: cufft.cufftExecC2C(handle(), data, data, FORWARD), 1, False),
        ("the wrong execute", lambda: cufft.cufftExecR2C(handle(12), data, data), 1, False),
    ]


# What cuFFT 12.0 returns where it departs from its documentation, which the drop-in follows.
DEPARTURES = {"a negative length": 5, "NULL data": 6}


def compare_codes(ours, theirs, driver):
    their_probes = probes(theirs, driver) if theirs else None
    for index, (name, call, expected, documented) in enumerate(probes(ours, driver)):
        code = call()
        verdict, line = "ok", f"{name}: Wingbeat {code}"
        if their_probes:
            their_code = their_probes[index][1]()
            line += f", cuFFT {their_code}"
            if their_code != code:
                verdict = "FAILED" if documented and their_code != DEPARTURES.get(name) else "note"
        yield verdict if code == expected else "FAILED", line
