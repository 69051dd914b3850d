#!/usr/bin/env python3
"""Draws the same seeded scenes several ways, and compares the pictures.

same-bits: every instruction set and thread count, and any other build that is named, must agree exactly.
llvmpipe: Firefly must agree with the system's driver within a tolerance.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

WIDTH, HEIGHT = 150, 131
ROW_BYTES = WIDTH * 4
SCENE_BYTES = ROW_BYTES * HEIGHT
# A scene differs if more than this share of its pixels are further apart than this in any channel.
STEPS, SHARE = 8, 0.005
# Scenes held in memory at once.
BATCH = 250


def draw(command: list[str], kind: str, seeds: range, renderer: str, **settings: str) -> list[bytes]:
    output = subprocess.run([*command, kind, str(seeds.start), str(len(seeds))],
                            env={**os.environ, **settings}, stdout=subprocess.PIPE, check=True).stdout
    name, _, pixels = output.partition(b"\n")
    if not name.decode().startswith(renderer) or len(pixels) != SCENE_BYTES * len(seeds):
        sys.exit(f"expected {len(seeds)} scenes from {renderer}, and got {len(pixels)} bytes from {name!r}")
    return [pixels[at:at + SCENE_BYTES] for at in range(0, len(pixels), SCENE_BYTES)]


def rows(scene: bytes) -> list[bytes]:
    return [scene[at:at + ROW_BYTES] for at in range(0, SCENE_BYTES, ROW_BYTES)]


def share_apart(ours: bytes, theirs: bytes) -> float:
    apart = sum(len({at // 4 for at, (a, b) in enumerate(zip(our_row, their_row)) if abs(a - b) > STEPS})
                for our_row, their_row in zip(rows(ours), rows(theirs)) if our_row != their_row)
    return apart / (WIDTH * HEIGHT)


def save_side_by_side(path: Path, left: bytes, right: bytes) -> None:
    header = f"P7\nWIDTH {2 * WIDTH}\nHEIGHT {HEIGHT}\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(header.encode() + b"".join(reversed([a + b for a, b in zip(rows(left), rows(right))])))


def instruction_sets() -> list[str]:
    flags = Path("/proc/cpuinfo").read_text().split()
    return ["baseline", *(name for name, flag in (("avx2", "avx2"), ("avx512", "avx512vl")) if flag in flags)]


# A seed, how its two pictures differ, and the pictures.
Difference = tuple[int, str, bytes, bytes]


def same_bits(program: str, seeds: range, others: list[str]) -> Iterator[Difference]:
    expected = draw([program], "any", seeds, "Firefly", FIREFLY_SIMD="baseline", FIREFLY_THREADS="0")
    if len(set(expected)) < len(expected) * 0.9:
        sys.exit("the scenes are too much alike to prove anything")
    best = instruction_sets()[-1]
    ways = [([program], simd, "0", "") for simd in instruction_sets()[1:]]
    ways += [([program], best, threads, "") for threads in ("1", "2", "7")]
    ways += [([program], best, "0", "no-shortcuts")]
    ways += [(shlex.split(other), "baseline", "2", "") for other in others]
    for command, simd, threads, debug in ways:
        scenes = draw(command, "any", seeds, "Firefly", FIREFLY_SIMD=simd, FIREFLY_THREADS=threads,
                      FIREFLY_DEBUG=debug)
        for seed, ours, wanted in zip(seeds, scenes, expected):
            if ours != wanted:
                yield seed, f"{command[0]} differs with {simd} and {threads} threads {debug}", ours, wanted


def against_llvmpipe(program: str, seeds: range, others: list[str]) -> Iterator[Difference]:
    ours = draw([program], "portable", seeds, "Firefly")
    # Each scene has shaders of its own and few pixels, so optimising or caching them only takes time.
    theirs = draw(others[:1], "portable", seeds, "llvmpipe", LP_NUM_THREADS="0", LD_LIBRARY_PATH="",
                  FIREFLY_DISABLE="1", GALLIVM_PERF="nopt", MESA_SHADER_CACHE_DISABLE="true")
    for seed, our_scene, their_scene in zip(seeds, ours, theirs):
        if (share := share_apart(our_scene, their_scene)) > SHARE:
            yield seed, f"{share:.1%} of the pixels differ", our_scene, their_scene


CHECKS = {"same-bits": same_bits, "llvmpipe": against_llvmpipe}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("program", help="the scenes program, linked with Firefly")
    parser.add_argument("others", nargs="*",
                        help="same-bits: commands that run other builds; llvmpipe: the peer")
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="saves each difference as SEED.pam, with the expected picture on the right")
    arguments = parser.parse_args()
    differences = 0
    end = arguments.first + arguments.count
    for first in range(arguments.first, end, BATCH):
        seeds = range(first, min(first + BATCH, end))
        for seed, how, ours, wanted in CHECKS[arguments.check](arguments.program, seeds, arguments.others):
            differences += 1
            print(f"seed {seed}: {how}", flush=True)
            if arguments.keep:
                save_side_by_side(arguments.keep / f"{seed}.pam", ours, wanted)
    print(f"{differences} differences in {arguments.count} scenes")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
