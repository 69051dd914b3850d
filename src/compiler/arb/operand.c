#include "compiler/arb/arb.h"
#include "compiler/arb/binding.h"

#include <string.h>

/* Arrays can repeat a binding any number of times without using up parameters. */
enum { MAX_DECLARED_VECTORS = 65536 };

/* The generic attributes that the conventional ones alias. */
enum { INPUT_POSITION, INPUT_NORMAL = 2, INPUT_COLOR, INPUT_FOG = 5, INPUT_TEXCOORD0 = 8 };

void arb_count(struct arb_parser *parser, int *count, int limit, int position, const char *what)
{
    if (++*count > limit)
        compilation_fail(parser->compilation, position, "too many %s: the limit is %d", what, limit);
}

struct arb_symbol arb_make_symbol(enum asm_file file, int index)
{
    return (struct arb_symbol){.file = file, .index = index, .swizzle = {0, 1, 2, 3}};
}

int arb_parse_name(struct arb_parser *parser)
{
    struct token name = lexer_word(&parser->lexer, "an operand");
    int symbol = table_find(&parser->names, name.text, name.length);
    if (symbol < 0)
        compilation_fail(parser->compilation, name.position, "'%.*s' has not been declared",
                         TOKEN_SPELLING(&parser->lexer, name));
    return symbol;
}

static bool parse_secondary(struct lexer *lexer)
{
    return !lexer_accept_member(lexer, "primary") && lexer_accept_member(lexer, "secondary");
}

static int parse_texcoord(struct lexer *lexer)
{
    return arb_parse_optional_subscript(lexer, PROGRAM_MAX_TEXCOORDS, "a texture coordinate set");
}

struct arb_symbol arb_parse_attribute(struct arb_parser *parser)
{
    enum { POSITION, COLOR, FOG, TEXCOORD, NORMAL, GENERIC };
    struct lexer *lexer = &parser->lexer;
    struct program *header = &parser->listing->header;
    bool vertex = parser->stage == PROGRAM_VERTEX;
    int position = lexer->token.position;
    lexer_expect(lexer, vertex ? "vertex" : "fragment");
    lexer_expect(lexer, ".");
    int kind = lexer_choose(lexer, vertex ? "position, color, fogcoord, texcoord, normal, attrib"
                                          : "position, color, fogcoord, texcoord");

    struct arb_symbol symbol = arb_make_symbol(ASM_INPUT, vertex ? INPUT_POSITION : VARYING_POSITION);
    if (kind == COLOR) {
        symbol.index = (vertex ? INPUT_COLOR : VARYING_COLOR) + parse_secondary(lexer);
    } else if (kind == FOG) {
        symbol.index = vertex ? INPUT_FOG : VARYING_FOG;
        memcpy(symbol.swizzle, (uint8_t[]){0, ASM_ZERO, ASM_ZERO, ASM_ONE}, 4);
    } else if (kind == TEXCOORD) {
        symbol.index = (vertex ? INPUT_TEXCOORD0 : VARYING_TEXCOORD0) + parse_texcoord(lexer);
    } else if (kind == NORMAL) {
        symbol.index = INPUT_NORMAL;
        symbol.swizzle[3] = ASM_ONE;
    } else if (kind == GENERIC) {
        symbol.index = arb_parse_subscript(lexer, PROGRAM_MAX_ATTRIBS, "an attribute number");
    }

    *(kind == GENERIC ? &header->generic_inputs : &parser->conventional_inputs) |= 1U << symbol.index;
    if (header->generic_inputs & parser->conventional_inputs)
        compilation_fail(
            parser->compilation, position,
            "vertex.attrib[%d] and the conventional attribute that it aliases cannot both be used",
            symbol.index);
    header->usage.attribs = __builtin_popcount(header->generic_inputs | parser->conventional_inputs);
    return symbol;
}

