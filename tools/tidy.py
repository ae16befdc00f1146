"""Runs clang-tidy on the project's sources, except those that have passed as they now are."""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# From version 22 it skips the system's headers, and so is about four times as fast.
TIDY = shutil.which("clang-tidy-22") or "clang-tidy"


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


def fingerprint(source: Path, flags: list[str], settings: bytes) -> str:
    """A hash of the settings, the flags, the source and the project's headers that it includes."""
    rule = subprocess.run(
        ["c++", "-MM", "-MG", *flags, source], capture_output=True, text=True, check=False
    ).stdout
    digest = hashlib.sha256(settings + shlex.join(flags).encode())
    for path in [source, *map(Path, shlex.split(rule.replace("\\\n", " "))[1:])]:
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()


def passes(source: Path, flags: list[str], settings: bytes, cache: Path) -> bool:
    stamp = cache / fingerprint(source, flags, settings)
    if stamp.exists():
        return True
    result = subprocess.run(
        [TIDY, "--quiet", source, "--", "-w", *flags],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a configured build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    build = arguments.build.resolve()
    sources: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        chosen = any(source.is_relative_to(path.resolve()) for path in arguments.paths)
        if chosen and source.suffix in (".c", ".cpp") and not source.is_relative_to(build):
            sources[source] = language_flags(entry["command"])

    cache = build / "tidy-cache"
    cache.mkdir(exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"])
    settings = version + (ROOT / ".clang-tidy").read_bytes()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda path: passes(path, sources[path], settings, cache), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files pass")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
