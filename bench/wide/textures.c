/* Texels into textures and out of them. Every upload is followed by a draw that samples it, so that work that
 * a driver puts off is timed too. */
#include "wide.h"

#include <string.h>

enum { WIDTH = DEFAULT_WIDTH, HEIGHT = DEFAULT_HEIGHT, SLACK = 64, BLOCK = 4 };

struct texels {
    GLenum internal_format; /* 0 for GL_RGBA8 */
    GLenum format, type;    /* 0 for RGBA and unsigned bytes */
    int block_bytes;        /* not 0 if the program gives S3TC blocks */
    int size;               /* of a patch, or of a texture that is loaded */
    int margin;             /* of the texture, that an upload leaves alone */
    bool full_size;         /* the texture fills the frame, and not just a thumbnail */
    GLenum filter;          /* 0 for GL_LINEAR */
};

/* With room for four floats a texel. */
static uint32_t source[4 * WIDTH * (HEIGHT + SLACK)], destination[4 * WIDTH * HEIGHT];

static const void *scrolled_source(int frame) { return source + WIDTH * (frame % SLACK); }

static int compressed_size(const struct texels *texels, int width, int height)
{
    return DIVIDE_UP(width, BLOCK) * DIVIDE_UP(height, BLOCK) * texels->block_bytes;
}

static void define_level(const struct texels *texels, int level, int width, int height, int frame)
{
    if (texels->block_bytes)
        glCompressedTexImage2D(GL_TEXTURE_2D, level, texels->internal_format, width, height, 0,
                               compressed_size(texels, width, height), scrolled_source(frame));
    else
        define_image(level, texels->internal_format ?: GL_RGBA8, width, height, texels->format ?: GL_RGBA,
                     texels->type ?: GL_UNSIGNED_BYTE, scrolled_source(frame));
}

static void change_part(const struct texels *texels, int x, int y, int width, int height, int frame)
{
    if (texels->block_bytes)
        glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, texels->internal_format,
                                  compressed_size(texels, width, height), scrolled_source(frame));
    else
        glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, texels->format ?: GL_RGBA,
                        pixel_type(texels->type ?: GL_UNSIGNED_BYTE), scrolled_source(frame));
}

static void prepare(const struct row *row)
{
    const struct texels *texels = row->data;
    const uint32_t *pattern = make_pattern(WIDTH, HEIGHT + SLACK, 0);
    memcpy(source, pattern, sizeof source / 4);
    if (texels->type == GL_FLOAT || texels->type == GL_HALF_FLOAT)
        widen_bytes(texels->type, pattern, ARRAY_COUNT(source), source);
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, texels->filter ?: GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, texels->filter ?: GL_LINEAR);
    define_level(texels, 0, WIDTH, HEIGHT, 0);
    clear_frame(0, 0);
}

static void show(const struct texels *texels)
{
    if (texels->full_size)
        show_texture(0, 0, WIDTH, HEIGHT);
    else
        show_thumbnail();
}

static void upload(const struct row *row, int frame)
{
    const struct texels *texels = row->data;
    change_part(texels, 0, 0, WIDTH - texels->margin, HEIGHT - texels->margin, frame);
    show(texels);
}

static void upload_anew(const struct row *row, int frame)
{
    define_level(row->data, 0, WIDTH, HEIGHT, frame);
    show(row->data);
}

/* As a small game shows the frame that it drew itself. */
static void upload_magnified(const struct row *row, int frame)
{
    clear_frame(frame, 0);
    define_level(row->data, 0, WIDTH / 4, HEIGHT / 4, frame);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    show_texture(0, 0, WIDTH, HEIGHT);
}

/* As light maps and glyph caches do: each small update is followed by a draw that uses the texture. */
static void upload_patches(const struct row *row, int frame)
{
    const struct texels *texels = row->data;
    for (int i = 0; i < 100; i++) {
        int x = i % 20 * texels->size, y = i / 20 * texels->size;
        change_part(texels, x, y, texels->size, texels->size, frame);
        show_texture(x, y, 32, 32);
    }
}

