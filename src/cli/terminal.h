#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Prints text from a user's file with `substitute` for each control character, so that it cannot command the
 * terminal. */
static inline void print_harmlessly(FILE *out, const char *text, char substitute)
{
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        bool is_wide = *next == 0xc2 && next[1] >= 0x80 && next[1] < 0xa0;
        fputc(*next < ' ' || *next == 0x7f || is_wide ? substitute : *next, out);
        next += is_wide;
    }
}
