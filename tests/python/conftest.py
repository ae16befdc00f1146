"""Settings and fixtures for all the package's tests. PYTHONPATH chooses the copy under test."""

import os

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "wingbeat",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("WINGBEAT_TEST_EXAMPLES", "200")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("wingbeat")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def gpu():
    """The module fake_gpu, whose arrays lie on two emulated GPUs."""
    import fake_gpu

    if not fake_gpu.start():
        pytest.skip("needs the copy of the package in build/python-emulated")
    return fake_gpu
