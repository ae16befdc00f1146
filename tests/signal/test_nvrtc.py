"""A kernel of each family goes through NVRTC. A process has one driver, so this starts its own."""

import os
import subprocess
import sys

import numpy as np
import pytest
from bridge import WingbeatError, call
from layouts import transform

NO_NVRTC = 77


def compile_all(architecture):
    try:
        call("compile_only", architecture=architecture)
    except WingbeatError:
        sys.exit(NO_NVRTC)
    x = np.ones((2, 64), "f4")
    options = {"device": "cuda", "weights": np.ones(1)}
    call("plan_signals", device="cuda", **({"all": 1} if architecture == 90 else {}))
    transform("dct2", x, "axes=1", "stored=bf16", load="value*data[0]", **options)
    if architecture == 90:
        transform("c2c", x + 0j, "axes=1", "stored=f16", store="1/value+index", **options)
        with pytest.raises(WingbeatError, match=r"^the load's expression\(1\): error.*valeu"):
            transform("dct2", x[0], load="valeu", **options)
    registers, stack = call("compiled")[0].reshape(-1, 2).T
    assert registers.min() > 0
    assert stack.max() <= 40


@pytest.mark.parametrize("architecture", [75, 90])
def test_kernels_compile_without_spills(architecture):
    environment = os.environ | {"WINGBEAT_TEST_NVRTC": "1"}
    done = subprocess.run([sys.executable, "-B", __file__, str(architecture)], env=environment)
    if done.returncode == NO_NVRTC:
        pytest.skip("NVRTC was not found")
    assert done.returncode == 0


if __name__ == "__main__":
    compile_all(int(sys.argv[1]))
