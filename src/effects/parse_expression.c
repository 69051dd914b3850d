/* Expressions, which are folded as they are made. */
#include "effects/parser.h"

#include <math.h>

static void check_depth(struct parser *parser, int depth)
{
    if (depth > SCRIPT_MAX_NESTING)
        PARSER_FAIL(parser, parser->scanner.lexeme.position, "this is nested more than %d deep",
                    SCRIPT_MAX_NESTING);
}

void parser_enter(struct parser *parser) { check_depth(parser, ++parser->nesting); }

const char *parser_copy(struct parser *parser, const char *text, size_t length)
{
    return memcpy(compilation_allocate(parser->compilation, length + 1, 1), text, length);
}

const struct expression *parser_make(struct parser *parser, struct expression expression)
{
    return memcpy(compilation_allocate(parser->compilation, 1, sizeof expression), &expression,
                  sizeof expression);
}

const struct expression *parser_number(struct parser *parser, double number, int position)
{
    return parser_make(parser, (struct expression){EXPRESSION_NUMBER, position, .number = number});
}

const struct expression *parser_variable(struct parser *parser, const double *variable, int position)
{
    return parser_make(parser, (struct expression){EXPRESSION_VARIABLE, position, .variable = variable});
}

static const struct function *find_function(struct parser *parser, struct lexeme name, int count)
{
    const struct function *namesake = NULL;
    for (const struct function *function = script_functions; function->name; function++) {
        if (!lexeme_is(name, function->name))
            continue;
        if (function->operand_count == count)
            return function;
        namesake = function;
    }
    if (!namesake)
        PARSER_FAIL(parser, name.position, "there is no function \"%.*s\"", LEXEME_SPELLING(name));
    PARSER_FAIL(parser, name.position, "%s takes %d %s", namesake->name, namesake->operand_count,
                namesake->operand_count == 1 ? "argument" : "arguments");
}

const struct expression *parser_call(struct parser *parser, struct lexeme name, int count,
                                     const struct expression *const *operands)
{
    struct expression call = {EXPRESSION_CALL, name.position, .function = find_function(parser, name, count)};
    double numbers[MAX_OPERANDS];
    bool constant = true;
    for (int i = 0; i < count; i++) {
        call.operands[i] = operands[i];
        call.position = MIN(call.position, operands[i]->position);
        call.depth = MAX(call.depth, operands[i]->depth + 1);
        numbers[i] = operands[i]->number;
        constant &= operands[i]->kind == EXPRESSION_NUMBER;
    }
    check_depth(parser, call.depth);
    return constant ? parser_number(parser, call.function->apply(numbers), call.position)
                    : parser_make(parser, call);
}

static const struct expression *parse_call(struct parser *parser, struct lexeme name)
{
    struct scanner *scanner = &parser->scanner;
    if (lexeme_is(name, "random")) {
        scanner_expect(scanner, ")");
        return parser_make(parser, (struct expression){.kind = EXPRESSION_RANDOM, .position = name.position});
    }
    const struct expression *operands[MAX_OPERANDS + 1];
    int count = 0;
    for (bool more = !lexeme_is(scanner->lexeme, ")"); more && count <= MAX_OPERANDS;
         more = scanner_accept(scanner, ","))
        operands[count++] = parse_expression(parser);
    const struct expression *call = parser_call(parser, name, count, operands);
    scanner_expect(scanner, ")");
    return call;
}

static int parse_axis(struct scanner *scanner)
{
    static const char *const axes[] = {"width", "height", "depth"};
    scanner_expect(scanner, ".");
    for (int axis = 0; axis < 3; axis++)
        if (scanner_accept(scanner, axes[axis]))
            return axis;
    scanner_expected(scanner, "width, height or depth");
}

const char *const built_in_names[BUILT_IN_COUNT] = {
    [BUILT_IN_WIDTH] = "width",   [BUILT_IN_HEIGHT] = "height", [BUILT_IN_TIME] = "time",
    [BUILT_IN_DELTA] = "delta",   [BUILT_IN_FRAME] = "frame",   [BUILT_IN_HOUR] = "hour",
    [BUILT_IN_MINUTE] = "minute", [BUILT_IN_SECOND] = "second"};

