/* The steps that change textures and buffers, and that copy between targets. */
#include "frames/frames.h"

#include <string.h>

enum { MAX_RANDOM_WORDS = 80 * 80, BLOCK = 4 };

static const struct upload_format {
    GLenum internal, format;
    int block_bytes; /* 0 unless it is compressed */
} formats[] = {
    [TEXTURE_RGBA] = {GL_RGBA8, GL_RGBA, 0},
    [TEXTURE_LUMINANCE] = {GL_LUMINANCE8, GL_LUMINANCE, 0},
    [TEXTURE_ALPHA] = {GL_ALPHA8, GL_ALPHA, 0},
    [TEXTURE_DXT1] = {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 0, 8},
    [TEXTURE_DXT5] = {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, 0, 16},
    [TEXTURE_TARGET] = {0, GL_RGBA, 0},
    [TEXTURE_MAP] = {0, GL_DEPTH_COMPONENT, 0},
};

const void *random_bytes(size_t count, int variant)
{
    static uint32_t words[MAX_RANDOM_WORDS];
    assert_true(count <= sizeof words);
    /* One draw of the seeded numbers, since a generator of its own is several times faster. */
    uint32_t state = random_bits() + variant;
    for (size_t i = 0; i < DIVIDE_UP(count, sizeof *words); i++) {
        state = state * 1664525 + 1013904223;
        words[i] = state ^ state >> 15;
    }
    return words;
}

static int compressed_size(const struct upload_format *format, int width, int height)
{
    return DIVIDE_UP(width, BLOCK) * DIVIDE_UP(height, BLOCK) * format->block_bytes;
}

void define_texture(GLuint texture, int variant)
{
    const struct upload_format *format = &formats[texture];
    const void *bytes = random_bytes(sizeof(uint32_t) * UPLOADED_SIZE * UPLOADED_SIZE, variant);
    glBindTexture(GL_TEXTURE_2D, texture);
    for (int level = 0, size = UPLOADED_SIZE; size; level++, size /= 2)
        if (format->block_bytes)
            glCompressedTexImage2D(GL_TEXTURE_2D, level, format->internal, size, size, 0,
                                   compressed_size(format, size, size), bytes);
        else
            glTexImage2D(GL_TEXTURE_2D, level, (GLint)format->internal, size, size, 0, format->format,
                         GL_UNSIGNED_BYTE, bytes);
    world.definitions++;
}

void step_update_texture(const struct step *step)
{
    GLuint texture = random_int(TEXTURE_RGBA, TEXTURE_MAP);
    if (texture < TEXTURE_TARGET && one_in(4))
        return define_texture(texture, step->variant);
    const struct upload_format *format = &formats[texture];
    int level = texture < TEXTURE_TARGET && one_in(4), blocks = (UPLOADED_SIZE >> level) / BLOCK;
    int width = BLOCK * random_int(1, blocks - 2), height = BLOCK * random_int(1, blocks);
    int x = BLOCK * step->shift + (texture == TEXTURE_MAP ? 220 : 0), y = texture == TEXTURE_MAP ? 230 : 0;
    const void *bytes = random_bytes(sizeof(uint32_t) * width * height, step->variant);
    glBindTexture(GL_TEXTURE_2D, texture);
    if (format->block_bytes)
        glCompressedTexSubImage2D(GL_TEXTURE_2D, level, x, y, width, height, format->internal,
                                  compressed_size(format, width, height), bytes);
    else
        glTexSubImage2D(GL_TEXTURE_2D, level, x, y, width, height, format->format, GL_UNSIGNED_BYTE, bytes);
}

void step_copy_to_texture(const struct step *step)
{
    enum frame_target source = PICK(ON_BACK, ON_FRONT, ON_TEXTURE, ON_STENCIL_MAP);
    int side = random_int(1, UPLOADED_SIZE - 2), at = is_map(source) ? 210 : 0;
    world_bind(GL_READ_FRAMEBUFFER, source);
    glBindTexture(GL_TEXTURE_2D, is_map(source) ? TEXTURE_MAP : PICK(TEXTURE_RGBA, TEXTURE_LUMINANCE));
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, at + step->shift, at, at + step->variant, at, side, side);
    world_bind(GL_READ_FRAMEBUFFER, world.target);
}

void step_update_buffer(const struct step *step)
{
    struct frame_vertex vertices[BUFFER_VERTICES];
    make_vertices(vertices, BUFFER_VERTICES, 0.4F);
    vertices[0].position[1] += 0.1F * (float)step->variant;
    size_t offset = step->shift * sizeof *vertices, size = random_int(1, 12) * sizeof *vertices;
    glBindBuffer(GL_ARRAY_BUFFER, VERTEX_BUFFER);
    switch (random_int(0, 2)) {
    case 0: glBufferData(GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_DYNAMIC_DRAW); break;
    case 1: glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)offset, (GLsizeiptr)size, vertices); break;
    default:
        memcpy((char *)glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY) + offset, vertices, size);
        glUnmapBuffer(GL_ARRAY_BUFFER);
        break;
    }
    glBindBuffer(GL_ARRAY_BUFFER, 0);
}

static int samples_of(enum frame_target target)
{
    GLint samples;
    world_bind(GL_DRAW_FRAMEBUFFER, target);
    glGetIntegerv(GL_SAMPLES, &samples);
    return samples;
}

/* Only between targets that GL allows: the destination has one sample, and a resolve moves nothing. */
void step_blit(const struct step *step)
{
    enum frame_target from = random_int(0, FRAME_TARGETS - 1), to = random_int(0, FRAME_TARGETS - 1);
    bool depth = is_map(from) || is_map(to), resolves = samples_of(from);
    bool depths_match =
        (from == ON_MAP) == (to == ON_MAP) && !(world.float_depth && MIN(from, to) <= ON_FRONT);
    if (from != to && !samples_of(to) && (!depth || depths_match)) {
        int side = random_int(1, 60), x = resolves ? 0 : step->shift,
            zoom = resolves ? 1 : (int)PICK(1, 1, 5);
        world_bind(GL_READ_FRAMEBUFFER, from);
        glBlitFramebuffer(0, 0, side, 64, x, 0, x + side * zoom, 64 * zoom,
                          depth ? GL_DEPTH_BUFFER_BIT : GL_COLOR_BUFFER_BIT, GL_NEAREST);
    }
    world_bind(GL_FRAMEBUFFER, world.target);
}
