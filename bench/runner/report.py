"""Results as Markdown tables, which read well on a terminal too, and as a plot."""

import importlib
import itertools
import math
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

BAR_COLORS = ["#e8a317", "#3572a5", "#888888"]


@dataclass
class Table:
    title: str
    rows: list[dict[str, str]] = field(default_factory=list)
    ratios: dict[str, float] = field(default_factory=dict)  # Firefly's speed over llvmpipe's
    kinds: dict[str, str] = field(default_factory=dict)  # of rows whose means are given apart
    note: str = ""
    has_mean: bool = True

    def means(self) -> str:
        if len(self.ratios) < 2 or not self.has_mean:
            return ""
        by_kind = {kind: [ratio for name, ratio in self.ratios.items() if self.kinds.get(name, "") == kind]
                   for kind in sorted({self.kinds.get(name, "") for name in self.ratios})}
        means = [f"{geometric_mean(ratios):.2f}" + (kind and f" with {kind}")
                 for kind, ratios in by_kind.items()]
        return f"Geometric mean: {', '.join(means)}."

    def markdown(self) -> str:
        headings = list(dict.fromkeys(heading for row in self.rows for heading in row))
        ordered = sorted(self.rows, key=lambda row: self.ratios.get(row["Name"], math.inf))
        cells = [headings, *([row.get(heading, "") for heading in headings] for row in ordered)]
        widths = [max(3, *map(len, column)) for column in zip(*cells)]
        cells.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
        lines = ["| " + " | ".join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) + " |"
                 for name, *rest in cells]
        return "\n\n".join(filter(None, [f"### {self.title}", "\n".join(lines), self.means(), self.note]))


def number(value: float | None) -> str:
    """About three significant digits, with no exponent."""
    if not value:
        return "-" if value is None else "0"
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def pair(ours: float | None, theirs: float | None) -> str:
    return f"{number(ours)} / {number(theirs)}"


def plot(tables: list[Table], path: Path) -> None:
    """One bar for each ratio, worst first, with a colour for each kind of row."""
    ratios = sorted((ratio, name, table.kinds.get(name, ""))
                    for table in tables for name, ratio in table.ratios.items())
    # Imported late, because it is installed only for those who ask for a plot.
    figure = importlib.import_module("matplotlib.figure").Figure(figsize=(8, 1 + 0.24 * len(ratios)))
    axes = figure.subplots()
    kinds = sorted({kind for *_, kind in ratios})
    for kind, color in zip(kinds, itertools.cycle(BAR_COLORS)):
        places = [place for place, row in enumerate(ratios) if row[2] == kind]
        bars = axes.barh(places, [ratios[place][0] for place in places], color=color, label=kind.capitalize())
        axes.bar_label(bars, fmt="%.1fx", padding=3)
    axes.set_yticks(range(len(ratios)), [name for _, name, _ in ratios])
    if any(kinds):
        axes.legend(loc="upper right", frameon=False)
    axes.axvline(1, color="#444444", linewidth=1)
    axes.set(xlabel="Firefly's speed over llvmpipe's", ylim=(len(ratios) - 0.3, -0.7))
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, bbox_inches="tight")
