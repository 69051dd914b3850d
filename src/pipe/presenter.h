/* Where finished frames go. A window system implements this; the back end calls it from any thread, for one
 * frame at a time. */
#pragma once

#include "pipe/draw.h"

#include <pthread.h>

enum { PIPE_MAX_FRAME_SLOTS = 4 };

struct pipe_frame {
    struct pipe_memory memory; /* PIPE_LAYOUT_BGRA */
    int width, height;
    int slot;         /* which of the presenter's buffers this is, below PIPE_MAX_FRAME_SLOTS */
    bool slot_is_new; /* false if the buffer still holds what was last written to this slot */
};

/* Pixels that are shown over a frame's top left corner, and are in no image. Immutable. */
struct pipe_overlay {
    struct ref ref;
    int width, height;
    uint32_t words[]; /* PIPE_LAYOUT_BGRA, top row first */
};

struct pipe_presenter {
    struct ref ref;
    /* Gives a buffer of frame->width by frame->height that the display is not reading. Returning false drops
     * the frame. The buffer of the last frame shown must stay readable and unchanged until the next acquire
     * that succeeds. */
    bool (*acquire)(struct pipe_presenter *presenter, struct pipe_frame *frame);
    /* Shows the buffer without waiting for the display. All of it is valid, and it differs from the frame
     * before only inside `damage`, whose y goes up. There may be no damage at all. */
    void (*show)(struct pipe_presenter *presenter, const struct pipe_frame *frame,
                 const struct pipe_rect *damage, int damage_count);
    /* NULL, or the rest of `show`: waking the display's process, which often takes the caller's CPU. So that
     * rendering can go on meanwhile, this alone may overlap the calls for later frames. */
    void (*send)(struct pipe_presenter *presenter);
    struct pipe_overlay *overlay; /* NULL, or for the next pipe_present, which takes a reference of its own */
    uint64_t last_use;            /* the fence of the last pass that presents to it; starts as 0 */
    void *history;                /* the back end's; starts as NULL, and the presenter frees it with free() */
    pthread_mutex_t history_lock; /* the back end's too; starts as zeros */
};
