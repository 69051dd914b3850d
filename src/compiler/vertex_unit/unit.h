/* The vertex unit's assembler; docs/vertex-unit.md has the language and the numbered rules. parse.c has
 * the lines, labels and blocks, arithmetic.c the instructions and macros, operand.c the registers
 * and directives, symbol.c their names, flow.c the rules about paths, and patterns.c the count of operand
 * patterns. */
#pragma once

#include "compiler/asm/lexer.h"
#include "compiler/asm/listing.h"

/* The registers' places among the listing's parameters. */
enum {
    UNIT_CONSTANTS = 96, /* followed by the vector that an index past them reads */
    UNIT_INTEGERS = 4,
    UNIT_BOOLEANS = 16,
    UNIT_FIRST_INTEGER = UNIT_CONSTANTS + 1,
    UNIT_FIRST_BOOLEAN = UNIT_FIRST_INTEGER + UNIT_INTEGERS,
    UNIT_PARAMETERS = UNIT_FIRST_BOOLEAN + UNIT_BOOLEANS,
};

static inline int unit_environment_index(int parameter) { return parameter - (parameter > UNIT_CONSTANTS); }

/* The first parameter after the c, i or b registers that this one is among. */
static inline int unit_end_of_file(int parameter)
{
    return parameter < UNIT_CONSTANTS       ? UNIT_CONSTANTS
           : parameter < UNIT_FIRST_BOOLEAN ? UNIT_FIRST_BOOLEAN
                                            : UNIT_PARAMETERS;
}

enum { UNIT_MAX_CALLS = 4, UNIT_MAX_IFS = 8, UNIT_MAX_LOOPS = 4, UNIT_MAX_BLOCK_STEPS = 255 };

struct unit_depth {
    int calls, ifs, loops;
};

/* The main block, or a subroutine. */
struct unit_routine {
    int first, last; /* instructions; the last is the marker for endmain or ret */
};

struct unit_search {
    const char *name;
    int location;
};

struct unit_parser {
    struct lexer lexer;
    struct compilation *compilation;
    struct listing *listing;
    struct unit_search *search; /* or NULL */
    struct table definitions;   /* to where their text starts */
    bool preset[UNIT_PARAMETERS], used[UNIT_PARAMETERS];
    uint32_t temporaries;
    uint64_t mapped_lanes;          /* all four of each register in an output map */
    struct unit_depth depth;        /* of the current line, within its routine */
    LIST(struct unit_depth) depths; /* by instruction */
    LIST(struct unit_routine) routines;
};

void unit_parse(struct compilation *compilation, struct listing *listing, struct unit_search *search);
struct program *unit_lower(struct compilation *compilation, const struct listing *listing);

/* Returns the instruction's index. */
int unit_append(struct unit_parser *parser, struct asm_instruction instruction);

/* Returns false, having consumed nothing, if the current word is no arithmetic instruction or macro. */
bool unit_parse_arithmetic(struct unit_parser *parser);
/* The same for #define, #pragma, def, defi and defb. */
bool unit_parse_directive(struct unit_parser *parser);

/* What is between the brackets of #pragma bind_symbol. */
void unit_parse_symbol(struct unit_parser *parser);

void unit_init_parameters(struct unit_parser *parser);
/* Replaces a defined name at the current token with its text. */
void unit_expand(struct unit_parser *parser);
int unit_parse_integer(struct unit_parser *parser, int low, int high, const char *what);
bool unit_parse_truth(struct unit_parser *parser);
/* Parses a register whose letter is one of `letters`. */
struct asm_source unit_parse_register(struct unit_parser *parser, const char *letters, const char *what);
struct asm_source unit_parse_source(struct unit_parser *parser);
void unit_map_output(struct unit_parser *parser, int slot, int output, unsigned mask);

void unit_check_flow(struct unit_parser *parser);
void unit_count_patterns(struct compilation *compilation, struct listing *listing);
