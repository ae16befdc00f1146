"""A backend for scipy.fft: `scipy.fft.set_backend(wingbeat.scipy_backend)`.

It declines what Wingbeat does not do, such as long double, so that the next backend takes it.
"""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from wingbeat import fft
from wingbeat._errors import Unsupported
from wingbeat._frameworks import NUMPY, framework_of

__all__: list[str] = []

__ua_domain__ = "numpy.scipy.fft"

_FUNCTIONS: dict[str, Callable[..., Any]] = {name: getattr(fft, name) for name in fft.__all__}


def _as_scipy_takes(x: Any) -> Any:
    """Unless its array API is switched on, SciPy gives NumPy's arrays for any in host memory."""
    framework = framework_of(x)
    if framework is NUMPY or os.environ.get("SCIPY_ARRAY_API") or not framework.on_host(x):
        return x
    return NUMPY.asarray(x)


def __ua_function__(
    method: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    function = _FUNCTIONS.get(method.__name__)
    if function is None:
        return NotImplemented
    if not args:
        kwargs = {k: _as_scipy_takes(v) if k in ("x", "a", "A") else v for k, v in kwargs.items()}
    elif type(args[0]) is not np.ndarray:
        args = (_as_scipy_takes(args[0]), *args[1:])
    workers = sys.modules["scipy.fft"].get_workers()
    try:
        if workers == 1:
            return function(*args, **kwargs)
        with fft.set_workers(workers):
            return function(*args, **kwargs)
    except Unsupported:
        return NotImplemented
