/* Turns program text into a struct program. Nothing here depends on the locale or on shared state. */
#pragma once

#include "compiler/program.h"
#include "util/text_error.h"

#include <stddef.h>

enum program_language { PROGRAM_ARB_VERTEX, PROGRAM_ARB_FRAGMENT, PROGRAM_VERTEX_UNIT };

/* The ARB languages' limits. The native limits are the same, and a program past one is refused. */
enum {
    PROGRAM_MAX_TEXT_BYTES = 16 << 20,
    PROGRAM_MAX_INSTRUCTIONS = 4096, /* also ALU instructions, texture instructions and indirections */
    PROGRAM_MAX_TEMPORARIES = 256,
    PROGRAM_MAX_PARAMETERS = 1024, /* also the most that constant_count can be */
    PROGRAM_MAX_ATTRIBS = 16,
    PROGRAM_MAX_ADDRESS_REGISTERS = 1, /* 0 in a fragment program */
    PROGRAM_MAX_ENV = 256,
    PROGRAM_MAX_LOCALS = 1024,
    PROGRAM_MAX_MATRICES = 8, /* state.matrix.program[n] */
    PROGRAM_MAX_LIGHTS = 8,
    PROGRAM_MAX_CLIP_PLANES = 6,
    PROGRAM_MAX_TEXCOORDS = 8, /* also texture environments, generators and matrices */
};

enum {
    VERTEX_UNIT_MAX_STEPS = 512,
    VERTEX_UNIT_MAX_PATTERNS = 128,
    VERTEX_UNIT_MAX_MAD_PATTERNS = 32,
    VERTEX_UNIT_STEP_BUDGET = 65536, /* steps that one vertex may run */
};

/* The text need not end in a null byte. Returns one reference, or NULL after filling in `error`. */
struct program *program_assemble(enum program_language language, const char *text, size_t length,
                                 struct text_error *error);