static const struct expression *parse_word(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct lexeme name = scanner_take(scanner);
    if (scanner_accept(scanner, "("))
        return parse_call(parser, name);
    if (lexeme_is(name, "texture") && lexeme_is(scanner->lexeme, "[")) {
        int unit = parse_unit(parser);
        return parser_make(parser, (struct expression){EXPRESSION_UNIT_SIZE, name.position, .unit = unit,
                                                       .axis = parse_axis(scanner)});
    }

    struct symbol *symbol = parser_find(parser, name);
    if (symbol && symbol->kind == SYMBOL_CONSTANT)
        return parser_number(parser, symbol->value, name.position);
    if (symbol && symbol->kind == SYMBOL_VARIABLE)
        return parser_variable(parser, &symbol->value, name.position);
    if (symbol && symbol->kind == SYMBOL_SURFACE && lexeme_is(scanner->lexeme, "."))
        return parser_make(parser,
                           (struct expression){EXPRESSION_SURFACE_SIZE, name.position,
                                               .surface = symbol->surface, .axis = parse_axis(scanner)});
    for (int i = 0; i < BUILT_IN_COUNT; i++)
        if (lexeme_is(name, built_in_names[i]))
            return parser_variable(parser, &parser->script->built_ins[i], name.position);
    if (lexeme_is(name, "pi"))
        return parser_number(parser, M_PI, name.position);
    if (symbol)
        PARSER_FAIL(parser, name.position, "\"%.*s\" is %s, not a number", LEXEME_SPELLING(name),
                    symbol_kind_name(symbol->kind));
    PARSER_FAIL(parser, name.position, "\"%.*s\" has not been declared", LEXEME_SPELLING(name));
}

static const struct expression *parse_operand(struct parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    struct lexeme first = scanner->lexeme;
    const struct expression *result;
    if (first.kind == LEXEME_WORD)
        return parse_word(parser);
    if (first.kind == LEXEME_NUMBER)
        return parser_number(parser, scanner_take(scanner).number, first.position);
    if (scanner_accept(scanner, "(")) {
        result = parse_expression(parser);
        scanner_expect(scanner, ")");
        return result;
    }
    if (!scanner_accept(scanner, "-") && !scanner_accept(scanner, "!") && !scanner_accept(scanner, "+"))
        scanner_expected(scanner, "a number");
    parser_enter(parser);
    result = parse_operand(parser);
    parser->nesting--;
    return lexeme_is(first, "+") ? result : parser_call(parser, first, 1, &result);
}

/* As in C. 0 for what is not a binary operator. */
static int precedence(struct lexeme lexeme)
{
    static const char *const levels[][5] = {{"||"},     {"&&"},         {"==", "!="}, {"<", "<=", ">", ">="},
                                            {"+", "-"}, {"*", "/", "%"}};
    for (int level = 0; level < (int)ARRAY_COUNT(levels); level++)
        for (const char *const *symbol = levels[level]; *symbol; symbol++)
            if (lexeme_is(lexeme, *symbol))
                return level + 1;
    return 0;
}

static const struct expression *parse_binary(struct parser *parser, int above)
{
    const struct expression *operands[2] = {parse_operand(parser)};
    while (precedence(parser->scanner.lexeme) > above) {
        struct lexeme symbol = scanner_take(&parser->scanner);
        operands[1] = parse_binary(parser, precedence(symbol));
        operands[0] = parser_call(parser, symbol, 2, operands);
    }
    return operands[0];
}

const struct expression *parse_expression(struct parser *parser)
{
    parser_enter(parser);
    const struct expression *operands[3] = {parse_binary(parser, 0)};
    struct lexeme symbol = parser->scanner.lexeme;
    if (scanner_accept(&parser->scanner, "?")) {
        operands[1] = parse_expression(parser);
        scanner_expect(&parser->scanner, ":");
        operands[2] = parse_expression(parser);
        operands[0] = parser_call(parser, symbol, 3, operands);
    }
    parser->nesting--;
    return operands[0];
}

double parse_constant(struct parser *parser, const char *what)
{
    const struct expression *expression = parse_expression(parser);
    if (expression->kind != EXPRESSION_NUMBER)
        PARSER_FAIL(parser, expression->position, "%s can depend only on numbers and parameters", what);
    return expression->number;
}

int parse_integer(struct parser *parser, int low, int high, const char *what)
{
    int position = parser->scanner.lexeme.position;
    double number = trunc(parse_constant(parser, what));
    if (!(number >= low && number <= high))
        PARSER_FAIL(parser, position, "%s must be from %d to %d", what, low, high);
    return (int)number;
}

int parse_unit(struct parser *parser)
{
    scanner_expect(&parser->scanner, "[");
    int unit = parse_integer(parser, 0, PROGRAM_MAX_TEXTURES - 1, "a texture unit");
    scanner_expect(&parser->scanner, "]");
    return unit;
}
