/* What all the passes over one text share: its memory, which is freed at once, and the way out on an error.
 */
#pragma once

#include "util/arena.h"
#include "util/text_error.h"

#include <setjmp.h>

struct compilation {
    const char *text; /* may be NULL, with a length of 0 */
    int length;
    struct text_error *error;
    struct arena arena;
    jmp_buf failure;
};

/* Calls `work` under the driver's floating-point rules, and returns false if it fails. The functions that can
 * fail are only for such work. */
typedef void compilation_work(struct compilation *compilation, void *data);
bool compilation_attempt(struct compilation *compilation, compilation_work *work, void *data);

/* The position after any byte-order mark. Fails unless the text can be UTF-8. */
int compilation_text_start(struct compilation *compilation);

/* Fills in the error, and ends the work. */
_Noreturn void compilation_fail(struct compilation *compilation, int position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void compilation_out_of_memory(struct compilation *compilation);

/* Zeroed, and never NULL. */
void *compilation_allocate(struct compilation *compilation, size_t count, size_t size);
void compilation_finish(struct compilation *compilation);

/* A growing array. When its items move, the old copy stays readable. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        int count;                                                                                           \
    }

void *compilation_make_room(struct compilation *compilation, void *items, int count, size_t size);

/* Gives the new item's index. */
#define LIST_APPEND(compilation, list, ...)                                                                  \
    ((list).items = compilation_make_room(compilation, (list).items, (list).count, sizeof *(list).items),    \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)
