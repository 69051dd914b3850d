/* The half of an X target that runs inside passes: the buffers, and the requests that show them. It never
 * waits for the server. */
#pragma once

#include "winsys/target.h"
#include "winsys/x11/connection.h"

#include <xcb/shm.h>

/* One that is being drawn, and two that the server may be yet to read. Most programs need only two. */
enum { X11_SLOT_COUNT = 3 };

/* A frame's worth of BGRA words, top row first. */
struct x11_slot {
    uint32_t *pixels;
    int width, height;
    xcb_shm_seg_t segment; /* 0 if the server cannot see the memory */
    uint64_t ticket;       /* reached once the server has finished reading */
};

struct x11_presenter {
    struct target base;
    struct x11_connection *connection;
    struct x11_watch watch;
    struct x11_format format;

    /* Made on the link, by the program's threads. While it is 0, frames wait in the outbox for them. */
    _Atomic xcb_gcontext_t gc;
    pthread_mutex_t outbox_lock;
    struct x11_requests outbox;
    _Atomic uint64_t tickets[X11_SLOT_COUNT]; /* of the last frames, the newest first */
    atomic_bool sending; /* a thread may have lost its CPU to the server, with the link locked */

    /* For passes alone. */
    struct x11_slot slots[X11_SLOT_COUNT];
    int last_slot;
    bool cannot_share;
    int64_t last_show_time, last_whole_time;
};

/* Fills in the presenter's hooks. The rest must start as zeros. */
void x11_presenter_init(struct x11_presenter *presenter);
/* The link needs a flush afterwards. */
void x11_presenter_finish(struct x11_presenter *presenter);

bool x11_presenter_is_lost(const struct x11_presenter *presenter);
