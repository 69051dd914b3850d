#include "compiler/arb/binding.h"
#include "compiler/vertex_unit/unit.h"
#include "util/macros.h"

#include <stdlib.h>
#include <string.h>

static const struct register_file {
    char letter;
    enum asm_file file;
    int first, count;
} files[] = {
    {'v', ASM_INPUT, 0, 16},
    {'r', ASM_TEMPORARY, 0, 16},
    {'o', ASM_OUTPUT, 0, 16},
    {'c', ASM_PARAMETER, 0, UNIT_CONSTANTS},
    {'i', ASM_PARAMETER, UNIT_FIRST_INTEGER, UNIT_INTEGERS},
    {'b', ASM_PARAMETER, UNIT_FIRST_BOOLEAN, UNIT_BOOLEANS},
};

void unit_init_parameters(struct unit_parser *parser)
{
    for (int i = 0; i < UNIT_PARAMETERS; i++) {
        struct program_binding binding = {.kind = BINDING_ENV, .index = unit_environment_index(i)};
        if (i == UNIT_CONSTANTS)
            binding = (struct program_binding){.value = {1, 1, 1, 1}};
        LIST_APPEND(parser->compilation, parser->listing->parameters, binding);
    }
}

void unit_expand(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    for (int start; (start = table_find(&parser->definitions, lexer->token.text, lexer->token.length)) >= 0;)
        lexer_expand(lexer, start);
}

static bool parse_sign(struct unit_parser *parser)
{
    bool negative = false;
    for (int signs = 0; signs < 2; signs++) {
        unit_expand(parser);
        negative ^= lexer_sign(&parser->lexer);
    }
    unit_expand(parser);
    return negative;
}

int unit_parse_integer(struct unit_parser *parser, int low, int high, const char *what)
{
    int position = parser->lexer.token.position, sign = parse_sign(parser) ? -1 : 1;
    long value = sign * lexer_digits(&parser->lexer, what);
    return lexer_check_range(&parser->lexer, position, value, low, high, what);
}

bool unit_parse_truth(struct unit_parser *parser)
{
    unit_expand(parser);
    return lexer_choose(&parser->lexer, "false, true");
}

static const struct register_file *find_file(struct token token)
{
    if (token.length < 2 || strspn(token.text + 1, "0123456789") != (size_t)token.length - 1)
        return NULL;
    for (size_t i = 0; i < ARRAY_COUNT(files); i++)
        if (token.text[0] == files[i].letter)
            return &files[i];
    return NULL;
}

struct asm_source unit_parse_register(struct unit_parser *parser, const char *letters, const char *what)
{
    struct lexer *lexer = &parser->lexer;
    unit_expand(parser);
    const struct register_file *file = find_file(lexer->token);
    if (!file || !strchr(letters, file->letter))
        lexer_expected(lexer, what);
    long number = strtol(lexer->token.text + 1, NULL, 10);
    if (number >= file->count)
        LEXER_FAIL(lexer, "there is no %.*s: the last is %c%d", TOKEN_SPELLING(lexer, lexer->token),
                   file->letter, file->count - 1);
    lexer_take(lexer);
    struct lexer before = *lexer;
    bool has_bracket = lexer_accept(lexer, "[");
    if (has_bracket)
        unit_expand(parser);
    if (has_bracket && lexer->token.kind == TOKEN_NUMBER) {
        number += unit_parse_integer(parser, -(int)number, file->count - 1 - (int)number,
                                     "an offset from this register");
        lexer_expect(lexer, "]");
    } else {
        *lexer = before;
    }
    return (struct asm_source){
        .file = file->file, .index = file->first + (int)number, .swizzle = {0, 1, 2, 3}};
}

