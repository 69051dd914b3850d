/* What a script declares once: its description, its parameters and its shaders. */
#include "effects/parser.h"
#include "util/ascii.h"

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
    if (!given)
        return value;
    char *end;
    value = ascii_to_double(given, &end);
    if (end == given || *end || !(value >= low && value <= high))
        refuse_argument(parser, parameter, given, "a number ");
    return value;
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

void parse_parameter(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    struct script_summary *summary = &parser->script->summary;
    if (summary->parameter_count == MAX_PARAMETERS)
        PARSER_FAIL(parser, statement->position, "a script can have at most %d parameters", MAX_PARAMETERS);
    struct lexeme name = scanner_expect_kind(scanner, LEXEME_WORD, "a name for the parameter");
    struct script_parameter *parameter = &summary->parameters[summary->parameter_count++];
    *parameter = (struct script_parameter){parser_copy(parser, name.text, name.length), "", "", ""};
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

static const char *find_unsupported_feature(const struct program *program)
{
    for (int i = 0; i < program->constant_count; i++)
        if (program->bindings[i].kind > BINDING_LOCAL)
            return "OpenGL's state; pass what it needs in program.local";
    FOR_EACH_BIT (unit, program->textures)
        if (program->texture_targets[unit] == PROGRAM_TARGET_CUBE || program->shadow_textures >> unit & 1)
            return "a cube map or a shadow texture";
    return program->fog ? "fog" : NULL;
}

void parse_shader(struct parser *parser, struct statement *statement)
{
    struct scanner *scanner = &parser->scanner;
    struct script *script = parser->script;
    if (script->summary.shader_count == SCRIPT_MAX_SHADERS)
        PARSER_FAIL(parser, statement->position, "a script can have at most %d shaders", SCRIPT_MAX_SHADERS);
    struct symbol *symbol = parser_declare(
        parser, scanner_expect_kind(scanner, LEXEME_WORD, "a name for the shader"), SYMBOL_SHADER);
    struct shader *shader = symbol->shader = compilation_allocate(parser->compilation, 1, sizeof *shader);
    script->shaders[script->summary.shader_count++] = shader;
    scanner_expect(scanner, "=");

    /* The string is assembled before the next lexeme is scanned: a quote in a comment ends it early, and what
     * follows is then nonsense. */
    struct lexeme text = scanner->lexeme;
    if (text.kind != LEXEME_STRING)
        scanner_expected(scanner, "a fragment program in quotes");
    int blanks = (int)strspn(text.text, " \t\r\n"), start = text.position + 1 + blanks;
    struct text_error error;
    shader->text = parser_copy(parser, text.text + blanks, text.length - blanks);
    shader->program = program_assemble_split(shader->text, text.length - blanks, &error);
    if (!shader->program)
        PARSER_FAIL(parser, start + error.position, "%s", error.message);
    const char *feature = find_unsupported_feature(shader->program->whole);
    if (feature)
        PARSER_FAIL(parser, start, "an effect's shader cannot use %s", feature);
    scanner_take(scanner);
}
