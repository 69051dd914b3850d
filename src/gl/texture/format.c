#include "gl/texture/format.h"

#include "util/macros.h"
#include "util/settings.h"

#include <GL/glext.h>

#define PLAIN(format, base_format)                                                                           \
    {                                                                                                        \
        .name = (format), .base = (base_format)                                                              \
    }
#define GENERIC(base_format)                                                                                 \
    {                                                                                                        \
        .name = GL_COMPRESSED_##base_format, .base = GL_##base_format, .generic_compressed = true            \
    }
#define PALETTED(bits)                                                                                       \
    {                                                                                                        \
        .name = GL_COLOR_INDEX##bits##_EXT, .base = GL_COLOR_INDEX, .index_bits = (bits)                     \
    }

static const struct internal_format formats[] = {
    PLAIN(GL_RGBA, GL_RGBA),
    PLAIN(GL_RGBA8, GL_RGBA),
    PLAIN(GL_RGB, GL_RGB),
    PLAIN(GL_RGB8, GL_RGB),
    PLAIN(4, GL_RGBA),
    PLAIN(3, GL_RGB),
    PLAIN(2, GL_LUMINANCE_ALPHA),
    PLAIN(1, GL_LUMINANCE),
    PLAIN(GL_ALPHA, GL_ALPHA),
    PLAIN(GL_ALPHA4, GL_ALPHA),
    PLAIN(GL_ALPHA8, GL_ALPHA),
    PLAIN(GL_ALPHA12, GL_ALPHA),
    PLAIN(GL_ALPHA16, GL_ALPHA),
    PLAIN(GL_LUMINANCE, GL_LUMINANCE),
    PLAIN(GL_LUMINANCE4, GL_LUMINANCE),
    PLAIN(GL_LUMINANCE8, GL_LUMINANCE),
    PLAIN(GL_LUMINANCE12, GL_LUMINANCE),
    PLAIN(GL_LUMINANCE16, GL_LUMINANCE),
    PLAIN(GL_INTENSITY, GL_INTENSITY),
    PLAIN(GL_INTENSITY4, GL_INTENSITY),
    PLAIN(GL_INTENSITY8, GL_INTENSITY),
    PLAIN(GL_INTENSITY12, GL_INTENSITY),
    PLAIN(GL_INTENSITY16, GL_INTENSITY),
    PLAIN(GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA),
    PLAIN(GL_LUMINANCE4_ALPHA4, GL_LUMINANCE_ALPHA),
    PLAIN(GL_LUMINANCE6_ALPHA2, GL_LUMINANCE_ALPHA),
    PLAIN(GL_LUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA),
    PLAIN(GL_LUMINANCE12_ALPHA4, GL_LUMINANCE_ALPHA),
    PLAIN(GL_LUMINANCE12_ALPHA12, GL_LUMINANCE_ALPHA),
    PLAIN(GL_LUMINANCE16_ALPHA16, GL_LUMINANCE_ALPHA),
    PLAIN(GL_R3_G3_B2, GL_RGB),
    PLAIN(GL_RGB4, GL_RGB),
    PLAIN(GL_RGB5, GL_RGB),
    PLAIN(GL_RGB10, GL_RGB),
    PLAIN(GL_RGB12, GL_RGB),
    PLAIN(GL_RGB16, GL_RGB),
    PLAIN(GL_RGBA2, GL_RGBA),
    PLAIN(GL_RGBA4, GL_RGBA),
    PLAIN(GL_RGB5_A1, GL_RGBA),
    PLAIN(GL_RGB10_A2, GL_RGBA),
    PLAIN(GL_RGBA12, GL_RGBA),
    PLAIN(GL_RGBA16, GL_RGBA),
    GENERIC(ALPHA),
    GENERIC(LUMINANCE),
    GENERIC(LUMINANCE_ALPHA),
    GENERIC(INTENSITY),
    GENERIC(RGB),
    GENERIC(RGBA),
    PLAIN(GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT),
    PLAIN(GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT),
    PLAIN(GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT),
    PLAIN(GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT),
    PLAIN(GL_STENCIL_INDEX, GL_STENCIL_INDEX),
    PLAIN(GL_STENCIL_INDEX1, GL_STENCIL_INDEX),
    PLAIN(GL_STENCIL_INDEX4, GL_STENCIL_INDEX),
    PLAIN(GL_STENCIL_INDEX8, GL_STENCIL_INDEX),
    PLAIN(GL_STENCIL_INDEX16, GL_STENCIL_INDEX),
    PALETTED(1),
    PALETTED(2),
    PALETTED(4),
    PALETTED(8),
    PALETTED(12),
    PALETTED(16),
    PLAIN(GL_DEPTH_STENCIL, GL_DEPTH_STENCIL),
    PLAIN(GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL),
    {.name = GL_COMPRESSED_RGB_S3TC_DXT1_EXT, .base = GL_RGB, .codec = PIPE_FORMAT_DXT1_RGB},
    {.name = GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, .base = GL_RGBA, .codec = PIPE_FORMAT_DXT1_RGBA},
    {.name = GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, .base = GL_RGBA, .codec = PIPE_FORMAT_DXT3},
    {.name = GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, .base = GL_RGBA, .codec = PIPE_FORMAT_DXT5},
};

