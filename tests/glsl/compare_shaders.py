#!/usr/bin/env python3
"""Draws seeded GLSL programs on each of Firefly's engines, and on llvmpipe if it is given.

Their results are exact, so all must agree in every bit.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path


def draw(program: str, seeds: range, renderer: str, settings: dict[str, str]) -> list[str]:
    name, *lines = subprocess.run([program, str(seeds.start), str(len(seeds))], env={**os.environ, **settings},
                                  stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    if not name.startswith(renderer) or len(lines) != len(seeds):
        sys.exit(f"expected {len(seeds)} pictures from {renderer}, and got {len(lines)} from {name}")
    return lines


def engines() -> list[dict[str, str]]:
    flags = Path("/proc/cpuinfo").read_text().split()
    wide = [name for name, flag in (("avx2", "avx2"), ("avx512", "avx512vl")) if flag in flags]
    return [{"FIREFLY_SIMD": name, "FIREFLY_JIT": jit} for name in wide for jit in ("0", "1")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="random_shaders, linked with Firefly")
    parser.add_argument("peer", nargs="?", help="the same, linked with the system's OSMesa")
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)

    expected = draw(arguments.program, seeds, "Firefly", {"FIREFLY_SIMD": "baseline"})
    if sum(len(set(line.split())) > 1 for line in expected) < len(seeds) * 0.9:
        sys.exit("the pictures are too plain to prove anything")
    ways = [(arguments.program, "Firefly", settings) for settings in engines()]
    if arguments.peer:
        ways.append((arguments.peer, "llvmpipe", {"LP_NUM_THREADS": "0", "LD_LIBRARY_PATH": "",
                                                  "GALLIVM_PERF": "nopt", "MESA_SHADER_CACHE_DISABLE": "true"}))
    differences = 0
    for program, renderer, settings in ways:
        for seed, found, wanted in zip(seeds, draw(program, seeds, renderer, settings), expected):
            if found != wanted:
                differences += 1
                print(f"seed {seed} differs on {renderer}", *settings.items() if renderer == "Firefly" else ())
    print(f"{differences} differences in {len(seeds)} programs")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
