/* Short ways to write vertex unit programs in tests. */
#pragma once

#include "rig.h"

#include <string.h>

#define MAIN(body) "main:\n" body "\nendmain:\n"
#define FINISH "mov o0, v0; end"
#define PROGRAM(body) MAIN(body ";" FINISH)

/* Turns each semicolon into a new line. The result lasts until the next call. */
static inline const char *unit_lines(const char *text)
{
    static char lines[1 << 16];
    assert_true(strlen(text) < sizeof lines);
    for (size_t i = 0; i == 0 || text[i - 1]; i++)
        lines[i] = text[i] == ';' ? '\n' : text[i];
    return lines;
}
