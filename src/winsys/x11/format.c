#include "winsys/x11/format.h"

#include "util/macros.h"

#include <string.h>

enum { BLUE, GREEN, RED, ALPHA, MIN_DEPTH = 15 };

bool x11_format_init(struct x11_format *format, Display *display, const Visual *visual, int depth)
{
    if ((visual->class != TrueColor && visual->class != DirectColor) || depth < MIN_DEPTH)
        return false;
    uint32_t color = visual->red_mask | visual->green_mask | visual->blue_mask;
    *format = (struct x11_format){
        .depth = depth,
        .big_endian = ImageByteOrder(display) == MSBFirst,
        .request_bytes = (size_t)XMaxRequestSize(display) * 4,
        .masks = {visual->blue_mask, visual->green_mask, visual->red_mask, depth == 32 ? ~color : 0},
    };
    int count = 0;
    XPixmapFormatValues *layouts = XListPixmapFormats(display, &count);
    for (int i = 0; layouts && i < count; i++) {
        if (layouts[i].depth == depth) {
            format->pixel_bytes = layouts[i].bits_per_pixel / 8;
            format->row_alignment = layouts[i].scanline_pad / 8;
        }
    }
    XFree(layouts);
    return format->pixel_bytes && __builtin_popcount(color) <= depth;
}

bool x11_format_is_native(const struct x11_format *format)
{
    return format->pixel_bytes == 4 && format->row_alignment <= 4 && !format->big_endian &&
           format->masks[BLUE] == 0xff && format->masks[GREEN] == 0xff00 && format->masks[RED] == 0xff0000;
}

size_t x11_format_row_bytes(const struct x11_format *format, int width)
{
    return ALIGN_UP((size_t)width * format->pixel_bytes, format->row_alignment);
}

static int byte_shift(const struct x11_format *format, int byte)
{
    return 8 * (format->big_endian ? format->pixel_bytes - 1 - byte : byte);
}

void x11_format_pack(const struct x11_format *format, uint8_t *row, const uint32_t *bgra, int width)
{
    if (x11_format_is_native(format)) {
        memcpy(row, bgra, (size_t)width * sizeof *bgra);
        return;
    }
    for (int x = 0; x < width; x++) {
        uint32_t pixel = 0;
        for (int channel = BLUE; channel <= ALPHA; channel++) {
            uint32_t mask = format->masks[channel], value = bgra[x] >> 8 * channel & 0xff;
            int shift = mask ? __builtin_ctz(mask) : 0;
            pixel |= (value * (mask >> shift) + 127) / 255 << shift;
        }
        for (int byte = 0; byte < format->pixel_bytes; byte++)
            *row++ = pixel >> byte_shift(format, byte);
    }
}

void x11_format_unpack(const struct x11_format *format, uint32_t *rgba, const uint8_t *row, int width)
{
    static const int places[] = {[RED] = 0, [GREEN] = 8, [BLUE] = 16, [ALPHA] = 24};
    for (int x = 0; x < width; x++) {
        uint32_t pixel = 0;
        for (int byte = 0; byte < format->pixel_bytes; byte++)
            pixel |= (uint32_t)*row++ << byte_shift(format, byte);
        rgba[x] = 0;
        for (int channel = BLUE; channel <= ALPHA; channel++) {
            uint64_t mask = format->masks[channel];
            rgba[x] |= (uint32_t)(mask ? ((pixel & mask) * 255 + mask / 2) / mask : 255) << places[channel];
        }
    }
}
