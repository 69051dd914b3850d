/* The parser of ARB_vertex_program and ARB_fragment_program: parse.c has the statements, and
 * operand.c the names and operands in them. */
#pragma once

#include "compiler/asm/lexer.h"
#include "compiler/asm/listing.h"

struct arb_symbol {
    enum asm_file file;
    int index;
    int count;          /* of an array's vectors; 0 for anything else */
    int array;          /* its place in listing.arrays, plus one, once it has been indexed */
    uint8_t swizzle[4]; /* some attributes have components that are always 0 or 1 */
};

struct arb_parser {
    struct lexer lexer;
    struct compilation *compilation;
    struct listing *listing;
    enum program_stage stage;
    LIST(struct arb_symbol) symbols;
    struct table names;            /* to symbols; aliases share one */
    struct table bindings;         /* the distinct ones */
    struct table indexed_bindings; /* those in indexed arrays */
    uint32_t conventional_inputs;
    int precision_hint; /* 0 for none */
    bool shadow, draw_buffers;
};

void arb_parse(struct compilation *compilation, enum program_stage stage, struct listing *listing);
struct program *arb_lower(struct compilation *compilation, const struct listing *listing);

struct arb_symbol arb_make_symbol(enum asm_file file, int index);
/* Each of these parses what follows the "=" of a declaration. */
struct arb_symbol arb_parse_attribute(struct arb_parser *parser);
struct arb_symbol arb_parse_result(struct arb_parser *parser);
struct arb_symbol arb_parse_parameter(struct arb_parser *parser, bool multiple);
/* Consumes a declared name, and returns its place in `symbols`. */
int arb_parse_name(struct arb_parser *parser);

enum arb_source_form { ARB_VECTOR, ARB_SCALAR, ARB_EXTENDED_SWIZZLE };

struct asm_source arb_parse_source(struct arb_parser *parser, enum arb_source_form form);
struct asm_destination arb_parse_destination(struct arb_parser *parser);
/* Consumes an address register and its ".x". */
void arb_parse_address(struct arb_parser *parser);

/* Adds one to a count, and fails at `position` if that takes it past the limit. */
void arb_count(struct arb_parser *parser, int *count, int limit, int position, const char *what);