static void parse_index(struct unit_parser *parser, struct asm_source *source)
{
    struct lexer *lexer = &parser->lexer;
    unit_expand(parser);
    if (lexer_accept(lexer, "al")) {
        source->indexing = ASM_BY_LOOP;
    } else if (lexer_accept(lexer, "a0")) {
        lexer_expect(lexer, ".");
        source->indexing = ASM_BY_ADDRESS_X + lexer_choose(lexer, "x, y");
    } else {
        lexer_expected(lexer, "a0.x, a0.y, aL or a number");
    }
    if (token_is(lexer->token, "+") || token_is(lexer->token, "-"))
        source->index += unit_parse_integer(parser, -source->index, UNIT_CONSTANTS - 1 - source->index,
                                            "an offset from this register");
    lexer_expect(lexer, "]");
    source->offset = source->index;
    source->index = 0;
    if (!parser->listing->arrays.count)
        LIST_APPEND(parser->compilation, parser->listing->arrays, (struct asm_array){0, UNIT_CONSTANTS + 1});
}

struct asm_source unit_parse_source(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    bool negate = parse_sign(parser);
    if (lexer->token.kind == TOKEN_NUMBER)
        LEXER_FAIL(lexer, "a number cannot be a source; put it in a constant register with def");
    struct asm_source source = unit_parse_register(parser, "vrc", "a v, r or c register to read");
    source.negate = negate ? ASM_ALL_COMPONENTS : 0;
    if (token_is(lexer->token, "[") && source.file != ASM_PARAMETER)
        LEXER_FAIL(lexer, "only the c registers can be indexed");
    if (lexer_accept(lexer, "["))
        parse_index(parser, &source);
    /* A defined name may bring a swizzle of its own. */
    while (lexer_accept(lexer, ".")) {
        uint8_t lanes[4], earlier[4];
        int count = lexer_components(lexer, false, lanes);
        memcpy(earlier, source.swizzle, sizeof earlier);
        for (int lane = 0; lane < 4; lane++)
            source.swizzle[lane] = earlier[lanes[MIN(lane, count - 1)]];
    }
    return source;
}

void unit_map_output(struct unit_parser *parser, int slot, int output, unsigned mask)
{
    int count = 0, wanted = slot == VARYING_FOG || slot == VARYING_POINT_SIZE ? 1 : 4;
    FOR_EACH_BIT (lane, mask)
        if (count < wanted)
            parser->listing->output_lanes[slot][count++] = 4 * output + lane;
    parser->listing->header.output_masks[slot] = (1 << count) - 1;
    parser->mapped_lanes |= (uint64_t)ASM_ALL_COMPONENTS << 4 * output;
}

/* Returns -1 for what the PICA200 feeds to its own lighting and geometry stages, which OpenGL lacks. */
static int parse_output_name(struct lexer *lexer)
{
    static const uint8_t slots[] = {VARYING_POSITION, VARYING_COLOR, VARYING_SECONDARY, VARYING_FOG,
                                    VARYING_POINT_SIZE};
    const int named = ARRAY_COUNT(slots);
    if (lexer_accept(lexer, "quaternion") || lexer_accept(lexer, "view") || lexer_accept(lexer, "generic"))
        return -1;
    for (char alias[] = "texcoord0", *digit = strchr(alias, '0'); *digit < '0' + PROGRAM_MAX_TEXCOORDS;
         ++*digit)
        if (lexer_accept(lexer, alias))
            return VARYING_TEXCOORD0 + *digit - '0';
    int choice = lexer_choose(lexer, "position, color, secondary_color, fog, point_size, texture0, texture1, "
                                     "texture2, texture3, texture4, texture5, texture6, texture7");
    return choice < named ? slots[choice] : VARYING_TEXCOORD0 + choice - named;
}

static void parse_output_map(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct token name = lexer->token;
    int slot = parse_output_name(lexer);
    if (slot >= 0 && parser->listing->header.output_masks[slot])
        compilation_fail(parser->compilation, name.position, "%.*s is already mapped",
                         TOKEN_SPELLING(lexer, name));
    lexer_expect(lexer, ",");
    int output = unit_parse_register(parser, "o", "an o register").index;
    unsigned mask = lexer_write_mask(lexer, false);
    if (slot >= 0)
        unit_map_output(parser, slot, output, mask);
    else
        parser->mapped_lanes |= (uint64_t)ASM_ALL_COMPONENTS << 4 * output;
}

