#include "compiler/vertex_unit/unit.h"
#include "util/macros.h"

#include <string.h>

/* A source in an expansion: 'a', 'b' or 'c' for the instruction's own, or 'd' for its destination, with an
 * optional minus before and swizzle after. In a swizzle, 'k' is the first lane of the write mask. */
struct step {
    enum asm_opcode opcode;
    const char *sources[3];
};

static const struct mnemonic {
    const char *name;
    int source_count;
    struct step steps[3];
    unsigned lanes; /* that it can write; 0 for all */
    bool matrix;    /* the step is repeated for each lane, on consecutive rows */
} mnemonics[] = {
    {"mov", 1, .steps = {{ASM_MOV, {"a"}}}},
    {"add", 2, .steps = {{ASM_ADD, {"a", "b"}}}},
    {"mul", 2, .steps = {{ASM_MUL, {"a", "b"}}}},
    {"mad", 3, .steps = {{ASM_MAD, {"a", "b", "c"}}}},
    {"dp3", 2, .steps = {{ASM_DP3, {"a", "b"}}}},
    {"dp4", 2, .steps = {{ASM_DP4, {"a", "b"}}}},
    {"dph", 2, .steps = {{ASM_DPH, {"a", "b"}}}},
    {"dst", 2, .steps = {{ASM_DST, {"a", "b"}}}},
    {"min", 2, .steps = {{ASM_MIN, {"a", "b"}}}},
    {"max", 2, .steps = {{ASM_MAX, {"a", "b"}}}},
    {"sge", 2, .steps = {{ASM_SGE, {"a", "b"}}}},
    {"slt", 2, .steps = {{ASM_SLT, {"a", "b"}}}},
    {"flr", 1, .steps = {{ASM_FLR, {"a"}}}},
    {"rcp", 1, .steps = {{ASM_RCP, {"a"}}}},
    {"rsq", 1, .steps = {{ASM_RSQ, {"a"}}}},
    {"exp", 1, .steps = {{ASM_EX2, {"a"}}}},
    {"log", 1, .steps = {{ASM_LG2, {"a"}}}},
    {"litp", 1, .steps = {{ASM_LITP, {"a"}}}},
    /* An address is truncated where it is used. */
    {"mova", 1, .steps = {{ASM_MOV, {"a"}}}, .lanes = 0x3},
    {"cmp", 2, .steps = {{ASM_COMPARE, {"a", "b"}}}},

    {"sub", 2, .steps = {{ASM_ADD, {"a", "-b"}}}},
    {"abs", 1, .steps = {{ASM_MAX, {"a", "-a"}}}},
    {"m4x4", 2, {{ASM_DP4, {"a", "b"}}}, 0xf, true},
    {"m4x3", 2, {{ASM_DP4, {"a", "b"}}}, 0x7, true},
    {"m3x4", 2, {{ASM_DP3, {"a", "b"}}}, 0xf, true},
    {"m3x3", 2, {{ASM_DP3, {"a", "b"}}}, 0x7, true},
    {"m3x2", 2, {{ASM_DP3, {"a", "b"}}}, 0x3, true},
    {"nrm", 1, .steps = {{ASM_DP3, {"a", "a"}}, {ASM_RSQ, {"dkkkk"}}, {ASM_MUL, {"a", "d"}}}},
    {"lrp", 3, .steps = {{ASM_ADD, {"b", "-c"}}, {ASM_MAD, {"a", "d", "c"}}}},
    {"frc", 1, .steps = {{ASM_FLR, {"a"}}, {ASM_ADD, {"a", "-d"}}}},
    {"pow", 2, .steps = {{ASM_LG2, {"axxxx"}}, {ASM_MUL, {"d", "bxxxx"}}, {ASM_EX2, {"dkkkk"}}}},
    {"crs", 2, .steps = {{ASM_MUL, {"ayzxx", "bzxyy"}}, {ASM_MAD, {"-byzxx", "azxyy", "d"}}}, .lanes = 0x7},
};

/* An instruction or a macro, as it was written. */
struct line {
    const struct mnemonic *mnemonic;
    struct asm_instruction written;
    int source_positions[3];
};

static struct asm_destination parse_destination(struct unit_parser *parser, const struct mnemonic *mnemonic)
{
    struct lexer *lexer = &parser->lexer;
    struct asm_destination destination = {.file = ASM_ADDRESS};
    int position = lexer->token.position;
    if (strcmp(mnemonic->name, "mova") == 0) {
        unit_expand(parser);
        lexer_expect(lexer, "a0");
    } else {
        struct asm_source target = unit_parse_register(parser, "ro", "an r or o register to write");
        destination = (struct asm_destination){.file = target.file, .index = target.index};
    }
    if (mnemonic->steps[1].sources[0] && destination.file != ASM_TEMPORARY)
        compilation_fail(
            parser->compilation, position,
            "%s reads its destination back, so that must be an r register; mov the result afterwards",
            mnemonic->name);

