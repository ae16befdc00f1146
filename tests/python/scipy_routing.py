"""A pytest plugin that sends SciPy's own tests of scipy.fft through wingbeat.scipy_backend.

The backend is set globally, so that it reaches every thread. Tests that import SciPy's
implementation directly are given the public, dispatched functions in its place. The run fails
unless Wingbeat took calls of all 28 functions, and declined only what it says that it does.
"""

import collections

import numpy as np
import pytest
import scipy.fft
from support import FOURIER, TRIGONOMETRIC

import wingbeat

DISPATCHED = [*FOURIER, *TRIGONOMETRIC, "fht", "ifht"]
HELPERS = ["fhtoffset", "next_fast_len", "prev_fast_len"]

# The tests that do not pass with the backend, and why.
EXPECTED_TO_FAIL = {}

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
            for name in DISPATCHED if "_pocketfft" in collector.path.parts else ():
                for module in (scipy.fft._pocketfft, scipy.fft._pocketfft.realtransforms):
                    patch.setattr(module, name, getattr(scipy.fft, name), raising=False)
        return (yield)


def pytest_collection_modifyitems(items):
    for item in items:
        for pattern, reason in EXPECTED_TO_FAIL.items():
            if pattern in item.nodeid:
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


def pytest_sessionfinish(session):
    long_double_or_plan = {"g", "G", "plan"}
    if any(taken[name] == 0 for name in DISPATCHED) or set(declined) - long_double_or_plan:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(
        f"Wingbeat took {taken.total()} calls of {len(+taken)} functions, "
        f"and declined {declined.total()}: {dict(declined)}"
    )
