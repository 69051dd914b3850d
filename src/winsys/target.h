/* Where a drawable's frames go: an X window or pixmap, a display controller, or the program's memory. */
#pragma once

#include "pipe/presenter.h"

/* How hard to look for a new size. */
enum target_check {
    TARGET_CHECK_NOTHING,  /* use the size last found; this takes no lock */
    TARGET_CHECK_NEWS,     /* use what the display has already said */
    TARGET_CHECK_REQUESTS, /* also ask it, if the program may have changed something itself */
    TARGET_CHECK_ALWAYS,
};

/* The hooks are called on the program's threads, and any may be NULL. */
struct target {
    struct pipe_presenter presenter;
    bool synchronous;       /* a frame must have arrived when the call that presents it returns */
    int64_t refresh_period; /* in nanoseconds; 0 for a sixtieth of a second */

    /* These may take Xlib's lock, which the program may hold when it calls in. So they are called with no
     * lock of the driver's. */
    void (*get_size)(struct target *target, enum target_check check, int *width, int *height);
    /* Puts the next frame after all that the program has asked of the display itself. */
    void (*before_frame)(struct target *target);
    /* The frame is submitted. The presenter has been shown it once the fence is done. */
    void (*after_frame)(struct target *target, uint64_t fence);
    /* Waits until the display has every frame so far. Other threads may go on presenting. */
    void (*finish)(struct target *target);
    /* Reads what others have drawn there, as RGBA words with the bottom row first. */
    void (*fetch)(struct target *target, uint32_t *words, int width, int height);

    /* These come with the drawable locked. */
    /* Whether the user has switched the effects since the last call. */
    bool (*effects_toggled)(struct target *target);
    /* Serves instead of `finish`. The presenter has been shown every frame, and is not being shown another.
     */
    void (*wait)(struct target *target);
};
