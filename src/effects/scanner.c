#include "effects/scanner.h"

#include "util/ascii.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char digits[] = "0123456789";
const char scanner_word_characters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static const char *skip_blanks(const struct scanner *scanner, const char *at)
{
    for (;;) {
        at += strspn(at, scanner->by_lines ? " \t\f" : " \t\f\r\n");
        if (*at == '#' || (at[0] == '/' && at[1] == '/')) {
            at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *start = at;
            for (at += 2; *at && (at[0] != '*' || at[1] != '/');)
                at++;
            if (!*at)
                compilation_fail(scanner->compilation, (int)(start - scanner->compilation->text),
                                 "this comment never ends");
            at += 2;
        } else if (!strncmp(at, "\xc2\xa0", 2)) { /* text from web pages has no-break spaces */
            at += 2;
        } else {
            return at;
        }
    }
}

static const char *scan_literal(struct scanner *scanner, const char *start)
{
    char *end;
    struct lexeme *lexeme = &scanner->lexeme;
    lexeme->kind = LEXEME_NUMBER;
    lexeme->number = ascii_to_double(start, &end);
    end += *end == 'f' || *end == 'F';
    if (end == start || ascii_is_one_of(*end, scanner_word_characters) || *end == '.')
        compilation_fail(scanner->compilation, lexeme->position, "this is not a number");
    if (isinf(lexeme->number))
        compilation_fail(scanner->compilation, lexeme->position, "this number is too large");
    return end;
}

/* Returns the end of the lexeme. */
static const char *scan(struct scanner *scanner, const char *at)
{
    struct compilation *compilation = scanner->compilation;
    struct lexeme *lexeme = &scanner->lexeme;
    if (lexeme->position == compilation->length)
        return at;
    if (ascii_is_one_of(*at, digits) || (*at == '.' && ascii_is_one_of(at[1], digits)))
        return scan_literal(scanner, at);
    if (ascii_is_one_of(*at, scanner_word_characters)) {
        lexeme->kind = LEXEME_WORD;
        return at + strspn(at, scanner_word_characters);
    }
    if (*at == '"') {
        const char *end = memchr(at + 1, '"', compilation->length - lexeme->position - 1);
        if (!end)
            compilation_fail(compilation, lexeme->position, "this string never ends");
        lexeme->kind = LEXEME_STRING;
        return end + 1;
    }
    lexeme->kind = ascii_is_one_of(*at, "\r\n") ? LEXEME_NEWLINE : LEXEME_SYMBOL;
    if ((ascii_is_one_of(*at, "+-*/<>=!") && at[1] == '=') || (ascii_is_one_of(*at, "&|") && at[1] == *at))
        return at + 2;
    if (!strncmp(at, "\xe2\x80\x9c", 3) || !strncmp(at, "\xe2\x80\x9d", 3) || *at == '\'')
        compilation_fail(compilation, lexeme->position, "strings take plain double quotes");
    if (!ascii_is_one_of(*at, "\r\n+-*/%<>=!?:;,.()[]{}"))
        compilation_fail(compilation, lexeme->position, "this character has no meaning here");
    return at + 1;
}

struct lexeme scanner_take(struct scanner *scanner)
{
    struct lexeme taken = scanner->lexeme, *lexeme = &scanner->lexeme;
    const char *text = scanner->compilation->text, *start = skip_blanks(scanner, text + scanner->next);
    *lexeme = (struct lexeme){.kind = LEXEME_END, .text = start, .position = (int)(start - text)};
    lexeme->length = (int)(scan(scanner, start) - start);
    scanner->next = lexeme->position + lexeme->length;
    if (lexeme->kind == LEXEME_STRING) {
        lexeme->text++;
        lexeme->length -= 2;
    }
    return taken;
}

void scanner_skip_line(struct scanner *scanner)
{
    scanner->next += (int)strcspn(scanner->compilation->text + scanner->next, "\r\n");
    scanner_take(scanner);
}

bool scanner_extend_shader(struct scanner *scanner)
{
    struct lexeme *lexeme = &scanner->lexeme;
    const char *text = scanner->compilation->text, *at = lexeme->text;
    enum { CODE, LINE_COMMENT, BLOCK_COMMENT } state = CODE;
    for (; at < text + scanner->compilation->length; at++) {
        if (*at == '"') {
            lexeme->length = (int)(at - lexeme->text);
            scanner->next = (int)(at + 1 - text);
            /* A comment may run up to the quotation mark that ends the statement. */
            const char *after = at + 1 + strspn(at + 1, " \t\f\r\n");
            if (state == CODE || *after == ';')
                return state != CODE;
        } else if (state == CODE && (*at == '#' || (at[0] == '/' && ascii_is_one_of(at[1], "/*")))) {
            state = *at == '/' && *++at == '*' ? BLOCK_COMMENT : LINE_COMMENT;
        } else if (state == LINE_COMMENT ? ascii_is_one_of(*at, "\r\n")
                                         : state == BLOCK_COMMENT && at[0] == '*' && at[1] == '/' && *++at) {
            state = CODE;
        }
    }
    return true;
}

void scanner_init(struct scanner *scanner, struct compilation *compilation, bool by_lines)
{
    *scanner = (struct scanner){compilation, by_lines, compilation_text_start(compilation), {0}};
    scanner_take(scanner);
}

bool lexeme_is(struct lexeme lexeme, const char *text)
{
    return lexeme.kind != LEXEME_STRING && strlen(text) == (size_t)lexeme.length &&
           !memcmp(lexeme.text, text, lexeme.length);
}

bool lexeme_resembles(struct lexeme lexeme, const char *text)
{
    return ascii_spells(lexeme.text, lexeme.length, text);
}

bool scanner_accept(struct scanner *scanner, const char *text)
{
    if (!lexeme_is(scanner->lexeme, text))
        return false;
    scanner_take(scanner);
    return true;
}

void scanner_expected(struct scanner *scanner, const char *what)
{
    static const char *const kinds[LEXEME_SYMBOL + 1] = {[LEXEME_END] = "the end of the file",
                                                         [LEXEME_NEWLINE] = "the end of the line",
                                                         [LEXEME_STRING] = "a string"};
    struct lexeme found = scanner->lexeme;
    if (kinds[found.kind])
        compilation_fail(scanner->compilation, found.position, "expected %s, but found %s", what,
                         kinds[found.kind]);
    compilation_fail(scanner->compilation, found.position, "expected %s, but found \"%.*s\"", what,
                     LEXEME_SPELLING(found));
}

void scanner_expect(struct scanner *scanner, const char *text)
{
    if (scanner_accept(scanner, text))
        return;
    char quoted[32];
    snprintf(quoted, sizeof quoted, "\"%s\"", text);
    scanner_expected(scanner, quoted);
}

struct lexeme scanner_expect_kind(struct scanner *scanner, enum lexeme_kind kind, const char *what)
{
    if (scanner->lexeme.kind != kind)
        scanner_expected(scanner, what);
    return scanner_take(scanner);
}
