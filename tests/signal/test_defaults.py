"""The options that C++ leaves empty are SciPy's defaults. The package fills them in itself."""

import numpy as np
import pytest
from bridge import call
from cases import ESTIMATES, assert_close, noise
from scipy import signal


@pytest.mark.filterwarnings("ignore:nperseg")
@pytest.mark.parametrize(
    ("name", "length"),
    [(name, 3000) for name in ESTIMATES]
    + [(name, 101) for name in ("welch", "spectrogram", "stft")],
)
def test_empty_options_are_scipys_defaults(name, length):
    pair = {"pair": 1} if name in ("csd", "coherence") else {}
    signals = noise(np.random.default_rng(0), (1 + len(pair), length), "f8")
    (got,) = call("estimate", *signals, estimate=ESTIMATES.index(name), **pair)
    assert_close(got[1:], getattr(signal, name)(*signals)[-1].T.ravel()[1:], 32)


def test_a_measured_gpu_plan_reads_both_signals():
    x, y = noise(np.random.default_rng(0), (2, 700), "f8")
    (got,) = call(
        "estimate", x, y, estimate=ESTIMATES.index("csd"), pair=1, device="cuda", effort=2
    )
    assert_close(got[1:], signal.csd(x, y)[1][1:], 32)
