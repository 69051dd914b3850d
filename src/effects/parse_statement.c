/* The statements that run in every frame. */
#include "effects/parser.h"

static struct statement *parse_statement(struct parser *parser);

static void add_value(struct parser *parser, struct statement *statement)
{
    const struct expression *value = parse_expression(parser);
    statement->values[statement->value_count++] = value;
}

void parse_values(struct parser *parser, struct statement *statement, const char *opening, int count,
                  const char *closing)
{
    scanner_expect(&parser->scanner, opening);
    for (int i = 0; i < count; i++) {
        if (i)
            scanner_expect(&parser->scanner, ",");
        add_value(parser, statement);
    }
    scanner_expect(&parser->scanner, closing);
}

static struct statement *parse_statements(struct parser *parser, bool braced)
{
    struct statement *first = NULL, **link = &first;
    while (parser->scanner.lexeme.kind != LEXEME_END && !(braced && lexeme_is(parser->scanner.lexeme, "}")))
        if ((*link = parse_statement(parser)))
            link = &(*link)->next;
    return first;
}

static void hide_names_since(struct parser *parser, const struct symbol *outer)
{
    for (; parser->newest != outer; parser->newest = parser->newest->earlier)
        parser->newest->visible = false;
}

static struct statement *parse_block(struct parser *parser)
{
    const struct symbol *outer = parser->newest;
    parser_enter(parser);
    scanner_expect(&parser->scanner, "{");
    struct statement *first = parse_statements(parser, true);
    scanner_expect(&parser->scanner, "}");
    parser->nesting--;
    hide_names_since(parser, outer);
    return first;
}

static bool starts_assignment(struct lexeme lexeme)
{
    return lexeme.kind == LEXEME_SYMBOL && lexeme.text[lexeme.length - 1] == '=' &&
           strchr("=+-*/", *lexeme.text) && !lexeme_is(lexeme, "==");
}

/* True if the next statement changes something that the script declared. */
static bool own_name_follows(const struct parser *parser)
{
    const struct symbol *symbol = parser_find(parser, parser->scanner.lexeme);
    struct scanner ahead = parser->scanner;
    scanner_take(&ahead);
    return starts_assignment(ahead.lexeme) ||
           (symbol && symbol->kind == SYMBOL_SHADER && lexeme_is(ahead.lexeme, "."));
}

static void parse_if(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    parse_values(parser, statement, "(", 1, ")");
    statement->body = parse_block(parser);
    if (!lexeme_is(scanner->lexeme, "else") || own_name_follows(parser))
        return;
    scanner_take(scanner);
    parser_enter(parser);
    statement->otherwise = lexeme_is(scanner->lexeme, "if") ? parse_statement(parser) : parse_block(parser);
    parser->nesting--;
}

/* NAME = VALUE. The name is declared afterwards, so the value can use a built-in of the same name. */
static struct lexeme parse_definition(struct parser *parser, struct statement *statement)
{
    struct lexeme name = scanner_expect_kind(&parser->scanner, LEXEME_WORD, "a name for the variable");
    scanner_expect(&parser->scanner, "=");
    add_value(parser, statement);
    return name;
}

static void parse_variable(struct parser *parser, struct statement *statement)
{
    statement->variable =
        &parser_declare(parser, parse_definition(parser, statement), SYMBOL_VARIABLE)->value;
}

static void parse_for(struct parser *parser, struct statement *statement)
{
    const struct symbol *outer = parser->newest;
    scanner_expect(&parser->scanner, "(");
    struct lexeme name = parse_definition(parser, statement);
    parse_values(parser, statement, "to", 1, ")");
    statement->variable = &parser_declare(parser, name, SYMBOL_VARIABLE)->value;
    statement->body = parse_block(parser);
    hide_names_since(parser, outer);
}

struct mode {
    const char *name;
    int value;
};

static int parse_mode(struct parser *parser, const char *before, const struct mode *modes,
                      const char *choices)
{
    scanner_expect(&parser->scanner, before);
    struct lexeme given = scanner_expect_kind(&parser->scanner, LEXEME_STRING, choices);
    for (; modes->name; modes++)
        if (lexeme_resembles(given, modes->name))
            return modes->value;
    PARSER_FAIL(parser, given.position, "this must be %s", choices);
}

