#include "compiler/arb/arb.h"
#include "compiler/arb/binding.h"
#include "util/macros.h"

#include <string.h>

enum { VERTEX = 1 << PROGRAM_VERTEX, FRAGMENT = 1 << PROGRAM_FRAGMENT, BOTH = VERTEX | FRAGMENT };

static const struct mnemonic {
    char name[4];
    enum asm_opcode opcode;
    unsigned stages;
    int source_count;
    enum arb_source_form form;
} mnemonics[] = {
    {"ABS", ASM_ABS, BOTH, 1, ARB_VECTOR},     {"ADD", ASM_ADD, BOTH, 2, ARB_VECTOR},
    {"ARL", ASM_ARL, VERTEX, 1, ARB_SCALAR},   {"CMP", ASM_CMP, FRAGMENT, 3, ARB_VECTOR},
    {"COS", ASM_COS, FRAGMENT, 1, ARB_SCALAR}, {"DP3", ASM_DP3, BOTH, 2, ARB_VECTOR},
    {"DP4", ASM_DP4, BOTH, 2, ARB_VECTOR},     {"DPH", ASM_DPH, BOTH, 2, ARB_VECTOR},
    {"DST", ASM_DST, BOTH, 2, ARB_VECTOR},     {"EX2", ASM_EX2, BOTH, 1, ARB_SCALAR},
    {"EXP", ASM_EXP, VERTEX, 1, ARB_SCALAR},   {"FLR", ASM_FLR, BOTH, 1, ARB_VECTOR},
    {"FRC", ASM_FRC, BOTH, 1, ARB_VECTOR},     {"KIL", ASM_KIL, FRAGMENT, 1, ARB_VECTOR},
    {"LG2", ASM_LG2, BOTH, 1, ARB_SCALAR},     {"LIT", ASM_LIT, BOTH, 1, ARB_VECTOR},
    {"LOG", ASM_LOG, VERTEX, 1, ARB_SCALAR},   {"LRP", ASM_LRP, FRAGMENT, 3, ARB_VECTOR},
    {"MAD", ASM_MAD, BOTH, 3, ARB_VECTOR},     {"MAX", ASM_MAX, BOTH, 2, ARB_VECTOR},
    {"MIN", ASM_MIN, BOTH, 2, ARB_VECTOR},     {"MOV", ASM_MOV, BOTH, 1, ARB_VECTOR},
    {"MUL", ASM_MUL, BOTH, 2, ARB_VECTOR},     {"POW", ASM_POW, BOTH, 2, ARB_SCALAR},
    {"RCP", ASM_RCP, BOTH, 1, ARB_SCALAR},     {"RSQ", ASM_RSQ, BOTH, 1, ARB_SCALAR},
    {"SCS", ASM_SCS, FRAGMENT, 1, ARB_SCALAR}, {"SGE", ASM_SGE, BOTH, 2, ARB_VECTOR},
    {"SIN", ASM_SIN, FRAGMENT, 1, ARB_SCALAR}, {"SLT", ASM_SLT, BOTH, 2, ARB_VECTOR},
    {"SUB", ASM_SUB, BOTH, 2, ARB_VECTOR},     {"SWZ", ASM_MOV, BOTH, 1, ARB_EXTENDED_SWIZZLE},
    {"TEX", ASM_TEX, FRAGMENT, 1, ARB_VECTOR}, {"TXB", ASM_TXB, FRAGMENT, 1, ARB_VECTOR},
    {"TXP", ASM_TXP, FRAGMENT, 1, ARB_VECTOR}, {"XPD", ASM_XPD, BOTH, 2, ARB_VECTOR},
};

static const struct {
    const char *word;
    unsigned stages;
} keywords[] = {
    {"ADDRESS", VERTEX}, {"ALIAS", BOTH},    {"ATTRIB", BOTH},       {"END", BOTH},         {"OPTION", BOTH},
    {"OUTPUT", BOTH},    {"PARAM", BOTH},    {"TEMP", BOTH},         {"program", BOTH},     {"result", BOTH},
    {"state", BOTH},     {"vertex", VERTEX}, {"fragment", FRAGMENT}, {"texture", FRAGMENT},
};

