/* Internal formats of textures and renderbuffers, and the format of pipe/ that each is stored in. */
#pragma once

#include "gl/pixel/array.h"

struct internal_format {
    GLenum name;
    GLenum base; /* GL_COLOR_INDEX for a paletted format, whose palette has the real one */
    unsigned versions;
    enum pipe_format storage; /* of its colours or depths */
    bool srgb;
    uint8_t index_bits;
    bool generic_compressed; /* stored without compression */
};

/* Returns NULL for a format that none of those versions has. */
const struct internal_format *internal_format_find(unsigned versions, GLenum name);
/* In OpenGL ES, the type of the pixels gives a format its size. */
const struct internal_format *internal_format_for_type(const struct internal_format *format,
                                                       const struct pixel_type *type);

static inline bool internal_format_is_s3tc(const struct internal_format *format)
{
    return pipe_format_has_blocks(format->storage);
}

/* Whether its name says how many bits it has. */
bool internal_format_is_sized(const struct internal_format *format);
/* GL_FLOAT or GL_UNSIGNED_NORMALIZED, for its colours or depths. */
GLenum internal_format_type(const struct internal_format *format);

/* A texel's size on the Firefly1 chip, which honours the size that is asked for: 4, 8, 16 or 32. It has no
 * larger ones. */
int internal_format_chip_bits(const struct internal_format *format);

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

bool base_format_has(GLenum base, enum format_channel channel);
/* As they are stored. NULL has none. */
int internal_format_bits(const struct internal_format *format, enum format_channel channel);
/* As a colour buffer has them: luminance and intensity are kept in red. */
int internal_format_target_bits(const struct internal_format *format, enum format_channel channel);
