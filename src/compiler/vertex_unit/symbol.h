/* The names that `#pragma bind_symbol` gives to a vertex unit program's registers. */
#pragma once

#include <stddef.h>

/* The generic attribute or the environment parameter that the name's first register reads, or -1. The text
 * is read again, so programs need not carry their names. */
int unit_find_symbol(const char *text, size_t length, const char *name);
