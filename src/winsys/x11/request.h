/* Core X requests that have no reply, built ahead so that they can be sent later, on either connection. */
#pragma once

#include "winsys/x11/format.h"

#include <sys/queue.h>
#include <xcb/xcb.h>

struct x11_request {
    STAILQ_ENTRY(x11_request) next;
    uint64_t after; /* for the link: the last ticket that comes before it */
    size_t size;
    uint8_t bytes[];
};

STAILQ_HEAD(x11_requests, x11_request);

/* An area of a frame of BGRA words, whose top row is first, and where it goes. */
struct x11_put {
    const uint32_t *pixels;
    int stride; /* in words */
    xcb_rectangle_t area;
    xcb_drawable_t drawable;
    xcb_gcontext_t gc;
    const struct x11_format *format;
};

/* These append to the list, and return false when memory runs out. `bytes` is a request as the protocol has
 * it, but for its length. The pixels are copied. */
bool x11_requests_add(struct x11_requests *list, const void *bytes, size_t size);
bool x11_requests_add_put(struct x11_requests *list, const struct x11_put *put);

/* Gives every PutImage another graphics context. */
void x11_requests_set_gc(struct x11_requests *list, xcb_gcontext_t gc);

/* Frees the request. Any error is dropped, so the program's handler never sees it. */
void x11_request_send(xcb_connection_t *xcb, struct x11_request *request);

/* Empties the list. A NULL connection drops the requests. */
void x11_requests_send(xcb_connection_t *xcb, struct x11_requests *list);

/* Waits until the server has handled every request so far. */
void x11_round_trip(xcb_connection_t *xcb);

bool x11_is_local(xcb_connection_t *xcb);
