#!/usr/bin/env python3
"""Checks that every include in src/ follows the layers of docs/architecture.md."""

import re
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[1] / "src"
INCLUDE = re.compile(r'\s*#\s*include\s*(?:"([^"]+/[^"]+)"|<((?:GL|EGL|KHR|X11|xcb|glvnd)/[^>]+)>)')

# What each folder may include besides itself and util/, as prefixes.
ALLOWED = {
    "util": (),
    "simd": (),
    "compiler": ("exec/build.h", "simd/"),
    "exec": ("compiler/", "simd/"),
    "pipe": ("compiler/",),
    "stream": ("pipe/", "compiler/"),
    "objects": ("pipe/", "compiler/", "stream/"),
    "model": ("pipe/", "stream/"),
    "effects": ("pipe/", "compiler/"),
    "raster": ("pipe/", "stream/", "exec/", "compiler/", "simd/", "model/"),
    "gl": ("pipe/", "compiler/", "simd/kernel.h", "model/", "GL/"),
    "winsys": ("gl/api.h", "pipe/", "raster/screen.h", "effects/", "model/",
               "GL/", "EGL/", "X11/", "xcb/", "glvnd/"),
    "loader": ("glvnd/",),
    "cli": ("loader/", "pipe/", "compiler/", "raster/screen.h", "effects/", "model/", "GL/", "EGL/", "X11/"),
}

# Each module of raster/ may include only itself and those before it, so there can be no cycle.
BACK_END = ("screen.h", "scratch.h", "sched/", "image/", "present/", "sampler/", "fragment/", "bin/", "tile/",
            "geometry/", "lazy/", "postfx/", "count/", "pass/")


def own_prefixes(name: str) -> list[str]:
    """What a file may include from its own layer."""
    if not name.startswith("raster/"):
        return [name.split("/")[0] + "/"]
    modules = [f"raster/{module}" for module in BACK_END]
    return next((modules[:i + 1] for i, module in enumerate(modules) if name.startswith(module)), [])


def strays(path: Path) -> list[str]:
    name = path.relative_to(SOURCES).as_posix()
    allowed = (*own_prefixes(name), "util/", *ALLOWED.get(name.split("/")[0], ()))
    return [f"{path}:{number}: may not include {header}"
            for number, line in enumerate(path.read_text().splitlines(), 1)
            if (match := INCLUDE.match(line)) and not (header := match[1] or match[2]).startswith(allowed)]


if __name__ == "__main__":
    sys.exit("\n".join(stray for path in sorted(SOURCES.rglob("*.[ch]")) for stray in strays(path)) or None)
