"""Holds a row's picture on Firefly against the same frame on llvmpipe, with ImageMagick."""

import re
import subprocess
from pathlib import Path

from machine import BUILD, FIREFLY, LLVMPIPE, Driver, Failure, check_renderer, run

# In no square of 16x16 pixels may a channel differ by more than this on average, out of 255. A mean over the
# whole picture would hide a wrong tile.
TOLERANCE = 8
# OpenGL leaves the edges of lines and points, and anisotropic filtering, to the driver. An alpha test turns a
# difference in the last bit into a whole pixel.
LOOSE_ROWS = re.compile(r"lines|points|anisotropic|alpha-test")
LOOSE_TOLERANCE = 20
# Rows that llvmpipe cannot match. They must only not be blank.
UNMATCHED_ROWS = {
    "pixels-accumulation",  # its colours are not the mean of the four passes
    "old-movie",  # OpenGL cannot repeat a rectangle texture
    "clock",  # its face, a smooth point, comes out opaque
    "ascii", "green-ascii",  # a difference in the last bit chooses another glyph
}
# One flat colour is right for these.
BLANK_ROWS = {"triangles-culled", "fill-blend-add"}  # four layers add up to white
SQUARES = ["-scale", "6.25%"]


def shoot(executable: str, name: str, driver: Driver) -> Path | None:
    """Returns None if the driver leaves the row out."""
    folder = BUILD / "shots" / driver.name
    folder.mkdir(parents=True, exist_ok=True)
    output, _ = run(driver, [str(BUILD / executable), "--shots", str(folder), f"^{name}$"])
    found = re.search(rf"^{name}\t(.*)", output, re.MULTILINE)
    if not found:
        return None
    check_renderer(driver, found[1])
    return folder / f"{name}.png"


def evaluate(expression: str, *operations: str | Path) -> int:
    return int(subprocess.check_output(["convert", *operations, "-format", expression, "info:"]))


def check_picture(executable: str, name: str) -> None:
    ours, theirs = shoot(executable, name, FIREFLY), shoot(executable, name, LLVMPIPE)
    if ours and name not in BLANK_ROWS and evaluate("%k", ours, *SQUARES) == 1:
        raise Failure(f"{ours} is blank")
    if ours and theirs and name not in UNMATCHED_ROWS:
        difference = evaluate("%[fx:round(255 * max(maxima.r, max(maxima.g, maxima.b)))]", ours, theirs,
                              "-alpha", "off", "-compose", "difference", "-composite", *SQUARES)
        tolerance = LOOSE_TOLERANCE if LOOSE_ROWS.search(name) else TOLERANCE
        if difference > tolerance:
            raise Failure(f"{ours} differs from {theirs} by {difference}, where {tolerance} is allowed")
