/* Thread-safe reference counts. A counted object has a `struct ref` as its first member. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

struct ref {
    atomic_int count;
    void (*destroy)(void *object); /* runs on whichever thread drops the last reference */
};

static inline void ref_init(struct ref *ref, void (*destroy)(void *object))
{
    atomic_init(&ref->count, 1);
    ref->destroy = destroy;
}

/* Returns its argument. NULL is allowed. */
static inline void *ref_take(const void *object)
{
    if (object)
        atomic_fetch_add_explicit(&((struct ref *)object)->count, 1, memory_order_relaxed);
    return (void *)object;
}

/* NULL is allowed. */
static inline void ref_drop(const void *object)
{
    struct ref *ref = (struct ref *)object;
    if (ref && atomic_fetch_sub_explicit(&ref->count, 1, memory_order_acq_rel) == 1)
        ref->destroy(ref);
}

/* Makes `slot` hold a new reference to `object`, and drops the one it held. */
#define REF_ASSIGN(slot, object)                                                                             \
    do {                                                                                                     \
        const void *ref_previous = (slot);                                                                   \
        (slot) = ref_take(object);                                                                           \
        ref_drop(ref_previous);                                                                              \
    } while (0)
