#!/usr/bin/python3
"""Measures Firefly and llvmpipe in turn, and prints the worst ratios first. It installs and builds what it
needs and starts its own X server. FIREFLY_SIMD and the other settings are passed on to the driver."""

import argparse
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from machine import Failure, script_function
from report import Table, plot
from suites import SUITES, Job


def parse_arguments() -> tuple[argparse.Namespace, Job]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", nargs="?", choices=[*SUITES, "all"], default="programs",
                        help="default: programs")
    parser.add_argument("regex", nargs="?", default="", help="measure only the rows whose names match")
    parser.add_argument("--seconds", type=float, help="how long to measure each row on each driver")
    parser.add_argument("--runs", type=int, default=3, help="report the median of this many; default: 3")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write the tables there")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="draw the ratios as bars")
    arguments = parser.parse_intermixed_args()
    if arguments.seconds is not None and not 0 <= arguments.seconds <= 100:
        parser.error("--seconds runs from 0 to 100")
    if arguments.runs < 1:
        parser.error("--runs must be 1 or more")
    for path in (arguments.markdown, arguments.plot):
        if path and not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    try:
        return arguments, Job(re.compile(arguments.regex), arguments.seconds, arguments.runs)
    except re.error as error:
        parser.error(f"bad regular expression: {error}")


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    mesa = subprocess.getoutput("dpkg-query -W -f '${source:Upstream-Version}' libglx-mesa0 2>/dev/null")
    settings = [f"`{name}={value}`" for name, value in sorted(os.environ.items())
                if name.startswith("FIREFLY_")]
    return ", ".join([model[1] if model else os.uname().machine, f"{len(os.sched_getaffinity(0))} cores",
                      f"Mesa {mesa}".strip(), *settings]) + "."


def main() -> int:
    arguments, job = parse_arguments()
    script_function("install_packages", "build", "test", "bench", *(["plot"] if arguments.plot else []))
    tables: list[Table] = []
    for name in SUITES if arguments.suite == "all" else [arguments.suite]:
        try:
            tables += [table for table in SUITES[name](job) if table.rows]
        except Failure as failure:
            job.failures.append(f"{name}: {failure}")
    if tables:
        text = "\n\n".join([describe_machine(), *(table.markdown() for table in tables)])
        print(text)
        if arguments.markdown:
            arguments.markdown.write_text(text + "\n")
        if arguments.plot:
            plot(tables, arguments.plot)
    elif not job.failures:
        job.failures.append(f"no row matches '{arguments.regex}'")
    for message in job.failures:
        print(f"FAILED {message}", file=sys.stderr)
    return int(bool(job.failures))


if __name__ == "__main__":
    # So that the program being measured, which has a session of its own, is ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except subprocess.CalledProcessError:
        sys.exit("Installing or building failed.")
    except KeyboardInterrupt:
        sys.exit(130)
