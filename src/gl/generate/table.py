"""Reads the table of GL commands. src/gl/README.md describes its format."""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path

C_TYPES = {
    "b": "GLbyte", "ub": "GLubyte", "s": "GLshort", "us": "GLushort", "i": "GLint", "ui": "GLuint",
    "f": "GLfloat", "d": "GLdouble",
    "Boolean": "GLboolean", "Integer": "GLint", "Float": "GLfloat", "Double": "GLdouble",
    "Integer64": "GLint64",
}
FLAGS = {"begin", "compiles", "flush", "fpu", "list", "math", "save", "normalize"}
VERSIONS = {"gl2": "IN_GL_2_1", "es": "IN_ES", "all": "IN_ALL"}
COMPONENTS = ("x", "y", "z", "w")

ROW = re.compile(r"(?:(?P<returns>[\w *]+?[ *]))?(?P<name>[A-Z][\w{},]*)\((?P<parameters>.*?)\)"
                 r"(?P<flags>(?: +[\w+:]+)*)(?: += +(?P<body>.+?))?(?: +save= +(?P<save>.+))?")
PARAMETER = re.compile(r"(?P<type>[\w *]+?[ *])(?P<name>\w+)(?:\[(?P<count>.+)\])?")


@dataclass(frozen=True)
class Parameter:
    type: str
    name: str
    count: str | None = None


@dataclass(frozen=True)
class Variant:
    """One entry point of a row."""
    name: str = ""
    type: str = "GLfloat"
    components: int = 0
    vector: bool = False


@dataclass
class Row:
    returns: str
    pattern: str
    parameters: list[Parameter]
    body: str | None
    save_body: str | None
    flags: set[str] = field(default_factory=set)
    suffixes: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    versions: list[str] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return re.sub(r"\{.*?\}", "", self.pattern)

    @property
    def variants(self) -> list[Variant]:
        parts = re.split(r"\{(.*?)\}", self.pattern)
        choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(parts)]
        return [
            Variant(name="".join(picked),
                    type=next((C_TYPES[word] for word in picked[1::2] if word in C_TYPES), "GLfloat"),
                    components=next((int(word) for word in picked[1::2] if word.isdigit()), 0),
                    vector="v" in picked[1::2])
            for picked in itertools.product(*choices)
        ]

    def names(self, variant: Variant) -> list[str]:
        names = [variant.name, *(variant.name + suffix for suffix in self.suffixes), *self.aliases]
        return ["gl" + name for name in names]


@dataclass
class Table:
    rows: list[Row] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)


def parse_parameter(text: str) -> Parameter:
    if text == "T...":
        return Parameter(text, "v")
    match = PARAMETER.fullmatch(text)
    if not match:
        raise ValueError(f"cannot read the parameter '{text}'")
    return Parameter(match["type"].strip(), match["name"], match["count"])


def parse_row(text: str) -> Row:
    match = ROW.fullmatch(text)
    if not match:
        raise ValueError("cannot read this row")
    # Commas inside a count's brackets do not separate parameters.
    pieces = [piece.strip() for piece in re.findall(r"(?:[^,\[]|\[.*?\])+", match["parameters"])]
    row = Row((match["returns"] or "void").strip(), match["name"],
              [parse_parameter(piece) for piece in pieces], match["body"], match["save"])
    for word in match["flags"].split():
        if word.startswith("+"):
            row.suffixes.append(word[1:])
        elif word.startswith("also:"):
            row.aliases.append(word.removeprefix("also:"))
        elif word.startswith("in:") and word[3:] in VERSIONS:
            row.versions.append(VERSIONS[word[3:]])
        elif word in FLAGS:
            row.flags.add(word)
        else:
            raise ValueError(f"unknown flag '{word}'")
    for parameter in row.parameters:
        if "list" in row.flags and "*" in parameter.type and not parameter.count:
            raise ValueError(f"a display list needs the length of '{parameter.name}'")
    return row


def read_table(paths: list[Path]) -> Table:
    table = Table()
    for path in paths:
        for line in re.sub(r"\n +", " ", path.read_text()).splitlines():
            if line.startswith("include "):
                table.includes.append(line.split()[1])
            elif line and not line.startswith("#"):
                try:
                    table.rows.append(parse_row(line))
                except ValueError as error:
                    raise SystemExit(f"{path}: {error}:\n{line}") from error
    return table
