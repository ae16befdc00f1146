"""Runs Debian's programs with and without the drop-in preloaded, and compares what they give.

    programs.py DROP_IN [--speed]

`tools/install-packages programs` installs them. Exits with 77 if there is none.
"""

import argparse
import math
import os
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

HERE = Path(__file__).resolve().parent
OCTAVE = [
    "octave-cli",
    "--norc",
    "--no-history",
    "--quiet",
    "--path",
    str(HERE / "octave"),
    "--eval",
]
BINDING = re.compile(r"binding file (\S+) \[\d+\] to (\S+) \[\d+\]: normal symbol `(fftwf?_\w+)'")


def require(holds, failure):
    if not holds:
        sys.exit(f"FAILED: {failure}")


def output_of(command, **environment):
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    return subprocess.check_output(command, env=environment, text=True)


def preloaded_output_of(command, drop_in):
    """Also shows that the loader bound all the program's FFTW symbols to the drop-in."""
    with tempfile.TemporaryDirectory() as name:
        log = Path(name, "log")
        output = output_of(
            command,
            LD_PRELOAD=drop_in,
            LD_DEBUG="bindings",
            LD_DEBUG_OUTPUT=Path(name, "loader"),
            WINGBEAT_FFTW_LOG=log,
        )
        trace = "".join(path.read_text() for path in Path(name).glob("loader.*"))
        lines = log.read_text().splitlines() if log.exists() else []
    # FFTW's own libraries are still loaded, and bind their internals to each other.
    bound = {
        (symbol, Path(target).resolve())
        for user, target, symbol in BINDING.findall(trace)
        if not Path(user).name.startswith(("libfftw3", "libwingbeat"))
    }
    strays = sorted(symbol for symbol, target in bound if target != drop_in)
    require(not strays, f"bound elsewhere: {strays}")
    require(any("_execute" in symbol for symbol, _ in bound), "no execute function was bound")
    plans = [line for line in lines if ": planned: " in line]
    require(plans, "the log holds no plan")
    # Octave forgets wisdom by importing an empty string.
    faults = [line for line in lines if line not in plans and "wisdom not imported" not in line]
    require(not faults, f"the log holds {faults}")
    print(f"  {len(bound)} symbols, all bound to the drop-in; {len(plans)} plans")
    return output


def compare_lines(command, drop_in, tolerance_of):
    """Each line is a name and then numbers. The difference is relative, in the L2 norm."""
    worst = {}
    theirs = output_of(command).splitlines()
    ours = preloaded_output_of(command, drop_in).splitlines()
    require(theirs, "there is no output")
    for expected_line, actual_line in zip(theirs, ours, strict=True):
        name, *expected = expected_line.split()
        expected = list(map(float, expected))
        actual = list(map(float, actual_line.split()[1:]))
        difference = math.dist(actual, expected) / math.hypot(*expected)
        tolerance = tolerance_of(name)
        require(difference <= tolerance, f"{name} differs by {difference:.2g}")
        worst[tolerance] = max(worst.get(tolerance, 0), difference)
    differences = " and ".join(f"{value:.2g}" for value in sorted(worst.values()))
    print(f"  {len(ours)} results differ by at most {differences}")


def write_recording(path):
    """A chirp in noise."""
    noise = random.Random(1)
    samples = [int(9000 * math.sin(2e-5 * i * i) + noise.gauss(0, 900)) for i in range(44100)]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        file.writeframes(struct.pack(f"<{len(samples)}h", *samples))


def check_octave(drop_in, _recording):
    compare_lines(
        [*OCTAVE, "transforms"], drop_in, lambda name: 1e-6 if name.startswith("single") else 2e-15
    )
    theirs = output_of([*OCTAVE, "own_tests"]).split()
    ours = preloaded_output_of([*OCTAVE, "own_tests"], drop_in).split()
    require(ours == theirs and ours[0] == ours[1] != "0", f"Octave's tests gave {ours}")
    print(f"  {ours[0]} of Octave's own {ours[1]} tests pass")


def check_aubio(drop_in, recording):
    compare_lines(["aubiomfcc", "--input", str(recording)], drop_in, lambda _: 1e-5)


def check_spectrogram(drop_in, recording):
    theirs, ours = recording.with_name("theirs.png"), recording.with_name("ours.png")
    command = ["sndfile-spectrogram", str(recording), "640", "480"]
    output_of([*command, str(theirs)])
    preloaded_output_of([*command, str(ours)], drop_in)
    require(ours.read_bytes() == theirs.read_bytes(), "the pictures differ")
    print("  the pictures are the same, byte for byte")


def time_octave(drop_in):
    best = {}
    for _ in range(3):
        for side, preload in enumerate(["", drop_in]):
            for line in output_of([*OCTAVE, "timings"], LD_PRELOAD=preload).splitlines():
                name, seconds = line.split("\t")
                pair = best.setdefault(name, [math.inf, math.inf])
                pair[side] = min(pair[side], float(seconds))
    print("| call | FFTW, microseconds | drop-in | times as fast |")
    for name, (theirs, ours) in best.items():
        print(f"| {name} | {1e6 * theirs:.1f} | {1e6 * ours:.1f} | {theirs / ours:.2f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drop_in", type=Path)
    parser.add_argument("--speed", action="store_true", help="time Octave's transforms instead")
    arguments = parser.parse_args()
    drop_in = arguments.drop_in.resolve(strict=True)
    if arguments.speed:
        require(shutil.which(OCTAVE[0]), "Octave is not installed")
        time_octave(drop_in)
        return 0

    checks = {
        OCTAVE[0]: check_octave,
        "aubiomfcc": check_aubio,
        "sndfile-spectrogram": check_spectrogram,
    }
    with tempfile.TemporaryDirectory() as folder:
        recording = Path(folder, "chirp.wav")
        write_recording(recording)
        for program, check in checks.items():
            if shutil.which(program):
                print(program)
                check(drop_in, recording)
            else:
                print(f"{program}: skipped; `tools/install-packages programs` installs it")
    return 0 if any(map(shutil.which, checks)) else 77


if __name__ == "__main__":
    sys.exit(main())
