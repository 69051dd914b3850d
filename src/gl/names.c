#include "gl/names.h"

#include "gl/error.h"

#include <search.h>
#include <stdlib.h>

enum {
    SMALL_NAME_LIMIT = 1 << 20,
    FIRST_ARRAY_SIZE = 256,
    NAMES_BEFORE_REUSE = 4096,
    MAX_NAMES_AT_ONCE = 1 << 22
};

/* An outgrown array is kept until the table goes, because another thread may still be reading it. */
struct gl_name_array {
    struct gl_name_array *outgrown;
    GLuint size;
    _Atomic(struct gl_object *) slots[];
};

struct large_name {
    GLuint name;
    struct gl_object *object;
};

/* Stands in for the object of a name that is only reserved. */
static struct gl_object reserved;

void *gl_object_create(size_t size, GLuint name, void (*destroy)(void *object))
{
    struct gl_object *object = calloc(1, size);
    if (object) {
        ref_init(&object->ref, destroy);
        object->name = name;
    }
    return object;
}

void gl_object_free(void *object)
{
    free(((struct gl_object *)object)->label);
    free(object);
}

static void release(struct gl_object *object)
{
    if (object != &reserved)
        ref_drop(object);
}

static int compare_names(const void *left, const void *right)
{
    GLuint a = ((const struct large_name *)left)->name, b = ((const struct large_name *)right)->name;
    return (a > b) - (a < b);
}

static struct large_name *find_large(struct gl_names *names, GLuint name)
{
    struct large_name **node = tfind(&(struct large_name){.name = name}, &names->large, compare_names);
    return node ? *node : NULL;
}

/* A large name needs the lock. */
static struct gl_object *get_slot(struct gl_names *names, GLuint name)
{
    if (UNLIKELY(name >= SMALL_NAME_LIMIT)) {
        struct large_name *entry = find_large(names, name);
        return entry ? entry->object : NULL;
    }
    struct gl_name_array *array = atomic_load_explicit(&names->small, memory_order_acquire);
    return array && name < array->size ? atomic_load_explicit(&array->slots[name], memory_order_acquire)
                                       : NULL;
}

static bool set_small(struct gl_names *names, GLuint name, struct gl_object *object)
{
    struct gl_name_array *array = names->small;
    if (!array || name >= array->size) {
        GLuint size = FIRST_ARRAY_SIZE;
        while (size <= name)
            size *= 2;
        struct gl_name_array *grown = calloc(1, sizeof(*grown) + size * sizeof(grown->slots[0]));
        if (!grown)
            return false;
        grown->outgrown = array;
        grown->size = size;
        for (GLuint i = 0; array && i < array->size; i++)
            atomic_init(&grown->slots[i], array->slots[i]);
        names->small = array = grown;
    }
    names->small_used += (object != NULL) - (array->slots[name] != NULL);
    atomic_store_explicit(&array->slots[name], object, memory_order_release);
    return true;
}

static bool set_large(struct gl_names *names, GLuint name, struct gl_object *object)
{
    struct large_name *entry = find_large(names, name);
    if (entry && object) {
        entry->object = object;
    } else if (entry) {
        tdelete(entry, &names->large, compare_names);
        free(entry);
    } else {
        if (!(entry = malloc(sizeof(*entry))))
            return false;
        *entry = (struct large_name){name, object};
        if (!tsearch(entry, &names->large, compare_names)) {
            free(entry);
            return false;
        }
    }
    return true;
}

/* Needs the lock. Only a name that was free can fail. */
static bool set_slot(struct gl_names *names, GLuint name, struct gl_object *object)
{
    return name < SMALL_NAME_LIMIT ? set_small(names, name, object) : set_large(names, name, object);
}

static struct gl_object *look_up(struct gl_names *names, GLuint name)
{
    if (LIKELY(name < SMALL_NAME_LIMIT))
        return get_slot(names, name);
    pthread_mutex_lock(&names->lock);
    struct gl_object *object = get_slot(names, name);
    pthread_mutex_unlock(&names->lock);
    return object;
}

void *gl_names_find(struct gl_names *names, GLuint name)
{
    struct gl_object *object = look_up(names, name);
    return object == &reserved ? NULL : object;
}

bool gl_names_used(struct gl_names *names, GLuint name) { return look_up(names, name) != NULL; }

static GLuint find_free_run(struct gl_names *names, GLuint start, GLuint count)
{
    GLuint run = 0;
    for (GLuint name = start; name != 0; name++) {
        run = get_slot(names, name) ? 0 : run + 1;
        if (run == count)
            return name - count + 1;
    }
    return 0;
}

/* A deleted name is not handed out again soon, since programs often go on using one. But an array that is
 * mostly free is used again, so that making and deleting objects for ever takes no more memory. */
