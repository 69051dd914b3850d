#!/usr/bin/env python3
"""Writes the data of the shipped effects into shaders/: the font and the default colour table."""

import itertools
from pathlib import Path

SHADERS = Path(__file__).resolve().parent.parent / "shaders"
CELL_WIDTH, CELL_HEIGHT, GLYPH_COUNT, TABLE_SIZE = 8, 10, 64, 9

# Rows of sixteen glyphs, each five dots by seven.
ART = """
..... ..... ..#.. ..... ..... ..... ..#.. .#.#. ..... ..#.. ..... ....# ...#. .#... ..... ..#..
..... ..... ..#.. ..... ..... ..#.. .#.#. .#.#. ..#.. ..#.. ..... ....# ..#.. ..#.. ..#.. ..#..
..... ..... ..... ..... ..... ..... #...# .#.#. ..... ..#.. .#... ...#. .#... ...#. ..#.. ..#..
..... ..... ..... ..... .###. ..... ..... ..... ..... ..#.. #.#.# ..#.. #.... ....# ##### ..#..
..... ..... ..... ..... ..... ..... ..... ..... ..#.. ..#.. ...#. .#... .#... ...#. ..#.. ..#..
..... ..... ..... ..#.. ..... ..#.. ..... ..... ..#.. ..... ..... #.... ..#.. ..#.. ..#.. ..#..
..... ..#.. ..... .##.. ..... ..... ..... ..... .#... ..#.. ..... #.... ...#. .#... ..... ..#..

..#.. ..... ..... ..... ..... ..... ..... ..... ..... ..... .#... ..... ..... .###. ..... .....
..... ..... ..... ..... ..... ..... ..... ..... ..... ..... .#... ..... ..... #...# ..... #.#.#
.##.. #.##. .#### #...# #...# .###. ####. .#### ##### .###. ####. .###. ##.#. ....# ##### .###.
..#.. ##..# #.... #...# .#.#. #...# #...# #.... ...#. ....# .#... #...# #.#.# ..##. ..... #####
..#.. #.... #.... .#.#. ..#.. #...# #...# .###. ..#.. .#### .#... ##### #.#.# ..#.. ##### .###.
..#.. #.... #.... .#.#. .#.#. #...# #...# ....# .#... #...# .#..# #.... #.#.# ..... ..... #.#.#
..##. #.... .#### ..#.. #...# .###. #...# ####. ##### .#### ..##. .#### #.#.# ..#.. ..... .....

..#.. .###. ####. #..#. ##### ..##. ##### .###. .###. .###. ##### ..### #...# ##### #...# #...#
###.. #...# ....# #..#. #.... .#... ....# #...# #...# #..## ..#.. ....# #...# #.... #..#. #...#
..#.. ....# ....# #..#. ####. #.... ...#. #...# #...# #..## ..#.. ....# .#.#. #.... #.#.. .#.#.
..#.. ..##. .###. ##### ....# ####. ...#. .###. .#### #.#.# ..#.. ....# ..#.. ####. ###.. ..#..
..#.. .#... ....# ...#. ....# #...# ..#.. #...# ....# ##..# ..#.. ....# ..#.. #.... #..#. .#.#.
..#.. #.... ....# ...#. ....# #...# ..#.. #...# ...#. ##..# ..#.. #...# ..#.. #.... #...# #...#
##### ##### ####. ...#. ####. .###. ..#.. .###. .##.. .###. ..#.. .###. ..#.. #.... #...# #...#

..#.. ####. ####. ##### .#### #...# ##..# ####. ##.## #...# .###. ..#.. ##..# .##.. .#.#. .###.
.#.#. #...# #...# #.... #.... #...# ##..# #...# ##.## #...# #...# .#### ##..# #..#. ##### #...#
#...# #...# #...# #.... #.... #...# #.#.# #...# #.#.# #.#.# #...# #.#.. ...#. #..#. ##### #.###
#...# ####. #...# ####. #..## ##### #.#.# ####. #.#.# #.#.# #...# .###. ..#.. .##.# .#.#. ###.#
##### #...# #...# #.... #...# #...# #.#.# #.#.. #.#.# #.#.# #.#.# ..#.# .#... #.### ##### #####
#...# #...# #...# #.... #...# #...# #..## #..#. #...# ##### #..## ####. #..## #..#. ##### #....
#...# ##### ####. ##### .#### #...# #..## #...# #...# ##.## .#### ..#.. #..## .##.# .#.#. .####
"""

Glyph = list[list[int]]


def draw(dots: list[str]) -> Glyph:
    """Each dot smears to its right, as on a slow phosphor."""
    cell = [[0] * CELL_WIDTH for _ in range(CELL_HEIGHT)]
    for y, row in enumerate(dots):
        for x, dot in enumerate(row):
            if dot == "#":
                cell[y + 1][x + 1] = 255
                cell[y + 1][x + 2] = 170
    return cell


def make_font() -> bytes:
    glyphs: list[Glyph] = []
    for block in ART.strip().split("\n\n"):
        glyphs += [draw(list(dots)) for dots in zip(*(line.split() for line in block.splitlines()))]
    assert len(glyphs) == GLYPH_COUNT
    glyphs.sort(key=lambda glyph: sum(sum(row) for row in glyph))
    return bytes(value for y in range(CELL_HEIGHT) for glyph in glyphs for value in glyph[y])


def grade(color: tuple[float, ...]) -> list[float]:
    """Cool shadows, warm highlights and a little more contrast. Black and white stay as they are."""
    brightness = 0.3 * color[0] + 0.59 * color[1] + 0.11 * color[2]
    shadow = brightness * (1 - brightness) ** 3
    light = brightness**2 * (1 - brightness)
    graded = []
    for value, cool, warm in zip(color, (-0.55, 0.3, 0.7), (0.8, 0.15, -0.6)):
        value += 0.25 * (value * value * (3 - 2 * value) - value) + cool * shadow + warm * light
        graded.append(min(max(value, 0), 1))
    return graded


def make_table() -> str:
    lines = ["# Made by scripts/effect_data.py.", 'TITLE "Teal and orange"', f"LUT_3D_SIZE {TABLE_SIZE}"]
    for levels in itertools.product([i / (TABLE_SIZE - 1) for i in range(TABLE_SIZE)], repeat=3):
        lines.append(" ".join(f"{value:.3f}" for value in grade(levels[::-1])))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (SHADERS / "ascii8x10.raw").write_bytes(make_font())
    (SHADERS / "teal-and-orange.cube").write_text(make_table())
