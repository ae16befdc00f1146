"""The attributes of a `ShortTimeFFT`: its windows, their scaling, and its results' axes."""

import numbers
import operator
from typing import Any

import numpy as np
import numpy.typing as npt

from wingbeat import fft
from wingbeat._errors import InvalidArgument
from wingbeat._frameworks import NUMPY, Array, framework_of
from wingbeat.signal._arrays import is_complex
from wingbeat.signal._dual_windows import canonical_dual, held, is_finite
from wingbeat.signal._framing import choice
from wingbeat.signal._sliding_window import SlidingWindow

_MODES = ("twosided", "centered", "onesided", "onesided2X")


class Settings(SlidingWindow):
    """Each is checked as it is set, with the words by which programs know SciPy's errors."""

    def __init__(
        self,
        win: Array,
        hop: int,
        fs: float,
        *,
        fft_mode: str = "onesided",
        mfft: int | None = None,
        dual_win: Array | None = None,
        scale_to: str | None = None,
        phase_shift: int | None = 0,
    ) -> None:
        self._win, self._dual = held(win), None if dual_win is None else held(dual_win)
        shape = tuple(self._win.shape)
        if len(shape) != 1 or shape == (0,):
            raise InvalidArgument(f"Parameter win must be 1d, but win.shape={shape}!")
        if not is_finite(self._win):
            raise InvalidArgument("Parameter win must have finite entries")
        if self._dual is not None and tuple(self._dual.shape) != shape:
            given = tuple(self._dual.shape)
            raise InvalidArgument(f"dual_win.shape={given} must equal win.shape={shape}!")
        if self._dual is not None and not is_finite(self._dual):
            raise InvalidArgument("Parameter dual_win must be a finite array!")
        super().__init__(self._win, hop)
        self.fs, self.mfft = fs, self.m_num if mfft is None else mfft
        self._scaling: str | None = None
        if scale_to is not None:
            self.scale_to(scale_to)
        self.fft_mode, self.phase_shift = fft_mode, phase_shift

    @property
    def win(self) -> Array:
        """The window, after any scaling."""
        return self._win

    @property
    def dual_win(self) -> Array:
        """The window of the inverse. Raises `ValueError` where there is none."""
        if self._dual is not None:
            return self._dual
        dual = canonical_dual("win", self._win, self.hop)
        # A framework's array can change under us, and a tracer must not outlive its trace.
        if framework_of(dual) is NUMPY:
            self._dual = dual
        return dual

    @property
    def invertible(self) -> bool:
        """Whether there is a dual window."""
        try:
            return self.dual_win is not None
        except InvalidArgument:
            return False

    @property
    def fs(self) -> float:
        """Samples for each unit of time."""
        return self._fs

    @fs.setter
    def fs(self, v: float) -> None:
        if not v > 0:
            raise InvalidArgument(f"Sampling frequency fs={v} must be positive!")
        self._fs = v

    @property
    def T(self) -> float:
        """The time from one sample to the next."""
        return 1 / self._fs

    @T.setter
    def T(self, v: float) -> None:
        if not v > 0:
            raise InvalidArgument(f"Sampling interval T={v} must be positive!")
        self._fs = 1 / v

    @property
    def fft_mode(self) -> str:
        """Which bins a slice has.

        "twosided" has those of `fft`, "centered" those in rising order, and "onesided" those of
        `rfft`. "onesided2X" also gives each bin the amplitude or power of its missing mirror image.
        """
        return self._fft_mode

    @fft_mode.setter
    def fft_mode(self, t: str) -> None:
        if t not in _MODES:
            raise InvalidArgument(f"fft_mode={t!r} not in {_MODES}!")
        if t.startswith("onesided") and is_complex(framework_of(self._win).dtype(self._win)):
            raise InvalidArgument(f"One-sided spectra, i.e., fft_mode={t!r}, need a real window")
        if t == "onesided2X" and self.scaling is None:
            raise InvalidArgument(f"For scaling is None, fft_mode={t!r} is invalid; give scale_to")
        self._fft_mode = t

    @property
    def onesided_fft(self) -> bool:
        """Whether the negative frequencies are left out."""
        return self.fft_mode.startswith("onesided")

    @property
    def mfft(self) -> int:
        """Slices are padded with zeros to this length."""
        return self._mfft

    @mfft.setter
    def mfft(self, n_: int) -> None:
        if not n_ >= self.m_num:
            raise InvalidArgument(
                f"Attribute mfft={n_} needs to be at least the window length, {self.m_num}"
            )
        self._mfft = operator.index(n_)

    @property
    def phase_shift(self) -> int | None:
        """Phases count from this many samples after a slice's middle; with None, from its start."""
        return self._phase_shift

    @phase_shift.setter
    def phase_shift(self, v: int | None) -> None:
        if v is not None and not isinstance(v, numbers.Integral):
            raise InvalidArgument(f"phase_shift={v!r} has the unit samples; give an integer")
        if v is not None and not abs(v) < self.mfft:
            raise InvalidArgument(f"-mfft < phase_shift < mfft does not hold for {v}, {self.mfft}")
        self._phase_shift = v

    @property
    def scaling(self) -> str | None:
        """What the window has been scaled to: "magnitude", "psd", "unitary" or None."""
        return self._scaling

    @property
    def fac_magnitude(self) -> Any:
        """The factor that turns the transform into the amplitudes of complex tones."""
        if self.scaling == "magnitude":
            return 1
        return 1 / abs(framework_of(self._win).namespace(self._win).sum(self._win))

    @property
    def fac_psd(self) -> Any:
        """The factor that turns the transform's squares into a power spectral density."""
        if self.scaling == "psd":
            return 1
        energy = framework_of(self._win).namespace(self._win).sum(abs(self._win * 1.0) ** 2)
        return 1 / (energy / self.T) ** 0.5

    def scale_to(self, scaling: str) -> None:
        """Multiplies the window by `fac_magnitude` or by `fac_psd`: "magnitude" or "psd"."""
        is_psd = choice("scaling", scaling, ("magnitude", "psd"))
        self._scale(scaling, self.fac_psd if is_psd else self.fac_magnitude)

    def _scale(self, scaling: str, factor: Any) -> None:
        self._win, self._scaling = held(self._win * factor), scaling
        if self._dual is not None:
            self._dual = held(self._dual / factor)

    @property
    def delta_t(self) -> float:
        """The time from one slice to the next."""
        return self.T * self.hop

    @property
    def delta_f(self) -> float:
        """The frequency from one bin to the next."""
        return 1 / (self.mfft * self.T)

    @property
    def f_pts(self) -> int:
        """The number of bins."""
        return self.mfft // 2 + 1 if self.onesided_fft else self.mfft

    @property
    def f(self) -> npt.NDArray[np.float64]:
        """The frequency of each bin."""
        frequencies = (fft.rfftfreq if self.onesided_fft else fft.fftfreq)(self.mfft, self.T)
        return np.asarray(fft.fftshift(frequencies) if self.fft_mode == "centered" else frequencies)

    def t(
        self, n: int, p0: int | None = None, p1: int | None = None, k_offset: int = 0
    ) -> npt.NDArray[np.float64]:
        """The time of each slice that `stft` gives with these arguments, for `n` samples."""
        if not isinstance(n, numbers.Integral) or n < 1:
            raise InvalidArgument(f"Parameter n={n!r} must be an integer of 1 or more")
        return np.arange(*self.p_range(n, p0, p1)) * self.delta_t + k_offset * self.T

    def extent(
        self, n: int, axes_seq: str = "tf", center_bins: bool = False
    ) -> tuple[float, float, float, float]:
        """The bounds of the times and of the frequencies, for Matplotlib's `imshow`.

        `axes_seq` is their order, "tf" or "ft". `center_bins` puts each value in its cell's middle.
        """
        frequencies_first = choice("axes_seq", axes_seq, ("tf", "ft"))
        if self.fft_mode == "twosided":
            raise InvalidArgument("Attribute fft_mode=twosided must be 'centered' for an image")
        lowest, margin = 0 if self.onesided_fft else -(self.mfft // 2), 0.5 * bool(center_bins)
        t0, t1 = (self.delta_t * (p - margin) for p in self.p_range(n))
        f0, f1 = (self.delta_f * (q - margin) for q in (lowest, lowest + self.f_pts))
        return (f0, f1, t0, t1) if frequencies_first else (t0, t1, f0, f1)
