#!/usr/bin/env python3
"""Writes the GL entry points, their display-list recording and the name lookup from the table."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from table import COMPONENTS, Parameter, Row, Table, Variant, read_table

CONTEXT = "struct gl_context *context"


@dataclass
class Conversion:
    """How an entry point receives a parameter, and what it passes on."""
    declared: list[Parameter]
    arguments: list[str]
    preparation: str = ""


def declare(parameters: list[Parameter]) -> list[str]:
    return [f"{parameter.type} {parameter.name}" for parameter in parameters]


def signature(returns: str, name: str, parameters: list[str]) -> str:
    return f"{returns} {name}({', '.join(parameters) or 'void'})"


def handler_parameters(row: Row) -> list[Parameter]:
    """The parameters once the variants' differences have been converted away."""
    plain = {"T": "GLfloat", "const T *": "const GLfloat *", "Params": "const struct gl_params *",
             "Result": "struct gl_result"}
    result: list[Parameter] = []
    for parameter in row.parameters:
        if parameter.type == "T...":
            result += [Parameter("GLfloat", name) for name in COMPONENTS]
        else:
            count = "1" if parameter.type == "Params" else parameter.count
            result.append(Parameter(plain.get(parameter.type, parameter.type), parameter.name, count))
    return result


def convert_components(row: Row, variant: Variant) -> Conversion:
    given = COMPONENTS[:variant.components]
    values = [f"v[{index}]" for index in range(len(given))] if variant.vector else list(given)
    scaled = "normalize" in row.flags and variant.type not in ("GLfloat", "GLdouble")
    function = f"pipe_normalize_{variant.type[2:]}" if scaled else "(GLfloat)"
    arguments = [f"{function}({value})" for value in values] + ["0", "0", "0", "1"][len(given):]
    if variant.vector:
        # Programs walk through arrays with these, too slowly for the processor to run far ahead.
        ahead = "__builtin_prefetch((const void *)((uintptr_t)v + 1024));" if "begin" in row.flags else ""
        return Conversion([Parameter(f"const {variant.type} *", "v")], arguments, ahead)
    return Conversion([Parameter(variant.type, name) for name in given], arguments)


def convert(row: Row, variant: Variant, parameter: Parameter) -> Conversion:
    name, count = parameter.name, parameter.count
    scalar, pointer = Parameter(variant.type, name), Parameter(f"const {variant.type} *", name)
    match parameter.type:
        case "T...":
            return convert_components(row, variant)
        case "T":
            return Conversion([scalar], [f"(GLfloat){name}"])
        case "const T *":
            return Conversion([pointer], [f"{name}_floats"],
                              f"GLfloat {name}_floats[{count}];\n    "
                              f"for (int i = 0; i < {count}; i++) {name}_floats[i] = (GLfloat){name}[i];")
        case "Params":
            fields = f".integer = {int(variant.type == 'GLint')}, .vector = {int(variant.vector)}"
            fill = (f"for (int i = 0; i < ({count}); i++) {name}_given.values[i] = {name}[i];"
                    if variant.vector else f"{name}_given.values[0] = {name};")
            return Conversion([pointer if variant.vector else scalar], [f"&{name}_given"],
                              f"struct gl_params {name}_given = {{{fields}}};\n    {fill}")
        case "Result":
            return Conversion([Parameter(f"{variant.type} *", name)],
                              [f"(struct gl_result){{{name}, RESULT_{variant.type[2:].upper()}}}"])
    return Conversion([parameter], [name])


def entry_parameters(row: Row, variant: Variant) -> list[Parameter]:
    return [declared for parameter in row.parameters
            for declared in convert(row, variant, parameter).declared]


def entry_signature(row: Row, variant: Variant) -> str:
    return signature(row.returns, f"gl_entry_{variant.name}", declare(entry_parameters(row, variant)))


def leave(row: Row) -> str:
    return "return;" if row.returns == "void" else "return 0;"


def enter_mode(row: Row) -> str:
    modes = {"fpu": "fpu_enter", "math": "fpu_enter_briefly"}
    return next((f"uint64_t fpu_mode = {enter}();" for flag, enter in modes.items() if flag in row.flags), "")


