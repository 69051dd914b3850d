/* What the driver keeps for each of the program's connections to an X server.
 *
 * Frames go by the link. When the server does not serve that, because it refused it or the program holds a
 * grab, they go by the program's connection, as questions always do. All waiting for the server is done here,
 * on the program's threads and outside any pass, so that signals reach the program and rendering goes on.
 *
 * A program may call in while it holds XLockDisplay, so Xlib's lock is always taken before the driver's. */
#pragma once

#include "winsys/x11/link.h"
#include "winsys/x11/sniffer.h"

/* A window or pixmap that frames go to. */
struct x11_watch {
    xcb_drawable_t drawable;
    _Atomic uint64_t last_frame; /* a fence */
    atomic_bool stale;           /* it may no longer hold that frame */
    atomic_bool resized, destroyed;
    uint64_t number; /* falls along the list */
    LIST_ENTRY(x11_watch) next;
};

struct x11_connection {
    struct ref ref;
    Display *_Atomic display; /* NULL once it is closed */
    struct x11_link *link;
    pid_t process;
    int64_t patience;       /* how long the link may be silent before the program is suspected of a grab */
    atomic_bool grabbed;    /* the program holds a grab, and the link is yet to be marked */
    _Atomic uint64_t stall; /* the link is not served until this ticket is reached */
    atomic_uint epoch;      /* changes when x11_lock finds that the program has made requests */

    /* Under Xlib's lock. */
    unsigned long next_request; /* when the driver last looked */
    struct x11_sniffer sniffer;

    pthread_mutex_t lock; /* guards the watches, and keeps events in order */
    LIST_HEAD(, x11_watch) watches;
    uint64_t watches_begun;
    LIST_ENTRY(x11_connection) next;
};

/* Returns a new reference, or NULL when memory runs out. */
struct x11_connection *x11_connection_get(Display *display);

/* Locks the program's connection, once the server has handled all its requests. That costs nothing if it is
 * already so. Returns NULL, with nothing locked, if it is closed or broken. Requests must be checked ones. */
xcb_connection_t *x11_lock(struct x11_connection *connection);
void x11_unlock(struct x11_connection *connection);
bool x11_is_broken(const struct x11_connection *connection);

/* Whether frames can go by the link now. Call it after x11_lock has seen the program's last request. */
bool x11_link_is_served(struct x11_connection *connection);

/* Waits for a ticket. Returns false if the link turns out not to be served. */
bool x11_await(struct x11_connection *connection, uint64_t ticket);

/* The link hears of a window only once its events are selected there. Ending a watch deselects them. */
void x11_watch_begin(struct x11_connection *connection, struct x11_watch *watch);
void x11_watch_end(struct x11_connection *connection, struct x11_watch *watch, bool selected);
bool x11_select_events(struct x11_requests *requests, xcb_window_t window, uint32_t mask);

/* Updates the watches from the events that have arrived. It never waits. */
void x11_read_events(struct x11_connection *connection);

/* Whether the resource was made on this connection, and so goes with it. */
bool x11_owns(Display *display, XID id);

/* Returns NULL when memory runs out. */
XExtCodes *x11_call_on_close(Display *display, int (*hook)(Display *display, XExtCodes *codes));
