/* The default framebuffer behind every front door's windows, pixmaps and pbuffers. */
#pragma once

#include "gl/api.h"
#include "model/hud.h"
#include "winsys/target.h"

#include <pthread.h>

enum { DRAWABLE_KNOWN_VIEWPORTS = 16 };

struct drawable {
    struct gl_drawable base;
    struct target *target; /* NULL off screen */
    _Atomic int64_t viewport_poll_time;
    atomic_int swap_interval;
    atomic_int bindings; /* how many contexts have it current */

    pthread_mutex_t lock;  /* guards what follows, and replacing the images */
    uint64_t last_present; /* a fence */
    int64_t next_swap_time;
    int64_t counting_since; /* for FIREFLY_DEBUG=fps */
    int counted_frames;
    struct effect_chain *effects; /* made for the first frame that wants it */
    bool effects_tried, effects_off;
    struct hud *hud; /* a counted reference, or NULL */
    struct {
        int width, height;
    } known_viewports[DRAWABLE_KNOWN_VIEWPORTS];
    int known_viewport_count;
};

/* Takes a reference to the target, whose own size wins if it has one. Sizes are clamped to what an image can
 * be. Returns NULL when memory runs out. */
struct drawable *drawable_create(const struct gl_config *config, int width, int height,
                                 struct target *target);

/* Follows the target's size. */
void drawable_update_size(struct drawable *drawable, enum target_check check);

/* The size that the drawable has, or is about to take. It leaves the frame in progress alone. */
void drawable_query_size(struct drawable *drawable, int *width, int *height);

/* The one in force: FIREFLY_SWAP_INTERVAL, or else the program's. */
int drawable_swap_interval(const struct drawable *drawable);

/* Shows the back buffer, which keeps its contents, and waits out the swap interval. The drawable need not be
 * current. */
void drawable_swap(struct drawable *drawable);

/* Waits until the display has every frame so far. It needs no context, and may take Xlib's lock. */
void drawable_finish(struct drawable *drawable);

/* What a swap amounts to where there is nothing to swap. The thread must have a context. */
void drawable_flush_frame(void);

/* The image must be as large as the drawable. */
void drawable_copy_to_front(struct gl_drawable *base, struct pipe_image *image, struct pipe_context *pipe);

/* Loads the front buffer with what others have drawn on the target. The thread must have a context. */
void drawable_fetch(struct drawable *drawable);
