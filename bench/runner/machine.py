"""Packages, builds, the X server and the two drivers: all that a measurement needs around it."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from signal import SIGKILL

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
TIME_LIMIT_SECONDS = 300

Variables = dict[str, str]


class Failure(Exception):
    """A run gave no figures, or the wrong driver gave them."""


@dataclass(frozen=True)
class Driver:
    name: str  # how its GL_RENDERER starts
    glx_library: str
    variables: Variables
    launcher: tuple[str, ...] = ()

    def with_variables(self, **more: str) -> "Driver":
        return replace(self, variables=self.variables | more)


FIREFLY = Driver("Firefly", str(BUILD / "libfirefly.so"),
                 {"LD_PRELOAD": str(BUILD / "libfirefly.so"), "FIREFLY_SWAP_INTERVAL": "0"})
LLVMPIPE = Driver("llvmpipe", "libGLX_mesa.so.0",
                  {"LD_PRELOAD": "", "__GLX_VENDOR_LIBRARY_NAME": "mesa", "LIBGL_ALWAYS_SOFTWARE": "1",
                   "GALLIUM_DRIVER": "llvmpipe", "vblank_mode": "0",
                   "MESA_SHADER_CACHE_DIR": str(BUILD / "llvmpipe-cache")})


@dataclass(frozen=True)
class Figures:
    frames_per_second: float
    megabytes: float
    cpu_milliseconds: float | None = None
    worst_milliseconds: float | None = None
    parallelism: float | None = None


def script_function(*call: str) -> None:
    subprocess.run(["bash", "-ec", 'source "$0"; "$@"', ROOT / "scripts/common.sh", *call], check=True)


def build(*targets: str) -> None:
    script_function("configure", str(BUILD), "-Dtests=enabled")
    subprocess.run(["ninja", "--quiet", "-C", BUILD, "products", *targets], stdout=2, check=True)


@contextmanager
def x_server(size: str) -> Iterator[None]:
    """Sets DISPLAY for the runs inside."""
    command = ["Xvfb", "-screen", "0", f"{size}x24", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        number = server.stdout.readline().strip() if server.stdout else ""
        if not number:
            raise Failure("Xvfb did not start")
        os.environ["DISPLAY"] = f":{number}"
        yield
    finally:
        server.terminate()
        server.communicate()


def run(driver: Driver, command: Sequence[str], files: Variables | None = None) -> tuple[str, float]:
    """Returns what the command printed and its peak megabytes. Its home folder holds only `files`."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name, text in (files or {}).items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith(("XDG_", "WAYLAND_"))}
        quiet = {"HOME": folder, "USER": "player", "SDL_AUDIODRIVER": "dummy", "ALSOFT_DRIVERS": "null"}
        # A child of this process would inherit its peak memory; a child of `time` starts small.
        line = ["time", "--quiet", "--format=%M", "--output=peak", *driver.launcher,
                "env", *(f"{name}={value}" for name, value in driver.variables.items()), *command]
        with open(home / "output", "wb") as log:
            child = subprocess.Popen(line, env=inherited | quiet, cwd=home, stdin=subprocess.DEVNULL,
                                     stdout=log, stderr=log, start_new_session=True)
        try:
            status = child.wait(TIME_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure(f"still running on {driver.name} after {TIME_LIMIT_SECONDS} seconds") from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, SIGKILL)
            child.wait()
        output = (home / "output").read_text(errors="replace")
        if status:
            raise Failure(f"status {status} on {driver.name}: {output.strip()[-400:]}")
        return output, int((home / "peak").read_text()) / 1024


def check_renderer(driver: Driver, renderer: str) -> None:
    if not renderer.startswith(driver.name):
        raise Failure(f"{renderer} answered in place of {driver.name}")


def measure(driver: Driver, command: Sequence[str], files: Variables | None = None) -> dict[str, Figures]:
    """Reads lines of a name, frames per second, perhaps CPU time and the worst frame, and the renderer."""
    output, megabytes = run(driver, command, files)
    parallelism = re.search(r"^firefly: parallelism (\S+)", output, re.MULTILINE)
    found = {}
    for line in output.splitlines():
        try:
            name, rate, *times, renderer = line.split("\t")
            figures = Figures(float(rate), megabytes, *map(float, times[:2]))
        except ValueError:
            continue
        check_renderer(driver, renderer)
        found[name] = replace(figures, parallelism=float(parallelism[1])) if parallelism else figures
    return found
