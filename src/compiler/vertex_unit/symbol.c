#include "compiler/vertex_unit/symbol.h"

#include "compiler/vertex_unit/unit.h"
#include "util/ascii.h"

/* A name may have dots and brackets. Lanes after its last dot only say which of them it uses. */
static struct token parse_name(struct lexer *lexer)
{
    struct token name = lexer_word(lexer, "a name");
    while (lexer->token.kind > TOKEN_NEWLINE && !token_is(lexer->token, ",") &&
           !token_is(lexer->token, ")")) {
        bool has_dot = lexer_accept(lexer, ".");
        struct token last = lexer_take(lexer);
        if (!has_dot || last.length > 4 || strspn(last.text, "xyzw") < (size_t)last.length)
            name.length = (int)(last.text + last.length - name.text);
    }
    return name;
}

void unit_parse_symbol(struct unit_parser *parser)
{
    static const char what[] = "a v, c, i or b register";
    struct lexer *lexer = &parser->lexer;
    struct token name = parse_name(lexer);
    lexer_expect(lexer, ",");
    struct asm_source first = unit_parse_register(parser, "vcib", what), last = first;
    int position = lexer->token.position;
    if (lexer_accept(lexer, ","))
        last = unit_parse_register(parser, "vcib", what);
    if (last.file != first.file || last.index < first.index ||
        (first.file == ASM_PARAMETER && last.index >= unit_end_of_file(first.index)))
        compilation_fail(parser->compilation, position,
                         "the last register must be of the same kind, and not before the first");

    struct unit_search *search = parser->search;
    if (!search || !ascii_spells(name.text, name.length, search->name))
        return;
    /* Letter case counts only between names that differ in nothing else. */
    if (search->location < 0 || !memcmp(parser->compilation->text + name.position, search->name, name.length))
        search->location = first.file == ASM_INPUT ? first.index : unit_environment_index(first.index);
}

static void search_text(struct compilation *compilation, void *search)
{
    unit_parse(compilation, &(struct listing){0}, search);
}

int unit_find_symbol(const char *text, size_t length, const char *name)
{
    struct text_error error;
    struct compilation compilation = {.text = text, .length = (int)length, .error = &error};
    struct unit_search search = {name, -1};
    compilation_attempt(&compilation, search_text, &search);
    compilation_finish(&compilation);
    return search.location;
}
