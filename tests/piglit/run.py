#!/usr/bin/env python3
"""Runs the listed piglit tests on Firefly, with piglit's own runner, and judges the results."""

import argparse
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
PIGLIT = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "piglit")
LISTS = ["gl-1.3", "gl-1.5", "gl-2.1", "glsl", "glx", "egl"]
# All of the GLSL list takes too long for every change, so a plain run takes one test in this many.
GLSL_SAMPLE = 8
PROFILES = ["opengl", "shader", "glslparser"]


def read_names(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [name for line in lines if (name := line.partition("#")[0].strip().lower())]


def write_profile(names: set[str], path: Path) -> None:
    """Copies the named tests out of piglit's profiles, which take it far longer to load than these to run."""
    chosen = ElementTree.Element("PiglitTestList", count=str(len(names)), name="firefly")
    missing = set(names)
    for profile in PROFILES:
        with gzip.open(PIGLIT / "tests" / f"{profile}.xml.gz") as source:
            for test in ElementTree.parse(source).iter("Test"):
                if test.attrib["name"].lower() in missing:
                    missing.remove(test.attrib["name"].lower())
                    # Piglit sends concurrent tests to a framebuffer object, and so would not test windows.
                    for option in test.findall("option[@name='run_concurrent']"):
                        option.set("value", "False")
                    chosen.append(test)
    if missing:
        sys.exit(f"This piglit lacks {len(missing)} of the tests, such as {min(missing)}")
    path.write_bytes(gzip.compress(ElementTree.tostring(chosen)))


def check_driver(firefly: list[str], platform: str) -> None:
    """libglvnd falls back to another driver without a word."""
    answer = subprocess.run([*firefly, "wflinfo", "--platform", platform, "--api", "gl"],
                            capture_output=True, text=True, check=False)
    if "renderer string: Firefly" not in answer.stdout:
        sys.exit(f"Firefly does not answer on {platform}:\n{answer.stdout}{answer.stderr}")


def sanitized_launcher(build: Path) -> list[str]:
    """Piglit's programs lack the sanitizers' runtime, and free little of their own memory."""
    runtime = subprocess.run(["clang", f"-print-file-name=libclang_rt.asan-{os.uname().machine}.so"],
                             capture_output=True, text=True, check=True).stdout.strip()
    return ["env", "ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1",
            f"LD_PRELOAD={runtime} {build}-sanitize/libfirefly.so"]


def run_piglit(names: set[str], build: Path, platform: str, sanitized: bool) -> dict[str, str]:
    folder = build / "piglit"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    write_profile(names, folder / "profile.xml.gz")
    firefly = sanitized_launcher(build) if sanitized else [str(build / "firefly"), "run"]
    check_driver(firefly, platform)
    environment = {**os.environ, "PIGLIT_COMPRESSION": "none", "PIGLIT_NO_FAST_SKIP": "1",
                   "PYTHONWARNINGS": "ignore"}
    if platform == "glx":
        platform = "mixed_glx_egl"  # or piglit would skip the tests of EGL itself
    subprocess.run([*firefly, "piglit", "run", "--no-concurrency", "--timeout", "60", "--log-level", "dummy",
                    "--platform", platform, str(folder / "profile.xml.gz"), str(folder / "results")],
                   env=environment, stdin=subprocess.DEVNULL, check=True)
    subprocess.run(["piglit", "summary", "html", "--exclude-details=pass", folder / "html",
                    folder / "results"], check=True)
    print(f"Summary: {folder / 'html/index.html'}")
    tests = json.loads((folder / "results/results.json").read_text())["tests"]
    return {name.lower(): test["result"] for name, test in tests.items()}


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/piglit", description=__doc__)
    parser.add_argument("regex", nargs="?", default="", help="run only the names that match")
    parser.add_argument("--list", action="append", choices=LISTS, help="run only this list; may be repeated")
    parser.add_argument("--platform", default="glx", choices=["glx", "x11_egl"], help="default: %(default)s")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build", help="default: build")
    parser.add_argument("--sanitized", action="store_true", help="use the driver of scripts/test sanitize")
    arguments = parser.parse_args()
    try:
        pattern = re.compile(arguments.regex)
    except re.error as error:
        parser.error(f"bad regular expression: {error}")
    lists = {name: read_names(HERE / f"{name}.txt") for name in arguments.list or LISTS}
    if not arguments.list and not arguments.regex:
        lists["glsl"] = lists["glsl"][::GLSL_SAMPLE]
    names = {name for listed in lists.values() for name in listed if pattern.search(name)}
    if not names:
        parser.error("no test matches")

    results = run_piglit(names, arguments.build.resolve(), arguments.platform, arguments.sanitized)
    expected = set(read_names(HERE / "expected-failures.txt")) & names
    passed = {name for name in names if results.get(name) == "pass"}
    failed = names - passed - expected
    for name in sorted(failed):
        print(f"{results.get(name, 'not run')}: {name}")
    for name in sorted(passed & expected):
        print(f"passes, but is in expected-failures.txt: {name}")
    print(f"{len(expected - passed)} failed as expected")
    print(f"{len(passed - expected)} passed, {len(failed) + len(passed & expected)} failed")
    return int(bool(failed or passed & expected))


if __name__ == "__main__":
    sys.exit(main())
