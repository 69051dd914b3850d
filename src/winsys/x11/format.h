/* How an X visual lays out pixels, and converting to and from it. */
#pragma once

#include <X11/Xutil.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct x11_format {
    int depth, pixel_bytes, row_alignment;
    bool big_endian;
    size_t request_bytes; /* the most that the server takes at once */
    uint32_t masks[4];    /* blue, green, red and alpha, as frames have them */
};

/* Returns false for a visual that Firefly cannot draw on. `depth` is the drawable's. */
bool x11_format_init(struct x11_format *format, Display *display, const Visual *visual, int depth);

/* Whether frames need no conversion. */
bool x11_format_is_native(const struct x11_format *format);

size_t x11_format_row_bytes(const struct x11_format *format, int width);
void x11_format_pack(const struct x11_format *format, uint8_t *row, const uint32_t *bgra, int width);
void x11_format_unpack(const struct x11_format *format, uint32_t *rgba, const uint8_t *row, int width);