static const struct mnemonic *find_mnemonic(struct token token, unsigned stages)
{
    bool saturate = (stages & FRAGMENT) && token.length == 7 && memcmp(token.text + 3, "_SAT", 4) == 0;
    if (token.length != 3 && !saturate)
        return NULL;
    for (const struct mnemonic *entry = mnemonics; entry < mnemonics + ARRAY_COUNT(mnemonics); entry++)
        if (memcmp(token.text, entry->name, 3) == 0 && (entry->stages & stages))
            return saturate && entry->opcode == ASM_KIL ? NULL : entry;
    return NULL;
}

static bool is_reserved(const struct arb_parser *parser, struct token token)
{
    for (size_t i = 0; i < ARRAY_COUNT(keywords); i++)
        if (token_is(token, keywords[i].word) && (keywords[i].stages >> parser->stage & 1))
            return true;
    return find_mnemonic(token, 1U << parser->stage);
}

static struct token parse_new_name(struct arb_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    if (is_reserved(parser, lexer->token))
        LEXER_FAIL(lexer, "'%.*s' is a reserved word; choose another name",
                   TOKEN_SPELLING(lexer, lexer->token));
    if (table_find(&parser->names, lexer->token.text, lexer->token.length) >= 0)
        LEXER_FAIL(lexer, "'%.*s' is already declared", TOKEN_SPELLING(lexer, lexer->token));
    return lexer_word(lexer, "a name");
}

static void declare(struct arb_parser *parser, struct token name, struct arb_symbol symbol)
{
    int index = LIST_APPEND(parser->compilation, parser->symbols, symbol);
    table_add(parser->compilation, &parser->names, name.text, name.length, index);
}

static void parse_registers(struct arb_parser *parser, enum asm_file file, int *count, int limit,
                            const char *what)
{
    do {
        struct token name = parse_new_name(parser);
        declare(parser, name, arb_make_symbol(file, *count));
        arb_count(parser, count, limit, name.position, what);
    } while (lexer_accept(&parser->lexer, ","));
}

static struct arb_symbol parse_array(struct arb_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    int position = lexer->token.position;
    int size =
        token_is(lexer->token, "]") ? 0 : lexer_integer(lexer, 1, PROGRAM_MAX_PARAMETERS, "an array's size");
    lexer_expect(lexer, "]");
    lexer_expect(lexer, "=");
    lexer_expect(lexer, "{");
    struct arb_symbol symbol = arb_parse_parameter(parser, true);
    while (lexer_accept(lexer, ","))
        arb_parse_parameter(parser, true);
    lexer_expect(lexer, "}");
    symbol.count = parser->listing->parameters.count - symbol.index;
    if (size && size != symbol.count)
        compilation_fail(parser->compilation, position, "the array's size is %d, but it is given %d vectors",
                         size, symbol.count);
    return symbol;
}

static void parse_binding_declaration(struct arb_parser *parser)
{
    enum { ALIAS, ATTRIB, OUTPUT, PARAM };
    struct lexer *lexer = &parser->lexer;
    int kind = lexer_choose(lexer, "ALIAS, ATTRIB, OUTPUT, PARAM");
    struct token name = parse_new_name(parser);
    if (kind == PARAM && lexer_accept(lexer, "[")) {
        declare(parser, name, parse_array(parser));
        return;
    }
    lexer_expect(lexer, "=");
    switch (kind) {
    case ALIAS:
        table_add(parser->compilation, &parser->names, name.text, name.length, arb_parse_name(parser));
        break;
    case ATTRIB: declare(parser, name, arb_parse_attribute(parser)); break;
    case OUTPUT: declare(parser, name, arb_parse_result(parser)); break;
    default: declare(parser, name, arb_parse_parameter(parser, false));
    }
}

