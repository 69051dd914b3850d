/* Reads the requests that Xlib is about to write for the program, to find those that must not overtake a
 * frame which is still on its way. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum x11_action {
    X11_SCREENSHOT, /* reads pixels, which a frame may have reached through any drawable */
    X11_COPY_FROM,
    X11_DRAW_ON,
    X11_GRAB,
    X11_UNGRAB,
};

/* It starts as zeros, between two requests. */
struct x11_sniffer {
    uint8_t shm_opcode; /* 0 if the server lacks MIT-SHM */
    size_t left;        /* of the last request: bytes that are yet to come */
};

typedef void x11_listener(void *data, enum x11_action action, uint32_t drawable);

/* Takes the next piece of the stream. Xlib splits requests only after their fixed part. */
void x11_sniff(struct x11_sniffer *sniffer, const char *bytes, size_t size, x11_listener *listener,
               void *data);