/* Under ARB_draw_buffers, a colour without a number is colour 0, and goes to no other target. */
static int parse_fragment_result(struct arb_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    int result = RESULT_COLOR + lexer_choose(lexer, "color, depth");
    if (result != RESULT_COLOR || !parser->draw_buffers)
        return result;
    if (!token_is(lexer->token, "["))
        return RESULT_DATA0;
    return RESULT_DATA0 + arb_parse_subscript(lexer, RESULT_SLOTS - RESULT_DATA0, "a draw buffer's number");
}

struct arb_symbol arb_parse_result(struct arb_parser *parser)
{
    enum { POSITION, COLOR, FOG, POINT_SIZE };
    struct lexer *lexer = &parser->lexer;
    lexer_expect(lexer, "result");
    lexer_expect(lexer, ".");
    if (parser->stage == PROGRAM_FRAGMENT)
        return arb_make_symbol(ASM_OUTPUT, parse_fragment_result(parser));

    switch (lexer_choose(lexer, "position, color, fogcoord, pointsize, texcoord")) {
    case POSITION: return arb_make_symbol(ASM_OUTPUT, VARYING_POSITION);
    case COLOR: {
        int primary = arb_parse_face(lexer) ? VARYING_BACK_COLOR : VARYING_COLOR;
        return arb_make_symbol(ASM_OUTPUT, primary + parse_secondary(lexer));
    }
    case FOG: return arb_make_symbol(ASM_OUTPUT, VARYING_FOG);
    case POINT_SIZE: return arb_make_symbol(ASM_OUTPUT, VARYING_POINT_SIZE);
    default: return arb_make_symbol(ASM_OUTPUT, VARYING_TEXCOORD0 + parse_texcoord(lexer));
    }
}

static void count_parameter(struct arb_parser *parser, int position)
{
    arb_count(parser, &parser->listing->header.usage.parameters, PROGRAM_MAX_PARAMETERS, position,
              "distinct parameters and constants");
}

/* Returns false if the set already holds an equal binding. */
static bool add_to_set(struct arb_parser *parser, struct table *set, const struct program_binding *binding)
{
    if (table_find(set, binding, sizeof *binding) >= 0)
        return false;
    table_add(parser->compilation, set, binding, sizeof *binding, 0);
    return true;
}

static void add_parameter(struct arb_parser *parser, struct program_binding binding, int position)
{
    struct listing *listing = parser->listing;
    if (listing->parameters.count == MAX_DECLARED_VECTORS)
        compilation_fail(parser->compilation, position, "too many declared vectors: the limit is %d",
                         MAX_DECLARED_VECTORS);
    int index = LIST_APPEND(parser->compilation, listing->parameters, binding);
    if (add_to_set(parser, &parser->bindings, &listing->parameters.items[index]))
        count_parameter(parser, position);
}

static float parse_signed_float(struct lexer *lexer)
{
    return lexer_sign(lexer) ? -lexer_float(lexer) : lexer_float(lexer);
}

static struct program_binding parse_literal(struct lexer *lexer)
{
    if (!lexer_accept(lexer, "{")) {
        float value = parse_signed_float(lexer);
        return (struct program_binding){.value = {value, value, value, value}};
    }
    struct program_binding binding = {.value = {0, 0, 0, 1}};
    int count = 0;
    do
        binding.value[count++] = parse_signed_float(lexer);
    while (count < 4 && lexer_accept(lexer, ","));
    lexer_expect(lexer, "}");
    return binding;
}

struct arb_symbol arb_parse_parameter(struct arb_parser *parser, bool multiple)
{
    struct lexer *lexer = &parser->lexer;
    struct arb_symbol symbol = arb_make_symbol(ASM_PARAMETER, parser->listing->parameters.count);
    int position = lexer->token.position;
    struct binding_range range = lexer->token.kind == TOKEN_WORD
                                     ? arb_parse_binding(lexer, parser->stage, multiple)
                                     : (struct binding_range){parse_literal(lexer), 1};
    for (int i = 0; i < range.count; i++)
        add_parameter(parser, binding_range_item(&range, i), position);
    return symbol;
}

