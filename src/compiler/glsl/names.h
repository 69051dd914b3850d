/* Identifiers, each kept once, so that they compare by address and carry their own meanings. */
#pragma once

#include "compiler/glsl/session.h"

struct glsl_name {
    struct glsl_name *next; /* in its bucket */
    uint32_t hash;
    int length;
    struct glsl_macro *macro;
    int parameter; /* while a macro is being defined: the name's place among its parameters, from 1 */
    const struct glsl_keyword *keyword; /* NULL until the parser has looked */
    const struct glsl_builtin *builtin; /* the same */
    struct glsl_symbol *symbol;         /* the innermost declaration */
    void *linked;                       /* the linker's */
    char text[];
};

/* A zeroed table is empty. */
struct glsl_names {
    struct glsl_name **buckets;
    unsigned count, capacity;
};

struct glsl_name *glsl_intern(struct glsl_session *session, struct glsl_names *names, const char *text,
                              size_t length);

static inline bool glsl_name_is(const struct glsl_name *name, const char *text)
{
    return strcmp(name->text, text) == 0;
}
static inline bool glsl_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
