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

    package: str
    command: str
    unit: str = "seconds"
    warm_up: float = 1
    length: float = DEFAULT_SECONDS
    paced: bool = False
    files: dict[str, str] = field(default_factory=dict)

    def shortened(self, seconds: float | None) -> "Program":
        if seconds is None:
            return self
        scale = seconds / DEFAULT_SECONDS
        return replace(self, length=self.length * scale, warm_up=self.warm_up * min(scale, 1))


PROGRAMS = {name: Program(**table)
            for name, table in tomllib.loads((ROOT / "bench/programs.toml").read_text()).items()}


def features(driver: Driver) -> tuple[str, set[str]]:
    text, _ = run(driver, ["glxinfo"])
    found = re.search(rf"^OpenGL renderer string: {driver.name}.*?^OpenGL version string: (\d\.\d).*?"
                      r"^OpenGL extensions:(.*?)^$", text, re.MULTILINE | re.DOTALL)
    if not found:
        raise Failure(f"glxinfo does not show {driver.name}")
    return found[1], set(re.findall(r"\w+", found[2]))


@cache
def common_features() -> dict[str, str]:
    (version, ours), (_, theirs) = features(FIREFLY), features(LLVMPIPE)
    return {"GAUGE_VERSION": version, "GAUGE_EXTENSIONS": " ".join(sorted(ours & theirs)) + " "}


def measure_program(program: Program, driver: Driver) -> Figures:
    gauged = driver.with_variables(
        LD_PRELOAD=str(BUILD / GAUGE_TARGET), __GLX_VENDOR_LIBRARY_NAME="gauge",
        GAUGE_DRIVER=driver.glx_library, GAUGE_UNIT=program.unit, GAUGE_WARM_UP=str(program.warm_up),
        GAUGE_LENGTH=str(program.length), **common_features())
    command = [word.replace("{scenes}", str(ROOT / "bench/scenes")) for word in shlex.split(program.command)]
    figures = measure(gauged, command, program.files).get("gauge")
    if not figures:
        raise Failure(f"it ended on {driver.name} before the measurement did")
    return figures
