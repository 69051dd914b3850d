#!/usr/bin/env python3
"""Draws the same seeded scenes several ways, and compares the pictures.

same-bits: every instruction set and thread count, and any other build that is named, must agree exactly.
llvmpipe: Firefly must agree with the system's OSMesa within a tolerance.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

WIDTH, HEIGHT = 150, 131
SCENE_BYTES = WIDTH * HEIGHT * 4
# A scene differs if more than this share of its pixels are further apart than this in any channel.
STEPS, SHARE = 8, 0.02


def draw(command: list[str], kind: str, seeds: range, renderer: str, **settings: str) -> list[bytes]:
    output = subprocess.run([*command, kind, str(seeds.start), str(len(seeds))],
                            env={**os.environ, **settings}, stdout=subprocess.PIPE, check=True).stdout
    name, _, pixels = output.partition(b"\n")
    if not name.decode().startswith(renderer) or len(pixels) != SCENE_BYTES * len(seeds):
        sys.exit(f"expected {len(seeds)} scenes from {renderer}, and got {len(pixels)} bytes from {name!r}")
    return [pixels[at:at + SCENE_BYTES] for at in range(0, len(pixels), SCENE_BYTES)]


def share_apart(ours: bytes, theirs: bytes) -> float:
    apart = {at // 4 for at, (a, b) in enumerate(zip(ours, theirs)) if abs(a - b) > STEPS}
    return len(apart) / (WIDTH * HEIGHT)


def instruction_sets() -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    return ["baseline", *(name for name, flag in (("avx2", "avx2"), ("avx512", "avx512vl")) if flag in flags)]


def same_bits(program: str, seeds: range, others: list[str]) -> list[str]:
    expected = draw([program], "any", seeds, "Firefly", FIREFLY_SIMD="baseline", FIREFLY_THREADS="0")
    if len(set(expected)) < len(expected) * 0.9:
        return ["the scenes are too much alike to prove anything"]
    best = instruction_sets()[-1]
    ways = [([program], simd, "0") for simd in instruction_sets()[1:]]
    ways += [([program], best, threads) for threads in ("1", "2", "7")]
    ways += [(shlex.split(other), "baseline", "2") for other in others]
    failures = []
    for command, simd, threads in ways:
        scenes = draw(command, "any", seeds, "Firefly", FIREFLY_SIMD=simd, FIREFLY_THREADS=threads)
        failures += [f"seed {seed}: {command[0]} differs with {simd} and {threads} threads"
                     for seed, ours, wanted in zip(seeds, scenes, expected) if ours != wanted]
    return failures


def against_llvmpipe(program: str, seeds: range, peer: str) -> list[str]:
    ours = draw([program], "portable", seeds, "Firefly")
    theirs = draw([peer], "portable", seeds, "llvmpipe", LP_NUM_THREADS="0", LD_LIBRARY_PATH="")
    return [f"seed {seed}: {share:.1%} of the pixels differ"
            for seed, share in zip(seeds, map(share_apart, ours, theirs)) if share > SHARE]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=["same-bits", "llvmpipe"])
    parser.add_argument("program", help="the scenes program, linked with Firefly")
    parser.add_argument("others", nargs="*",
                        help="same-bits: commands that run other builds; llvmpipe: the peer")
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    arguments = parser.parse_args()
    failures = []
    end = arguments.first + arguments.count
    for first in range(arguments.first, end, 500):
        seeds = range(first, min(first + 500, end))
        if arguments.check == "same-bits":
            failures += same_bits(arguments.program, seeds, arguments.others)
        else:
            failures += against_llvmpipe(arguments.program, seeds, arguments.others[0])
    print(*failures, f"{len(failures)} differences in {arguments.count} scenes", sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
