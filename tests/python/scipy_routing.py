"""A pytest plugin that sends SciPy's own tests of scipy.fft through wingbeat.scipy_backend.

The backend is set globally, so that it reaches every thread. Tests that import SciPy's
implementation directly are given the public, dispatched functions in its place. The run fails
unless Wingbeat took calls of all 28 functions, and declined only what it says that it does.
"""

import collections
import multiprocessing
import os
import random
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from support import FOURIER, TRIGONOMETRIC

import wingbeat

DISPATCHED = [*FOURIER, *TRIGONOMETRIC, "fht", "ifht"]
HELPERS = ["fhtoffset", "next_fast_len", "prev_fast_len"]
# SciPy's own implementation, which has another name from 1.18.
ENGINE = "_duccfft" if hasattr(scipy.fft, "_duccfft") else "_pocketfft"

# The tests that may not pass with the backend. Each asks for one library's rounding.
EXPECTED_TO_FAIL = {
    "TestSingleIFFT::test_djbfft": "allows NumPy's float result half an ulp of its largest bin",
    "TestIfftn::test_definition[": "counts the ulps between two roundings of zero",
    "::test_definition[13-3-float32]": "allows one ulp, and a DCT's largest bin is two away",
    "test_fft_with_order[fftn-F-float32]": "needs the same order of axes in every layout",
    "test_fft_with_order[fftn-F-complex64]": "needs the same order of axes in every layout",
}

# Most of the 5,800 cases belong to a few tests. Unless all are asked for, those are thinned.
MOST_CASES = None if os.environ.get("WINGBEAT_TEST_ALL") else 30

taken = collections.Counter()
declined = collections.Counter()


class CountingBackend:
    __ua_domain__ = wingbeat.scipy_backend.__ua_domain__

    @staticmethod
    def __ua_function__(method, args, kwargs):
        taken[method.__name__] += 1
        result = wingbeat.scipy_backend.__ua_function__(method, args, kwargs)
        if result is NotImplemented:
            taken[method.__name__] -= 1
            declined["plan" if "plan" in kwargs else np.asarray(args[0]).dtype.char] += 1
        return result


def pytest_configure():
    # The list above is of one instruction set's rounding.
    if " avx2 " in Path("/proc/cpuinfo").read_text():
        os.environ.setdefault("WINGBEAT_ISA", "avx2")
    # The tests look a function up here, for the kinds of array that it takes.
    capabilities = getattr(scipy._lib._array_api, "xp_capabilities_table", {})
    for name in HELPERS:
        if getattr(scipy.fft, name) in capabilities:
            capabilities[getattr(wingbeat.fft, name)] = capabilities[getattr(scipy.fft, name)]
    scipy.fft.register_backend("scipy")
    scipy.fft.set_global_backend(CountingBackend)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Swaps the names that a module of tests imports, for as long as it is being imported."""
    with pytest.MonkeyPatch.context() as patch:
        if isinstance(collector, pytest.Module):
            for name in HELPERS:
                for module in (scipy.fft._helper, scipy.fft._fftlog):
                    patch.setattr(module, name, getattr(wingbeat.fft, name), raising=False)
            engine = getattr(scipy.fft, ENGINE)
            for name in DISPATCHED if ENGINE in collector.path.parts else ():
                for module in (engine, engine.realtransforms):
                    patch.setattr(module, name, getattr(scipy.fft, name), raising=False)
        return (yield)


def pytest_collection_modifyitems(items):
    # SciPy's tests of fork would otherwise start fresh interpreters, which have no backend.
    multiprocessing.set_start_method("fork", force=True)
    families = collections.defaultdict(list)
    for item in random.Random(1).sample(items, len(items)):
        families[item.nodeid.partition("[")[0]].append(item)
    kept = {item for family in families.values() for item in family[:MOST_CASES]}
    items[:] = [item for item in items if item in kept]
    for item in items:
        for pattern, reason in EXPECTED_TO_FAIL.items():
            if pattern in item.nodeid:
                item.add_marker(pytest.mark.xfail(reason=reason, raises=AssertionError))


def pytest_sessionfinish(session):
    long_double_or_plan = {"g", "G", "plan"}
    if any(taken[name] == 0 for name in DISPATCHED) or set(declined) - long_double_or_plan:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(
        f"Wingbeat took {taken.total()} calls of {len(+taken)} functions, "
        f"and declined {declined.total()}: {dict(declined)}"
    )
