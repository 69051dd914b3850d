"""Each suite measures the rows that were chosen and returns tables of them."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from machine import (BUILD, FIREFLY, LLVMPIPE, ROOT, Driver, Failure, Figures, build, measure, run,
                     script_function, x_server)
from pictures import check_picture
from programs import GAUGE_TARGET, PROGRAMS, SCREEN, Program, measure_program
from report import Table, number, pair

LARGEST_WINDOW = "3840x2160"
STARTS = 9
SCALING_ROWS = ["wide:fill-units-2", "wide:triangles-10-buffer", "wide:calls-state-changes",
                "wide:pbuffer-84x84", "wide:pbuffer-1280x720"]

# Of the programs tried, the one that gains most from each short cut. Where none gains, a benchmark's row.
SHOWCASES = {
    "tile-reuse": "pymol",
    "lazy-depth": "wide:shadow-map-84x84",
    "coarse-depth": "openarena",
    "overdraw": "lattice",
    "black-light": "wide:lights-1-added",
    "compaction": "glmark2-phong",
    "shifted-texels": "glmark2-desktop",
    "solid-textures": "openarena-gl2",
    "plain-cells": "fieldlines",
    "damage": "pymol",
    "packed-texels": "wide:pixels-upload-luminance-as-luminance",
    "lazy-front": "glxgears",
    "object-reuse": "objects:translating-list-static",
}
# These gain in MuJoCo, which Debian lacks, and in no row.
WITHOUT_SHOWCASE = {"tile-stash", "tile-bands"}

EVERY_TILE = FIREFLY.with_variables(FIREFLY_DEBUG="no-tile-reuse")
PAIRS = "Pairs are Firefly / llvmpipe."

Measurement = Callable[[], Figures | None]
Subject = Callable[[Driver], Figures | None]
Pair = tuple[Figures, Figures | None]  # llvmpipe has no figures for Firefly's own extensions


@dataclass
class Job:
    pattern: re.Pattern[str]
    seconds: float | None
    runs: int
    failures: list[str] = field(default_factory=list)

    def chosen(self, names: Iterable[str]) -> list[str]:
        return list(filter(self.pattern.search, names))

    def in_turn(self, ours: Measurement, theirs: Measurement) -> list[Pair]:
        """Alternates the two, so that a machine whose speed drifts treats them alike."""
        runs = []
        for _ in range(self.runs):
            other, figures = theirs(), ours()
            if not figures:
                raise Failure("Firefly left it out")
            runs.append((figures, other))
        return runs

    def against_llvmpipe(self, subject: Subject, ours: Driver) -> list[Pair]:
        """llvmpipe compiles some shaders many frames in. A first run puts them in its cache."""
        subject(LLVMPIPE)
        return self.in_turn(partial(subject, ours), partial(subject, LLVMPIPE))

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """One row's failure does not cost the others."""
        print(f"Measuring {name}", file=sys.stderr)
        try:
            yield
        except Failure as failure:
            self.failures.append(f"{name}: {failure}")


def speed_ratio(run: Pair, by_cpu_time: bool) -> float:
    ours, theirs = run
    if not theirs:
        return ours.frames_per_second
    if by_cpu_time and ours.cpu_milliseconds and theirs.cpu_milliseconds:
        return theirs.cpu_milliseconds / ours.cpu_milliseconds
    return ours.frames_per_second / theirs.frames_per_second


