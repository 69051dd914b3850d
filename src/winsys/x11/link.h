/* The link is the driver's own connection to an X server. Workers present through it without touching Xlib,
 * and it can listen for resizes and exposures without taking the program's events.
 *
 * Nothing here waits for the server, which may be stopped, grabbed or far away. Threads of the link's own
 * connect, and write what may not fit the socket. Callers learn how far the server has got from tickets. */
#pragma once

#include "util/ref.h"
#include "winsys/x11/hotkey.h"
#include "winsys/x11/request.h"

#include <pthread.h>

enum { X11_MAX_RECEIPTS = 16 };

struct x11_link {
    struct ref ref;
    char *name;
    atomic_bool settled;           /* it has connected, or never will */
    xcb_connection_t *_Atomic xcb; /* NULL until it has. Only small requests may be written directly */
    struct x11_hotkey *hotkey;     /* once settled; may be NULL */
    atomic_bool use_shm;
    _Atomic uint64_t issued, reached; /* tickets */

    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t news;
    struct x11_requests queue; /* for the sender */
    atomic_bool has_sender;
    bool closed;
    /* Requests whose replies mean that a ticket is reached, oldest first. */
    struct {
        uint64_t ticket;
        unsigned sequence;
    } receipts[X11_MAX_RECEIPTS];
    int receipt_count;
};

/* Starts to connect. Returns NULL when memory runs out. The rest needs `xcb`, but for closing. */
struct x11_link *x11_link_open(const char *name);
void x11_link_close(struct x11_link *link);

/* Both empty the list. The second is for pixels. */
void x11_link_send(struct x11_link *link, struct x11_requests *requests);
void x11_link_send_in_background(struct x11_link *link, struct x11_requests *requests);

/* Returns a ticket, which is reached once the server has handled every request so far. Flush afterwards. */
uint64_t x11_link_mark(struct x11_link *link);
void x11_link_flush(struct x11_link *link);

/* Ticket 0 is always reached, and so is any on a link that has broken. */
bool x11_link_has_reached(struct x11_link *link, uint64_t ticket);
