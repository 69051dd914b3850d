/* The tokens of scripts and of colour tables. Errors leave through compilation_fail. */
#pragma once

#include "util/compilation.h"

enum lexeme_kind { LEXEME_END, LEXEME_NEWLINE, LEXEME_WORD, LEXEME_NUMBER, LEXEME_STRING, LEXEME_SYMBOL };

struct lexeme {
    enum lexeme_kind kind;
    const char *text; /* a string's is without its quotes */
    int length, position;
    double number;
};

struct scanner {
    struct compilation *compilation;
    bool by_lines;
    int next;
    struct lexeme lexeme; /* the first that has not been consumed */
};

extern const char scanner_word_characters[];

/* For "%.*s". */
#define LEXEME_SPELLING(lexeme) ((lexeme).length < 40 ? (lexeme).length : 40), (lexeme).text

/* A null byte must follow the compilation's text. */
void scanner_init(struct scanner *scanner, struct compilation *compilation, bool by_lines);
/* Consumes a lexeme and returns it. */
struct lexeme scanner_take(struct scanner *scanner);
/* Consumes whatever is before the end of the line. */
void scanner_skip_line(struct scanner *scanner);

/* The current lexeme is a string that holds a shader. Lengthens it past quotation marks in the shader's
 * comments, and returns true if it still ends inside one. */
bool scanner_extend_shader(struct scanner *scanner);

/* For a word or symbol. */
bool lexeme_is(struct lexeme lexeme, const char *text);
/* For any kind, in any letter case. */
bool lexeme_resembles(struct lexeme lexeme, const char *text);

bool scanner_accept(struct scanner *scanner, const char *text);
void scanner_expect(struct scanner *scanner, const char *text);
struct lexeme scanner_expect_kind(struct scanner *scanner, enum lexeme_kind kind, const char *what);
/* Fails with "expected `what`, but found ...". */
_Noreturn void scanner_expected(struct scanner *scanner, const char *what);