def guarded_call(row: Row, call: str) -> list[str]:
    """Statements that make the call, in the driver's floating-point mode if the row asks for it."""
    keep, give = ("", []) if row.returns == "void" else (f"{row.returns} result = ", ["return result;"])
    leave_mode = ["fpu_leave(fpu_mode);"] if enter_mode(row) else []
    return [f"{keep}{call};", *leave_mode, *give]


def function(head: str, statements: list[str]) -> str:
    return head + "\n{\n" + "".join(f"    {statement}\n" for statement in statements if statement) + "}\n"


def write_execute(row: Row, key: str) -> str:
    parameters = handler_parameters(row)
    statements = [f"(void){name};" for name in ["context", *(parameter.name for parameter in parameters)]]
    if "begin" not in row.flags:
        refuse = "gl_compile_inside_begin" if "compiles" in row.flags else "gl_error_inside_begin"
        statements += [f'context->command = "gl{row.stem}";',
                       "if (UNLIKELY(gl_vertex_inside_begin(&context->vertex)))",
                       f"    {{ {refuse}(context); {leave(row)} }}"]
    if "flush" in row.flags:
        statements.append("gl_flush_vertices(context);")
    arguments = ", ".join(["context", *(parameter.name for parameter in parameters)])
    call = row.body or f"gl_{row.stem}({arguments})"
    statements.append(f"{call};" if row.returns == "void" else f"return {call};")
    return function(signature(f"ALWAYS_INLINE {row.returns}", f"execute_{key}",
                              [CONTEXT, *declare(parameters)]), statements)


def write_recording(row: Row, key: str) -> str:
    """A node holds the plain arguments, and after them what the pointer argument points to."""
    parameters = handler_parameters(row)
    plain = [parameter for parameter in parameters if not parameter.count]
    pointer = next((parameter for parameter in parameters if parameter.count), None)
    members = declare(plain) or ["char unused"]
    size, copy = "0", ""
    if pointer:
        element = pointer.type.removeprefix("const ").removesuffix("*").replace("void", "char")
        members.append(f"{element} {pointer.name}[]")
        size = f"gl_list_bytes({pointer.count}, sizeof({element}))"
        copy = f"gl_list_copy(node->{pointer.name}, {pointer.name}, bytes);"
    arguments = ", ".join(["context", *(f"node->{parameter.name}" for parameter in parameters)])
    return "\n".join([
        f"struct node_{key} {{ {'; '.join(members)}; }};",
        function(f"static void replay_{key}({CONTEXT}, const void *data)", [
            f"const struct node_{key} *node UNUSED = data;",
            enter_mode(row),
            *guarded_call(row, f"execute_{key}({arguments})")]),
        function(signature("NEVER_INLINE void", f"record_{key}", [CONTEXT, *declare(parameters)]), [
            f"size_t bytes = {size};",
            f"struct node_{key} *node = gl_list_append(context, replay_{key}, sizeof(*node) + bytes);",
            "if (!node) return;",
            *(f"node->{parameter.name} = {parameter.name};" for parameter in plain), copy]),
    ])


def write_dispatch(row: Row, key: str) -> str:
    """Records the command, executes it, or both. Compiling is kept off the straight path."""
    parameters = handler_parameters(row)
    declared = [CONTEXT, *declare(parameters)]
    arguments = ", ".join(["context", *(parameter.name for parameter in parameters)])
    record = f"record_{key}" if "list" in row.flags else f"gl_save_{row.stem}"
    return function(signature("NEVER_INLINE void", f"compile_{key}", declared), [
        f'context->command = "gl{row.stem}";', (row.save_body or f"{record}({arguments})") + ";",
        f"if (context->list.executing) execute_{key}({arguments});",
    ]) + function(signature("ALWAYS_INLINE void", f"dispatch_{key}", declared), [
        f"if (UNLIKELY(context->list.compiling)) compile_{key}({arguments});",
        f"else execute_{key}({arguments});"])