void arb_parse_address(struct arb_parser *parser)
{
    struct token name = parser->lexer.token;
    int symbol = arb_parse_name(parser);
    if (parser->symbols.items[symbol].file != ASM_ADDRESS)
        compilation_fail(parser->compilation, name.position, "'%.*s' is not an address register",
                         TOKEN_SPELLING(&parser->lexer, name));
    lexer_expect(&parser->lexer, ".");
    lexer_expect(&parser->lexer, "x");
}

/* Every vector of an indexed array needs a parameter of its own. */
static void make_indexed(struct arb_parser *parser, struct arb_symbol *symbol, int position)
{
    struct listing *listing = parser->listing;
    for (int i = 0; i < symbol->count; i++) {
        const struct program_binding *binding = &listing->parameters.items[symbol->index + i];
        if (add_to_set(parser, &parser->indexed_bindings, binding))
            continue;
        if (binding->kind != BINDING_LITERAL)
            compilation_fail(
                parser->compilation, position,
                "element %d of this array is bound twice among the arrays that an address register indexes",
                i);
        count_parameter(parser, position);
    }
    symbol->array = 1 + LIST_APPEND(parser->compilation, listing->arrays,
                                    (struct asm_array){symbol->index, symbol->count});
}

static void parse_element(struct arb_parser *parser, struct arb_symbol *symbol, struct asm_source *source)
{
    struct lexer *lexer = &parser->lexer;
    if (!lexer_accept(lexer, "["))
        lexer_expected(lexer, "'[' and an element of the array");
    if (parser->stage == PROGRAM_VERTEX && lexer->token.kind == TOKEN_WORD) {
        if (!symbol->array)
            make_indexed(parser, symbol, lexer->token.position);
        arb_parse_address(parser);
        source->indexing = ASM_BY_ADDRESS_X;
        source->index = symbol->array - 1;
        if (token_is(lexer->token, "+") || token_is(lexer->token, "-")) {
            int sign = lexer_sign(lexer) ? -1 : 1;
            source->offset = sign * lexer_integer(lexer, 0, PROGRAM_MAX_PARAMETERS, "an offset");
        }
    } else {
        source->index += lexer_integer(lexer, 0, symbol->count - 1, "an index into this array");
    }
    lexer_expect(lexer, "]");
}

static struct asm_source parse_register(struct arb_parser *parser)
{
    struct token token = parser->lexer.token;
    struct arb_symbol unnamed, *symbol = &unnamed;
    if (token_is(token, parser->stage == PROGRAM_VERTEX ? "vertex" : "fragment")) {
        unnamed = arb_parse_attribute(parser);
    } else if (token.kind == TOKEN_NUMBER || token_is(token, "{") || token_is(token, "state") ||
               token_is(token, "program")) {
        unnamed = arb_parse_parameter(parser, false);
    } else if (token_is(token, "result")) {
        unnamed = arb_parse_result(parser);
    } else {
        int index = arb_parse_name(parser);
        symbol = &parser->symbols.items[index];
    }
    if (symbol->file == ASM_OUTPUT)
        compilation_fail(parser->compilation, token.position,
                         "a result cannot be read; keep the value in a TEMP");
    if (symbol->file == ASM_ADDRESS)
        compilation_fail(parser->compilation, token.position, "an address register can only index an array");

    struct asm_source source = {.file = symbol->file, .index = symbol->index};
    memcpy(source.swizzle, symbol->swizzle, sizeof source.swizzle);
    if (symbol->count)
        parse_element(parser, symbol, &source);
    else if (token_is(parser->lexer.token, "["))
        LEXER_FAIL(&parser->lexer, "this operand is not an array");
    return source;
}

