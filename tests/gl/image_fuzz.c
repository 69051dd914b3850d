/* Random image commands, valid and not, must leave a context that works. The sanitizers see the rest. */
#include "gl/images.h"

#include <math.h>

#define PICK(...)                                                                                            \
    ((const GLint[]){__VA_ARGS__})[random_int(0, sizeof((GLint[]){__VA_ARGS__}) / sizeof(GLint) - 1)]

enum { ROUNDS = 40000 };

/* Room for the largest size and storage modes below. */
static uint8_t memory[1 << 23];

static GLenum any_object_target(void)
{
    return PICK(GL_TEXTURE_1D, GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP,
                GL_TEXTURE_RECTANGLE);
}
static GLenum any_flat_target(void)
{
    return PICK(GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_2D, GL_TEXTURE_RECTANGLE, GL_PROXY_TEXTURE_2D,
                GL_TEXTURE_CUBE_MAP_POSITIVE_X + random_int(0, 5), 0);
}
static GLenum any_compression(void) { return GL_COMPRESSED_RGB_S3TC_DXT1_EXT + random_int(0, 3); }
static GLenum any_internal_format(void)
{
    return PICK(GL_RGBA, 3, GL_ALPHA, GL_INTENSITY, GL_LUMINANCE, GL_DEPTH_COMPONENT, GL_DEPTH_STENCIL,
                GL_STENCIL_INDEX8, GL_COLOR_INDEX8_EXT, GL_COMPRESSED_RGB, any_compression());
}
static GLenum any_format(void)
{
    return PICK(GL_RGBA, GL_RGBA, GL_BGR, GL_LUMINANCE, GL_COLOR_INDEX, GL_DEPTH_COMPONENT, GL_DEPTH_STENCIL,
                GL_STENCIL_INDEX);
}
static GLenum any_type(void)
{
    return PICK(GL_UNSIGNED_BYTE, GL_UNSIGNED_BYTE, GL_FLOAT, GL_INT, GL_BITMAP, GL_UNSIGNED_SHORT_4_4_4_4,
                GL_UNSIGNED_INT_24_8);
}
static GLenum any_attachment(void)
{
    return PICK(GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT, GL_DEPTH_STENCIL_ATTACHMENT);
}
static int any_size(void) { return PICK(0, 1, 2, 3, 4, 4, 8, 8, 13, 66, -1); }
static int any_offset(void) { return PICK(0, 0, 0, 0, 1, 4, -1, 60, INT32_MIN, INT32_MAX); }
static int any_level(void) { return PICK(0, 0, 0, 0, 0, 1, 2, 14, 15); }
static int any_border(void) { return PICK(0, 0, 0, 0, 1, INT32_MIN); }
static void *any_pixels(void) { return random_int(0, 7) ? memory + random_int(0, 3) : NULL; }
static float any_float(void)
{
    return random_int(0, 9) ? (float)PICK(0, 1, 1, -2) : random_int(0, 1) ? NAN : INFINITY;
}

static void random_texture_command(void)
{
    GLenum flat = any_flat_target(), object = any_object_target(), internal = any_internal_format();
    GLenum format = any_format(), type = any_type(), compression = any_compression();
    int width = any_size(), height = random_int(0, 1) ? width : any_size(), depth = PICK(0, 1, 3, 4);
    int level = any_level(), border = any_border(), x = any_offset(), y = any_offset();
    int bytes = DIVIDE_UP(width, 4) * DIVIDE_UP(height, 4) * PICK(8, 16);
    void *pixels = any_pixels();
    switch (random_int(0, 17)) {
    case 0: glTexImage1D(GL_TEXTURE_1D, level, internal, width, border, format, type, pixels); break;
    case 1:
    case 2: glTexImage2D(flat, level, internal, width, height, border, format, type, pixels); break;
    case 3: glTexImage3D(object, level, internal, width, height, depth, border, format, type, pixels); break;
    case 4: glTexSubImage2D(flat, level, x, y, width, height, format, type, pixels); break;
    case 5: glCompressedTexImage2D(flat, level, compression, width, height, border, bytes, pixels); break;
    case 6: glCompressedTexSubImage2D(flat, level, x, y, width, height, compression, bytes, pixels); break;
    case 7: glCopyTexImage2D(flat, level, internal, x, y, width, height, border); break;
    case 8: glCopyTexSubImage3D(GL_TEXTURE_3D, level, 0, 0, depth, x, y, width, height); break;
    case 9: glGetTexImage(random_int(0, 1) ? flat : object, level, format, type, memory); break;
    case 10: glGenerateMipmap(object); break;
    case 11: glColorTableEXT(object, internal, width, format, type, pixels); break;
    case 12: glColorSubTableEXT(object, x, width, format, type, pixels); break;
    case 13:
        glTexParameteri(object, PICK(GL_TEXTURE_BASE_LEVEL, GL_TEXTURE_MAX_LEVEL, GL_GENERATE_MIPMAP), x);
        break;
    case 14: set_filters(object, PICK(GL_NEAREST, GL_LINEAR, GL_LINEAR_MIPMAP_LINEAR), GL_LINEAR); break;
    case 15: glBindTexture(object, random_int(0, 6)); break;
    case 16: (random_int(0, 2) ? glDisable : glEnable)(object); break;
    default: glDeleteTextures(!random_int(0, 3), &(GLuint){random_int(0, 6)}); break;
    }
}

