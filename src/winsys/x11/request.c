#include "winsys/x11/request.h"

#include "util/macros.h"
#include "util/pool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <xcb/xcbext.h>

/* With the headers, it fits one of the pool's sizes. */
enum { STRIP_BYTES = 255 * 1024 };

static struct x11_request *append(struct x11_requests *list, const void *head, size_t head_size, size_t size)
{
    size_t padded = ALIGN_UP(size, 4);
    struct x11_request *request = pool_allocate(sizeof *request + padded);
    if (!request)
        return NULL;
    request->size = padded;
    memcpy(request->bytes, head, head_size);
    memset(request->bytes + size, 0, padded - size);
    STAILQ_INSERT_TAIL(list, request, next);
    return request;
}

bool x11_requests_add(struct x11_requests *list, const void *bytes, size_t size)
{
    return append(list, bytes, size, size);
}

bool x11_requests_add_put(struct x11_requests *list, const struct x11_put *put)
{
    xcb_rectangle_t area = put->area;
    size_t row_bytes = x11_format_row_bytes(put->format, area.width);
    size_t strip_bytes = MIN(STRIP_BYTES, put->format->request_bytes - sizeof(xcb_put_image_request_t));
    int strip_rows = MAX(strip_bytes / MAX(row_bytes, 1), 1);
    for (int top = area.y; area.width && top < area.y + area.height; top += strip_rows) {
        xcb_put_image_request_t head = {.major_opcode = XCB_PUT_IMAGE,
                                        .format = XCB_IMAGE_FORMAT_Z_PIXMAP,
                                        .drawable = put->drawable,
                                        .gc = put->gc,
                                        .width = area.width,
                                        .height = MIN(strip_rows, area.y + area.height - top),
                                        .dst_x = area.x,
                                        .dst_y = (int16_t)top,
                                        .depth = put->format->depth};
        struct x11_request *request = append(list, &head, sizeof head, sizeof head + head.height * row_bytes);
        if (!request)
            return false;
        for (int row = 0; row < head.height; row++)
            x11_format_pack(put->format, request->bytes + sizeof head + row * row_bytes,
                            put->pixels + (size_t)(top + row) * put->stride + area.x, area.width);
    }
    return true;
}

void x11_requests_set_gc(struct x11_requests *list, xcb_gcontext_t gc)
{
    struct x11_request *request;
    STAILQ_FOREACH(request, list, next)
    if (request->bytes[0] == XCB_PUT_IMAGE)
        memcpy(request->bytes + offsetof(xcb_put_image_request_t, gc), &gc, sizeof gc);
}

void x11_request_send(xcb_connection_t *xcb, struct x11_request *request)
{
    struct iovec parts[3] = {[2] = {request->bytes, request->size}}; /* xcb uses the first two itself */
    xcb_protocol_request_t header = {.count = 1, .opcode = request->bytes[0], .isvoid = true};
    if (xcb)
        xcb_send_request(xcb, XCB_REQUEST_CHECKED | XCB_REQUEST_DISCARD_REPLY, parts + 2, &header);
    pool_free(request, sizeof *request + request->size);
}

void x11_requests_send(xcb_connection_t *xcb, struct x11_requests *list)
{
    for (struct x11_request *request; (request = STAILQ_FIRST(list));) {
        STAILQ_REMOVE_HEAD(list, next);
        x11_request_send(xcb, request);
    }
}

void x11_round_trip(xcb_connection_t *xcb)
{
    free(xcb_get_input_focus_reply(xcb, xcb_get_input_focus(xcb), NULL));
}

bool x11_is_local(xcb_connection_t *xcb)
{
    int domain = AF_UNSPEC;
    getsockopt(xcb_get_file_descriptor(xcb), SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
    return domain == AF_UNIX;
}
