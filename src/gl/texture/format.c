#include "gl/texture/format.h"

#include "gl/values.h"

#include <GL/glext.h>

/* clang-format off */
#define FORMAT(format, base_format, stored, in, ...)                                                         \
    {.name = (format), .base = GL_##base_format, .storage = PIPE_FORMAT_##stored, .versions = (in), __VA_ARGS__}
/* The older versions keep only 8 bits of these. */
#define DEEP(format, base_format, narrow, wide)                                                              \
    FORMAT(format, base_format, wide, IN_GL_2_1), FORMAT(format, base_format, narrow, IN_GL)
#define GENERIC(format, base_format, stored, in, ...)                                                        \
    FORMAT(GL_COMPRESSED_##format, base_format, stored, in, .generic_compressed = true, __VA_ARGS__)
#define PALETTED(bits) FORMAT(GL_COLOR_INDEX##bits##_EXT, COLOR_INDEX, RGBA8, IN_GL_1_5, .index_bits = (bits))
/* clang-format on */

/* The first row that a version has is the one that counts. */
static const struct internal_format formats[] = {
    FORMAT(GL_RGBA, RGBA, RGBA8, IN_ALL),
    FORMAT(GL_RGBA8, RGBA, RGBA8, IN_ALL),
    FORMAT(GL_RGB, RGB, RGBX8, IN_ALL),
    FORMAT(GL_RGB8, RGB, RGBX8, IN_ALL),
    FORMAT(4, RGBA, RGBA8, IN_GL),
    FORMAT(3, RGB, RGBX8, IN_GL),
    FORMAT(2, LUMINANCE_ALPHA, LA8, IN_GL),
    FORMAT(1, LUMINANCE, L8, IN_GL),
    FORMAT(GL_ALPHA, ALPHA, A8, IN_ALL),
    FORMAT(GL_ALPHA4, ALPHA, A8, IN_GL),
    FORMAT(GL_ALPHA8, ALPHA, A8, IN_GL),
    FORMAT(GL_LUMINANCE, LUMINANCE, L8, IN_ALL),
    FORMAT(GL_LUMINANCE4, LUMINANCE, L8, IN_GL),
    FORMAT(GL_LUMINANCE8, LUMINANCE, L8, IN_GL),
    FORMAT(GL_INTENSITY, INTENSITY, I8, IN_GL),
    FORMAT(GL_INTENSITY4, INTENSITY, I8, IN_GL),
    FORMAT(GL_INTENSITY8, INTENSITY, I8, IN_GL),
    FORMAT(GL_LUMINANCE_ALPHA, LUMINANCE_ALPHA, LA8, IN_ALL),
    FORMAT(GL_LUMINANCE4_ALPHA4, LUMINANCE_ALPHA, LA8, IN_GL),
    FORMAT(GL_LUMINANCE6_ALPHA2, LUMINANCE_ALPHA, LA8, IN_GL),
    FORMAT(GL_LUMINANCE8_ALPHA8, LUMINANCE_ALPHA, LA8, IN_GL),
    FORMAT(GL_RED, RED, R8, IN_GL_2_1 | IN_ES),
    FORMAT(GL_R8, RED, R8, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RG, RG, RG8, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RG8, RG, RG8, IN_GL_2_1 | IN_ES),
    FORMAT(GL_R3_G3_B2, RGB, RGBX8, IN_GL),
    FORMAT(GL_RGB4, RGB, RGBX8, IN_GL),
    FORMAT(GL_RGB5, RGB, RGBX8, IN_GL),
    FORMAT(GL_RGB565, RGB, RGBX8, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RGBA2, RGBA, RGBA8, IN_GL),
    FORMAT(GL_RGBA4, RGBA, RGBA8, IN_ALL),
    FORMAT(GL_RGB5_A1, RGBA, RGBA8, IN_ALL),
    FORMAT(GL_BGRA, RGBA, RGBA8, IN_ES),
    FORMAT(GL_R16, RED, RX16, IN_GL_2_1),
    FORMAT(GL_RG16, RG, RG16, IN_GL_2_1),
    DEEP(GL_ALPHA12, ALPHA, A8, RGBA16),
    DEEP(GL_ALPHA16, ALPHA, A8, RGBA16),
    DEEP(GL_LUMINANCE12, LUMINANCE, L8, RGBX16),
    DEEP(GL_LUMINANCE16, LUMINANCE, L8, RGBX16),
    DEEP(GL_INTENSITY12, INTENSITY, I8, RGBA16),
    DEEP(GL_INTENSITY16, INTENSITY, I8, RGBA16),
    DEEP(GL_LUMINANCE12_ALPHA4, LUMINANCE_ALPHA, LA8, RGBA16),
    DEEP(GL_LUMINANCE12_ALPHA12, LUMINANCE_ALPHA, LA8, RGBA16),
    DEEP(GL_LUMINANCE16_ALPHA16, LUMINANCE_ALPHA, LA8, RGBA16),
    DEEP(GL_RGB10, RGB, RGBX8, RGBX16),
    DEEP(GL_RGB12, RGB, RGBX8, RGBX16),
    DEEP(GL_RGB16, RGB, RGBX8, RGBX16),
    DEEP(GL_RGB10_A2, RGBA, RGBA8, RGBA16),
    DEEP(GL_RGBA12, RGBA, RGBA8, RGBA16),
    DEEP(GL_RGBA16, RGBA, RGBA8, RGBA16),
    FORMAT(GL_R16F, RED, RX16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RG16F, RG, RG16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RGB16F, RGB, RGBX16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RGBA16F, RGBA, RGBA16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_ALPHA16F_ARB, ALPHA, RGBA16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_LUMINANCE16F_ARB, LUMINANCE, RGBX16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_LUMINANCE_ALPHA16F_ARB, LUMINANCE_ALPHA, RGBA16F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_INTENSITY16F_ARB, INTENSITY, RGBA16F, IN_GL_2_1),
    FORMAT(GL_R32F, RED, R32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RG32F, RG, RG32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RGB32F, RGB, RGBX32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_RGBA32F, RGBA, RGBA32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_ALPHA32F_ARB, ALPHA, RGBA32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_LUMINANCE32F_ARB, LUMINANCE, RGBX32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_LUMINANCE_ALPHA32F_ARB, LUMINANCE_ALPHA, RGBA32F, IN_GL_2_1 | IN_ES),
    FORMAT(GL_INTENSITY32F_ARB, INTENSITY, RGBA32F, IN_GL_2_1),
    FORMAT(GL_SRGB, RGB, RGBX8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SRGB8, RGB, RGBX8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SRGB_ALPHA, RGBA, RGBA8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SRGB8_ALPHA8, RGBA, RGBA8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SLUMINANCE, LUMINANCE, L8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SLUMINANCE8, LUMINANCE, L8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SLUMINANCE_ALPHA, LUMINANCE_ALPHA, LA8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_SLUMINANCE8_ALPHA8, LUMINANCE_ALPHA, LA8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, RGB, DXT1_RGB, IN_GL_2_1, .srgb = true),
    FORMAT(GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, RGBA, DXT1_RGBA, IN_GL_2_1, .srgb = true),
    FORMAT(GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, RGBA, DXT3, IN_GL_2_1, .srgb = true),
    FORMAT(GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, RGBA, DXT5, IN_GL_2_1, .srgb = true),
    GENERIC(ALPHA, ALPHA, A8, IN_GL),
    GENERIC(LUMINANCE, LUMINANCE, L8, IN_GL),
    GENERIC(LUMINANCE_ALPHA, LUMINANCE_ALPHA, LA8, IN_GL),
    GENERIC(INTENSITY, INTENSITY, I8, IN_GL),
    GENERIC(RED, RED, R8, IN_GL_2_1),
    GENERIC(RG, RG, RG8, IN_GL_2_1),
    GENERIC(RGB, RGB, RGBX8, IN_GL),
    GENERIC(RGBA, RGBA, RGBA8, IN_GL),
    GENERIC(SRGB, RGB, RGBX8, IN_GL_2_1, .srgb = true),
    GENERIC(SRGB_ALPHA, RGBA, RGBA8, IN_GL_2_1, .srgb = true),
    GENERIC(SLUMINANCE, LUMINANCE, L8, IN_GL_2_1, .srgb = true),
    GENERIC(SLUMINANCE_ALPHA, LUMINANCE_ALPHA, LA8, IN_GL_2_1, .srgb = true),
    FORMAT(GL_DEPTH_COMPONENT, DEPTH_COMPONENT, Z24, IN_GL_1_5 | IN_ES),
    FORMAT(GL_DEPTH_COMPONENT16, DEPTH_COMPONENT, Z24, IN_GL_1_5 | IN_ES),
    FORMAT(GL_DEPTH_COMPONENT24, DEPTH_COMPONENT, Z24, IN_GL_1_5 | IN_ES),
    FORMAT(GL_DEPTH_COMPONENT32, DEPTH_COMPONENT, Z24, IN_GL_1_5 | IN_ES),
    FORMAT(GL_DEPTH_COMPONENT32F, DEPTH_COMPONENT, Z32F, IN_GL_2_1),
    FORMAT(GL_DEPTH_STENCIL, DEPTH_STENCIL, Z24, IN_GL_1_5 | IN_ES),
    FORMAT(GL_DEPTH24_STENCIL8, DEPTH_STENCIL, Z24, IN_GL_1_5 | IN_ES),
    FORMAT(GL_DEPTH32F_STENCIL8, DEPTH_STENCIL, Z32F, IN_GL_2_1),
    FORMAT(GL_STENCIL_INDEX, STENCIL_INDEX, S8, IN_GL_1_5),
    FORMAT(GL_STENCIL_INDEX1, STENCIL_INDEX, S8, IN_GL_1_5),
    FORMAT(GL_STENCIL_INDEX4, STENCIL_INDEX, S8, IN_GL_1_5),
    FORMAT(GL_STENCIL_INDEX8, STENCIL_INDEX, S8, IN_GL_1_5 | IN_ES),
    FORMAT(GL_STENCIL_INDEX16, STENCIL_INDEX, S8, IN_GL_1_5),
    FORMAT(GL_COMPRESSED_RGB_S3TC_DXT1_EXT, RGB, DXT1_RGB, IN_GL_1_5 | IN_ES),
    FORMAT(GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, RGBA, DXT1_RGBA, IN_GL_1_5 | IN_ES),
    FORMAT(GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, RGBA, DXT3, IN_GL_1_5 | IN_ES),
    FORMAT(GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, RGBA, DXT5, IN_GL_1_5 | IN_ES),
    PALETTED(1),
    PALETTED(2),
    PALETTED(4),
    PALETTED(8),
    PALETTED(12),
    PALETTED(16),
};

const struct internal_format *internal_format_find(unsigned versions, GLenum name)
{
    /* EXT_paletted_texture lets a program ask which size is best, and some specify images so too. */
    if (name == GL_COLOR_INDEX)
        name = GL_COLOR_INDEX8_EXT;
    for (const struct internal_format *format = formats; format < formats + ARRAY_COUNT(formats); format++)
        if (format->name == name && format->versions & versions)
            return format;
    return NULL;
}

const struct internal_format *internal_format_for_type(const struct internal_format *format,
                                                       const struct pixel_type *type)
{
    if (!type->is_float || format->name != format->base)
        return format;
    const enum pipe_channel_type wanted = type->size == 2 ? PIPE_FLOAT16 : PIPE_FLOAT32;
    for (const struct internal_format *sized = formats; sized < formats + ARRAY_COUNT(formats); sized++)
        if (sized->base == format->base && pipe_format_info(sized->storage)->type == wanted &&
            sized->versions & IN_ES)
            return sized;
    return format;
}

bool internal_format_is_sized(const struct internal_format *format)
{
    static const GLenum unsized_srgb[] = {GL_SRGB, GL_SRGB_ALPHA, GL_SLUMINANCE, GL_SLUMINANCE_ALPHA};
    return format->name > 4 && format->name != format->base && !format->generic_compressed &&
           ENUM_INDEX(unsized_srgb, format->name) < 0;
}

GLenum internal_format_type(const struct internal_format *format)
{
    return pipe_format_is_float(format->storage) ? GL_FLOAT : GL_UNSIGNED_NORMALIZED;
}

int internal_format_chip_bits(const struct internal_format *format)
{
    if (internal_format_is_s3tc(format))
        return (int)pipe_format_unit_size(format->storage) * 8 / (S3TC_BLOCK * S3TC_BLOCK);
    if (pipe_format_is_float(format->storage))
        return format->name == GL_R16F ? 16 : 32;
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
    case GL_R16:
    case GL_RGB565:
    case GL_RGB4:
    case GL_RGB5:
    case GL_RGBA4:
    case GL_RGB5_A1:
    case GL_DEPTH_COMPONENT16: return 16;
    case GL_RG16:
    case GL_LUMINANCE12_ALPHA12:
    case GL_LUMINANCE16_ALPHA16: return 32;
    }
    switch (format->base) {
    case GL_ALPHA:
    case GL_LUMINANCE:
    case GL_RED:
    case GL_INTENSITY: return 8;
    case GL_RG:
    case GL_LUMINANCE_ALPHA: return 16;
    default: return 32;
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

bool base_format_has(GLenum base, enum format_channel channel)
{
    switch (channel) {
    case CHANNEL_RED: return base == GL_RED || base == GL_RG || base == GL_RGB || base == GL_RGBA;
    case CHANNEL_GREEN: return base == GL_RG || base == GL_RGB || base == GL_RGBA;
    case CHANNEL_BLUE: return base == GL_RGB || base == GL_RGBA;
    case CHANNEL_ALPHA: return base == GL_RGBA || base == GL_ALPHA || base == GL_LUMINANCE_ALPHA;
    case CHANNEL_LUMINANCE: return base == GL_LUMINANCE || base == GL_LUMINANCE_ALPHA;
    case CHANNEL_INTENSITY: return base == GL_INTENSITY;
    case CHANNEL_DEPTH: return base == GL_DEPTH_COMPONENT || base == GL_DEPTH_STENCIL;
    default: return base == GL_STENCIL_INDEX || base == GL_DEPTH_STENCIL;
    }
}

int internal_format_bits(const struct internal_format *format, enum format_channel channel)
{
    static const uint8_t bits[] = {[PIPE_UNORM8] = 8,
                                   [PIPE_UNORM16] = 16,
                                   [PIPE_FLOAT16] = 16,
                                   [PIPE_FLOAT32] = 32,
                                   [PIPE_UNORM24] = 24};
    if (!format || !base_format_has(format->base, channel))
        return 0;
    if (internal_format_is_s3tc(format) && channel == CHANNEL_ALPHA)
        return format->storage == PIPE_FORMAT_DXT5 ? 8 : format->storage == PIPE_FORMAT_DXT3 ? 4 : 1;
    if (internal_format_is_s3tc(format))
        return channel == CHANNEL_GREEN ? 6 : 5;
    return channel == CHANNEL_STENCIL ? 8 : bits[pipe_format_info(format->storage)->type];
}

int internal_format_target_bits(const struct internal_format *format, enum format_channel channel)
{
    int bits = internal_format_bits(format, channel);
    if (channel == CHANNEL_RED)
        bits +=
            internal_format_bits(format, CHANNEL_LUMINANCE) + internal_format_bits(format, CHANNEL_INTENSITY);
    return bits;
}