static void parse_allocation(struct parser *parser, struct statement *statement, struct surface *surface)
{
    static const struct mode types[] = {{"ubyte", PIPE_FORMAT_RGBA8}, {"half", PIPE_FORMAT_RGBA16F}, {0}};
    struct scanner *scanner = &parser->scanner;
    statement->kind = STATEMENT_ALLOCATE;
    statement->image.surface = surface;
    scanner_expect(scanner, "=");
    scanner_expect(scanner, "allocsurf");
    scanner_expect(scanner, "(");
    add_value(parser, statement);
    scanner_expect(scanner, ",");
    add_value(parser, statement);
    statement->mode = lexeme_is(scanner->lexeme, ",")
                          ? parse_mode(parser, ",", types, "\"ubyte\" or \"half\"")
                          : PIPE_FORMAT_RGBA8;
    scanner_expect(scanner, ")");
}

struct surface *parser_add_surface(struct parser *parser, int position)
{
    struct script *script = parser->script;
    if (script->surface_count == SCRIPT_MAX_SURFACES)
        PARSER_FAIL(parser, position, "a script can have at most %d surfaces", SCRIPT_MAX_SURFACES);
    return &script->surfaces[script->surface_count++];
}

static void parse_surface(struct parser *parser, struct statement *statement)
{
    struct lexeme name = scanner_expect_kind(&parser->scanner, LEXEME_WORD, "a name for the surface");
    parse_allocation(parser, statement, parser_add_surface(parser, statement->position));
    parser_declare(parser, name, SYMBOL_SURFACE)->surface = statement->image.surface;
}

static void parse_free(struct parser *parser, struct statement *statement)
{
    scanner_expect(&parser->scanner, "(");
    statement->image.surface = parse_name(parser, SYMBOL_SURFACE)->surface;
    scanner_expect(&parser->scanner, ")");
}

static void parse_image(struct parser *parser, struct statement *statement)
{
    const struct symbol *symbol = parser_find(parser, parser->scanner.lexeme);
    if ((symbol && symbol->kind == SYMBOL_SURFACE) || !scanner_accept(&parser->scanner, "backbuffer"))
        statement->image.surface = parse_name(parser, SYMBOL_SURFACE)->surface;
}

static void parse_texture(struct parser *parser, struct statement *statement)
{
    static const struct mode filters[] = {
        {"linear", PIPE_FILTER_LINEAR}, {"nearest", PIPE_FILTER_NEAREST}, {0}};
    static const struct mode wraps[] = {
        {"clamp", PIPE_WRAP_EDGE}, {"repeat", PIPE_WRAP_REPEAT}, {"mirror", PIPE_WRAP_MIRROR}, {0}};
    struct scanner *scanner = &parser->scanner;
    statement->unit = parse_unit(parser);
    scanner_expect(scanner, ".");
    if (scanner_accept(scanner, "magfilter")) {
        statement->kind = STATEMENT_FILTER;
        statement->mode = parse_mode(parser, "=", filters, "\"linear\" or \"nearest\"");
    } else if (scanner_accept(scanner, "wrap")) {
        statement->kind = STATEMENT_WRAP;
        statement->mode = parse_mode(parser, "=", wraps, "\"clamp\", \"repeat\" or \"mirror\"");
    } else if (scanner_accept(scanner, "source")) {
        scanner_expect(scanner, "=");
        parse_image(parser, statement);
    } else {
        scanner_expected(scanner, "source, magfilter or wrap");
    }
}

static void parse_constant_vector(struct parser *parser, struct statement *statement)
{
    parse_values(parser, statement, "[", 1, "]");
    scanner_expect(&parser->scanner, "=");
    parse_values(parser, statement, "{", 4, "}");
}

static void parse_apply(struct parser *parser, struct statement *statement)
{
    statement->shader = parse_name(parser, SYMBOL_SHADER)->shader;
    parser_supply_uniforms(parser, statement);
}

static void parse_pen(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    scanner_expect(scanner, ".");
    bool color = scanner_accept(scanner, "color");
    if (!color && !scanner_accept(scanner, "size"))
        scanner_expected(scanner, "color or size");
    statement->kind = color ? STATEMENT_PEN_COLOR : STATEMENT_PEN_SIZE;
    scanner_expect(scanner, "=");
    if (color)
        parse_values(parser, statement, "{", 4, "}");
    else
        add_value(parser, statement);
}

