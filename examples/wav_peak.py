"""Prints the strongest frequency of a 16-bit WAV file: python wav_peak.py recording.wav"""

import sys
import wave

import numpy as np

import wingbeat

with wave.open(sys.argv[1]) as file:
    if file.getsampwidth() != 2:
        sys.exit(f"{sys.argv[1]} does not hold 16-bit samples")
    rate = file.getframerate()
    samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")[:: file.getnchannels()]

spectrum = wingbeat.fft.rfft(samples)
frequencies = wingbeat.fft.rfftfreq(len(samples), 1 / rate)
print(f"peak: {frequencies[1 + np.abs(spectrum[1:]).argmax()]:.0f} Hz")
