/* What a script declares once: its description and its parameters. */
#include "effects/parser.h"
#include "util/ascii.h"

#include <float.h>
#include <stdio.h>

static const char *parse_text(struct parser *parser, const char *what)
{
    struct lexeme text = scanner_expect_kind(&parser->scanner, LEXEME_STRING, what);
    return parser_copy(parser, text.text, text.length);
}

void parse_description(struct parser *parser, UNUSED struct statement *statement)
{
    parser->script->summary.description = parse_text(parser, "a description in quotes");
}

/* The text from `start` up to the current lexeme. */
static const char *spelling_since(struct parser *parser, int start)
{
    const char *text = parser->compilation->text;
    int end = parser->scanner.lexeme.position;
    while (end > start && strchr(" \t\r\n", text[end - 1]))
        end--;
    return parser_copy(parser, text + start, end - start);
}

/* The user's value, or NULL. The last one counts. */
static const char *find_argument(const struct parser *parser, const char *name)
{
    for (int i = parser->choice->argument_count - 1; i >= 0; i--)
        if (ascii_same(parser->choice->arguments[i].name, name))
            return parser->choice->arguments[i].value;
    return NULL;
}

static _Noreturn void refuse_argument(struct parser *parser, const struct script_parameter *parameter,
                                      const char *given, const char *kind)
{
    effect_fail(parser->error, "%s: %s is \"%s\", but must be %s%s", parser->choice->name, parameter->name,
                given, kind, parameter->range);
    PARSER_FAIL(parser, 0, "a parameter is wrong");
}

static double read_argument(struct parser *parser, const struct script_parameter *parameter,
                            const char *given, double low, double high, const char *kind)
{
    char *end;
    double value = ascii_to_double(given, &end);
    if (end == given || *end || !(value >= low && value <= high))
        refuse_argument(parser, parameter, given, kind);
    return value;
}

static double parse_number_parameter(struct parser *parser, struct script_parameter *parameter,
                                     const char *given)
{
    struct scanner *scanner = &parser->scanner;
    int start = scanner->lexeme.position;
    double value = parse_constant(parser, "a default");
    parameter->fallback = spelling_since(parser, start);
    int range_start = scanner->lexeme.position;
    scanner_expect(scanner, "from");
    double low = parse_constant(parser, "a range");
    scanner_expect(scanner, "to");
    double high = parse_constant(parser, "a range");
    parameter->range = spelling_since(parser, range_start);
    if (!(value >= low && value <= high))
        PARSER_FAIL(parser, start, "the default is outside the range");
    return given ? read_argument(parser, parameter, given, low, high, "a number ") : value;
}

static double parse_word_parameter(struct parser *parser, struct script_parameter *parameter,
                                   const char *given)
{
    struct scanner *scanner = &parser->scanner;
    struct lexeme fallback = scanner_take(scanner);
    parameter->fallback = parser_copy(parser, fallback.text, fallback.length);
    scanner_expect(scanner, "of");
    int start = scanner->lexeme.position, count = 0, chosen = -1;
    bool has_fallback = false;
    do {
        struct lexeme word = scanner_expect_kind(scanner, LEXEME_WORD, "a name for a choice");
        has_fallback |= lexeme_is(word, parameter->fallback);
        const char *wanted = given ?: parameter->fallback;
        if (lexeme_is(word, wanted) || (chosen < 0 && lexeme_resembles(word, wanted)))
            chosen = count;
        /* Parameters can share a list, such as off and on. */
        const struct symbol *known = parser_find(parser, word);
        if (!known || known->kind != SYMBOL_CONSTANT || known->value != count)
            parser_declare(parser, word, SYMBOL_CONSTANT)->value = count;
        count++;
    } while (scanner_accept(scanner, ","));
    parameter->range = spelling_since(parser, start);
    if (!has_fallback)
        PARSER_FAIL(parser, fallback.position, "the default is not among the choices");
    if (chosen < 0)
        refuse_argument(parser, parameter, given, "one of ");
    return chosen;
}

static struct script_parameter *add_parameter(struct parser *parser, const char *name, int position)
{
    struct script_summary *summary = &parser->script->summary;
    if (summary->parameter_count == MAX_PARAMETERS)
        PARSER_FAIL(parser, position, "an effect can have at most %d parameters", MAX_PARAMETERS);
    summary->parameters[summary->parameter_count] = (struct script_parameter){name, "", "", ""};
    return &summary->parameters[summary->parameter_count++];
}

double parser_add_free_parameter(struct parser *parser, const char *name, double fallback)
{
    struct script_parameter *parameter = add_parameter(parser, name, 0);
    char spelling[32];
    parameter->fallback = parser_copy(parser, spelling, snprintf(spelling, sizeof spelling, "%g", fallback));
    parameter->range = "a number";
    const char *given = find_argument(parser, name);
    return given ? read_argument(parser, parameter, given, -DBL_MAX, DBL_MAX, "") : fallback;
}

void parse_parameter(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    struct lexeme name = scanner_expect_kind(scanner, LEXEME_WORD, "a name for the parameter");
    struct script_parameter *parameter =
        add_parameter(parser, parser_copy(parser, name.text, name.length), statement->position);
    const char *given = find_argument(parser, parameter->name);
    scanner_expect(scanner, "=");

    struct scanner ahead = *scanner;
    struct lexeme first = scanner_take(&ahead);
    if (lexeme_is(first, "file") && ahead.lexeme.kind == LEXEME_STRING) {
        *scanner = ahead;
        struct symbol *symbol = parser_declare(parser, name, SYMBOL_FILE);
        parameter->fallback = parse_text(parser, "a file's name");
        parameter->range = "a file";
        symbol->file = given ?: parameter->fallback;
        symbol->from_user = given;
    } else {
        double value = first.kind == LEXEME_WORD && lexeme_is(ahead.lexeme, "of")
                           ? parse_word_parameter(parser, parameter, given)
                           : parse_number_parameter(parser, parameter, given);
        parser_declare(parser, name, SYMBOL_CONSTANT)->value = value;
    }
    if (scanner->lexeme.kind == LEXEME_STRING)
        parameter->description = parse_text(parser, "a description");
}

void parser_check_arguments(struct parser *parser)
{
    const struct script_summary *summary = &parser->script->summary;
    for (int i = 0; i < parser->choice->argument_count; i++) {
        const char *given = parser->choice->arguments[i].name;
        char known[512] = "none";
        bool found = false;
        for (int k = 0, used = 0; k < summary->parameter_count; k++) {
            const char *name = summary->parameters[k].name;
            found |= ascii_same(given, name);
            if (used < (int)sizeof known)
                used += snprintf(known + used, sizeof known - used, "%s%s", k ? ", " : "", name);
        }
        if (found)
            continue;
        effect_fail(parser->error, "%s has no parameter \"%s\"; it has: %s", parser->choice->name, given,
                    known);
        PARSER_FAIL(parser, 0, "a parameter is unknown");
    }
}
