#include "compiler/asm/lexer.h"

#include "util/ascii.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* <ctype.h> would follow the program's locale. */
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return ascii_lower(c) != ascii_upper(c) || c == '_' || c == '$'; }

static const char *skip_digits(const char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static const char *skip_word(const char *at)
{
    while (is_letter(*at) || is_digit(*at))
        at++;
    return at;
}

static const char *skip_number(const char *at)
{
    at = skip_digits(at);
    /* The dot in "0..3" or "2.x" is not a decimal point. */
    if (*at == '.' && !ascii_is_one_of(at[1], ".xyzwrgba"))
        at = skip_digits(at + 1);
    if (ascii_is_one_of(*at, "eE")) {
        const char *exponent = at + 1 + ascii_is_one_of(at[1], "+-");
        if (is_digit(*exponent))
            at = skip_digits(exponent);
    }
    return at;
}

static const char *skip_blanks(struct lexer *lexer)
{
    const char *at = lexer->text + lexer->next, *end = lexer->text + lexer->compilation->length;
    for (;;) {
        if (ascii_is_one_of(*at, lexer->vertex_unit ? " \t\f\v" : " \t\f\v\r\n")) {
            at++;
        } else if (lexer->vertex_unit ? at[0] == '/' && at[1] == '/' : at[0] == '#') {
            while (at < end && !ascii_is_one_of(*at, "\r\n"))
                at++;
        } else if (lexer->vertex_unit && at[0] == '/' && at[1] == '*') {
            const char *close = at + 2;
            while (close < end && (close[0] != '*' || close[1] != '/'))
                close++;
            if (close == end)
                compilation_fail(lexer->compilation, (int)(at - lexer->text), "this comment never ends");
            at = close + 2;
        } else if (lexer->expansions && (at == end || ascii_is_one_of(*at, "\r\n"))) {
            at = lexer->text + lexer->resume[--lexer->expansions];
        } else {
            return at;
        }
    }
}

static void scan(struct lexer *lexer)
{
    const char *start = skip_blanks(lexer), *end = start + 1;
    enum token_kind kind = TOKEN_SYMBOL;
    if (!lexer->expansions)
        lexer->token.position = start - lexer->text;

    if (start == lexer->text + lexer->compilation->length) {
        kind = TOKEN_END;
        end = start;
    } else if (ascii_is_one_of(*start, "\r\n")) {
        kind = TOKEN_NEWLINE;
    } else if (is_letter(*start) || (is_digit(*start) && start[1] == 'D')) {
        kind = TOKEN_WORD;
        end = skip_word(start);
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        kind = TOKEN_NUMBER;
        end = skip_number(start);
    } else if (start[0] == '.' && start[1] == '.') {
        end++;
    } else if (start[0] == '!' && start[1] == '!') {
        /* The header needs no space after it. A wrong one is taken whole, to show in the message. */
        end = start + strnlen(start, strlen("!!ARBvp1.0"));
        for (const char *at = end; at > start; at--)
            if (at[-1] <= ' ' || at[-1] > '~')
                end = at - 1;
    }
    lexer->token = (struct token){kind, start, end - start, lexer->token.position};
    lexer->next = end - lexer->text;
}

void lexer_init(struct lexer *lexer, struct compilation *compilation, bool vertex_unit)
{
    /* The copy ends in a null byte, so looking ahead is safe. */
    char *text = compilation_allocate(compilation, compilation->length + 1, 1);
    for (int i = 0; i < compilation->length; i++) {
        char c = compilation->text[i];
        text[i] = vertex_unit ? ascii_lower(c) : c;
    }
    *lexer = (struct lexer){.compilation = compilation, .vertex_unit = vertex_unit, .text = text};
    lexer->next = compilation_text_start(compilation);
    scan(lexer);
}

struct token lexer_take(struct lexer *lexer)
{
    struct token token = lexer->token;
    scan(lexer);
    return token;
}

void lexer_expand(struct lexer *lexer, int start)
{
    if (lexer->expansions == LEXER_MAX_EXPANSIONS)
        LEXER_FAIL(lexer, "definitions nest more than %d deep, or '%.*s' is defined as itself",
                   LEXER_MAX_EXPANSIONS, TOKEN_SPELLING(lexer, lexer->token));
    lexer->resume[lexer->expansions++] = lexer->next;
    lexer->next = start;
    scan(lexer);
}

bool token_is(struct token token, const char *text)
{
    return strlen(text) == (size_t)token.length && memcmp(token.text, text, token.length) == 0;
}

bool lexer_accept(struct lexer *lexer, const char *text)
{
    bool found = token_is(lexer->token, text);
    if (found)
        scan(lexer);
    return found;
}

void lexer_expected(struct lexer *lexer, const char *what)
{
    struct token token = lexer->token;
    unsigned char first = *token.text;
    if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE)
        LEXER_FAIL(lexer, "expected %s, but the %s ends", what, token.kind == TOKEN_END ? "text" : "line");
    if (first < ' ' || first > '~')
        LEXER_FAIL(lexer, "expected %s, but found byte 0x%02X; outside comments, use plain ASCII", what,
                   first);
    LEXER_FAIL(lexer, "expected %s, but found '%.*s'", what, TOKEN_SPELLING(lexer, token));
}

