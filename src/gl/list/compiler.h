/* A display list is a row of nodes, each a function and its arguments. */
#pragma once

#include "gl/context.h"

struct list_node {
    gl_list_replay *replay;
    size_t size; /* with the arguments, which follow */
};

/* Immutable from glEndList on. */
struct gl_list {
    struct gl_object object;
    char *nodes;
    size_t size;
    void **kept; /* counted references */
    size_t kept_count;
    size_t vertex_count; /* of its own meshes, as they were given */
};

/* Primitives that will become one mesh, and what the list has done to the current values. Masks are by
 * attribute. */
struct list_run {
    struct vertex_store store;
    float values[PIPE_DRAW_ATTRIB_COUNT][4];
    float deferred_values[PIPE_DRAW_ATTRIB_COUNT][4];
    uint64_t known;    /* `values` holds what the attribute will be here, whenever the list runs */
    uint64_t unsaved;  /* and no node sets it so yet */
    uint64_t deferred; /* set since the last primitive: only another one brings it into the mesh */
    bool has_primitives, has_end;
    uint32_t first_start, first_count; /* with `has_end`: the vertices of the first glBegin and glEnd */
    uint32_t material_start; /* the first vertex after the last change of material between primitives */
    uint32_t *breaks;        /* the vertices at which a primitive begins, once a colour or material varies */
    size_t break_count, break_capacity;
};

struct list_compiler {
    struct list_run run;
    struct gl_list *list;
    size_t capacity, kept_capacity;
    bool failed; /* memory ran out, so the list will not be stored */
};

/* Lists may be looked at between these. Past the nesting limit, the first returns false. */
bool gl_enter_lists(struct gl_context *context);
void gl_leave_lists(struct gl_context *context);

/* gl_list_append, without ending the run. */
void *gl_list_add_node(struct gl_context *context, gl_list_replay *replay, size_t size);
void gl_list_fail(struct gl_context *context);
/* Grows memory to `needed` bytes. Returns it, perhaps moved, or fails the list and returns NULL. */
void *gl_list_reserve(struct gl_context *context, void *memory, size_t *capacity, size_t needed);

/* Turns the run into nodes, before a command that might change anything. */
void gl_list_end_run(struct gl_context *context);
