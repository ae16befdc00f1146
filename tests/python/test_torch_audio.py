"""wingbeat.torch.stft and istft against PyTorch's, and wingbeat.audio on tensors."""

import os

import numpy as np
import pytest
from support import framework, noise

from wingbeat import audio

torch = framework("torch")
ours = pytest.importorskip("wingbeat.torch")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEEDS = range(int(os.environ.get("WINGBEAT_TEST_EXAMPLES", "100")))


def tensor(shape, dtype="f8", seed=0, **options):
    return torch.tensor(noise(shape, dtype, seed), **options)


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def often(rng, usual, *others):
    return usual if rng.random() < 0.9 else pick(rng, *others)


def random_framing(rng):
    n_fft = often(rng, int(rng.integers(4, 70)), 0, 1, 2, 3, 400)
    size = pick(rng, None, int(rng.integers(n_fft // 2, n_fft + 2)))
    weights = often(rng, size or n_fft, 5)
    window = pick(
        rng,
        None,
        torch.hann_window(weights),
        torch.hamming_window(weights),
        torch.hamming_window(weights, dtype=torch.float64) * often(rng, 1, 1j, 0.6 + 0.8j),
    )
    hop = pick(rng, None, often(rng, int(rng.integers(1, n_fft // 2 + 2)), 0, n_fft, n_fft + 3))
    flags = {"center": rng.random() < 0.7, "normalized": rng.random() < 0.3}
    return {"n_fft": n_fft, "hop_length": hop, "win_length": size, "window": window, **flags}


def assert_gaps_show(inverse, message=""):
    """A window that leaves gaps is refused. One on a GPU is not read back, and gives NaN."""
    try:
        result = inverse()
    except RuntimeError as error:
        assert message in str(error)
    else:
        assert result.is_cuda
        assert result.isnan().any()


def assert_alike(name, x, options):
    """Both raise a RuntimeError, or both give the same tensor."""
    try:
        expected = getattr(torch, name)(x, **options)
    except RuntimeError as error:
        if x.is_cuda and "window overlap add min" in str(error):
            return assert_gaps_show(lambda: ours.istft(x, **options))
        with pytest.raises(RuntimeError):
            getattr(ours, name)(x, **options)
        return
    found = getattr(ours, name)(x, **options)
    parts = [x, options["window"] if options["window"] is not None else x]
    slack = 100 * max(torch.finfo(each.dtype).eps for each in parts if each.dtype != torch.int32)
    torch.testing.assert_close(found, expected, rtol=0, atol=slack * float(expected.abs().max()))


@pytest.mark.parametrize("seed", SEEDS)
def test_stft_agrees_with_pytorch(seed):
    rng = np.random.default_rng(seed)
    options = random_framing(rng)
    options["pad_mode"] = often(rng, pick(rng, "reflect", "constant", "replicate", "circular"), "x")
    options["onesided"] = pick(rng, None, None, True, False)
    options["return_complex"] = often(rng, True, None, False)
    options["align_to_window"] = often(rng, None, True, False)
    shape = (*often(rng, pick(rng, (), (3,)), (2, 2)), pick(rng, *rng.integers(1, 300, 3), 20))
    x = tensor(shape, pick(rng, "f4", "f4", "f8", "c8"), seed)
    assert_alike("stft", often(rng, x, x, x.real.int()), options)


@pytest.mark.parametrize("seed", SEEDS)
def test_istft_agrees_with_pytorch(seed):
    rng = np.random.default_rng(seed)
    options = random_framing(rng)
    both_sides = rng.random() < 0.3
    bins = options["n_fft"] if both_sides else options["n_fft"] // 2 + 1
    options["onesided"] = often(rng, None, True, False)
    options["return_complex"] = often(rng, both_sides, True, False)
    options["length"] = pick(rng, None, None, int(rng.integers(0, 300)))
    shape = (*often(rng, pick(rng, (), (3,)), (2, 2)), often(rng, bins, 7), rng.integers(1, 30))
    assert_alike("istft", tensor(shape, often(rng, pick(rng, "c8", "c16"), "f4"), seed), options)


def mel(y, window="hann", filters=None, **options):
    options = {"n_fft": 8, "hop_length": 3, "pad_mode": "reflect", **options}
    options |= {"n_mels": 3} if filters is None else {"filters": filters}
    return audio.melspectrogram(y=y, window=window, **options)


SAMPLES, SPECTRA = ((2, 11), "f8"), ((2, 5, 4), "c16")
FUNCTIONS = {
    "stft": (lambda x, w: ours.stft(x, 8, 3, 6, w, return_complex=True), SAMPLES, (6, "f8")),
    "complex stft": (lambda x, w: ours.stft(x, 5, 3, 5, w), (9, "c16"), (5, "c16")),
    "istft": (lambda s, w: ours.istft(s, 8, 3, 8, w, normalized=True), SPECTRA, (8, "f8")),
    "librosa's istft": (lambda s: audio.istft(s, length=17), SPECTRA),
    "mel": (lambda x: mel(x, sr=8), SAMPLES),
    "log-mel": (lambda x: mel(x, log="db", floor=2e-3, power=1), SAMPLES),
    "learnt mel": (
        lambda x, w, m: mel(x, w, m * m, log="ln", power=1.5),
        (11, "f8"),
        (8, "f8"),
        ((2, 5), "f8"),
    ),
}


def function_and_inputs(name):
    function, *arrays = FUNCTIONS[name]
    return function, [tensor(*each, seed, requires_grad=True) for seed, each in enumerate(arrays)]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_gradients_of_two_orders_and_both_modes(name):
    function, inputs = function_and_inputs(name)
    assert torch.autograd.gradcheck(function, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("power", "log"), [(2, "log10"), (1, None), (1.5, "ln")])
def test_the_fused_gradient_of_a_long_clip_is_pytorchs(dtype, power, log):
    x = tensor((2, 40_000), dtype, requires_grad=True)
    window = torch.hann_window(400, dtype=x.dtype)
    bank = audio.melspectrogram(S=torch.eye(201, dtype=x.dtype), sr=16000, n_mels=80)
    sums = bank @ torch.stft(x, 400, 160, window=window, return_complex=True).abs() ** power
    sums = sums.clamp(min=0.3)
    theirs = {"log10": sums.log10(), "ln": sums.log(), None: sums}[log]
    options = {"n_fft": 400, "hop_length": 160, "power": power, "log": log, "floor": 0.3}
    found = mel(x, window, bank, **options)
    weights = tensor(theirs.shape, dtype, 1)
    gradients = [torch.autograd.grad(each, x, weights)[0] for each in (found, theirs)]
    torch.testing.assert_close(found, theirs)
    assert (gradients[0] - gradients[1]).norm() < 100 * torch.finfo(x.dtype).eps * gradients[
        1
    ].norm()


def test_a_learnt_window_with_gaps_is_refused_too():
    window = torch.hann_window(8, dtype=torch.float64, requires_grad=True)
    assert_gaps_show(lambda: ours.istft(tensor(*SPECTRA), 8, 8, window=window), "no weight")


def pipeline(x, window):
    spectra = ours.stft(x, 8, 2, window=window, return_complex=True)
    again = ours.istft(spectra * 2, 8, 2, window=window, length=x.shape[-1])
    return mel(audio.istft(audio.stft(again, n_fft=8)), sr=8, log="log10")


def test_a_whole_graph_compiles_once_for_any_length():
    counter = pytest.importorskip("torch._dynamo.testing").CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(pipeline, backend=counter, fullgraph=True)
    window = torch.hann_window(8, dtype=torch.float64)
    for length in (40, 47):
        x = tensor((2, length), requires_grad=True)
        torch._dynamo.mark_dynamic(x, 1)
        results = [function(x, window) for function in (compiled, pipeline)]
        torch.testing.assert_close(*results)
        torch.testing.assert_close(*[torch.autograd.grad(each.sum(), x) for each in results])
    assert counter.frame_count == 1


def test_opcheck_of_each_operator():
    calls = {}

    class Recorder(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
            if operator.namespace == "wingbeat":
                calls[operator] = arguments
            return operator(*arguments, **keywords or {})

    with Recorder():
        x = tensor(16, requires_grad=True)
        pipeline(x, torch.hann_window(8, dtype=torch.float64)).sum().backward()
    assert len(calls) == 4
    for operator, (first, *rest) in calls.items():
        first = first.detach().requires_grad_("gradient" not in operator.name())
        rest = [each.detach() if torch.is_tensor(each) else each for each in rest]
        torch.library.opcheck(operator, (first, *rest))


def test_vmap_and_torch_func():
    x, window = tensor((3, 24)), torch.hann_window(8, dtype=torch.float64)
    gradient = torch.func.grad(lambda clip: pipeline(clip, window).sum())
    (expected,) = torch.autograd.grad(pipeline(x.requires_grad_(), window).sum(), x)
    torch.testing.assert_close(torch.func.vmap(gradient)(x.detach()), expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sixteen_bits_are_read_with_no_copy(dtype, monkeypatch):
    x = tensor((2, 64)).to(dtype).requires_grad_()
    wide = x.detach().float().requires_grad_()
    converted, convert = [], torch.Tensor.to
    monkeypatch.setattr(
        torch.Tensor, "to", lambda t, *a, **k: converted.append(t.shape) or convert(t, *a, **k)
    )
    spectra, sums = ours.stft(x, 8, return_complex=True), mel(x, sr=8)
    assert x.shape not in converted
    assert torch.equal(spectra, ours.stft(wide, 8, return_complex=True))
    assert torch.equal(sums, mel(wide, sr=8).to(dtype))
    (sums.sum() + spectra.real.sum()).backward()
    assert x.grad.dtype == dtype
