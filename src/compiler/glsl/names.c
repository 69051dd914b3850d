#include "compiler/glsl/names.h"

#include <xxhash.h>

enum { FIRST_CAPACITY = 128 };

static void insert(struct glsl_names *names, struct glsl_name *name)
{
    struct glsl_name **bucket = &names->buckets[name->hash & (names->capacity - 1)];
    name->next = *bucket;
    *bucket = name;
}

static void grow(struct glsl_session *session, struct glsl_names *names)
{
    struct glsl_names old = *names;
    names->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
    names->buckets = GLSL_NEW(session, struct glsl_name *, names->capacity);
    for (unsigned i = 0; i < old.capacity; i++) {
        for (struct glsl_name *name = old.buckets[i], *next; name; name = next) {
            next = name->next;
            insert(names, name);
        }
    }
}

struct glsl_name *glsl_intern(struct glsl_session *session, struct glsl_names *names, const char *text,
                              size_t length)
{
    if (names->count == names->capacity)
        grow(session, names);
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    for (struct glsl_name *name = names->buckets[hash & (names->capacity - 1)]; name; name = name->next) {
        if (name->hash == hash && (size_t)name->length == length && memcmp(name->text, text, length) == 0)
            return name;
        glsl_spend(session, 1);
    }
    struct glsl_name *name = glsl_allocate(session, sizeof *name + length + 1);
    name->hash = hash;
    name->length = (int)length;
    memcpy(name->text, text, length);
    insert(names, name);
    names->count++;
    return name;
}
