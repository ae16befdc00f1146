"""A signal that comes in chunks gives what it does in one call."""

import itertools

import numpy as np
import pytest
from bridge import TYPES, WingbeatError, assert_close, call, noise, pick
from test_spectral import estimate

STREAMED = ["welch", "csd", "coherence", "spectrogram"]


@pytest.mark.parametrize("name", STREAMED)
@pytest.mark.parametrize("seed", range(16))
def test_chunks_of_any_size_give_the_result_of_one_call(name, seed):
    rng = np.random.default_rng(seed)
    channels, length, layout = pick(rng, 1, 3), pick(rng, 2000, 90_000), pick(rng, 0, 1)
    count = 2 if name in ("csd", "coherence") else 1
    signals = [noise(rng, (channels, length), TYPES[seed % 8]) for _ in range(count)]
    segment = int(rng.integers(8, 300))
    options = {"nperseg": segment, "noverlap": int(rng.integers(-20, segment - 3))}
    cuts = np.sort([0, 0, 1, *rng.integers(length, size=pick(rng, 2, 50)), length])
    pieces = [x[:, a:b] for a, b in itertools.pairwise(cuts) for x in signals]
    chunks = [piece.T if layout else piece for piece in pieces]
    described = {"type": seed % 8, "channels": channels, "layout": layout, "chunks": len(cuts) - 1}
    got = call("stream", *chunks, estimate=name, **described, **options)

    f, *_, expected = estimate(name, *signals, **options)
    if name == "spectrogram":
        rows = [part.reshape(channels, part.size // channels // f.size, f.size) for part in got]
        assert_close(np.concatenate(rows, axis=1).swapaxes(1, 2), expected)
    else:
        assert_close(got[0].reshape(channels, -1)[:, 1:], expected[:, 1:])


def test_sums_stay_accurate_over_a_billion_samples():
    x = noise(np.random.default_rng(0), 1 << 16, "f4")
    options = {"nperseg": 1024, "noverlap": 0, "detrend": False}
    (got,) = call("stream", x, estimate="welch", chunks=1, repeats=15_259, **options)
    assert_close(got, estimate("welch", x.astype("f8"), **options)[1], 4)


def test_a_result_needs_a_whole_segment():
    with pytest.raises(WingbeatError, match="no segment of 256 samples is complete"):
        call("stream", np.ones(255, "f4"), estimate="welch", chunks=1)
