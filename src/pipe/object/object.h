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
