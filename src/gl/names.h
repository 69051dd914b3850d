/* Tables from GL names to objects, and the group of them that contexts share. */
#pragma once

#include "gl/values.h"
#include "util/ref.h"

#include <pthread.h>

/* The first member of everything that has a name. */
struct gl_object {
    struct ref ref;
    GLuint name;
    char *label; /* from glObjectLabel, or NULL */
};

/* Returns `size` zeroed bytes with one reference, or NULL. `destroy` ends with gl_object_free. */
void *gl_object_create(size_t size, GLuint name, void (*destroy)(void *object));
void gl_object_free(void *object);

/* A name is free, reserved (by glGen*) or has an object. Name 0 is never in a table. All calls are
 * thread-safe. Deleting an object while another thread is just binding it is the program's own race. */
struct gl_names {
    pthread_mutex_t lock;
    _Atomic(struct gl_name_array *) small; /* indexed by name, and read without the lock */
    void *large;                           /* a tsearch tree of the other names */
    GLuint small_used;                     /* how many of those in the array are not free */
    GLuint next;                           /* where the search for free names starts */
};

void gl_names_init(struct gl_names *names);
void gl_names_finish(struct gl_names *names);

/* The object, or NULL. The table's reference is lent. */
void *gl_names_find(struct gl_names *names, GLuint name);
bool gl_names_used(struct gl_names *names, GLuint name); /* reserved, or with an object */

/* Reserves `count` consecutive names and returns the first; 0 when names or memory run out. */
GLuint gl_names_reserve(struct gl_names *names, GLsizei count);
/* All of glGen*, errors included. */
struct gl_context;
void gl_names_generate(struct gl_context *context, struct gl_names *names, GLsizei count, GLuint *result);
/* All of glCreate*: a new object under a free name, which the table holds. NULL after raising the error. */
void *gl_names_create(struct gl_context *context, struct gl_names *names, size_t size,
                      void (*destroy)(void *object));
/* All of glDelete*. `unbind` is given each object before its name is freed. */
void gl_names_delete(struct gl_context *context, struct gl_names *names, GLsizei count, const GLuint *deleted,
                     void (*unbind)(struct gl_context *context, void *object));

/* Takes over the caller's reference and replaces whatever had the object's name. When memory runs out it
 * drops the reference and returns false. */
bool gl_names_insert(struct gl_names *names, void *object);
/* Frees the name and drops the table's reference. Unused names are ignored. */
void gl_names_remove(struct gl_names *names, GLuint name);
/* The same for `count` names from `first`, in a time that depends on the table's size and not on `count`. */
void gl_names_remove_range(struct gl_names *names, GLuint first, GLuint count);

enum gl_namespace {
    NAMES_TEXTURES,
    NAMES_LISTS,
    NAMES_BUFFERS,
    NAMES_PROGRAMS,
    NAMES_RENDERBUFFERS,
    NAMES_FRAMEBUFFERS,
    NAMES_SHADERS, /* and GLSL programs */
    NAMES_SAMPLERS,
    NAMES_SYNCS,
    NAMES_COUNT,
};

struct gl_shared {
    struct ref ref;
    pthread_mutex_t lock;        /* for the contents of objects, where their owner needs one */
    pthread_rwlock_t lists_lock; /* read while display lists run, written to replace or delete one */
    struct gl_names names[NAMES_COUNT];
};

struct gl_shared *gl_shared_create(void);