void lexer_expect(struct lexer *lexer, const char *text)
{
    if (lexer_accept(lexer, text))
        return;
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    lexer_expected(lexer, quoted);
}

bool lexer_accept_member(struct lexer *lexer, const char *word)
{
    struct lexer ahead = *lexer;
    bool found = lexer_accept(&ahead, ".") && lexer_accept(&ahead, word);
    if (found)
        *lexer = ahead;
    return found;
}

int lexer_choose(struct lexer *lexer, const char *words)
{
    int place = 0;
    for (const char *word = words; *word; place++) {
        size_t length = strcspn(word, ",");
        if (length == (size_t)lexer->token.length && memcmp(word, lexer->token.text, length) == 0) {
            scan(lexer);
            return place;
        }
        word += length + strspn(word + length, ", ");
    }
    char choices[192];
    snprintf(choices, sizeof choices, "%s%s", place > 1 ? "one of " : "", words);
    lexer_expected(lexer, choices);
}

struct token lexer_word(struct lexer *lexer, const char *what)
{
    if (lexer->token.kind != TOKEN_WORD || is_digit(*lexer->token.text))
        lexer_expected(lexer, what);
    return lexer_take(lexer);
}

long lexer_digits(struct lexer *lexer, const char *what)
{
    struct token token = lexer->token;
    if (token.kind != TOKEN_NUMBER || skip_digits(token.text) != token.text + token.length)
        lexer_expected(lexer, what);
    return strtol(lexer_take(lexer).text, NULL, 10);
}

int lexer_integer(struct lexer *lexer, int low, int high, const char *what)
{
    int position = lexer->token.position;
    return lexer_check_range(lexer, position, lexer_digits(lexer, what), low, high, what);
}

int lexer_check_range(struct lexer *lexer, int position, long value, int low, int high, const char *what)
{
    if (value < low || value > high)
        compilation_fail(lexer->compilation, position, "%s must be from %d to %d", what, low, high);
    return value;
}

bool lexer_sign(struct lexer *lexer) { return !lexer_accept(lexer, "+") && lexer_accept(lexer, "-"); }

float lexer_float(struct lexer *lexer)
{
    if (lexer->token.kind != TOKEN_NUMBER)
        lexer_expected(lexer, "a number");
    float value = ascii_to_float(lexer->token.text);
    scan(lexer);
    return value;
}

int lexer_components(struct lexer *lexer, bool colors, uint8_t components[4])
{
    struct token token = lexer->token;
    const char *letters = colors && ascii_is_one_of(*token.text, "rgba") ? "rgba" : "xyzw";
    if (token.kind != TOKEN_WORD || token.length > 4 || strspn(token.text, letters) != (size_t)token.length)
        lexer_expected(lexer, colors ? "components, all from xyzw or all from rgba" : "components from xyzw");
    for (int i = 0; i < token.length; i++)
        components[i] = strchr(letters, token.text[i]) - letters;
    scan(lexer);
    return token.length;
}

unsigned lexer_write_mask(struct lexer *lexer, bool colors)
{
    if (!lexer_accept(lexer, "."))
        return 15;
    int position = lexer->token.position;
    uint8_t components[4];
    unsigned mask = 0;
    for (int i = 0, count = lexer_components(lexer, colors, components); i < count; i++) {
        if (mask >> components[i])
            compilation_fail(lexer->compilation, position,
                             "a write mask names its components once each, in order");
        mask |= 1U << components[i];
    }
    return mask;
}
