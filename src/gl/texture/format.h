/* Internal formats of textures and renderbuffers. Whatever size is asked for, colour is stored in 8 bits a
 * channel, depth in 24 and stencil in 8. */
#pragma once

#include "gl/pixel/array.h"

struct internal_format {
    GLenum name;
    GLenum base;            /* GL_COLOR_INDEX for a paletted format, whose palette has the real one */
    enum pipe_format codec; /* S3TC formats only */
    uint8_t index_bits;
    bool generic_compressed; /* stored without compression */
};

/* Returns NULL for a format that this driver, at its present version, does not have. */
const struct internal_format *internal_format_find(GLenum name);

/* A texel's size on the Firefly1 chip, which honours the size that is asked for: 4, 8, 16 or 32. */
int internal_format_chip_bits(const struct internal_format *format);

enum pipe_format internal_format_packing(const struct internal_format *format);

enum pixel_kind base_format_kind(GLenum base);

/* The first six are in the order of the queries of renderbuffers and attachments. */
enum format_channel {
    CHANNEL_RED,
    CHANNEL_GREEN,
    CHANNEL_BLUE,
    CHANNEL_ALPHA,
    CHANNEL_DEPTH,
    CHANNEL_STENCIL,
    CHANNEL_LUMINANCE,
    CHANNEL_INTENSITY,
};

int base_format_bits(GLenum base, enum format_channel channel);
/* As a colour buffer has them: luminance and intensity are kept in red. */
int base_format_target_bits(GLenum base, enum format_channel channel);
