/* The driver's own connection to an X server, one for each of the program's. Workers present through it
 * without touching Xlib, the errors of a window that has gone never reach the program's handler, and it can
 * listen for resizes and exposures without taking the program's events.
 *
 * A program may call in while it holds XLockDisplay, so Xlib's lock is always taken before the driver's. */
#pragma once

#include "util/ref.h"
#include "winsys/x11/hotkey.h"

#include <X11/Xlib.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <xcb/xcb.h>

/* What the server has said about a window. */
struct x11_watch {
    xcb_window_t window;
    atomic_uint size;  /* width << 16 | height */
    atomic_bool stale; /* the window may no longer hold the last frame */
    atomic_bool destroyed;
    LIST_ENTRY(x11_watch) link;
};

struct x11_connection {
    struct ref ref;
    xcb_connection_t *xcb;
    Display *_Atomic display; /* the program's; NULL once it is closed */
    atomic_bool use_shm;

    pthread_mutex_t lock; /* guards the watches, and keeps events in order */
    struct x11_hotkey hotkey;
    LIST_HEAD(, x11_watch) watches;
    LIST_ENTRY(x11_connection) link;
};

/* Returns a new reference, or NULL after a line on stderr. */
struct x11_connection *x11_connection_get(Display *display);

void x11_watch_begin(struct x11_connection *connection, struct x11_watch *watch);
void x11_watch_end(struct x11_connection *connection, struct x11_watch *watch);

/* Updates the watches from the events that have arrived. It never waits. */
void x11_read_events(struct x11_connection *connection);

/* Waits until the server has handled all of the driver's requests. */
void x11_round_trip(struct x11_connection *connection);

/* The same for the program's, at no cost if it is already so. Returns the number of its next request. */
unsigned long x11_sync_program(struct x11_connection *connection);

bool x11_call_on_close(Display *display, int (*hook)(Display *display, XExtCodes *codes));
