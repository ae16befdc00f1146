"""Seeded calls of torch.fft and cupy.fft, which know nothing of Wingbeat.

A case is (name, shape, dtype, function). The function takes the framework and an array. To rehearse
without a GPU, PyTorch runs on the CPU, and NumPy and SciPy stand in for CuPy.
"""

import math
import time
import zlib

import numpy as np


def spectrum(forward, inverse):
    """cuFFT leaves the result of a c2r undefined unless its input is Hermitian."""
    return lambda f, x: inverse(f, forward(f, x))


def seeded(count):
    """Transforms of random views, spelled so that either framework takes them."""
    random = np.random.default_rng(11)
    for _ in range(count):
        rank = int(random.integers(1, 5))
        longest = int(2 ** (16 / rank))
        shape = tuple(int(n) for n in random.integers(4, longest + 4, rank))
        view = tuple(
            slice(int(random.integers(2)), None, int(random.choice([1, 1, 2]))) for _ in shape
        )
        axes = tuple(int(a) for a in random.permutation(rank)[: random.integers(1, rank + 1)])
        name = str(random.choice(["fftn", "ifftn", "rfftn"]))
        norm = str(random.choice(["backward", "ortho", "forward"]))
        dtype = str(
            random.choice(
                ["float32", "float64"] if name == "rfftn" else ["complex64", "complex128"]
            )
        )

        def run(f, x, name=name, view=view, axes=axes, norm=norm):
            return getattr(f.fft, name)(x[view], None, axes, norm)

        yield f"{name} of a view, over {axes}, {norm}", shape, dtype, run


COMMON = [
    ("fft", (64, 1024), "complex64", lambda f, x: f.fft.fft(x)),
    ("ifft of a prime", (3, 10007), "complex128", lambda f, x: f.fft.ifft(x)),
    ("fft of a long line", (1 << 20,), "complex64", lambda f, x: f.fft.fft(x)),
    ("fft of columns", (100, 37), "complex64", lambda f, x: f.fft.fft(x, None, 0)),
    ("rfft, padded", (5, 900), "float32", lambda f, x: f.fft.rfft(x, 1000)),
    (
        "irfft, odd",
        (4, 243),
        "float64",
        spectrum(lambda f, x: f.fft.rfft(x), lambda f, x: f.fft.irfft(x, 243)),
    ),
    (
        "irfft2",
        (2, 270, 480),
        "float32",
        spectrum(lambda f, x: f.fft.rfft2(x), lambda f, x: f.fft.irfft2(x)),
    ),
    ("fft2 of a transpose", (48, 80), "complex64", lambda f, x: f.fft.fft2(x.T)),
    ("fftn of leading axes", (12, 10, 7), "complex64", lambda f, x: f.fft.fftn(x, None, (0, 1))),
    ("an axis of length 1", (4, 1, 16), "float32", lambda f, x: f.fft.rfftn(x[:, :, ::2])),
    ("on a stream", (16, 2048), "complex64", lambda f, x: f.on_stream(f.fft.fft, x)),
    ("in a graph", (32, 512), "complex64", lambda f, x: f.in_graph(f.fft.ifft, x)),
    ("in a graph, with a work area", (1 << 21,), "float32", lambda f, x: f.in_graph(f.fft.rfft, x)),
    *seeded(12),
]

# As (function, shape, dtype).
TIMED = [
    ("fft", (1, 1024), "complex64"),
    ("fft", (4096, 1024), "complex64"),
    ("rfft", (4096, 1000), "float32"),
    ("fft", (4, 1 << 20), "complex64"),
    ("rfft2", (8, 1080, 1920), "float32"),
    ("fftn", (128, 128, 128), "complex128"),
]
TIMED_CASES = [
    (name, shape, dtype, lambda f, x, name=name: getattr(f.fft, name)(x))
    for name, shape, dtype in TIMED
]

TORCH = [
    ("stft", (2, 8000), "float32", lambda f, x: f.stft(x)),
    ("a gradient", (6, 50), "float64", lambda f, x: f.gradient(x)),
    ("fft in half", (8, 256), "float16", lambda f, x: f.rfft_in_half(x)),
]
CUPY = [
    ("ifft in place", (7, 360), "complex64", lambda f, x: f.scipy_fft.ifft(x, overwrite_x=True)),
    (
        "fftn in place",
        (3, 40, 50),
        "complex128",
        lambda f, x: f.scipy_fft.fftn(x, axes=(1, 2), overwrite_x=True),
    ),
    ("dct", (9, 128), "float32", lambda f, x: f.scipy_fft.dct(x)),
]
CASES = {"torch": COMMON + TORCH + TIMED_CASES, "cupy": COMMON + CUPY + TIMED_CASES}