    unsigned lanes = mnemonic->lanes ? mnemonic->lanes : ASM_ALL_COMPONENTS;
    destination.mask = token_is(lexer->token, ".") ? lexer_write_mask(lexer, false) : lanes;
    if (mnemonic->matrix ? destination.mask != lanes : (destination.mask & ~lanes) != 0)
        compilation_fail(parser->compilation, position, "the write mask of %s must be %s.%.*s",
                         mnemonic->name, mnemonic->matrix ? "" : "within ", __builtin_popcount(lanes),
                         "xyzw");
    return destination;
}

static struct asm_source expand_source(const struct line *line, const char *text, int *position)
{
    const struct asm_destination *destination = &line->written.destination;
    bool negate = *text == '-';
    text += negate;
    struct asm_source source = {.file = ASM_TEMPORARY, .index = destination->index, .swizzle = {0, 1, 2, 3}};
    if (*text != 'd') {
        source = line->written.sources[*text - 'a'];
        *position = line->source_positions[*text - 'a'];
    }
    struct asm_source result = source;
    result.negate ^= negate ? ASM_ALL_COMPONENTS : 0;
    for (int c = 0; c < 4 && text[1]; c++) {
        const char *letters = "xyzw";
        int lane = text[1] == 'k' ? __builtin_ctz(destination->mask) : strchr(letters, text[1 + c]) - letters;
        result.swizzle[c] = source.swizzle[lane];
    }
    return result;
}

static void advance_row(struct unit_parser *parser, struct asm_source *source, int row, int position)
{
    int *number = source->indexing ? &source->offset : &source->index;
    *number += row;
    if (*number >= (source->file == ASM_PARAMETER ? UNIT_CONSTANTS : 16))
        compilation_fail(parser->compilation, position, "this matrix runs past the last register");
}

static void check_sources(struct unit_parser *parser, const struct line *line,
                          const struct asm_source *sources, const int *positions)
{
    const char *name = line->mnemonic->name;
    for (int i = 1; i < 3; i++) {
        for (int earlier = 0; earlier < i; earlier++) {
            if (sources[i].file != sources[earlier].file)
                continue;
            int position = MAX(positions[i], positions[earlier]);
            if (sources[i].file == ASM_PARAMETER)
                compilation_fail(
                    parser->compilation, position,
                    "R22: a step may have only one constant source, even if it is the same register, "
                    "and this %s has two; mov one into an r register first",
                    name);
            if (sources[i].file == ASM_INPUT && sources[i].index != sources[earlier].index)
                compilation_fail(
                    parser->compilation, position,
                    "R23: a step may read only one input register, and this %s reads two; mov one "
                    "into an r register first",
                    name);
        }
    }
}

static void append_step(struct unit_parser *parser, const struct line *line, int number)
{
    const struct mnemonic *mnemonic = line->mnemonic;
    const struct step *step = &mnemonic->steps[mnemonic->matrix ? 0 : number];
    struct asm_instruction instruction = line->written;
    instruction.opcode = step->opcode;
    memset(instruction.sources, 0, sizeof instruction.sources);
    if (mnemonic->matrix)
        instruction.destination.mask = 1U << number;

    int positions[3] = {0};
    for (int i = 0; i < 3 && step->sources[i]; i++) {
        struct asm_source *source = &instruction.sources[i];
        *source = expand_source(line, step->sources[i], &positions[i]);
        if (mnemonic->matrix && i == 1)
            advance_row(parser, source, number, positions[i]);
        if (number > 0 && positions[i] && source->file == instruction.destination.file &&
            source->index == instruction.destination.index)
            compilation_fail(
                parser->compilation, positions[i],
                "%s would overwrite r%d before its last step reads it; choose another destination",
                mnemonic->name, source->index);
    }
    check_sources(parser, line, instruction.sources, positions);
    unit_append(parser, instruction);
}

bool unit_parse_arithmetic(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    const struct mnemonic *mnemonic = mnemonics;
    while (!token_is(lexer->token, mnemonic->name))
        if (++mnemonic == mnemonics + ARRAY_COUNT(mnemonics))
            return false;

    struct line line = {.mnemonic = mnemonic, .written.position = lexer_take(lexer).position};
    if (mnemonic->steps[0].opcode == ASM_COMPARE) {
        const char *what = "a comparison (==, !=, <, <=, > or >=, by number)";
        line.written.comparisons[0] = unit_parse_integer(parser, ASM_EQUAL, ASM_GREATER_EQUAL, what);
        lexer_expect(lexer, ",");
        line.written.comparisons[1] = unit_parse_integer(parser, ASM_EQUAL, ASM_GREATER_EQUAL, what);
    } else {
        line.written.destination = parse_destination(parser, mnemonic);
    }
    for (int i = 0; i < mnemonic->source_count; i++) {
        lexer_expect(lexer, ",");
        line.source_positions[i] = lexer->token.position;
        line.written.sources[i] = unit_parse_source(parser);
    }

    int count = mnemonic->matrix ? __builtin_popcount(mnemonic->lanes)
                                 : 1 + !!mnemonic->steps[1].sources[0] + !!mnemonic->steps[2].sources[0];
    for (int number = 0; number < count; number++)
        append_step(parser, &line, number);
    return true;
}
