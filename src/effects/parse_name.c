/* The names that a script declares. */
#include "effects/parser.h"

struct symbol *parser_find(const struct parser *parser, struct lexeme name)
{
    int index = name.kind == LEXEME_WORD ? table_find(&parser->names, name.text, name.length) : -1;
    return index >= 0 && parser->symbols.items[index]->visible ? parser->symbols.items[index] : NULL;
}

struct symbol *parser_declare(struct parser *parser, struct lexeme name, enum symbol_kind kind)
{
    if (parser_find(parser, name))
        PARSER_FAIL(parser, name.position, "\"%.*s\" is already declared", LEXEME_SPELLING(name));
    struct symbol *symbol = compilation_allocate(parser->compilation, 1, sizeof *symbol);
    *symbol = (struct symbol){.kind = kind, .visible = true, .earlier = parser->newest};
    int index = table_find(&parser->names, name.text, name.length);
    if (index >= 0)
        parser->symbols.items[index] = symbol;
    else
        table_add(parser->compilation, &parser->names, name.text, name.length,
                  LIST_APPEND(parser->compilation, parser->symbols, symbol));
    return parser->newest = symbol;
}

const char *symbol_kind_name(enum symbol_kind kind)
{
    static const char *const kinds[] = {[SYMBOL_CONSTANT] = "a constant",
                                        [SYMBOL_VARIABLE] = "a variable",
                                        [SYMBOL_FILE] = "a file",
                                        [SYMBOL_SHADER] = "a shader",
                                        [SYMBOL_SURFACE] = "a surface"};
    return kinds[kind];
}

struct symbol *parse_name(struct parser *parser, enum symbol_kind kind)
{
    struct lexeme name = scanner_expect_kind(&parser->scanner, LEXEME_WORD, symbol_kind_name(kind));
    struct symbol *symbol = parser_find(parser, name);
    if (!symbol)
        PARSER_FAIL(parser, name.position, "\"%.*s\" has not been declared as %s", LEXEME_SPELLING(name),
                    symbol_kind_name(kind));
    if (symbol->kind != kind)
        PARSER_FAIL(parser, name.position, "\"%.*s\" is %s, not %s", LEXEME_SPELLING(name),
                    symbol_kind_name(symbol->kind), symbol_kind_name(kind));
    return symbol;
}