static GLuint search_start(const struct gl_names *names, GLuint count)
{
    GLuint size = names->small ? names->small->size : 0;
    bool outgrows = names->next <= size && names->next + count > size;
    bool has_room = names->small_used < size / 2 || size == SMALL_NAME_LIMIT;
    return outgrows && size >= NAMES_BEFORE_REUSE && has_room ? 1 : names->next;
}

GLuint gl_names_reserve(struct gl_names *names, GLsizei count)
{
    if (count <= 0 || count > MAX_NAMES_AT_ONCE)
        return 0;
    pthread_mutex_lock(&names->lock);
    GLuint first = find_free_run(names, search_start(names, count), count);
    for (GLsizei i = 0; first && i < count; i++) {
        if (!set_slot(names, first + i, &reserved)) {
            while (i-- > 0)
                set_slot(names, first + i, NULL);
            first = 0;
        }
    }
    if (first)
        names->next = first + count;
    pthread_mutex_unlock(&names->lock);
    return first;
}

void gl_names_generate(struct gl_context *context, struct gl_names *names, GLsizei count, GLuint *result)
{
    if (count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the number of names, %d, is negative", count);
    if (count == 0 || !result)
        return;
    GLuint first = gl_names_reserve(names, count);
    if (!first)
        return gl_error_memory(context);
    for (GLsizei i = 0; i < count; i++)
        result[i] = first + i;
}

void *gl_names_create(struct gl_context *context, struct gl_names *names, size_t size,
                      void (*destroy)(void *object))
{
    GLuint name = gl_names_reserve(names, 1);
    void *object = name ? gl_object_create(size, name, destroy) : NULL;
    if (object && gl_names_insert(names, object))
        return object;
    gl_names_remove(names, name);
    gl_error_memory(context);
    return NULL;
}

void gl_names_delete(struct gl_context *context, struct gl_names *names, GLsizei count, const GLuint *deleted,
                     void (*unbind)(struct gl_context *context, void *object))
{
    if (count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the number of names, %d, is negative", count);
    for (GLsizei i = 0; deleted && i < count; i++) {
        void *object = gl_names_find(names, deleted[i]);
        if (object)
            unbind(context, object);
        gl_names_remove(names, deleted[i]);
    }
}

static bool replace(struct gl_names *names, GLuint name, struct gl_object *object)
{
    pthread_mutex_lock(&names->lock);
    struct gl_object *previous = get_slot(names, name);
    bool done = (!previous && !object) || set_slot(names, name, object);
    pthread_mutex_unlock(&names->lock);
    release(done ? previous : object);
    return done;
}

bool gl_names_insert(struct gl_names *names, void *object)
{
    return replace(names, ((struct gl_object *)object)->name, object);
}

void gl_names_remove(struct gl_names *names, GLuint name) { replace(names, name, NULL); }

struct name_range {
    uint64_t first, end;
};

static int compare_with_range(const void *key, const void *entry)
{
    const struct name_range *range = key;
    GLuint name = ((const struct large_name *)entry)->name;
    return range->end <= name ? -1 : range->first > name;
}

void gl_names_remove_range(struct gl_names *names, GLuint first, GLuint count)
{
    struct name_range range = {first, (uint64_t)first + count};
    const struct gl_name_array *array = names->small;
    for (GLuint name = first; array && name < MIN(range.end, array->size); name++)
        if (get_slot(names, name))
            gl_names_remove(names, name);
    for (;;) {
        pthread_mutex_lock(&names->lock);
        struct large_name **node = tfind(&range, &names->large, compare_with_range);
        GLuint name = node ? (*node)->name : 0;
        pthread_mutex_unlock(&names->lock);
        if (!name)
            return;
        gl_names_remove(names, name);
    }
}

void gl_names_init(struct gl_names *names)
{
    *names = (struct gl_names){.lock = PTHREAD_MUTEX_INITIALIZER, .next = 1};
}

void gl_names_finish(struct gl_names *names)
{
    gl_names_remove_range(names, 1, UINT32_MAX);
    for (struct gl_name_array *array = names->small, *outgrown; array; array = outgrown) {
        outgrown = array->outgrown;
        free(array);
    }
}

static void destroy_shared(void *object)
{
    struct gl_shared *shared = object;
    for (int i = 0; i < NAMES_COUNT; i++)
        gl_names_finish(&shared->names[i]);
    free(shared);
}

struct gl_shared *gl_shared_create(void)
{
    struct gl_shared *shared = malloc(sizeof(*shared));
    if (!shared)
        return NULL;
    ref_init(&shared->ref, destroy_shared);
    pthread_mutex_init(&shared->lock, NULL);
    shared->lists_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    for (int i = 0; i < NAMES_COUNT; i++)
        gl_names_init(&shared->names[i]);
    return shared;
}
