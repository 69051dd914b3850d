/* Text, whatever the program's locale. <ctype.h>, strcasecmp and strtod follow that: in Turkish I is not a
 * capital i, and in German 0.5 is not a number. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }
static inline char ascii_upper(char c) { return c >= 'a' && c <= 'z' ? (char)(c - 'a' + 'A') : c; }

/* Whether the `length` characters at `text` are `word`, in any case. */
static inline bool ascii_spells(const char *text, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++)
        if (!word[i] || ascii_lower(text[i]) != ascii_lower(word[i]))
            return false;
    return !word[length];
}

static inline bool ascii_same(const char *a, const char *b) { return ascii_spells(a, strlen(a), b); }

static inline bool ascii_ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && ascii_spells(text + length - tail, tail, ending);
}

static inline bool ascii_is_one_of(char c, const char *set) { return c && strchr(set, c); }

/* As strtod and strtof. */
double ascii_to_double(const char *text, char **end);
float ascii_to_float(const char *text);
