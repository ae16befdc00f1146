"""Runs clang-tidy on the project's sources, except those that have passed as they now are."""

import argparse
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
# From version 22 it skips the system's headers, and so is about four times as fast.
TIDY = shutil.which("clang-tidy-22") or shutil.which("clang-tidy") or "clang-tidy"
# Parsing these takes a third of a small unit's time.
COMMON_HEADERS = """algorithm array atomic bit charconv chrono cmath complex cstring deque exception
    filesystem fstream functional limits map memory mutex numbers numeric optional set span
    stdexcept string string_view thread utility vector"""


def language_flags(command: str) -> list[str]:
    """The flags that change what the source means. The others may be ones that only g++ knows."""
    words = iter(shlex.split(command))
    flags: list[str] = []
    for word in words:
        if word in ("-isystem", "-include"):
            flags += [word, next(words)]
        elif word.startswith(("-I", "-D", "-U", "-std=", "-mavx", "-mfma", "-mbmi", "-march=")):
            flags.append(word)
    return flags


@dataclass
class Unit:
    """What the build compiles at once: one source, or all those of a unity build."""

    sources: list[Path]
    flags: list[str]

    def joined(self) -> tuple[str, list[str]]:
        """The sources as one text, and the place that each of its lines came from.

        Reading the headers once for them all saves most of the time. They are not included, as the
        build has them, since some checks look at the main file alone.
        """
        lines: list[str] = []
        places: list[str] = []
        for source in self.sources:
            earlier = {line for line in lines if line.startswith("#include")}
            own = source.read_text().splitlines()
            lines += ["" if line in earlier else line for line in own]
            places += [f"{source}:{number + 1}" for number in range(len(own))]
        return "\n".join(lines) + "\n", places


class Precompiled:
    """The common headers, and for tests GoogleTest's too, each compiled when it is first needed."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._lock = threading.Lock()

    def flags_for(self, unit: Unit) -> list[str]:
        if unit.sources[0].suffix == ".c" or any(flag.startswith("-m") for flag in unit.flags):
            return []
        is_test = unit.sources[0].is_relative_to(ROOT / "tests")
        compiled = self._folder / ("tests.pch" if is_test else "library.pch")
        with self._lock:
            if not compiled.exists():
                names = [*COMMON_HEADERS.split(), *["gtest/gtest.h"] * is_test]
                header = compiled.with_suffix(".hpp")
                header.write_text("".join(f"#include <{name}>\n" for name in names))
                clang = Path(TIDY).resolve().with_name("clang++")
                options = ["-std=c++20", "-w", "-fpch-instantiate-templates"]
                subprocess.run([clang, *options, header, "-o", compiled], check=True)
        return ["-include-pch", str(compiled)]


def fingerprint(unit: Unit, main: Path, settings: bytes) -> str:
    """A hash of the settings, the flags, the sources and the project's headers in them."""
    rule = subprocess.run(
        ["c++", "-MM", "-MG", *unit.flags, main], capture_output=True, text=True, check=False
    ).stdout
    digest = hashlib.sha256(settings + shlex.join(unit.flags).encode())
    for path in [main, *map(Path, shlex.split(rule.replace("\\\n", " "))[2:])]:
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(unit: Unit, settings: bytes, cache: Path, precompiled: Precompiled) -> bool:
    text, places = unit.joined()
    with tempfile.NamedTemporaryFile("w", suffix=unit.sources[0].suffix) as main:
        main.write(text)
        main.flush()
        stamp = cache / fingerprint(unit, Path(main.name), settings)
        if stamp.exists():
            return True
        flags = [*unit.flags, *precompiled.flags_for(unit)]
        result = subprocess.run(
            [TIDY, "--quiet", f"--config-file={CONFIG}", main.name, "--", "-w", *flags],
            capture_output=True,
            text=True,
            check=False,
        )
    if result.returncode != 0:
        line = re.compile(re.escape(main.name) + r":(\d+)")
        report = result.stdout or result.stderr
        print(line.sub(lambda found: places[int(found[1]) - 1], report), end="", flush=True)
        return False
    stamp.touch()
    return True


def units_of(build: Path) -> list[Unit]:
    """Those of the project's own C and C++. A source that is built several ways is checked once."""
    units: dict[tuple[Path, ...], Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        sources = [Path(entry["file"])]
        if sources[0].parent.name == "Unity":
            sources = [*map(Path, re.findall(r'#include "(.+)"', sources[0].read_text()))]
        sources = [
            source
            for source in map(Path.resolve, sources)
            if source.suffix in (".c", ".cpp")
            and source.is_relative_to(ROOT)
            and not source.is_relative_to(build)
            and "site-packages" not in source.parts
        ]
        folders = sorted({f"-iquote{source.parent}" for source in sources})
        if sources:
            units[tuple(sources)] = Unit(sources, language_flags(entry["command"]) + folders)
    return list(units.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    chosen = [path.resolve() for path in arguments.paths]
    units = [
        unit
        for unit in units_of(build)
        if any(source.is_relative_to(path) for source in unit.sources for path in chosen)
    ]
    units.sort(key=lambda unit: -len(unit.sources))

    cache = build / "tidy-cache"
    cache.mkdir(exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"])
    settings = version + CONFIG.read_bytes()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        precompiled = Precompiled(folder)
        results = list(pool.map(lambda unit: passes(unit, settings, cache, precompiled), units))
    counts = [len(unit.sources) for unit in units]
    passed = sum(count for count, result in zip(counts, results, strict=True) if result)
    print(f"clang-tidy: {passed} of {sum(counts)} files pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
