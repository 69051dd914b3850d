#include "effects/scanner.h"

#include "util/ascii.h"
#include "util/fpu.h"
#include "util/macros.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";
static const char word_characters[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/* Not inlined, so that the caller's locals survive the jump. */
NEVER_INLINE bool attempt(struct assembly *assembly, void (*work)(struct assembly *, void *), void *data)
{
    if (setjmp(assembly->failure))
        return false;
    work(assembly, data);
    return true;
}

bool scanner_attempt(struct assembly *assembly, void (*work)(struct assembly *assembly, void *data),
                     void *data)
{
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    fpu_enter();
    *assembly->error = (struct program_error){0};
    bool done = attempt(assembly, work, data);
    fesetenv(&environment);
    return done;
}

double scan_number(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    *end = (char *)text;
    if (!plain)
        return NAN;
    double number = strtod_l(text, end, plain);
    freelocale(plain);
    return number;
}

static bool is_among(char c, const char *characters) { return c && strchr(characters, c); }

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
                assembly_fail(scanner->assembly, (int)(start - scanner->assembly->text),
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
    lexeme->number = scan_number(start, &end);
    end += *end == 'f' || *end == 'F';
    if (end == start || is_among(*end, word_characters) || *end == '.')
        assembly_fail(scanner->assembly, lexeme->position, "this is not a number");
    if (isinf(lexeme->number))
        assembly_fail(scanner->assembly, lexeme->position, "this number is too large");
    return end;
}

/* Returns the end of the lexeme. */
static const char *scan(struct scanner *scanner, const char *at)
{
    struct assembly *assembly = scanner->assembly;
    struct lexeme *lexeme = &scanner->lexeme;
    if (lexeme->position == assembly->length)
        return at;
    if (is_among(*at, digits) || (*at == '.' && is_among(at[1], digits)))
        return scan_literal(scanner, at);
    if (is_among(*at, word_characters)) {
        lexeme->kind = LEXEME_WORD;
        return at + strspn(at, word_characters);
    }
    if (*at == '"') {
        const char *end = memchr(at + 1, '"', assembly->length - lexeme->position - 1);
        if (!end)
            assembly_fail(assembly, lexeme->position, "this string never ends");
        lexeme->kind = LEXEME_STRING;
        return end + 1;
    }
    lexeme->kind = is_among(*at, "\r\n") ? LEXEME_NEWLINE : LEXEME_SYMBOL;
    if ((is_among(*at, "+-*/<>=!") && at[1] == '=') || (is_among(*at, "&|") && at[1] == *at))
        return at + 2;
    if (!strncmp(at, "\xe2\x80\x9c", 3) || !strncmp(at, "\xe2\x80\x9d", 3) || *at == '\'')
        assembly_fail(assembly, lexeme->position, "strings take plain double quotes");
    if (!is_among(*at, "\r\n+-*/%<>=!?:;,.()[]{}"))
        assembly_fail(assembly, lexeme->position, "this character has no meaning here");
    return at + 1;
}

struct lexeme scanner_take(struct scanner *scanner)
{
    struct lexeme taken = scanner->lexeme, *lexeme = &scanner->lexeme;
    const char *text = scanner->assembly->text, *start = skip_blanks(scanner, text + scanner->next);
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
    scanner->next += (int)strcspn(scanner->assembly->text + scanner->next, "\r\n");
    scanner_take(scanner);
}

void scanner_init(struct scanner *scanner, struct assembly *assembly, bool by_lines)
{
    const char *text = assembly->text;
    if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2) ||
        (assembly->length > 1 && !(text[0] && text[1])))
        assembly_fail(assembly, 0, "the file is in UTF-16, or is not text; save it as UTF-8");
    *scanner = (struct scanner){assembly, by_lines, byte_order_mark_size(text, assembly->length), {0}};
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
        assembly_fail(scanner->assembly, found.position, "expected %s, but found %s", what,
                      kinds[found.kind]);
    assembly_fail(scanner->assembly, found.position, "expected %s, but found \"%.*s\"", what,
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
