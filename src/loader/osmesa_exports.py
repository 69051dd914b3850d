#!/usr/bin/env python3
"""Prints a C macro that lists OSMesa's functions, the Khronos registry's GL commands, and Firefly's."""

import argparse
import re
from pathlib import Path
from xml.etree import ElementTree

OSMESA_FUNCTIONS = """ColorClamp CreateContext CreateContextAttribs CreateContextExt DestroyContext
    GetColorBuffer GetCurrentContext GetDepthBuffer GetIntegerv GetProcAddress MakeCurrent
    PixelStore Postprocess""".split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("registry", type=Path, help="gl.xml")
    parser.add_argument("header", type=Path, help="GL/firefly.h")
    options = parser.parse_args()
    registry = ElementTree.parse(options.registry)
    names = {name.text or "" for name in registry.iterfind("commands/command/proto/name")}
    names.update(f"OSMesa{name}" for name in OSMESA_FUNCTIONS)
    names.update(re.findall(r"\bgl[A-Z]\w*FIREFLY\b", options.header.read_text()))
    print("#define OSMESA_EXPORTS(X)", *(f"X({name})" for name in sorted(names)), sep=" \\\n    ")


if __name__ == "__main__":
    main()
