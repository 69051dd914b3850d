#!/usr/bin/env python3
"""Runs clang-tidy, in parallel, on each C source of a configured build, or on those given."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
GCC_TUNING = re.compile(r" '?-m(\w+-strategy|tune-ctrl)=\S+")  # which Clang refuses


def write_database(build: Path, folder: Path) -> list[Path]:
    """Keeps one command for each source that is not generated: for a kernel, the AVX2 one."""
    commands: dict[Path, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["directory"], entry["file"]).resolve()
        if build not in source.parents and (source not in commands or "-DSIMD_AVX2" in entry["command"]):
            commands[source] = {**entry, "command": GCC_TUNING.sub("", entry["command"])}
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(list(commands.values())))
    return list(commands)


def check(database: Path, source: Path) -> list[str]:
    """Returns the findings, each with the lines that explain it."""
    result = subprocess.run(["clang-tidy", "--quiet", "-p", database, "--extra-arg=-w", source],
                            capture_output=True, text=True, check=False)
    if not result.returncode:
        return []
    return re.split(r"^(?=.*: error: )", result.stdout or f"{source}: {result.stderr}", flags=re.MULTILINE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="default: build")
    arguments = parser.parse_args()
    database = arguments.build.resolve() / "tidy"
    sources = [source for source in write_database(database.parent, database)
               if any(source.is_relative_to(path.resolve()) for path in arguments.paths)]
    if not sources:
        parser.error("the build has no such sources")
    sources.sort(key=lambda source: -source.stat().st_size)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        # A header's findings come from every source that includes it.
        findings = {finding for found in pool.map(partial(check, database), sources) for finding in found}
    print("".join(sorted(findings)), end="")
    return int(bool(findings))


if __name__ == "__main__":
    sys.exit(main())