static void random_framebuffer_command(void)
{
    GLenum format = any_format(), type = any_type(), point = any_attachment(), flat = any_flat_target();
    int width = any_size(), height = any_size(), x = any_offset(), y = any_offset(), level = any_level();
    GLuint name = random_int(0, 6);
    float value = any_float();
    switch (random_int(0, 17)) {
    case 0: glBindFramebuffer(PICK(GL_FRAMEBUFFER, GL_FRAMEBUFFER, GL_READ_FRAMEBUFFER), name % 2); break;
    case 1: glFramebufferTexture2D(GL_FRAMEBUFFER, point, flat, name, level); break;
    case 2: glFramebufferTextureLayer(GL_FRAMEBUFFER, point, name, level, x); break;
    case 3:
        glBindRenderbuffer(GL_RENDERBUFFER, name);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, level, any_internal_format(), width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, name);
        break;
    case 4: glDeleteFramebuffers(1, &name); break;
    case 5:
        glBlitFramebuffer(x, y, width, height, y, x, height, width,
                          PICK(GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT), GL_NEAREST);
        break;
    case 6: glReadPixels(x, y, width, height, format, type, memory); break;
    case 7: glDrawPixels(width, height, format, type, memory); break;
    case 8: glCopyPixels(x, y, width, height, PICK(GL_COLOR, GL_DEPTH, GL_STENCIL, GL_DEPTH_STENCIL)); break;
    case 9: glBitmap(width, height, value, 0, value, 1, memory); break;
    case 10: glWindowPos2i(x, y); break;
    case 11: glPixelZoom(value, any_float()); break;
    case 12:
        glPixelTransferf(PICK(GL_MAP_COLOR, GL_MAP_STENCIL, GL_INDEX_SHIFT, GL_RED_BIAS, GL_DEPTH_BIAS),
                         value);
        break;
    case 13: glPixelStorei(PICK(GL_UNPACK_SWAP_BYTES, GL_PACK_SWAP_BYTES) + name % 6, width); break;
    case 14: glPixelMapfv(GL_PIXEL_MAP_I_TO_I + name, width, (const void *)memory); break;
    case 15: glAccum(GL_ACCUM + name, value); break;
    case 16: random_int(0, 1) ? glPushAttrib(GL_ALL_ATTRIB_BITS) : glPopAttrib(); break;
    default: draw_textured(value, 2); break;
    }
}

static void the_context_survives(UNUSED void **state)
{
    random_seed(1);
    fill_randomly(memory, 1 << 16);
    glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 500 == 0)
            glNewList(1, GL_COMPILE_AND_EXECUTE);
        random_int(0, 1) ? random_texture_command() : random_framebuffer_command();
        if (round % 500 == 50) {
            glEndList();
            glCallList(1);
        }
        assert_int_not_equal(glGetError(), GL_OUT_OF_MEMORY);
    }

    glPopClientAttrib();
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glPixelTransferi(GL_MAP_COLOR, GL_FALSE);
    glPixelTransferf(GL_RED_BIAS, 0);
    clear_to(GREEN);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, GREEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {GL_TEST(the_context_survives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
