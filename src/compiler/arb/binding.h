/* The grammar of "state." and "program." items. */
#pragma once

#include "compiler/asm/lexer.h"

/* Consecutive vectors: rows of a matrix, or environment or local parameters. */
struct binding_range {
    struct program_binding first;
    int count;
};

/* Without `multiple`, only a single vector is accepted. */
struct binding_range arb_parse_binding(struct lexer *lexer, enum program_stage stage, bool multiple);
struct program_binding binding_range_item(const struct binding_range *range, int item);

/* Consumes "[n]", with n below `count`. An optional one that is missing gives 0. */
int arb_parse_subscript(struct lexer *lexer, int count, const char *what);
int arb_parse_optional_subscript(struct lexer *lexer, int count, const char *what);
/* Consumes ".front" or ".back" if one is there, and returns true for the back. */
bool arb_parse_face(struct lexer *lexer);
