import json
import os
import subprocess
from pathlib import Path

import pytest


class Bench:
    """Runs wingbeat-bench in a folder of the test's own."""

    def __init__(self, folder):
        self.folder = folder
        self.program = Path(os.environ["WINGBEAT_BENCH"])

    def __call__(self, *arguments, status=0):
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "POCL_CACHE_DIR": str(self.folder / "pocl")},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def compare(self, *arguments, status=0):
        """One short round; returns the JSON, and keeps what was printed."""
        quick = ["--min-rounds", 1, "--max-rounds", 1, "--turn-ms", 0.01]
        self.printed = self("compare", *quick, *arguments, status=status)
        return json.loads((self.folder / "compare.json").read_text())

    def direct(self, label="direct", fault="none"):
        return f"{os.environ['FAULTY_CLIENT']}:label={label}:env=FAULT={fault}"

    def need(self, helper):
        if not (self.program.parent.parent / "lib/wingbeat-bench" / helper).exists():
            pytest.skip(f"{helper} was not built")

    def need_client(self, name):
        self.need(f"client-{name}")
        listing = self("-l", "-L", name)
        if "not available" in listing:
            pytest.skip(listing.strip())


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def shared():
    folder = Path(__file__).parents[3] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared")
    return folder
