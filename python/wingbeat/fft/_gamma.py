"""The gamma function, as far as the Hankel transform needs it. It spares a dependency on SciPy."""

import math
from typing import Any

import numpy as np
import numpy.typing as npt

# B(2k) / (2k (2k - 1)), the terms of Stirling's series. From |z| = 8 the rest is below 1e-16.
_STIRLING = (
    *(1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188),
    *(-691 / 360360, 1 / 156, -3617 / 122400, 43867 / 244188),
)
_STIRLING_FROM = 8


def log_gamma(x: float, y: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """A logarithm of Gamma(x + iy), on any branch. No y may be 0."""
    height = np.abs(y)
    if x < 0:
        # Euler's reflection, with the sine in a form that cannot overflow.
        angle = 1j * np.pi * (math.remainder(x, 2) + 1j * height)
        log_sine = np.log(-0.5j * np.expm1(2 * angle)) - angle
        result = math.log(math.pi) - log_sine - log_gamma(1 - x, -height)
    else:
        z = x + 1j * height
        product = np.ones_like(z)
        while (near := np.abs(z) < _STIRLING_FROM).any():
            product[near] *= z[near]
            z[near] += 1
        series = np.polyval(_STIRLING[::-1], z**-2) / z
        result = (z - 0.5) * np.log(z) - z + 0.5 * math.log(math.tau) + series - np.log(product)
    result.imag[y < 0] *= -1
    return np.asarray(result)


def _is_pole(x: float) -> bool:
    return x <= 0 and x % 1 == 0


def _sign_of_gamma(x: float) -> int:
    return -1 if x < 0 and x % 2 > 1 else 1


def gamma_ratio(a: float, b: float) -> float:
    """Gamma(a) / Gamma(b). Where both have a pole, it is the limit as they move together."""
    if _is_pole(a) and _is_pole(b):
        return (-1 if (a - b) % 2 else 1) * gamma_ratio(1 - b, 1 - a)
    if _is_pole(a) or _is_pole(b):
        return math.inf if _is_pole(a) else 0.0
    size = float(np.exp(math.lgamma(a) - math.lgamma(b)))
    return _sign_of_gamma(a) * _sign_of_gamma(b) * size
