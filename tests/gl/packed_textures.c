/* Textures that the driver keeps packed must look like RGBA textures of the same texels, before and after
 * they are expanded, whatever is done to them. */
#include "gl/images.h"

#include <stdlib.h>

enum { MAX_SIZE = 300, MAX_TEXELS = 4 * MAX_SIZE * MAX_SIZE, BLOCK = 4, PACKED = 1, PLAIN = 2 };

static const struct packing {
    GLenum internal_format, format; /* no format for S3TC */
    int size;                       /* of a texel or a block */
} packings[] = {
    {GL_LUMINANCE, GL_LUMINANCE, 1},
    {GL_ALPHA, GL_ALPHA, 1},
    {GL_INTENSITY, GL_LUMINANCE, 1},
    {GL_LUMINANCE_ALPHA, GL_LUMINANCE_ALPHA, 2},
    {GL_RED, GL_RED, 1},
    {GL_RG, GL_RG, 2},
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, 0, 8},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 0, 8},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, 0, 16},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, 0, 16},
};

/* What the packed texture should hold. */
static struct {
    const struct packing *packing;
    GLenum target;
    int width, height, depth;
    uint8_t bytes[MAX_TEXELS];
} model;

static int units(int texels) { return model.packing->format ? texels : DIVIDE_UP(texels, BLOCK); }
static size_t model_size(void)
{
    return (size_t)units(model.width) * units(model.height) * model.depth * model.packing->size;
}

static int block_alpha(const uint8_t *block, int texel)
{
    uint64_t bits;
    memcpy(&bits, block, sizeof bits);
    if (model.packing->internal_format == GL_COMPRESSED_RGBA_S3TC_DXT3_EXT)
        return (int)(bits >> 4 * texel & 15) * 17;
    int code = (int)(bits >> (16 + 3 * texel) & 7), steps = block[0] > block[1] ? 7 : 5;
    return code < 2       ? block[code]
           : code > steps ? (code - 6) * 255
                          : ((steps + 1 - code) * block[0] + (code - 1) * block[1]) / steps;
}

static uint32_t block_texel(const uint8_t *block, int texel)
{
    static const int shifts[] = {11, 5, 0}, bits[] = {5, 6, 5};
    const uint8_t *colors = block + model.packing->size - 8;
    const int ends[] = {colors[0] | colors[1] << 8, colors[2] | colors[3] << 8};
    int code = colors[4 + texel / BLOCK] >> 2 * (texel % BLOCK) & 3, channels[3];
    bool four = model.packing->size == 16 || ends[0] > ends[1];
    for (int i = 0; i < 3; i++) {
        int given[2];
        for (int end = 0; end < 2; end++) {
            int field = ends[end] >> shifts[i] & ((1 << bits[i]) - 1);
            given[end] = field << (8 - bits[i]) | field >> (2 * bits[i] - 8);
        }
        channels[i] = code < 2    ? given[code]
                      : four      ? (given[0] + given[1] + given[code - 2]) / 3
                      : code == 2 ? (given[0] + given[1]) / 2
                                  : 0;
    }
    bool hole = model.packing->internal_format == GL_COMPRESSED_RGBA_S3TC_DXT1_EXT && !four && code == 3;
    return rgba(channels[0], channels[1], channels[2],
                model.packing->size == 16 ? block_alpha(block, texel) : 255 * !hole);
}

static uint32_t model_texel(int x, int y)
{
    const uint8_t *at = model.bytes + (size_t)((units(y + 1) - 1) * units(model.width) + units(x + 1) - 1) *
                                          model.packing->size;
    switch (model.packing->internal_format) {
    case GL_LUMINANCE: return rgba(*at, *at, *at, 255);
    case GL_ALPHA: return rgba(0, 0, 0, *at);
    case GL_INTENSITY: return rgba(*at, *at, *at, *at);
    case GL_LUMINANCE_ALPHA: return rgba(*at, *at, *at, at[1]);
    case GL_RED: return rgba(*at, 0, 0, 255);
    case GL_RG: return rgba(*at, at[1], 0, 255);
    default: return block_texel(at, y % BLOCK * BLOCK + x % BLOCK);
    }
}

static void define(GLenum internal_format, GLenum format, const void *texels)
{
    if (!format)
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, internal_format, model.width, model.height, 0,
                               (GLsizei)model_size(), texels);
    else if (model.target == GL_TEXTURE_3D)
        glTexImage3D(GL_TEXTURE_3D, 0, (GLint)internal_format, model.width, model.height, model.depth, 0,
                     format, GL_UNSIGNED_BYTE, texels);
    else
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)internal_format, model.width, model.height, 0, format,
                     GL_UNSIGNED_BYTE, texels);
}

static void upload_all(void)
{
    fill_randomly(model.bytes, model_size());
    define(model.packing->internal_format, model.packing->format, model.bytes);
}

