"""Times whole pipelines as PyTorch users write them, under torch.compile, and with Wingbeat.

A row is NAME:SIZES, and the default is the list below. Each row's results are compared first. Then
the three take turns, and each one's best round counts. The floor is a copy of as many bytes as the
inputs and the results have.
"""

import argparse
import functools
import inspect
import math
import re
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

import wingbeat
import wingbeat.torch

ROWS = [
    "log-mel:64x480000x400x160x80",
    "stft-istft:16x441000x2048x512",
    *(
        f"{name}:{sizes}"
        for sizes in ("64x768x1024", "8x768x8192", "2x768x65536")
        for name in ("convolution", "convolution-backward")
    ),
    "modes:32x64x256x256x16",
    "modes:20x32x64x64x12",
    "centered:15x640x368",
    "backward:256x4096",
    "call:1024",
    "operator-step:20x32x64x12",
]


class Pipeline(NamedTuple):
    theirs: Callable[..., Tensor]
    ours: Callable[..., Tensor]
    inputs: tuple[Tensor, ...]
    """If they require gradients, the backward pass is timed too."""


def log_mel(clips: int, samples: int, n_fft: int, hop: int, bands: int) -> Pipeline:
    # Slaney's filters at 16 kHz, whose scale is linear below 1 kHz, or 15 mels.
    mels = torch.linspace(0, 15 + 27 * math.log(8, 6.4), bands + 2, dtype=torch.float64)[:, None]
    edges = torch.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = torch.fft.rfftfreq(n_fft, 1 / 16000, dtype=torch.float64)
    slopes = torch.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle))
    filters, window = (slopes.clamp(min=0) * 2 / (high - low)).float(), torch.hann_window(n_fft)

    def theirs(x: Tensor) -> Tensor:
        power = torch.stft(x, n_fft, hop, window=window, return_complex=True).abs() ** 2
        return (filters @ power).clamp(min=1e-10).log10()

    def ours(x: Tensor) -> Tensor:
        return wingbeat.audio.melspectrogram(
            y=x,
            sr=16000,
            n_fft=n_fft,
            hop_length=hop,
            n_mels=bands,
            pad_mode="reflect",
            log="log10",
            floor=1e-10,
        )

    return Pipeline(theirs, ours, (torch.randn(clips, samples),))


def stft_istft(clips: int, samples: int, n_fft: int, hop: int) -> Pipeline:
    window = torch.hann_window(n_fft)

    def there_and_back(module: Any, x: Tensor) -> Tensor:
        spectra = module.stft(x, n_fft, hop, window=window, return_complex=True)
        return module.istft(spectra, n_fft, hop, window=window)

    return with_each((torch, wingbeat.torch), there_and_back, torch.randn(clips, samples))


def convolution(batch: int, channels: int, length: int) -> Pipeline:
    def theirs(x: Tensor, kernel: Tensor) -> Tensor:
        spectrum = torch.fft.rfft(x.float(), 2 * length) * torch.fft.rfft(kernel, 2 * length)
        return torch.fft.irfft(spectrum, 2 * length)[..., :length].to(x.dtype)

    x = torch.randn(batch, channels, length, dtype=torch.bfloat16)
    return Pipeline(theirs, wingbeat.signal.causal_convolve, (x, torch.randn(channels, length)))


def convolution_backward(batch: int, channels: int, length: int) -> Pipeline:
    pipeline = convolution(batch, channels, length)
    return pipeline._replace(inputs=tuple(x.requires_grad_() for x in pipeline.inputs))


def modes(batch: int, channels: int, rows: int, columns: int, kept: int) -> Pipeline:
    def theirs(x: Tensor) -> Tensor:
        spectrum = torch.fft.rfft2(x)
        low = torch.zeros_like(spectrum)
        low[..., :kept, :kept] = spectrum[..., :kept, :kept]
        low[..., -kept:, :kept] = spectrum[..., -kept:, :kept]
        return torch.fft.irfft2(low, (rows, columns))

    def ours(x: Tensor) -> Tensor:
        return wingbeat.fft.irfft2(wingbeat.fft.rfft2(x, modes=kept), (rows, columns), modes=kept)

    # The kept rows of column 0 are not symmetric, and cuFFT's result for such bins is undefined.
    x = torch.randn(batch, channels, rows, columns)
    return Pipeline(theirs, ours, (x - x.mean(-1, keepdim=True),))


def centered(coils: int, rows: int, columns: int) -> Pipeline:
    def theirs(x: Tensor) -> Tensor:
        spectrum = torch.fft.fft2(torch.fft.ifftshift(x, (-2, -1)), norm="ortho")
        return torch.fft.fftshift(spectrum, (-2, -1))

    def ours(x: Tensor) -> Tensor:
        return wingbeat.fft.fft2(x, norm="ortho", centered=True)

    return Pipeline(theirs, ours, (torch.randn(coils, rows, columns, dtype=torch.complex64),))


def backward(batch: int, length: int) -> Pipeline:
    def loss(module: Any, x: Tensor) -> Tensor:
        return module.irfft(module.rfft(x), length).square().sum()

    x = torch.randn(batch, length, requires_grad=True)
    return with_each((torch.fft, wingbeat.torch.fft), loss, x)


