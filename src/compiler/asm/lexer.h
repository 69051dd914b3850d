/* The tokens of all three languages, and the small phrases that they share. */
#pragma once

#include "compiler/assemble.h"
#include "util/compilation.h"

enum token_kind { TOKEN_END, TOKEN_NEWLINE, TOKEN_WORD, TOKEN_NUMBER, TOKEN_SYMBOL };

struct token {
    enum token_kind kind;
    const char *text;
    int length;
    int position; /* for errors: inside a definition, the place of its use */
};

enum { LEXER_MAX_EXPANSIONS = 16 };

struct lexer {
    struct compilation *compilation;
    bool vertex_unit; /* lines matter, comments start with //, and tokens are in lower case */
    const char *text;
    int next;
    struct token token; /* the first that has not been consumed */
    int resume[LEXER_MAX_EXPANSIONS], expansions;
};

/* For "%.*s": the token as it was written, cut to a length that suits a message. */
#define TOKEN_SPELLING(lexer, token)                                                                         \
    ((token).length < 40 ? (token).length : 40), (lexer)->compilation->text + ((token).text - (lexer)->text)
#define LEXER_FAIL(lexer, ...) compilation_fail((lexer)->compilation, (lexer)->token.position, __VA_ARGS__)

void lexer_init(struct lexer *lexer, struct compilation *compilation, bool vertex_unit);
/* Consumes a token and returns it. */
struct token lexer_take(struct lexer *lexer);
/* Replaces the current token with the text from `start` to the end of that line. */
void lexer_expand(struct lexer *lexer, int start);

bool token_is(struct token token, const char *text);
bool lexer_accept(struct lexer *lexer, const char *text);
void lexer_expect(struct lexer *lexer, const char *text);
/* Fails with "expected `what`, but found ...". */
_Noreturn void lexer_expected(struct lexer *lexer, const char *what);

/* Consumes a dot and the word, only if both are there. */
bool lexer_accept_member(struct lexer *lexer, const char *word);
/* Consumes one of the words, which are separated by ", ", and returns its place among them. */
int lexer_choose(struct lexer *lexer, const char *words);
struct token lexer_word(struct lexer *lexer, const char *what);
/* Consumes a whole number with no sign. */
long lexer_digits(struct lexer *lexer, const char *what);
int lexer_integer(struct lexer *lexer, int low, int high, const char *what);
int lexer_check_range(struct lexer *lexer, int position, long value, int low, int high, const char *what);
/* Consumes a sign if there is one, and returns true for a minus. */
bool lexer_sign(struct lexer *lexer);
float lexer_float(struct lexer *lexer);

/* Consumes one to four letters from xyzw, or from rgba if `colors` allows, and returns their count. */
int lexer_components(struct lexer *lexer, bool colors, uint8_t components[4]);
/* Consumes a dot and a write mask if there is one. */
unsigned lexer_write_mask(struct lexer *lexer, bool colors);
