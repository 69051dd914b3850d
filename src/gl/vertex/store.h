/* Vertices that arrive one at a time, interleaved. Immediate mode and list compiling both fill one.
 *
 * Only attributes that differ between the stored vertices are in the format. The others are the owner's
 * current values, so the owner must widen the format before it changes one of them. */
#pragma once

#include "pipe/draw.h"
#include "util/macros.h"

#include <string.h>

/* Written whole, so that the load which follows is forwarded from one store. */
typedef float gl_vec4 __attribute__((vector_size(16), aligned(4)));

struct vertex_slot {
    const float *source;
    size_t offset; /* in floats */
};

struct vertex_store {
    float *cursor;
    float *limit;  /* a vertex fits while cursor < limit; NULL while no primitive is open */
    size_t stride; /* in floats */
    uint32_t count;
    uint64_t enabled;                      /* bits, by attribute; the position is always there */
    uint8_t sizes[PIPE_DRAW_ATTRIB_COUNT]; /* 0 outside the format */
    bool open;                             /* the last range is still growing, and has no count yet */
    const struct vertex_slot *slots_end;
    struct vertex_slot slots[PIPE_DRAW_ATTRIB_COUNT - 1]; /* all but the position, which comes first */
    struct pipe_array arrays[PIPE_DRAW_ATTRIB_COUNT];
    float (*current)[4];
    float *vertices;
    size_t capacity; /* in floats */
    struct pipe_range *ranges;
    uint32_t range_count, range_capacity;
};

/* The store must not move afterwards. Functions that return false ran out of memory and changed nothing. */
void vertex_store_init(struct vertex_store *store, float (*current)[4]);
void vertex_store_finish(struct vertex_store *store);

/* Forgets the vertices and the format. */
void vertex_store_clear(struct vertex_store *store);

bool vertex_store_begin(struct vertex_store *store, enum pipe_primitive mode);
/* How many of `count` vertices make whole primitives. */
uint32_t vertex_store_used(enum pipe_primitive mode, uint32_t count);
/* Drops leftover vertices, and joins the primitive to the one before where that means the same. */
void vertex_store_end(struct vertex_store *store);

/* Hands over as much as can be drawn now, and keeps only what the open primitive still needs. Returns false
 * if that is nothing. */
bool vertex_store_split(struct vertex_store *store, void (*draw)(void *user, struct pipe_draw *draw),
                        void *user);

/* Makes room for one more vertex of the open primitive. */
bool vertex_store_grow(struct vertex_store *store);

/* Gives the attribute at least `size` components. If it is new, stored vertices take its current value. */
bool vertex_store_widen(struct vertex_store *store, unsigned attrib, unsigned size);

/* Whether, between primitives, to start afresh is cheaper than to add this attribute to the format. */
bool vertex_store_prefers_restart(const struct vertex_store *store, unsigned attrib);

/* The result points into the store, and has no routes. */
struct pipe_draw vertex_store_draw(struct vertex_store *store);

/* Needs room, and a position size that holds `position`. Each store spills into the next attribute. */
ALWAYS_INLINE void vertex_store_add(struct vertex_store *store, gl_vec4 position)
{
    float *vertex = store->cursor;
    const struct vertex_slot *end = store->slots_end;
    store->cursor = vertex + store->stride;
    store->count++;
    *(gl_vec4 *)vertex = position;
    for (const struct vertex_slot *slot = store->slots; slot != end; slot++)
        *(gl_vec4 *)(vertex + slot->offset) = *(const gl_vec4 *)slot->source;
}

ALWAYS_INLINE bool vertex_store_has_room(const struct vertex_store *store)
{
    return (uintptr_t)store->cursor < (uintptr_t)store->limit;
}

/* These compare bits, so that they cannot trap. */
ALWAYS_INLINE bool gl_vec4_equal(const float *a, gl_vec4 b)
{
    typedef uint64_t halves __attribute__((vector_size(16), aligned(4)));
    halves difference = *(const halves *)a ^ (halves)b;
    return !(difference[0] | difference[1]);
}

ALWAYS_INLINE bool gl_float_equal(float a, float b)
{
    union {
        float real;
        uint32_t bits;
    } left = {a}, right = {b};
    return left.bits == right.bits;
}

/* How many components the value needs. It folds to a constant for most entry points. */
ALWAYS_INLINE unsigned gl_attrib_size(unsigned attrib, float z, float w)
{
    if (attrib < PIPE_ATTRIB_FOG)
        return 4 - gl_float_equal(w, 1);
    return gl_float_equal(z, 0) && gl_float_equal(w, 1) ? 2 : 4;
}
