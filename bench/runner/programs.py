"""Unmodified programs, measured through the gauge."""

import re
import shlex
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache

from machine import BUILD, FIREFLY, LLVMPIPE, ROOT, Driver, Failure, Figures, measure, run

SCREEN = "1280x720"
GAUGE_TARGET = "bench/libgauge.so"
DEFAULT_SECONDS = 4


@dataclass(frozen=True)
class Program:
    """A table of programs.toml, which describes the fields."""

    packages: str
    command: str
    unit: str = "seconds"
    warm_up: float = 1
    length: float = DEFAULT_SECONDS
    paced: bool = False
    cap: str = ""
    shaders: bool = False
    files: dict[str, str] = field(default_factory=dict)

    def shortened(self, seconds: float | None) -> "Program":
        if seconds is None:
            return self
        scale = seconds / DEFAULT_SECONDS
        return replace(self, length=self.length * scale, warm_up=self.warm_up * min(scale, 1))


PROGRAMS = {name: Program(**table)
            for name, table in tomllib.loads((ROOT / "bench/programs.toml").read_text()).items()}


def identities(driver: Driver) -> dict[str, tuple[str, str, set[str]]]:
    """The version, the shading language's version and the extensions of each API that the driver has."""
    text, _ = run(driver, ["glxinfo"])
    if f"OpenGL renderer string: {driver.name}" not in text:
        raise Failure(f"glxinfo does not show {driver.name}")
    found = {}
    for api, title in (("GL", "OpenGL"), ("ES", "OpenGL ES profile")):
        version = re.search(rf"^{title} version string: (\D*\d\.\d)", text, re.MULTILINE)
        language = re.search(rf"^{title} shading language version string: (.*\d)", text, re.MULTILINE)
        extensions = re.search(rf"^{title} extensions:(.*?)^$", text, re.MULTILINE | re.DOTALL)
        if version and extensions:
            found[api] = (version[1], language[1] if language else "", set(re.findall(r"\w+", extensions[1])))
    return found


@cache
def common_features(cap: str) -> dict[str, str]:
    """The gauge's variables for Firefly's versions, with the extensions that llvmpipe has too."""
    ours = identities(FIREFLY.with_variables(FIREFLY_GL_VERSION=cap) if cap else FIREFLY)
    theirs = identities(LLVMPIPE)
    return {f"GAUGE_{api}": "\n".join([version, language, " ".join([*sorted(names & theirs[api][2]), ""])])
            for api, (version, language, names) in ours.items() if api == "GL" or not cap}


def measure_program(program: Program, driver: Driver) -> Figures:
    gauged = driver.with_variables(
        LD_PRELOAD=str(BUILD / GAUGE_TARGET), __GLX_VENDOR_LIBRARY_NAME="gauge",
        GAUGE_DRIVER=driver.glx_library, GAUGE_UNIT=program.unit, GAUGE_WARM_UP=str(program.warm_up),
        GAUGE_LENGTH=str(program.length), **common_features(program.cap))
    command = [word.replace("{scenes}", str(ROOT / "bench/scenes")) for word in shlex.split(program.command)]
    figures = measure(gauged, command, program.files).get("gauge")
    if not figures:
        raise Failure(f"it ended on {driver.name} before the measurement did")
    return figures
