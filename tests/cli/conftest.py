"""Runs the program that $WINGBEAT names, by default build/bin/wingbeat, in an empty folder."""

import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("WINGBEAT", ROOT / "build/bin/wingbeat")).resolve()


def cap_memory():
    # A sanitizer reserves terabytes of addresses.
    if not os.environ.get("WINGBEAT_SANITIZE"):
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


class Program:
    path = PROGRAM

    def attempt(self, *words, stdin=b"", **options):
        done = subprocess.run(
            [self.path, *map(str, words)], input=stdin, capture_output=True, timeout=120, **options
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    def run(self, *words, **options):
        done = self.attempt(*words, **options)
        assert done.returncode == 0, done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self.run(*words, "--json", **options).stdout)

    def info(self, *words, **options):
        return self.json("info", *words, **options)

    def array(self, *words, **options):
        self.run(*words, "-o", "result.npy", **options)
        return np.load("result.npy")

    def samples(self, *words, **options):
        """What was read of a file, from a transform of its first axis in double."""
        bins = self.array("fft", *words, "--axes", 0, "--precision", "f64", **options)
        return np.fft.ifft(bins, axis=0)

    def peak(self, *words, channel=0):
        return self.json("spectrum", *words)["channels"][channel]["peaks"][0]

    def error(self, *words, code=1, preexec_fn=cap_memory, **options):
        """The one line that a failure prints, under a cap of 1 GiB."""
        done = self.attempt(*words, preexec_fn=preexec_fn, **options)
        assert done.returncode == code, done.stdout + done.stderr
        assert done.stdout == ""
        assert done.stderr.startswith("wingbeat: ")
        assert done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    def needs(self, module):
        if not (self.path.parent / f"../lib/wingbeat/{module}.so").exists():
            pytest.skip(f"the {module} module was not built")


@pytest.fixture
def wingbeat(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program()


@pytest.fixture
def rng():
    return np.random.default_rng(2024)


@pytest.fixture
def data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the folder of real data, ../shared/data, is absent")
    return folder
