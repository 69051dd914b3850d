/* How the uniforms of a GLSL shader get their values: from a statement, or else from their names. */
#include "effects/parser.h"
#include "util/ascii.h"

const char *uniform_find_name(const char *text, const char *name)
{
    for (const char *at = text; *at;) {
        size_t length = strspn(at, scanner_word_characters);
        if (length == strlen(name) && !memcmp(at, name, length))
            return at;
        if (!strncmp(at, "//", 2))
            length = strcspn(at, "\r\n");
        else if (!strncmp(at, "/*", 2))
            length = (strstr(at + 2, "*/") ?: strchr(at, 0)) - at;
        at += length ?: 1;
    }
    return NULL;
}

static void parse_vector(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    bool braced = scanner_accept(scanner, "{");
    do {
        const struct expression *value = parse_expression(parser);
        statement->values[statement->value_count++] = value;
    } while (braced && statement->value_count < 1 + 4 && scanner_accept(scanner, ","));
    if (braced)
        scanner_expect(scanner, "}");
}

void parse_uniform(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    const struct glsl_program *glsl = statement->shader->glsl;
    struct lexeme name = scanner_expect_kind(scanner, LEXEME_WORD, "the name of a uniform");
    statement->kind = STATEMENT_UNIFORM;
    for (int i = 0; i < glsl->uniform_count; i++)
        if (lexeme_is(name, glsl->uniforms[i].name))
            statement->uniform = &glsl->uniforms[i];
    /* One that is declared and not used has been compiled away, and setting it does nothing. */
    if (!statement->uniform &&
        !uniform_find_name(statement->shader->text, parser_copy(parser, name.text, name.length)))
        PARSER_FAIL(parser, name.position, "the shader has no uniform \"%.*s\"", LEXEME_SPELLING(name));
    if (lexeme_is(scanner->lexeme, "["))
        parse_values(parser, statement, "[", 1, "]");
    else
        statement->values[statement->value_count++] = parser_number(parser, 0, name.position);
    scanner_expect(scanner, "=");
    int position = scanner->lexeme.position;
    parse_vector(parser, statement);
    int rows = statement->uniform ? statement->uniform->shape.rows : statement->value_count - 1;
    if (statement->value_count - 1 != rows)
        PARSER_FAIL(parser, position, "this uniform takes %d %s", rows,
                    rows == 1 ? "number" : "numbers, in braces");
}

enum supply { SUPPLY_NONE = -1, SUPPLY_RESOLUTION = BUILT_IN_COUNT, SUPPLY_ZEROS };

/* Shaders from elsewhere write u_time, uTime or iTime. Returns an enum supply or an enum built_in. */
static int find_supply(const struct glsl_uniform *uniform)
{
    const char *name = uniform->name;
    if (!strncmp(name, "u_", 2))
        name += 2;
    else if (ascii_is_one_of(name[0], "iu") && name[1] != ascii_lower(name[1]))
        name++;
    if (uniform->is_array || uniform->shape.columns > 1 || uniform->shape.base == GLSL_SAMPLER)
        return SUPPLY_NONE;
    if (uniform->shape.rows > 1)
        return ascii_same(name, "resolution") ? SUPPLY_RESOLUTION
               : ascii_same(name, "mouse")    ? SUPPLY_ZEROS
                                              : SUPPLY_NONE;
    for (int i = 0; i < BUILT_IN_COUNT; i++)
        if (ascii_same(name, built_in_names[i]))
            return i;
    return SUPPLY_NONE;
}

bool uniform_is_built_in(const struct glsl_uniform *uniform) { return find_supply(uniform) != SUPPLY_NONE; }

/* NULL if nothing has the uniform's name. */
static const struct expression *find_value(struct parser *parser, const struct glsl_uniform *uniform, int row,
                                           int position)
{
    const struct symbol *symbol = parser_find(
        parser, (struct lexeme){LEXEME_WORD, uniform->name, (int)strlen(uniform->name), .position = 0});
    if (uniform->shape.base == GLSL_SAMPLER)
        return symbol && symbol->kind == SYMBOL_SURFACE
                   ? parser_number(parser, -1 - (double)(symbol->surface - parser->script->surfaces),
                                   position)
                   : NULL;
    if (symbol && symbol->kind <= SYMBOL_VARIABLE && uniform->shape.rows == 1 && !uniform->is_array)
        return parser_variable(parser, &symbol->value, position);
    int supply = find_supply(uniform);
    if (supply == SUPPLY_RESOLUTION)
        return row < 2 ? parser_make(parser,
                                     (struct expression){EXPRESSION_DESTINATION_SIZE, position, .axis = row})
                       : parser_number(parser, 1, position);
    return supply >= 0 && supply < BUILT_IN_COUNT
               ? parser_variable(parser, &parser->script->built_ins[supply], position)
               : NULL;
}

void parser_supply_uniforms(struct parser *parser, struct statement *apply)
{
    const struct glsl_program *glsl = apply->shader->glsl;
    for (int i = 0; glsl && i < glsl->uniform_count; i++) {
        const struct glsl_uniform *uniform = &glsl->uniforms[i];
        struct statement set = {.kind = STATEMENT_UNIFORM,
                                .position = apply->position,
                                .next = apply->body,
                                .value_count = 1 + uniform->shape.rows,
                                .shader = apply->shader,
                                .uniform = uniform,
                                .is_default = true};
        for (int row = 0; row < uniform->shape.rows; row++)
            set.values[1 + row] = find_value(parser, uniform, row, apply->position);
        if (!set.values[1])
            continue;
        set.values[0] = parser_number(parser, 0, apply->position);
        apply->body = memcpy(compilation_allocate(parser->compilation, 1, sizeof set), &set, sizeof set);
    }
}