class Torch:
    def __init__(self, on_gpu):
        import torch

        self.torch, self.fft, self.on_gpu = torch, torch.fft, on_gpu
        torch.set_num_threads(1)

    def array(self, values):
        return self.torch.from_numpy(values).to("cuda" if self.on_gpu else "cpu")

    def numpy(self, array):
        return array.detach().cpu().resolve_conj().numpy()

    def wait(self):
        if self.on_gpu:
            self.torch.cuda.synchronize()

    def forget_plans(self):
        if self.on_gpu:
            self.torch.backends.cuda.cufft_plan_cache.clear()

    def on_stream(self, transform, x):
        if not self.on_gpu:
            return transform(x)
        transform(x)
        self.wait()
        with self.torch.cuda.stream(self.torch.cuda.Stream()):
            # A transform on any other stream would run before its input is there.
            late = self.torch.zeros_like(x)
            self.torch.cuda._sleep(200_000_000)
            result = transform(late.copy_(x))
        self.wait()
        return result

    def in_graph(self, transform, x):
        if not self.on_gpu:
            return transform(x)
        slot, graph = self.torch.zeros_like(x), self.torch.cuda.CUDAGraph()
        transform(slot)
        with self.torch.cuda.graph(graph):
            result = transform(slot)
        slot.copy_(x)
        graph.replay()
        self.wait()
        return result.clone()

    def stft(self, x):
        window = self.torch.hann_window(400, device=x.device)
        return self.torch.stft(x, 400, 160, window=window, return_complex=True)

    def gradient(self, x):
        x.requires_grad_()
        (self.torch.view_as_real(self.fft.rfft(x)) ** 3).sum().backward()
        return x.grad

    def rfft_in_half(self, x):
        return self.torch.view_as_real(self.fft.rfft(x if self.on_gpu else x.float()))


class Cupy:
    def __init__(self, on_gpu):
        if on_gpu:
            import cupy as module
            import cupyx.scipy.fft as scipy_fft
        else:
            import numpy as module
            import scipy.fft as scipy_fft
        self.cupy, self.fft, self.scipy_fft, self.on_gpu = module, module.fft, scipy_fft, on_gpu

    def array(self, values):
        return self.cupy.array(values)

    def numpy(self, array):
        return array.get() if self.on_gpu else array

    def wait(self):
        if self.on_gpu:
            self.cupy.cuda.Device().synchronize()

    def forget_plans(self):
        if self.on_gpu:
            self.fft.config.get_plan_cache().clear()

    def on_stream(self, transform, x):
        if not self.on_gpu:
            return transform(x)
        late = self.cupy.zeros_like(x)
        transform(late)
        self.wait()
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            stream.launch_host_func(time.sleep, 0.1)
            late[...] = x
            result = transform(late)
        self.wait()
        return result

    def in_graph(self, transform, x):
        if not self.on_gpu:
            return transform(x)
        self.wait()
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            slot = self.cupy.zeros_like(x)
            transform(slot)
            stream.begin_capture()
            result = transform(slot)
            graph = stream.end_capture()
            slot[...] = x
            graph.launch()
        self.wait()
        return result


FRAMEWORKS = {"torch": Torch, "cupy": Cupy}


def input_of(framework, case):
    name, shape, dtype, _ = case
    random = np.random.default_rng(zlib.crc32(name.encode()))
    complex_values = dtype.startswith("complex")
    values = random.random(math.prod(shape) * (2 if complex_values else 1)) - 0.5
    values = values.view(complex) if complex_values else values
    return framework.array(values.astype(dtype).reshape(shape))


def seconds_of(framework, function, x, repeats):
    """For one call from Python, with the device kept busy."""
    function(framework, x)
    framework.wait()
    start = time.perf_counter()
    for _ in range(repeats):
        function(framework, x)
    framework.wait()
    return (time.perf_counter() - start) / repeats
