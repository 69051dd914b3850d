/* Executable memory. Each piece of code has pages of its own, which are written first and only then made
 * executable. So no page is ever both, and none changes while a thread may be running it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { CODE_BUDGET = 32 << 20 }; /* bytes, for the whole process */

/* Returns an executable copy, or NULL if the budget is spent, memory is short or the system refuses. */
const void *code_pages_create(const void *code, size_t size);
void code_pages_destroy(const void *pages, size_t size);

/* False once the system has refused, and while the budget is spent. */
bool code_pages_available(void);
size_t code_pages_bytes(void);