static void parse_option(struct arb_parser *parser)
{
    enum { LINEAR, EXP, EXP2, FASTEST, NICEST, SHADOW, DRAW_BUFFERS };
    struct lexer *lexer = &parser->lexer;
    struct program *header = &parser->listing->header;
    if (parser->stage == PROGRAM_VERTEX) {
        lexer_expect(lexer, "ARB_position_invariant");
        header->position_invariant = true;
        return;
    }
    int position = lexer->token.position;
    int option =
        lexer_choose(lexer, "ARB_fog_linear, ARB_fog_exp, ARB_fog_exp2, ARB_precision_hint_fastest, "
                            "ARB_precision_hint_nicest, ARB_fragment_program_shadow, ARB_draw_buffers");
    if (option <= EXP2) {
        enum program_fog fog = PROGRAM_FOG_LINEAR + option;
        if (header->fog && header->fog != fog)
            compilation_fail(parser->compilation, position, "a program can have only one fog option");
        header->fog = fog;
    } else if (option <= NICEST) {
        if (parser->precision_hint && parser->precision_hint != option)
            compilation_fail(parser->compilation, position, "a program can have only one precision hint");
        parser->precision_hint = option;
    } else {
        parser->shadow |= option == SHADOW;
        parser->draw_buffers |= option == DRAW_BUFFERS;
    }
}

static int parse_texture(struct arb_parser *parser)
{
    static const uint8_t shadow_targets[] = {PROGRAM_TARGET_1D, PROGRAM_TARGET_2D, PROGRAM_TARGET_RECT};
    struct lexer *lexer = &parser->lexer;
    struct program *header = &parser->listing->header;
    lexer_expect(lexer, ",");
    lexer_expect(lexer, "texture");
    int unit = arb_parse_optional_subscript(lexer, PROGRAM_MAX_TEXTURES, "a texture unit");
    lexer_expect(lexer, ",");

    int position = lexer->token.position;
    int choice = lexer_choose(lexer, "1D, 2D, 3D, CUBE, RECT, SHADOW1D, SHADOW2D, SHADOWRECT");
    bool shadow = choice > PROGRAM_TARGET_RECT;
    int target = shadow ? shadow_targets[choice - PROGRAM_TARGET_RECT - 1] : choice;
    if (shadow && !parser->shadow)
        compilation_fail(parser->compilation, position,
                         "a SHADOW target needs OPTION ARB_fragment_program_shadow");
    if ((header->textures >> unit & 1) &&
        (header->texture_targets[unit] != target || (header->shadow_textures >> unit & 1) != shadow))
        compilation_fail(parser->compilation, position,
                         "texture[%d] is already sampled through another target", unit);
    header->textures |= 1U << unit;
    header->shadow_textures |= (uint32_t)shadow << unit;
    header->texture_targets[unit] = target;
    return unit;
}

static void parse_instruction(struct arb_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    const struct mnemonic *mnemonic = find_mnemonic(lexer->token, 1U << parser->stage);
    if (!mnemonic && find_mnemonic(lexer->token, BOTH))
        LEXER_FAIL(lexer, "%.*s is not available in a %s program", TOKEN_SPELLING(lexer, lexer->token),
                   parser->stage == PROGRAM_VERTEX ? "vertex" : "fragment");
    if (token_is(lexer->token, "OPTION"))
        LEXER_FAIL(lexer, "an OPTION must come before all declarations and instructions");
    if (!mnemonic)
        lexer_expected(lexer, "an instruction, a declaration or END, in capitals");

    struct token name = lexer_take(lexer);
    struct asm_instruction instruction = {
        .opcode = mnemonic->opcode, .position = name.position, .saturate = name.length > 3};
    arb_count(parser, &parser->listing->header.usage.instructions, PROGRAM_MAX_INSTRUCTIONS, name.position,
              "instructions");
    if (instruction.opcode == ASM_ARL) {
        arb_parse_address(parser);
        instruction.destination = (struct asm_destination){.file = ASM_ADDRESS, .mask = 1};
    } else if (instruction.opcode != ASM_KIL) {
        instruction.destination = arb_parse_destination(parser);
    }
    for (int i = 0; i < mnemonic->source_count; i++) {
        if (instruction.opcode != ASM_KIL)
            lexer_expect(lexer, ",");
        instruction.sources[i] = arb_parse_source(parser, mnemonic->form);
    }
    if (asm_is_sampling(instruction.opcode))
        instruction.unit = parse_texture(parser);
    LIST_APPEND(parser->compilation, parser->listing->instructions, instruction);
}