/* Returns the bits of the negated components. */
static unsigned parse_extended_swizzle(struct arb_parser *parser, uint8_t swizzle[4])
{
    enum { FIRST_COLOR = ASM_ONE + 1 };
    struct lexer *lexer = &parser->lexer;
    unsigned negate = 0;
    bool colors = false, coordinates = false;
    for (int i = 0; i < 4; i++) {
        lexer_expect(lexer, ",");
        negate |= (unsigned)lexer_sign(lexer) << i;
        int position = lexer->token.position;
        int choice = lexer_choose(lexer, parser->stage == PROGRAM_VERTEX ? "x, y, z, w, 0, 1"
                                                                         : "x, y, z, w, 0, 1, r, g, b, a");
        colors |= choice >= FIRST_COLOR;
        coordinates |= choice < ASM_ZERO;
        if (colors && coordinates)
            compilation_fail(parser->compilation, position, "a swizzle cannot mix xyzw with rgba");
        swizzle[i] = choice % FIRST_COLOR;
    }
    return negate;
}

static void parse_swizzle(struct arb_parser *parser, enum arb_source_form form, uint8_t swizzle[4])
{
    struct lexer *lexer = &parser->lexer;
    if (!lexer_accept(lexer, ".")) {
        if (form == ARB_SCALAR)
            lexer_expected(lexer, "one component, such as .x, since this instruction takes a scalar");
        return;
    }
    int position = lexer->token.position;
    int count = lexer_components(lexer, parser->stage == PROGRAM_FRAGMENT, swizzle);
    if (count == 1)
        memset(swizzle, swizzle[0], 4);
    else if (form == ARB_SCALAR)
        compilation_fail(parser->compilation, position,
                         "this instruction takes a scalar: name one component");
    else if (count != 4)
        compilation_fail(parser->compilation, position, "a swizzle names one component or four");
}

struct asm_source arb_parse_source(struct arb_parser *parser, enum arb_source_form form)
{
    bool negate = form != ARB_EXTENDED_SWIZZLE && lexer_sign(&parser->lexer);
    struct asm_source source = parse_register(parser);
    uint8_t swizzle[4] = {0, 1, 2, 3};
    if (form == ARB_EXTENDED_SWIZZLE) {
        source.negate = parse_extended_swizzle(parser, swizzle);
    } else {
        source.negate = negate ? ASM_ALL_COMPONENTS : 0;
        parse_swizzle(parser, form, swizzle);
    }
    for (int i = 0; i < 4; i++)
        if (swizzle[i] < ASM_ZERO)
            swizzle[i] = source.swizzle[swizzle[i]];
    memcpy(source.swizzle, swizzle, sizeof swizzle);
    return source;
}

static unsigned meaningful_components(enum program_stage stage, int slot)
{
    if (stage == PROGRAM_FRAGMENT)
        return slot == RESULT_DEPTH ? 1U << 2 : ASM_ALL_COMPONENTS;
    return slot == VARYING_FOG || slot == VARYING_POINT_SIZE ? 1 : ASM_ALL_COMPONENTS;
}

struct asm_destination arb_parse_destination(struct arb_parser *parser)
{
    struct lexer *lexer = &parser->lexer;
    struct program *header = &parser->listing->header;
    struct token token = lexer->token;
    struct arb_symbol symbol = arb_make_symbol(ASM_NO_FILE, 0);
    if (token_is(token, "result")) {
        symbol = arb_parse_result(parser);
    } else if (!token_is(token, parser->stage == PROGRAM_VERTEX ? "vertex" : "fragment") &&
               !token_is(token, "state") && !token_is(token, "program")) {
        int index = arb_parse_name(parser);
        symbol = parser->symbols.items[index];
    }
    if (symbol.file != ASM_TEMPORARY && symbol.file != ASM_OUTPUT)
        compilation_fail(parser->compilation, token.position,
                         "'%.*s' cannot be written; only a TEMP or a result can",
                         TOKEN_SPELLING(lexer, token));
    if (symbol.file == ASM_OUTPUT && symbol.index == VARYING_POSITION && header->position_invariant)
        compilation_fail(parser->compilation, token.position,
                         "result.position cannot be written under OPTION ARB_position_invariant");

    unsigned mask = lexer_write_mask(lexer, parser->stage == PROGRAM_FRAGMENT);
    if (symbol.file == ASM_OUTPUT)
        header->output_masks[symbol.index] |= mask & meaningful_components(parser->stage, symbol.index);
    return (struct asm_destination){symbol.file, symbol.index, mask};
}