def compare(table: Table, name: str, runs: list[Pair], by_cpu_time: bool = False) -> Pair:
    """Adds a row for the run with the median ratio, and returns that run."""
    runs = sorted(runs, key=lambda run: speed_ratio(run, by_cpu_time))
    ratios = [speed_ratio(run, by_cpu_time) for run in runs]
    ours, theirs = runs[(len(runs) - 1) // 2]
    if theirs:
        table.ratios[name] = ratios[(len(runs) - 1) // 2]
    row = {"Name": name, "Ratio": number(table.ratios.get(name))}
    if theirs and len(runs) > 1:
        row["Spread"] = f"{number(ratios[0])} to {number(ratios[-1])}"
    row["Frames a second"] = pair(ours.frames_per_second, theirs.frames_per_second if theirs else None)
    if ours.cpu_milliseconds is not None:
        row["CPU ms a frame"] = pair(ours.cpu_milliseconds, theirs.cpu_milliseconds if theirs else None)
    table.rows.append(row)
    return ours, theirs


def ready_programs(job: Job, names: Iterable[str]) -> dict[str, Program]:
    chosen = {name: PROGRAMS[name].shortened(job.seconds) for name in names}
    script_function("install_named", *(name for each in chosen.values() for name in each.packages.split()))
    build(GAUGE_TARGET)
    return chosen


def programs(job: Job) -> list[Table]:
    table = Table("Programs", note=f"{PAIRS} The limit is the frame rate with drawing switched off.")
    chosen = ready_programs(job, job.chosen(PROGRAMS))
    with x_server(SCREEN):
        for name, program in chosen.items():
            with job.attempt(name):
                runs = job.against_llvmpipe(partial(measure_program, program), FIREFLY)
                limit = measure_program(program, FIREFLY.with_variables(GAUGE_NO_DRAWING="1"))
                ours, theirs = compare(table, name, runs, program.paced)
                assert theirs
                table.kinds[name] = "shaders" if program.shaders else "fixed function"
                table.rows[-1].update({
                    "Worst frame, ms": pair(ours.worst_milliseconds, theirs.worst_milliseconds),
                    "Peak MB": pair(ours.megabytes, theirs.megabytes),
                    "Limit": number(limit.frames_per_second)})
                if program.paced:
                    table.note += f" {name} keeps its own frame rate, so its ratio is by CPU time."
    return [table]


def measure_row(job: Job, executable: str, name: str, driver: Driver) -> Figures | None:
    """Each row has a process to itself, so that it has its own peak memory."""
    length = [] if job.seconds is None else ["--seconds", str(job.seconds)]
    return measure(driver, [str(BUILD / executable), *length, f"^{name}$"]).get(name)


def growth(results: dict[str, Figures]) -> Table:
    table = Table("Ten times the work", note="Firefly's cost at ten times the work, over its cost at one.")
    for name, large in results.items():
        if name.endswith("-10x") and (small := results.get(name.replace("-10x", "-1x"))):
            table.rows.append({"Name": name,
                               "Time": number(small.frames_per_second / large.frames_per_second),
                               "Memory": number(large.megabytes / small.megabytes)})
    return table


def harness_rows(title: str, executable: str, job: Job) -> list[Table]:
    build(executable)
    table, results = Table(title, note=f"{PAIRS} Tile reuse is off."), {}
    with x_server(LARGEST_WINDOW):
        for name in job.chosen(run(FIREFLY, [str(BUILD / executable), "--list"])[0].split()):
            with job.attempt(name):
                check_picture(executable, name)
                runs = job.against_llvmpipe(partial(measure_row, job, executable, name), EVERY_TILE)
                results[name], _ = compare(table, name, runs)
    # This row times no driver: it shows how fast the other pixel rows could be.
    table.ratios.pop("pixels-memcpy", None)
    return [table, growth(results)]


def startup(job: Job) -> list[Table]:
    def median(driver: Driver) -> Figures:
        starts = [measure(driver, [str(BUILD / "bench/startup")])[name] for _ in range(STARTS)]
        return sorted(starts, key=lambda figures: figures.frames_per_second)[STARTS // 2]

    build("bench/startup")
    table = Table("Start-up", note=f"{PAIRS} Each is the median of {STARTS} starts, so caches are warm.")
    for name in job.chosen(["first-frame"]):
        with job.attempt(name):
            theirs, ours = median(LLVMPIPE), median(FIREFLY)
            table.ratios[name] = ours.frames_per_second / theirs.frames_per_second
            table.rows.append({
                "Name": name, "Ratio": number(table.ratios[name]),
                "Milliseconds": pair(1000 / ours.frames_per_second, 1000 / theirs.frames_per_second),
                "CPU ms": pair(ours.cpu_milliseconds, theirs.cpu_milliseconds),
                "Peak MB": pair(ours.megabytes, theirs.megabytes)})
    return [table]


def ready_subjects(job: Job, names: Iterable[str]) -> dict[str, Subject]:
    """A name is that of a program, or of a benchmark and its row, as in wide:fill-flat."""
    rows = {name: name.split(":") for name in names}
    chosen = ready_programs(job, [name for name, parts in rows.items() if len(parts) == 1])
    build(*(f"bench/{parts[0]}" for name, parts in rows.items() if name not in chosen))
    subjects: dict[str, Subject] = {name: partial(measure_program, chosen[name]) for name in chosen}
    for name, parts in rows.items():
        if name not in chosen:
            subjects[name] = partial(measure_row, job, f"bench/{parts[0]}", parts[1])
    return subjects


def is_paced(subject: str) -> bool:
    return subject in PROGRAMS and PROGRAMS[subject].paced


def shortcuts(job: Job) -> list[Table]:
    """A row is a short cut and a subject, as in overdraw/openarena. A pattern may choose any program."""
    names = re.findall(r'\] = \{"([a-z-]+)"', (ROOT / "src/util/shortcuts.c").read_text())
    job.failures += [f"{name}: SHOWCASES lacks it" for name in job.chosen(names)
                     if name not in {*SHOWCASES, *WITHOUT_SHOWCASE}]
    rows = [f"{name}/{subject}" for name, subject in SHOWCASES.items()]
    if job.pattern.pattern:
        rows = job.chosen(dict.fromkeys(rows + [f"{name}/{each}" for name in names for each in PROGRAMS]))
    subjects = ready_subjects(job, [row.split("/")[1] for row in rows])
    table = Table("Short cuts", note="Pairs are with the short cut / without it.", has_mean=False)
    with x_server(SCREEN):
        for row in rows:
            name, subject = row.split("/")
            # A benchmark's row may repeat frames, which would hide the other short cuts.
            rest = "no-tile-reuse," if ":" in subject else ""
            on, off = (partial(subjects[subject], FIREFLY.with_variables(FIREFLY_DEBUG=flags))
                       for flags in (rest, f"{rest}no-{name}"))
            with job.attempt(row):
                compare(table, row, job.in_turn(on, off), is_paced(subject))
    return [table]


def scaling(job: Job) -> list[Table]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        raise Failure("it needs two cores or more")
    subjects = ready_subjects(job, job.chosen([*PROGRAMS, *SCALING_ROWS]))
    one_core = ("taskset", "--cpu-list", str(cores[0]))
    pinned = replace(EVERY_TILE.with_variables(FIREFLY_THREADS="0"), launcher=one_core)
    # Timing each tile slows the driver, so that has a run of its own.
    timed = FIREFLY.with_variables(FIREFLY_DEBUG="no-tile-reuse,parallelism", GAUGE_EXIT_HANDLERS="1")
    table = Table("Scaling", note=f"Pairs are {len(cores)} cores / one core. Parallelism is the total work "
                  "over the critical path, which no number of cores can pass. Tile reuse is off.")
    with x_server(SCREEN):
        for name, subject in subjects.items():
            with job.attempt(name):
                figures = subject(timed)
                if not figures or not figures.parallelism:
                    raise Failure("Firefly did not print its parallelism")
                compare(table, name, job.in_turn(partial(subject, EVERY_TILE), partial(subject, pinned)))
                table.rows[-1]["Parallelism"] = number(figures.parallelism)
    return [table]


SUITES: dict[str, Callable[[Job], list[Table]]] = {
    "programs": programs,
    "wide": partial(harness_rows, "Wide benchmark", "bench/wide"),
    "assembly": partial(harness_rows, "Assembly programs", "bench/programs"),
    "objects": partial(harness_rows, "Object buffers", "bench/objects"),
    "effects": partial(harness_rows, "Effects", "bench/effects"),
    "startup": startup,
    "scaling": scaling,
    "shortcuts": shortcuts,
}