def call(length: int) -> Pipeline:
    x = torch.randn(length, dtype=torch.complex64)
    return Pipeline(lambda x: torch.fft.fft(x), lambda x: wingbeat.torch.fft.fft(x), (x,))


def operator_step(batch: int, width: int, side: int, kept: int) -> Pipeline:
    """One step of training the tutorial's Fourier neural operator, with four layers."""
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/fourier_layer.py"))
    theirs, ours = (
        example["training"](example[name], torch.get_default_device(), batch, width, side, kept, 4)
        for name in ("fourier_layer_of_pytorch", "fourier_layer")
    )
    return Pipeline(theirs, ours, ())


def with_each(modules: tuple[Any, Any], function: Callable[..., Tensor], x: Tensor) -> Pipeline:
    return Pipeline(lambda x: function(modules[0], x), lambda x: function(modules[1], x), (x,))


PIPELINES: dict[str, Any] = {
    make.__name__.replace("_", "-"): make
    for make in (
        *(log_mel, stft_istft, convolution, convolution_backward),
        *(modes, centered, backward, call, operator_step),
    )
}


def usage(name: str) -> str:
    return f"{name}:" + "x".join(map(str.upper, inspect.signature(PIPELINES[name]).parameters))


def parse(row: str) -> Callable[[], Pipeline]:
    name, _, sizes = row.partition(":")
    if name not in PIPELINES:
        sys.exit(f"there is no row {name!r}; use {', '.join(PIPELINES)}")
    count = len(inspect.signature(PIPELINES[name]).parameters)
    if not re.fullmatch("x".join([r"[1-9]\d*"] * count), sizes):
        sys.exit(f"{row} is not {usage(name)}")
    return functools.partial(PIPELINES[name], *map(int, sizes.split("x")))


def client_of(function: Callable[..., Tensor], inputs: tuple[Tensor, ...]) -> Callable[[], Any]:
    if not any(x.requires_grad for x in inputs):
        return functools.partial(function, *inputs)

    def with_gradients() -> Any:
        y = function(*inputs)
        return y, *torch.autograd.grad(y, inputs, inputs[0].detach() if y.ndim else None)

    return with_gradients


def check(row: str, expected: Any, actual: Any) -> int:
    """Gives the bytes of the results."""
    pairs = zip(expected, actual, strict=True) if type(actual) is tuple else [(expected, actual)]
    total = 0
    for theirs, ours in pairs:
        wide = torch.promote_types(theirs.dtype, torch.float32)
        error = (ours.to(wide) - theirs).norm() / theirs.to(wide).norm()
        if not error < max(1e-4, torch.finfo(theirs.dtype).eps):
            sys.exit(f"{row}: the results differ by {error:.1e}")
        total += theirs.nbytes
    return total


def seconds_of(client: Callable[[], Any], calls: int, wait: Callable[[], object]) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        client()
    wait()
    return (time.perf_counter() - start) / calls


def measure(row: str, options: argparse.Namespace) -> list[float]:
    """The seconds of PyTorch, of Wingbeat, of the floor, and then of torch.compile."""
    # A default device slows every call of PyTorch's, so it is set only while the row is made.
    with torch.device(options.device):
        pipeline = parse(row)()
    clients = [client_of(function, pipeline.inputs) for function in pipeline[:2]]
    moved = check(row, clients[0](), clients[1]()) + sum(x.nbytes for x in pipeline.inputs)
    source = torch.empty(moved // 2, dtype=torch.uint8, device=options.device)
    clients.append(functools.partial(torch.empty_like(source).copy_, source))
    if options.backend != "none":
        torch.compiler.reset()
        compiled = torch.compile(pipeline.theirs, backend=options.backend)
        clients.append(client_of(compiled, pipeline.inputs))
    for client in clients * 3:
        client()
    wingbeat.wait_for_tuned_kernels()
    wait = functools.partial(torch.get_device_module(source.device).synchronize, source.device)
    counts = [math.ceil(options.round_seconds / seconds_of(client, 1, wait)) for client in clients]
    times = [
        [seconds_of(client, calls, wait) for client, calls in zip(clients, counts, strict=True)]
        for _ in range(options.rounds)
    ]
    return [min(column) for column in zip(*times, strict=True)]


def main() -> None:
    epilog = "rows:\n  " + "\n  ".join(map(usage, PIPELINES))
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", default=ROWS, help="such as convolution:8x512x3000")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--backend", default="inductor", help="of torch.compile, or none")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--round-seconds", type=float, default=0.05)
    options = parser.parse_intermixed_args()
    for row in options.rows:
        parse(row)

    heads = "torch", "wingbeat", "floor", "compiled", "torch/ours", "compiled/ours"
    print(f"{'microseconds':36}" + "".join(f"{head:>14}" for head in heads))
    with wingbeat.fft.set_workers(torch.get_num_threads()):
        for row in options.rows:
            theirs, ours, floor, compiled, *_ = *measure(row, options), math.nan
            times = "".join(f"{seconds * 1e6:14.1f}" for seconds in (theirs, ours, floor, compiled))
            print(f"{row:36}{times}{theirs / ours:14.2f}{compiled / ours:14.2f}", flush=True)


if __name__ == "__main__":
    main()