/* As a game loads a level: new textures with all their mipmaps, a megatexel in all. Each is drawn once. */
static void load(const struct row *row, int frame)
{
    const struct texels *texels = row->data;
    int size = texels->size, across = 1024 / size, shown = texels->full_size ? size * 5 / 8 : size / 5;
    for (int i = 0; i < across * across; i++) {
        GLuint name = 2 + i;
        glDeleteTextures(1, &name);
        glBindTexture(GL_TEXTURE_2D, name);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        for (int level = 0; size >> level; level++)
            define_level(texels, level, size >> level, size >> level, frame + i);
    }
    for (int i = 0; i < across * across; i++) {
        int x = i % across * shown, y = i / across * shown;
        glBindTexture(GL_TEXTURE_2D, 2 + i);
        show_texture(x, y, shown, shown);
    }
}

static void make_mipmaps(const struct row *row, int frame)
{
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    define_level(row->data, 0, 1024, 512, frame);
    glGenerateMipmap(GL_TEXTURE_2D);
    show_thumbnail();
}

static void get(const struct row *row, int frame)
{
    const struct texels *texels = row->data;
    change_part(texels, 0, 0, 16, 16, frame);
    if (texels->block_bytes && !texels->format)
        glGetCompressedTexImage(GL_TEXTURE_2D, 0, destination);
    else
        glGetTexImage(GL_TEXTURE_2D, 0, texels->format ?: GL_RGBA, texels->type ?: GL_UNSIGNED_BYTE,
                      destination);
}

static void reveal_gotten(const struct row *row)
{
    const struct texels *texels = row->data;
    if (texels->block_bytes && !texels->format) {
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, texels->internal_format, WIDTH, HEIGHT, 0,
                               compressed_size(texels, WIDTH, HEIGHT), destination);
        show_texture(0, 0, WIDTH, HEIGHT);
    } else {
        show_pixels(texels->format ?: GL_RGBA, texels->type ?: GL_UNSIGNED_BYTE, destination);
    }
}