static void upload_part(void)
{
    static uint8_t bytes[MAX_TEXELS];
    const struct packing *packing = model.packing;
    int step = packing->format ? 1 : BLOCK, z = random_int(0, model.depth - 1);
    int x = random_int(0, model.width - 1) / step * step, y = random_int(0, model.height - 1) / step * step;
    int width = random_int(1, model.width - x), height = random_int(1, model.height - y);
    width = MIN(ALIGN_UP(width, step), model.width - x);
    height = MIN(ALIGN_UP(height, step), model.height - y);
    size_t row_size = (size_t)units(width) * packing->size;
    fill_randomly(bytes, row_size * units(height));
    for (int row = 0; row < units(height); row++)
        memcpy(model.bytes + (size_t)((z * model.height + units(y) + row) * units(model.width) + units(x)) *
                                 packing->size,
               bytes + row * row_size, row_size);
    if (!packing->format)
        glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, packing->internal_format,
                                  (GLsizei)row_size * units(height), bytes);
    else if (model.target == GL_TEXTURE_3D)
        glTexSubImage3D(GL_TEXTURE_3D, 0, x, y, z, width, height, 1, packing->format, GL_UNSIGNED_BYTE,
                        bytes);
    else
        glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, packing->format, GL_UNSIGNED_BYTE, bytes);
}

/* After this the driver has only words. */
static void copy_one_texel(void)
{
    if (!model.packing->format || model.target == GL_TEXTURE_3D)
        return;
    clear_to(rgba(77, 77, 77, 77));
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, 1, 1);
    memset(model.bytes, 77, model.packing->size);
}

static void check_bytes(void)
{
    static uint8_t bytes[MAX_TEXELS];
    memset(bytes, 1, model_size());
    if (model.packing->format)
        glGetTexImage(model.target, 0, model.packing->format, GL_UNSIGNED_BYTE, bytes);
    else
        glGetCompressedTexImage(GL_TEXTURE_2D, 0, bytes);
    assert_memory_equal(bytes, model.bytes, model_size());
}

static void check_picture(void)
{
    static uint32_t words[MAX_TEXELS];
    for (int y = 0; y < model.height * model.depth; y++)
        for (int x = 0; x < model.width; x++)
            words[y * model.width + x] = model_texel(x, y);
    glBindTexture(model.target, PLAIN);
    define(GL_RGBA8, GL_RGBA, words);

    /* A few pixels leave the texture packed, and many have it expanded. */
    int size = random_int(0, 2) ? 8 : HARNESS_SIZE;
    bool unscaled = !random_int(0, 3);
    float s = unscaled ? (float)size / (float)model.width : (float)random_int(1, 300) / 100,
          t = unscaled ? (float)size / (float)model.height : (float)random_int(1, 300) / 100;
    GLenum filter = random_int(0, 1) ? GL_LINEAR : GL_NEAREST;
    uint32_t *pictures[2];
    glViewport(0, 0, size, size);
    for (GLuint name = PLAIN; name >= PACKED; name--) {
        glBindTexture(model.target, name);
        set_filters(model.target, filter, filter);
        draw_textured(s, t);
        pictures[name - PACKED] = read_pixels(0, 0, size, size);
    }
    assert_memory_equal(pictures[0], pictures[1], sizeof(uint32_t) * size * size);
    free(pictures[0]);
    free(pictures[1]);
}

static void packed_textures_match_plain_ones(UNUSED void **state)
{
    static void (*const steps[])(void) = {upload_all,  upload_part,   upload_part,   copy_one_texel,
                                          check_bytes, check_picture, check_picture, check_picture};
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glMatrixMode(GL_TEXTURE);
    for (int round = 0; round < 160; round++) {
        model.packing = &packings[round % ARRAY_COUNT(packings)];
        model.target = model.packing->format && !random_int(0, 3) ? GL_TEXTURE_3D : GL_TEXTURE_2D;
        bool solid = model.target == GL_TEXTURE_3D, large = round < (int)ARRAY_COUNT(packings) && !solid;
        model.width = large ? 2 * MAX_SIZE : random_int(1, solid ? 80 : MAX_SIZE);
        model.height =
            large ? MAX_SIZE * 2 / (model.packing->size == 2 ? 2 : 1) : random_int(1, solid ? 80 : MAX_SIZE);
        model.depth = solid ? random_int(2, 4) : 1;
        glLoadIdentity();
        glTranslatef(0, 0, (float)random_int(0, 100) / 100);
        /* An alpha texture passes the colour on, where the plain one would make it black. */
        float shade = model.packing->internal_format != GL_ALPHA;
        glColor3f(shade, shade, shade);
        glDeleteTextures(2, (GLuint[]){PACKED, PLAIN});
        glBindTexture(model.target, PACKED);
        glEnable(model.target);
        memset(model.bytes, 0, model_size());
        if (random_int(0, 1))
            upload_all();
        else
            define(model.packing->internal_format, model.packing->format, NULL);
        for (int step = 0; step < 10; step++)
            steps[random_int(0, ARRAY_COUNT(steps) - 1)]();
        glDisable(model.target);
    }
}

/* Large uploads are converted in ranges of rows, on several threads. */
static void large_uploads_keep_every_row(UNUSED void **state)
{
    enum { WIDTH = 1021, HEIGHT = 517 };
    static uint32_t given[HEIGHT * WIDTH], kept[HEIGHT * WIDTH];
    fill_randomly(given, sizeof given);
    static const struct {
        GLenum internal_format;
        uint32_t mask;
    } cases[] = {{GL_RGBA8, UINT32_MAX}, {GL_LUMINANCE8_ALPHA8, 0xff0000ff}, {GL_ALPHA8, 0xff000000}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        give_texels(cases[i].internal_format, WIDTH, HEIGHT, given);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, kept);
        for (int texel = 0; texel < WIDTH * HEIGHT; texel++)
            assert_int_equal(kept[texel], given[texel] & cases[i].mask);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {GL_TEST(packed_textures_match_plain_ones),
                                       GL_TEST(large_uploads_keep_every_row)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