static void set_parameter(struct unit_parser *parser, int index, struct program_binding binding, int position)
{
    if (parser->preset[index])
        compilation_fail(parser->compilation, position,
                         "this gives a register a second value: it is already preset or bound");
    parser->preset[index] = true;
    parser->listing->parameters.items[index] = binding;
}

static void parse_bind(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    int position = lexer->token.position,
        first = unit_parse_register(parser, "cib", "a c, i or b register").index;
    lexer_expect(lexer, ",");
    struct binding_range range = arb_parse_binding(lexer, PROGRAM_VERTEX, true);
    if (first + range.count > unit_end_of_file(first))
        compilation_fail(parser->compilation, position, "these %d vectors run past the last register",
                         range.count);
    for (int i = 0; i < range.count; i++)
        set_parameter(parser, first + i, binding_range_item(&range, i), position);
}

static void parse_definition(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    if (find_file(lexer->token) || token_is(lexer->token, "a0") || token_is(lexer->token, "al"))
        LEXER_FAIL(lexer, "'%.*s' is a register; choose another name", TOKEN_SPELLING(lexer, lexer->token));
    if (table_find(&parser->definitions, lexer->token.text, lexer->token.length) >= 0)
        LEXER_FAIL(lexer, "'%.*s' is already defined (letter case does not count)",
                   TOKEN_SPELLING(lexer, lexer->token));
    struct token name = lexer_word(lexer, "a name");
    if (lexer->token.kind <= TOKEN_NEWLINE)
        lexer_expected(lexer, "a register or a number");
    table_add(parser->compilation, &parser->definitions, name.text, name.length, lexer->token.position);
    while (lexer->token.kind > TOKEN_NEWLINE)
        lexer_take(lexer);
}

static void parse_preset(struct unit_parser *parser)
{
    enum { FLOAT, INTEGER, BOOLEAN };
    static const struct {
        const char *letter, *what;
        int count;
    } kinds[] = {{"c", "a c register", 4}, {"i", "an i register", 3}, {"b", "a b register", 1}};
    static const char *const fields[] = {"a loop's count", "a loop's start", "a loop's step"};
    struct lexer *lexer = &parser->lexer;
    int kind = lexer_choose(lexer, "def, defi, defb"), position = lexer->token.position;
    int index = unit_parse_register(parser, kinds[kind].letter, kinds[kind].what).index;
    struct program_binding binding = {.kind = BINDING_LITERAL};
    for (int c = 0; c < kinds[kind].count; c++) {
        lexer_expect(lexer, ",");
        if (kind == FLOAT)
            binding.value[c] = parse_sign(parser) ? -lexer_float(lexer) : lexer_float(lexer);
        else if (kind == INTEGER)
            binding.value[c] = unit_parse_integer(parser, c == 2 ? -128 : 0, c == 2 ? 127 : 255, fields[c]);
        else
            binding.value[c] = unit_parse_truth(parser);
    }
    set_parameter(parser, index, binding, position);
}

bool unit_parse_directive(struct unit_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    if (token_is(lexer->token, "def") || token_is(lexer->token, "defi") || token_is(lexer->token, "defb")) {
        parse_preset(parser);
    } else if (!lexer_accept(lexer, "#")) {
        return false;
    } else if (token_is(lexer->token, "include") || token_is(lexer->token, "undef") ||
               !strncmp(lexer->token.text, "if", 2)) {
        LEXER_FAIL(lexer, "a program is one text, with no #%.*s; put it through `cpp -P` first",
                   TOKEN_SPELLING(lexer, lexer->token));
    } else if (lexer_choose(lexer, "define, pragma") == 0) {
        parse_definition(parser);
    } else {
        static void (*const pragmas[])(struct unit_parser *) = {parse_output_map, parse_bind,
                                                                unit_parse_symbol};
        int pragma = lexer_choose(lexer, "output_map, bind, bind_symbol");
        lexer_expect(lexer, "(");
        pragmas[pragma](parser);
        lexer_expect(lexer, ")");
    }
    return true;
}
