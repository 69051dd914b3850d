/* Halting, and objects: draws that are bracketed, so that their motion is known and their image can be kept.
 * An object's frame is one bracket. */
#pragma once

#include "pipe/context.h"

enum pipe_motion { PIPE_STILL, PIPE_TRANSLATING, PIPE_SLOW, PIPE_MOVING };

enum pipe_outcome {
    PIPE_DRAWN,
    PIPE_BUFFERED, /* drawn into its buffer, in a pass of its own, and composed */
    PIPE_REUSED,   /* composed, with the same bits as drawing gives */
    PIPE_SHIFTED,  /* composed from an image of a slightly different view */
};

struct pipe_object_label {
    uint32_t name; /* unique in its context; 0 for none */
    bool is_static;
    const char *text; /* never NULL; the program's own bytes */
};

/* The vertices are counted as the program gave them, before any sharing. Both are 0 without levels. */
struct pipe_detail {
    int level; /* 0 is the finest */
    uint64_t vertices, finest_vertices;
};

/* What became of an object in one frame. */
struct pipe_object_report {
    enum pipe_motion motion;
    enum pipe_outcome outcome;
    const char *obstacle; /* a literal that says why a static object was drawn; or NULL */
    struct pipe_rect bounds;
    float depth; /* in eye space, of the middle of its box */
    float speed; /* pixels a frame */
    struct pipe_detail detail;
    /* Reused or shifted, in the stream only: the list of draws that did not have to run. */
    const struct pipe_command *spared;
};

/* Starts all recorded work; the workers then sleep at once. In an object, it takes effect at the end. */
void pipe_halt(struct pipe_context *context);

/* How far from the true picture an object's image may be. With both 0 it is exact; else 0 is no limit. */
struct pipe_leeway {
    float tolerance; /* pixels */
    int age;         /* frames that one image serves for */
};

/* Where an object is placed as it begins. */
struct pipe_placement {
    struct pipe_transform transform;
    int viewport[4], scissor[4]; /* only compared */
};

struct pipe_object_frame {
    struct pipe_object_label label;
    struct pipe_leeway leeway;
    struct pipe_placement placement;
};

/* A context's objects, which share one budget of memory. They are destroyed first, then it, then the context.
 */
struct pipe_object_cache;

struct pipe_object_cache *pipe_object_cache_create(struct pipe_context *context);
void pipe_object_cache_destroy(struct pipe_object_cache *cache);
size_t pipe_object_cache_bytes(const struct pipe_object_cache *cache);

/* What is known of an object between frames. */
struct pipe_object;

struct pipe_object *pipe_object_create(struct pipe_object_cache *cache);
void pipe_object_destroy(struct pipe_object *object); /* not while it is open */

/* Brackets must pair, and not nest. A NULL object is only marked in the stream. */
void pipe_begin_object(struct pipe_object_cache *cache, struct pipe_object *object,
                       const struct pipe_object_frame *frame);
void pipe_end_object(struct pipe_object_cache *cache, const struct pipe_detail *detail);

/* In place of a bracket whose draws would be the same as last time, apart from the placement. Returns false,
 * and does nothing, if the buffer cannot serve. */
bool pipe_reuse_object(struct pipe_object *object, const struct pipe_object_frame *frame);

/* Of its latest frame. */
const struct pipe_object_report *pipe_object_report(const struct pipe_object *object);
bool pipe_object_has_buffer(const struct pipe_object *object);
