#include "winsys/x11/sniffer.h"

#include "util/macros.h"

#include <string.h>
#include <xcb/shm.h>

/* The start of a request. Those that draw or read have their drawables first. */
struct head {
    uint8_t major, minor;
    uint16_t words; /* 0 in a big request, whose length follows */
    uint32_t arguments[3];
};

static void report(const struct x11_sniffer *sniffer, const struct head *head, x11_listener *listener,
                   void *data)
{
    const uint32_t *arguments = head->arguments + !head->words;
    bool is_shm = head->major == sniffer->shm_opcode;
    if (head->major == XCB_GET_IMAGE || (is_shm && head->minor == XCB_SHM_GET_IMAGE)) {
        listener(data, X11_SCREENSHOT, arguments[0]);
    } else if (head->major == XCB_COPY_AREA || head->major == XCB_COPY_PLANE) {
        listener(data, X11_COPY_FROM, arguments[0]);
        listener(data, X11_DRAW_ON, arguments[1]);
    } else if ((head->major >= XCB_CLEAR_AREA && head->major <= XCB_IMAGE_TEXT_16) ||
               (is_shm && head->minor == XCB_SHM_PUT_IMAGE)) {
        listener(data, X11_DRAW_ON, arguments[0]);
    } else if (head->major == XCB_GRAB_SERVER || head->major == XCB_UNGRAB_SERVER) {
        listener(data, head->major == XCB_GRAB_SERVER ? X11_GRAB : X11_UNGRAB, XCB_NONE);
    }
}

void x11_sniff(struct x11_sniffer *sniffer, const char *bytes, size_t size, x11_listener *listener,
               void *data)
{
    size_t at = sniffer->left;
    while (at < size) {
        struct head head = {0};
        memcpy(&head, bytes + at, MIN(sizeof head, size - at));
        report(sniffer, &head, listener, data);
        at += (size_t)MAX(head.words ? head.words : head.arguments[0], 1) * 4;
    }
    sniffer->left = at - size;
}
