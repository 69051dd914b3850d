#include "util/compilation.h"

#include "util/fpu.h"
#include "util/macros.h"

#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

static void locate(const struct compilation *compilation, struct text_error *error)
{
    const char *text = compilation->text;
    error->line = error->column = 1;
    for (int i = byte_order_mark_size(text, compilation->length); i < error->position; i++) {
        bool lone_return = text[i] == '\r' && (i + 1 == compilation->length || text[i + 1] != '\n');
        if (text[i] == '\n' || lone_return) {
            error->line++;
            error->column = 1;
        } else if ((text[i] & 0xc0) != 0x80) {
            error->column++;
        }
    }
}

/* Not inlined, so that the caller's locals survive the jump. */
NEVER_INLINE bool attempt(struct compilation *compilation, compilation_work *work, void *data)
{
    if (setjmp(compilation->failure))
        return false;
    work(compilation, data);
    return true;
}

bool compilation_attempt(struct compilation *compilation, compilation_work *work, void *data)
{
    /* The C library reads numbers in a rounding mode that fpu_enter does not reach. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    fpu_enter();
    *compilation->error = (struct text_error){0};
    bool done = attempt(compilation, work, data);
    fesetenv(&environment);
    return done;
}

int compilation_text_start(struct compilation *compilation)
{
    const char *text = compilation->text;
    if (compilation->length > 1 &&
        (!text[0] || !text[1] || !memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
        compilation_fail(compilation, 0, "this is UTF-16, or is not text; save it as UTF-8");
    return byte_order_mark_size(text, compilation->length);
}

void compilation_fail(struct compilation *compilation, int position, const char *format, ...)
{
    struct text_error *error = compilation->error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->position = position;
    locate(compilation, error);
    longjmp(compilation->failure, 1);
}

void compilation_out_of_memory(struct compilation *compilation)
{
    compilation->error->out_of_memory = true;
    compilation_fail(compilation, 0, "out of memory");
}

void *compilation_allocate(struct compilation *compilation, size_t count, size_t size)
{
    void *memory = arena_allocate(&compilation->arena, count * size);
    if (!memory)
        compilation_out_of_memory(compilation);
    return memset(memory, 0, count * size);
}

void compilation_finish(struct compilation *compilation) { arena_finish(&compilation->arena); }

void *compilation_make_room(struct compilation *compilation, void *items, int count, size_t size)
{
    if (!items)
        return compilation_allocate(compilation, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return items;
    return memcpy(compilation_allocate(compilation, 2 * (size_t)count, size), items, count * size);
}
