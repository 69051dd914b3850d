#!/usr/bin/env python3
"""Draws seeded GLSL programs on each of Firefly's engines, and on llvmpipe if it is given.

Their results are exact, so all must agree in every bit. llvmpipe 22.3 gets about one in a hundred wrong, so
where it differs, evaluator.py decides by the specification. It checks the first few seeds in any case.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from evaluator import Program

SIDE, ALWAYS_EVALUATED = 8, 5
MESA = {"LP_NUM_THREADS": "0", "LD_LIBRARY_PATH": "", "GALLIVM_PERF": "nopt",
        "MESA_SHADER_CACHE_DISABLE": "true", "ASAN_OPTIONS": "detect_leaks=0"}


def draw(command: list[str], seeds: range, renderer: str, settings: dict[str, str]) -> list[str]:
    output = subprocess.run([*command, str(seeds.start), str(len(seeds))], env={**os.environ, **settings},
                            stdout=subprocess.PIPE, text=True, check=True).stdout
    name, *lines = output.splitlines()
    if not name.startswith(renderer) or len(lines) != len(seeds):
        sys.exit(f"expected {len(seeds)} pictures from {renderer}, and got {len(lines)} from {name}")
    return lines


def evaluate(program: str, seed: int) -> str:
    shader = Program(subprocess.check_output([program, str(seed)], text=True))
    colors = [shader.compute(x, y) or (0, 0, 0, 0) for y in range(SIDE) for x in range(SIDE)]
    return " ".join(bytes(map(int, reversed(color))).hex() for color in colors)


def engines() -> list[dict[str, str]]:
    flags = Path("/proc/cpuinfo").read_text().split()
    wide = [name for name, flag in (("avx2", "avx2"), ("avx512", "avx512vl")) if flag in flags]
    return [{"FIREFLY_SIMD": name, "FIREFLY_JIT": jit, "FIREFLY_DEBUG": "eager-jit"}
            for name in wide for jit in ("0", "1")]


def differences(program: str, peer: str | None, others: list[str], seeds: range) -> Iterator[str]:
    expected = draw([program], seeds, "Firefly", {"FIREFLY_SIMD": "baseline", "FIREFLY_JIT": "0"})
    if sum(len(set(line.split())) > 1 for line in expected) < len(seeds) * 0.9:
        sys.exit("the pictures are too plain to prove anything")
    ways = [([program], settings) for settings in engines()] + [(shlex.split(other), {}) for other in others]
    for command, settings in ways:
        for seed, found, wanted in zip(seeds, draw(command, seeds, "Firefly", settings), expected):
            if found != wanted:
                yield f"seed {seed}: {command[0]} differs with {settings}"
    mesa = draw([peer], seeds, "llvmpipe", MESA) if peer else expected
    for seed, theirs, ours in zip(seeds, mesa, expected):
        if (theirs != ours or seed in seeds[:ALWAYS_EVALUATED]) and evaluate(program, seed) != ours:
            yield f"seed {seed} differs from the specification"
        elif theirs != ours:
            print(f"seed {seed}: llvmpipe is wrong")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="random_shaders, linked with Firefly")
    parser.add_argument("peer", nargs="?", help="the same, linked with the system's OSMesa")
    parser.add_argument("--also", action="append", default=[], metavar="COMMAND",
                        help="runs another build of Firefly, which must agree too")
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    found = list(differences(arguments.program, arguments.peer, arguments.also, seeds))
    print(*found, f"{len(found)} differences in {len(seeds)} programs", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