static void parse_assignment(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    const struct symbol *symbol = parser_find(parser, scanner->lexeme);
    if (symbol && symbol->kind == SYMBOL_SHADER) {
        statement->kind = STATEMENT_CONSTANT;
        statement->shader = parse_name(parser, SYMBOL_SHADER)->shader;
        scanner_expect(scanner, ".");
        if (statement->shader->glsl)
            return parse_uniform(parser, statement);
        scanner_expect(scanner, "constant");
        parse_constant_vector(parser, statement);
    } else if (symbol && symbol->kind == SYMBOL_SURFACE) {
        parse_allocation(parser, statement, parse_name(parser, SYMBOL_SURFACE)->surface);
    } else {
        statement->kind = STATEMENT_ASSIGN;
        statement->variable = &parse_name(parser, SYMBOL_VARIABLE)->value;
        struct lexeme sign = scanner_take(scanner);
        add_value(parser, statement);
        if (--sign.length == 0)
            return;
        const struct expression *operands[] = {parser_variable(parser, statement->variable, sign.position),
                                               statement->values[0]};
        statement->values[0] = parser_call(parser, sign, 2, operands);
    }
}

static const struct keyword {
    const char *name;
    void (*parse)(struct parser *parser, struct statement *statement);
    enum statement_kind kind;
    int argument_count; /* if there is no function to parse it */
    bool declares, has_block;
} keywords[] = {
    {"description", parse_description, .declares = true},
    {"param", parse_parameter, .declares = true},
    {"shader", parse_shader, .declares = true},
    {"let", parse_variable, .kind = STATEMENT_ASSIGN},
    {"var", parse_variable, .kind = STATEMENT_INITIALIZE},
    {"if", parse_if, .kind = STATEMENT_IF, .has_block = true},
    {"for", parse_for, .kind = STATEMENT_FOR, .has_block = true},
    {"surface", parse_surface, .kind = STATEMENT_ALLOCATE},
    {"freesurf", parse_free, .kind = STATEMENT_FREE},
    {"load_texture", parse_load_texture, .kind = STATEMENT_SOURCE},
    {"load_lut", parse_load_lut, .kind = STATEMENT_SOURCE},
    {"load_noise", parse_load_noise, .kind = STATEMENT_SOURCE},
    {"load_average", parse_load_average, .kind = STATEMENT_AVERAGE},
    {"texture", parse_texture, .kind = STATEMENT_SOURCE},
    {"destination", parse_image, .kind = STATEMENT_DESTINATION},
    {"env", parse_constant_vector, .kind = STATEMENT_CONSTANT},
    {"apply", parse_apply, .kind = STATEMENT_APPLY},
    {"pen", parse_pen, .kind = STATEMENT_PEN_COLOR},
    {"clear", .kind = STATEMENT_CLEAR, .argument_count = 4},
    {"draw_point", .kind = STATEMENT_DRAW, .argument_count = 2},
    {"draw_line", .kind = STATEMENT_DRAW, .argument_count = 4},
    {"draw_triangle", .kind = STATEMENT_DRAW, .argument_count = 6},
};

static const struct keyword *parse_keyword(struct parser *parser)
{
    struct lexeme word = scanner_take(&parser->scanner);
    for (const struct keyword *keyword = keywords; keyword < keywords + ARRAY_COUNT(keywords); keyword++) {
        if (lexeme_is(word, keyword->name) && keyword->declares && parser->nesting)
            PARSER_FAIL(parser, word.position, "\"%s\" cannot be inside a block", keyword->name);
        if (lexeme_is(word, keyword->name))
            return keyword;
        if (lexeme_resembles(word, keyword->name))
            PARSER_FAIL(parser, word.position, "\"%s\" must be in lower case", keyword->name);
    }
    PARSER_FAIL(parser, word.position, "\"%.*s\" is neither a statement nor a declared shader",
                LEXEME_SPELLING(word));
}

/* Returns NULL if there is nothing to run. */
static struct statement *parse_statement(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    if (scanner_accept(scanner, ";"))
        return NULL;
    if (scanner->lexeme.kind != LEXEME_WORD)
        scanner_expected(scanner, "a statement");
    struct statement *statement = compilation_allocate(parser->compilation, 1, sizeof *statement);
    statement->position = scanner->lexeme.position;
    if (own_name_follows(parser)) {
        parse_assignment(parser, statement);
        scanner_expect(scanner, ";");
        return statement;
    }
    const struct keyword *keyword = parse_keyword(parser);
    statement->kind = keyword->kind;
    if (keyword->parse)
        keyword->parse(parser, statement);
    else
        parse_values(parser, statement, "(", keyword->argument_count, ")");
    if (!keyword->has_block)
        scanner_expect(scanner, ";");
    return keyword->declares ? NULL : statement;
}

void parse_script(struct parser *parser)
{
    scanner_init(&parser->scanner, parser->compilation, false);
    parser->script->statements = parse_statements(parser, false);
    parser_check_arguments(parser);
}
