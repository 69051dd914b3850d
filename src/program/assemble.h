/* Turns program text into a struct program. Nothing here depends on the locale or on shared state. */
#pragma once

#include "program/program.h"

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

struct program_error {
    bool out_of_memory; /* and not a fault in the text */
    int position;       /* in bytes, from 0 */
    int line, column;   /* from 1; the column counts UTF-8 characters */
    char message[256];  /* one line, without the place */
};

/* The text need not end in a null byte. Returns one reference, or NULL after filling in `error`. */
struct program *program_assemble(enum program_language language, const char *text, size_t length,
                                 struct program_error *error);

/* Writes "path:line:column: message", then the line, or the part of it around the position, and a caret. */
enum { PROGRAM_REPORT_BYTES = 2048 };
void program_error_describe(char report[PROGRAM_REPORT_BYTES], const char *path, const char *text, int length,
                            const struct program_error *error);