def check_version(row: Row) -> str:
    """Commands that give one attribute of a vertex are too frequent to check, and harmless in any version."""
    versions = " | ".join(row.versions) or "IN_GL"
    if versions == "IN_ALL" or ("begin" in row.flags and any(p.type == "T..." for p in row.parameters)):
        return ""
    return (f"if (UNLIKELY(!gl_is(context, {versions})))\n"
            f'        {{ gl_error_version(context, "gl{row.stem}"); {leave(row)} }}')


def write_entry(row: Row, variant: Variant, target: str) -> str:
    conversions = [convert(row, variant, parameter) for parameter in row.parameters]
    arguments = ["context", *(argument for conversion in conversions for argument in conversion.arguments)]
    return function(entry_signature(row, variant), [
        f"{CONTEXT} = gl_current;", f"if (UNLIKELY(!context)) {leave(row)}",
        check_version(row), enter_mode(row),
        *(conversion.preparation for conversion in conversions),
        *guarded_call(row, f"{target}({', '.join(arguments)})")])


def commands_header(table: Table) -> list[str]:
    lines = ["#pragma once", '#include "gl/values.h"', "struct gl_context;"]
    for row in table.rows:
        parameters = [CONTEXT, *declare(handler_parameters(row))]
        if not row.body:
            lines.append(signature(row.returns, f"gl_{row.stem}", parameters) + ";")
        if "save" in row.flags and not row.save_body:
            lines.append(signature("void", f"gl_save_{row.stem}", parameters) + ";")
    return list(dict.fromkeys(lines))


def entry_prototypes(table: Table) -> list[str]:
    return [entry_signature(row, variant) + ";" for row in table.rows for variant in row.variants]


def entries_source(table: Table) -> list[str]:
    includes = ["gl/context.h", "gl/entry.h", "util/fpu.h", *table.includes]
    lines = [f'#include "{include}"' for include in dict.fromkeys(includes)]
    lines += entry_prototypes(table)
    for row in table.rows:
        key, listed = row.variants[0].name, bool(row.flags & {"list", "save"})
        lines.append(write_execute(row, key))
        if "list" in row.flags:
            lines.append(write_recording(row, key))
        if listed:
            lines.append(write_dispatch(row, key))
        target = f"dispatch_{key}" if listed else f"execute_{key}"
        lines += [write_entry(row, variant, target) for variant in row.variants]
    names = sorted((name, variant.name) for row in table.rows for variant in row.variants
                   for name in row.names(variant))
    lines.append("const struct gl_entry gl_entries[] = {")
    lines += [f'    {{"{name}", (void *)gl_entry_{entry}}},' for name, entry in names]
    return [*lines, "};", f"const size_t gl_entry_count = {len(names)};"]


def exports_source(table: Table) -> list[str]:
    """The system's headers declare these, so the compiler checks every row against them."""
    lines = ["#define GL_GLEXT_PROTOTYPES", '#include "gl/values.h"', "#include <GL/firefly.h>",
             *entry_prototypes(table),
             '#pragma GCC diagnostic ignored "-Wmissing-prototypes"',
             '#ifndef __clang__', '#pragma GCC diagnostic ignored "-Warray-parameter"', "#endif"]
    for row in table.rows:
        for variant in row.variants:
            parameters = entry_parameters(row, variant)
            call = f"gl_entry_{variant.name}({', '.join(parameter.name for parameter in parameters)});"
            lines += [function(signature(f'__attribute__((visibility("default"))) {row.returns}', name,
                                         declare(parameters)),
                               [call if row.returns == "void" else f"return {call}"])
                      for name in row.names(variant)]
    return lines


def main() -> None:
    writers = {"commands.h": commands_header, "entries.c": entries_source, "exports.c": exports_source}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help=f"a file named one of: {', '.join(writers)}")
    parser.add_argument("tables", type=Path, nargs="+")
    options = parser.parse_args()
    lines = writers[options.output.name](read_table(options.tables))
    options.output.write_text("\n".join(["/* Generated from src/gl/api/. */", *lines, ""]))


if __name__ == "__main__":
    main()
