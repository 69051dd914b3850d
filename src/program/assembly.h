/* What all the passes over one text share: its memory, which is freed at once, and the way out on an error.
 */
#pragma once

#include "program/assemble.h"

#include <setjmp.h>

struct assembly {
    const char *text;
    int length;
    struct program_error *error;
    struct allocation *allocations;
    jmp_buf failure;
};

/* Calls `work` under the driver's floating-point rules, and returns false if it fails. The functions that can
 * fail are only for such work. */
typedef void assembly_work(struct assembly *assembly, void *data);
bool assembly_attempt(struct assembly *assembly, assembly_work *work, void *data);

/* The position after any byte-order mark. Fails unless the text can be UTF-8. */
int assembly_text_start(struct assembly *assembly);

/* Fills in the error, and ends the work. */
_Noreturn void assembly_fail(struct assembly *assembly, int position, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void assembly_out_of_memory(struct assembly *assembly);

/* Zeroed, and never NULL. */
void *assembly_allocate(struct assembly *assembly, size_t count, size_t size);
void assembly_finish(struct assembly *assembly);

/* A growing array. When its items move, the old copy stays readable. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                                \
        int count;                                                                                           \
    }

void *assembly_make_room(struct assembly *assembly, void *items, int count, size_t size);

/* Gives the new item's index. */
#define LIST_APPEND(assembly, list, ...)                                                                     \
    ((list).items = assembly_make_room(assembly, (list).items, (list).count, sizeof *(list).items),          \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)

/* Maps strings of bytes to integers. It starts zeroed. */
struct table {
    struct table_entry *entries;
    unsigned count, capacity;
};

/* Returns -1 for an unknown key. */
int table_find(const struct table *table, const void *key, size_t size);
/* The key must be new, and is not copied. */
void table_add(struct assembly *assembly, struct table *table, const void *key, size_t size, int value);

/* The bytes that a UTF-8 byte-order mark takes at the start of the text: 3 or 0. */
int byte_order_mark_size(const char *text, int length);