const struct internal_format *internal_format_find(GLenum name)
{
    for (const struct internal_format *format = formats; format < formats + ARRAY_COUNT(formats); format++) {
        if (format->name != name)
            continue;
        bool in_1_3 = base_format_kind(format->base) == PIXEL_COLOR && !format->codec;
        return in_1_3 || settings_get()->gl_version >= 15 ? format : NULL;
    }
    return NULL;
}

int internal_format_chip_bits(const struct internal_format *format)
{
    if (format->codec)
        return format->codec <= PIPE_FORMAT_DXT1_RGBA ? 4 : 8;
    if (format->index_bits)
        return format->index_bits <= 4 ? 4 : format->index_bits <= 8 ? 8 : 16;
    switch (format->name) {
    case GL_ALPHA4:
    case GL_LUMINANCE4:
    case GL_INTENSITY4: return 4;
    case GL_LUMINANCE4_ALPHA4:
    case GL_LUMINANCE6_ALPHA2:
    case GL_R3_G3_B2:
    case GL_RGBA2: return 8;
    case GL_ALPHA12:
    case GL_ALPHA16:
    case GL_LUMINANCE12:
    case GL_LUMINANCE16:
    case GL_INTENSITY12:
    case GL_INTENSITY16:
    case GL_RGB4:
    case GL_RGB5:
    case GL_RGBA4:
    case GL_RGB5_A1:
    case GL_DEPTH_COMPONENT16: return 16;
    case GL_LUMINANCE12_ALPHA12:
    case GL_LUMINANCE16_ALPHA16: return 32;
    }
    switch (format->base) {
    case GL_ALPHA:
    case GL_LUMINANCE:
    case GL_INTENSITY: return 8;
    case GL_LUMINANCE_ALPHA: return 16;
    default: return 32;
    }
}

enum pipe_format internal_format_packing(const struct internal_format *format)
{
    switch (format->base) {
    case GL_LUMINANCE: return PIPE_FORMAT_L8;
    case GL_ALPHA: return PIPE_FORMAT_A8;
    case GL_INTENSITY: return PIPE_FORMAT_I8;
    case GL_LUMINANCE_ALPHA: return PIPE_FORMAT_LA8;
    default: return format->codec;
    }
}

enum pixel_kind base_format_kind(GLenum base)
{
    switch (base) {
    case GL_DEPTH_COMPONENT: return PIXEL_DEPTH;
    case GL_STENCIL_INDEX: return PIXEL_STENCIL;
    case GL_DEPTH_STENCIL: return PIXEL_DEPTH_STENCIL;
    case GL_COLOR_INDEX: return PIXEL_INDEX;
    default: return PIXEL_COLOR;
    }
}

int base_format_bits(GLenum base, enum format_channel channel)
{
    switch (channel) {
    case CHANNEL_ALPHA: return 8 * (base == GL_RGBA || base == GL_ALPHA || base == GL_LUMINANCE_ALPHA);
    case CHANNEL_LUMINANCE: return 8 * (base == GL_LUMINANCE || base == GL_LUMINANCE_ALPHA);
    case CHANNEL_INTENSITY: return 8 * (base == GL_INTENSITY);
    case CHANNEL_DEPTH: return 24 * (base == GL_DEPTH_COMPONENT || base == GL_DEPTH_STENCIL);
    case CHANNEL_STENCIL: return 8 * (base == GL_STENCIL_INDEX || base == GL_DEPTH_STENCIL);
    default: return 8 * (base == GL_RGB || base == GL_RGBA);
    }
}

int base_format_target_bits(GLenum base, enum format_channel channel)
{
    int bits = base_format_bits(base, channel);
    if (channel == CHANNEL_RED)
        bits += base_format_bits(base, CHANNEL_LUMINANCE) + base_format_bits(base, CHANNEL_INTENSITY);
    return bits;
}