static void parse_statement(struct arb_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct program_usage *usage = &parser->listing->header.usage;
    struct token token = lexer->token;
    if (lexer_accept(lexer, "TEMP"))
        parse_registers(parser, ASM_TEMPORARY, &usage->temporaries, PROGRAM_MAX_TEMPORARIES, "temporaries");
    else if (parser->stage == PROGRAM_VERTEX && lexer_accept(lexer, "ADDRESS"))
        parse_registers(parser, ASM_ADDRESS, &usage->address_registers, PROGRAM_MAX_ADDRESS_REGISTERS,
                        "address registers");
    else if (token_is(token, "ALIAS") || token_is(token, "ATTRIB") || token_is(token, "OUTPUT") ||
             token_is(token, "PARAM"))
        parse_binding_declaration(parser);
    else
        parse_instruction(parser);
    lexer_expect(lexer, ";");
}

/* A texture instruction starts a new indirection if its coordinate was written in the current one, or if
 * arithmetic in the current one touched its result. */
static void count_fragment_usage(struct listing *listing)
{
    struct program_usage *usage = &listing->header.usage;
    int written_in[PROGRAM_MAX_TEMPORARIES] = {0}, arithmetic_in[PROGRAM_MAX_TEMPORARIES] = {0};
    int phase = 1;
    for (int i = 0; i < listing->instructions.count; i++) {
        const struct asm_instruction *instruction = &listing->instructions.items[i];
        const struct asm_source *sources = instruction->sources;
        int result = instruction->destination.file == ASM_TEMPORARY ? instruction->destination.index : -1;
        if (asm_is_sampling(instruction->opcode) || instruction->opcode == ASM_KIL) {
            usage->texture_instructions++;
            phase += (sources[0].file == ASM_TEMPORARY && written_in[sources[0].index] == phase) ||
                     (result >= 0 && arithmetic_in[result] == phase);
        } else {
            usage->alu_instructions++;
            for (int k = 0; k < 3; k++)
                if (sources[k].file == ASM_TEMPORARY)
                    arithmetic_in[sources[k].index] = phase;
            if (result >= 0)
                arithmetic_in[result] = phase;
        }
        if (result >= 0)
            written_in[result] = phase;
    }
    usage->texture_indirections = phase;
}

void arb_parse(struct compilation *compilation, enum program_stage stage, struct listing *listing)
{
    struct arb_parser parser = {.compilation = compilation, .listing = listing, .stage = stage};
    struct lexer *lexer = &parser.lexer;
    lexer_init(lexer, compilation, false);
    listing->header.stage = stage;

    lexer_expect(lexer, stage == PROGRAM_VERTEX ? "!!ARBvp1.0" : "!!ARBfp1.0");
    while (lexer_accept(lexer, "OPTION")) {
        parse_option(&parser);
        lexer_expect(lexer, ";");
    }
    while (!token_is(lexer->token, "END"))
        parse_statement(&parser);

    if (stage == PROGRAM_FRAGMENT)
        count_fragment_usage(listing);
    LIST_APPEND(compilation, listing->instructions, (struct asm_instruction){.opcode = ASM_END});
    for (int lane = 0; lane < 4 * ASM_SLOTS; lane++)
        listing->output_lanes[lane / 4][lane % 4] = lane;
}
