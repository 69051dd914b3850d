#include "program/assembly.h"

#include "util/fpu.h"
#include "util/macros.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

struct allocation {
    struct allocation *next;
    max_align_t data[];
};

struct table_entry {
    const void *key;
    uint32_t size;
    int value;
};

int byte_order_mark_size(const char *text, int length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

static void locate(const struct assembly *assembly, struct program_error *error)
{
    const char *text = assembly->text;
    error->line = error->column = 1;
    for (int i = byte_order_mark_size(text, assembly->length); i < error->position; i++) {
        bool lone_return = text[i] == '\r' && (i + 1 == assembly->length || text[i + 1] != '\n');
        if (text[i] == '\n' || lone_return) {
            error->line++;
            error->column = 1;
        } else if ((text[i] & 0xc0) != 0x80) {
            error->column++;
        }
    }
}

/* Not inlined, so that the caller's locals survive the jump. */
NEVER_INLINE bool attempt(struct assembly *assembly, assembly_work *work, void *data)
{
    if (setjmp(assembly->failure))
        return false;
    work(assembly, data);
    return true;
}

bool assembly_attempt(struct assembly *assembly, assembly_work *work, void *data)
{
    /* The C library reads numbers in a rounding mode that fpu_enter does not reach. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    fpu_enter();
    *assembly->error = (struct program_error){0};
    bool done = attempt(assembly, work, data);
    fesetenv(&environment);
    return done;
}

int assembly_text_start(struct assembly *assembly)
{
    const char *text = assembly->text;
    if (assembly->length > 1 &&
        (!text[0] || !text[1] || !memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
        assembly_fail(assembly, 0, "this is UTF-16, or is not text; save it as UTF-8");
    return byte_order_mark_size(text, assembly->length);
}

void assembly_fail(struct assembly *assembly, int position, const char *format, ...)
{
    struct program_error *error = assembly->error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->position = position;
    locate(assembly, error);
    longjmp(assembly->failure, 1);
}

void assembly_out_of_memory(struct assembly *assembly)
{
    assembly->error->out_of_memory = true;
    assembly_fail(assembly, 0, "out of memory");
}

void *assembly_allocate(struct assembly *assembly, size_t count, size_t size)
{
    struct allocation *allocation = calloc(1, sizeof *allocation + count * size);
    if (!allocation)
        assembly_out_of_memory(assembly);
    allocation->next = assembly->allocations;
    assembly->allocations = allocation;
    return allocation->data;
}

void assembly_finish(struct assembly *assembly)
{
    while (assembly->allocations) {
        struct allocation *next = assembly->allocations->next;
        free(assembly->allocations);
        assembly->allocations = next;
    }
}

void *assembly_make_room(struct assembly *assembly, void *items, int count, size_t size)
{
    if (!items)
        return assembly_allocate(assembly, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return items;
    return memcpy(assembly_allocate(assembly, 2 * (size_t)count, size), items, count * size);
}

static struct table_entry *probe(const struct table *table, const void *key, size_t size)
{
    for (uint64_t at = XXH3_64bits(key, size);; at++) {
        struct table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->key || (entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

int table_find(const struct table *table, const void *key, size_t size)
{
    const struct table_entry *entry = table->count ? probe(table, key, size) : NULL;
    return entry && entry->key ? entry->value : -1;
}

void table_add(struct assembly *assembly, struct table *table, const void *key, size_t size, int value)
{
    if (2 * table->count >= table->capacity) {
        struct table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
        table->entries = assembly_allocate(assembly, table->capacity, sizeof *table->entries);
        for (unsigned i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *probe(table, old.entries[i].key, old.entries[i].size) = old.entries[i];
    }
    *probe(table, key, size) = (struct table_entry){key, size, value};
    table->count++;
}