#define ROW(title, function, shown, where, ...)                                                              \
    {                                                                                                        \
        .name = "pixels-" title, .prepare = prepare, .draw = (function), .reveal = (shown), .apis = (where), \
        .data = &(struct texels)                                                                             \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define TEXELS(title, function, ...) ROW(title, function, NULL, GL_ALONE, __VA_ARGS__)
#define TEXELS_AND_ES(title, function, ...) ROW(title, function, NULL, GL_AND_ES, __VA_ARGS__)
#define GET(title, ...) ROW("get-" title, get, reveal_gotten, GL_ALONE, __VA_ARGS__)
#define HALVES .internal_format = GL_RGBA16F, .type = GL_HALF_FLOAT
#define FLOATS_AS(stored) .internal_format = (stored), .type = GL_FLOAT
#define SRGB .internal_format = GL_SRGB8_ALPHA8
#define AS(base) .internal_format = (base), .format = (base)
#define DXT1 .internal_format = GL_COMPRESSED_RGB_S3TC_DXT1_EXT, .block_bytes = 8
#define DXT5 .internal_format = GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, .block_bytes = 16

const struct row texture_rows[] = {
    TEXELS_AND_ES("upload-rgba", upload, 0),
    TEXELS("upload-bgra", upload, .format = GL_BGRA),
    TEXELS("upload-rgb", upload, .format = GL_RGB),
    TEXELS("upload-rgb-as-rgb", upload, AS(GL_RGB)),
    TEXELS("upload-565", upload, .format = GL_RGB, .type = GL_UNSIGNED_SHORT_5_6_5),
    TEXELS("upload-565-as-565", upload, .internal_format = GL_RGB5, .format = GL_RGB,
           .type = GL_UNSIGNED_SHORT_5_6_5),
    TEXELS("upload-luminance", upload, .format = GL_LUMINANCE),
    TEXELS("upload-luminance-as-luminance", upload, AS(GL_LUMINANCE)),
    TEXELS("upload-luminance-nearest", upload, AS(GL_LUMINANCE), .filter = GL_NEAREST),
    TEXELS("upload-alpha", upload, AS(GL_ALPHA)),
    TEXELS("upload-luminance-alpha", upload, AS(GL_LUMINANCE_ALPHA)),
    TEXELS("upload-depth", upload, AS(GL_DEPTH_COMPONENT), .type = GL_UNSIGNED_INT),
    TEXELS_AND_ES("upload-dxt1", upload, DXT1),
    TEXELS("upload-dxt5", upload, DXT5),
    TEXELS("upload-compressing", upload, .internal_format = GL_COMPRESSED_RGBA_S3TC_DXT5_EXT),
    TEXELS("upload-anew", upload_anew, 0),
    TEXELS("upload-anew-dxt1", upload_anew, DXT1),
    TEXELS("upload-part-rgba", upload, .margin = 100),
    TEXELS("upload-part-luminance", upload, AS(GL_LUMINANCE), .margin = 100),
    TEXELS("upload-part-dxt1", upload, DXT1, .margin = 100),
    TEXELS("upload-patches", upload_patches, .size = 64),
    TEXELS("upload-patches-dxt5", upload_patches, DXT5, .size = 64),
    TEXELS("upload-glyphs", upload_patches, AS(GL_ALPHA), .size = 12),
    TEXELS("upload-video", upload, .format = GL_BGRA, .full_size = true),
    TEXELS("upload-video-luminance", upload, AS(GL_LUMINANCE), .full_size = true),
    TEXELS("upload-video-dxt1", upload, DXT1, .full_size = true),
    TEXELS("upload-magnified", upload_magnified, .filter = GL_NEAREST),
    TEXELS_AND_ES("upload-video-red", upload, AS(GL_RED), .full_size = true),
    TEXELS("upload-video-16-bit", upload, .internal_format = GL_R16, .format = GL_RED,
           .type = GL_UNSIGNED_SHORT, .full_size = true),
    TEXELS("upload-srgb", upload, SRGB),
    TEXELS_AND_ES("upload-half", upload, HALVES),
    TEXELS_AND_ES("upload-float", upload, FLOATS_AS(GL_RGBA32F)),
    TEXELS("upload-float-as-half", upload, FLOATS_AS(GL_RGBA16F)),
    TEXELS("load-rgba", load, .size = 256),
    TEXELS("load-rgba-small", load, .size = 32),
    TEXELS("load-rgb", load, AS(GL_RGB), .size = 256),
    TEXELS("load-luminance", load, AS(GL_LUMINANCE), .size = 256),
    TEXELS("load-dxt1", load, DXT1, .size = 256),
    TEXELS("load-dxt5-close", load, DXT5, .size = 256, .full_size = true),
    TEXELS_AND_ES("mipmap-generation", make_mipmaps, 0),
    TEXELS("mipmap-generation-luminance", make_mipmaps, AS(GL_LUMINANCE)),
    TEXELS("mipmap-generation-srgb", make_mipmaps, SRGB),
    TEXELS("mipmap-generation-half", make_mipmaps, HALVES),
    GET("half-as-float", FLOATS_AS(GL_RGBA16F)),
    GET("rgba", 0),
    GET("bgra", .format = GL_BGRA),
    GET("rgb", AS(GL_RGB)),
    GET("luminance", AS(GL_LUMINANCE)),
    GET("luminance-alpha", AS(GL_LUMINANCE_ALPHA)),
    GET("depth", AS(GL_DEPTH_COMPONENT), .type = GL_FLOAT),
    GET("dxt1", DXT1),
    GET("dxt5-as-rgba", DXT5, .format = GL_RGBA),
    {0},
};
