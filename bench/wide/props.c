#include "wide.h"

#include "util/half.h"

#include <err.h>

const uint32_t *make_pattern(int width, int height, int seed)
{
    static uint32_t *pixels;
    free(pixels);
    pixels = calloc((size_t)width * height, sizeof *pixels);
    if (!pixels)
        errx(EXIT_FAILURE, "out of memory");
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int u = 256 * x / width, v = 256 * y / height;
            uint32_t checker = (u ^ v) & 32 ? 208 : 112, ramp = 96 + abs((u + 40 * seed) % 256 - 128);
            uint32_t stripe = 96 + abs((4 * v + 90 * seed) % 256 - 128), alpha = abs(2 * (u + v) % 448 - 224);
            pixels[y * width + x] =
                (checker | ramp << 8 | stripe << 16 | alpha << 24) + (mrand48() & 0x1F1F1F1F);
        }
    }
    return pixels;
}

GLenum pixel_type(GLenum type)
{
    enum { HALF_FLOAT_OES = 0x8D61 };
    return type == GL_HALF_FLOAT && context_is_es() ? HALF_FLOAT_OES : type;
}

void define_image(int level, GLenum internal_format, int width, int height, GLenum format, GLenum type,
                  const void *pixels)
{
    glTexImage2D(GL_TEXTURE_2D, level, context_is_es() ? format : internal_format, width, height, 0, format,
                 pixel_type(type), pixels);
}

void widen_bytes(GLenum type, const void *bytes, size_t count, void *wide)
{
    for (size_t i = 0; i < count; i++) {
        float value = (float)((const uint8_t *)bytes)[i] / 255;
        if (type == GL_FLOAT)
            ((float *)wide)[i] = value;
        else
            ((uint16_t *)wide)[i] = float_to_half(value);
    }
}

void make_texture(GLuint name, GLenum internal_format, int size)
{
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    for (int level = 0; size; level++, size /= 2)
        define_image(level, internal_format, size, size, GL_RGBA, GL_UNSIGNED_BYTE,
                     make_pattern(size, size, name));
}

static void show_texture_with_shaders(float x, float y, float width, float height)
{
    static const float corners[4][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 1}};
    GLint program;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    if (!program)
        make_program(GLSL(varying vec2 at;),
                     GLSL(attribute vec2 position; attribute vec4 placement; void main() {
                         at = position;
                         gl_Position = vec4((placement.xy + placement.zw * position) * 2.0 - 1.0, 0.0, 1.0);
                     }),
                     GLSL(uniform sampler2D image; void main() { gl_FragColor = texture2D(image, at); }));
    set_attribute(POSITION, 2, 0, corners);
    glVertexAttrib4f(PLACEMENT, x / DEFAULT_WIDTH, y / DEFAULT_HEIGHT, width / DEFAULT_WIDTH,
                     height / DEFAULT_HEIGHT);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

void show_texture(float x, float y, float width, float height)
{
    if (context_is_es())
        return show_texture_with_shaders(x, y, width, height);
    glEnable(GL_TEXTURE_2D);
    glColor3f(1, 1, 1);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        glTexCoord2i(corner & 1, corner >> 1);
        glVertex2f(x + width * (corner & 1), y + height * (corner >> 1));
    }
    glEnd();
    glDisable(GL_TEXTURE_2D);
}

void show_pixels(GLenum format, GLenum type, const void *pixels)
{
    bool is_color = format != GL_DEPTH_COMPONENT && format != GL_STENCIL_INDEX;
    glWindowPos2i(0, 0);
    glDrawPixels(DEFAULT_WIDTH, DEFAULT_HEIGHT, is_color ? format : GL_LUMINANCE, type, pixels);
}

void clear_frame(int frame, GLbitfield others)
{
    glClearColor(0.2F, 0.25F, 0.3F + frame % 16 / 128.0F, 1);
    glClear(GL_COLOR_BUFFER_BIT | others);
}

void load_placement(struct placement placement)
{
    glLoadIdentity();
    glTranslatef(placement.x, placement.y, placement.z);
    glRotatef(placement.degrees, 0, 0, 1);
}

void make_lights(int count, bool spots)
{
    glEnable(GL_LIGHTING);
    glEnable(GL_COLOR_MATERIAL);
    glMaterialfv(GL_FRONT_AND_BACK, GL_SPECULAR, (float[]){0.5F, 0.5F, 0.5F, 1});
    glMaterialf(GL_FRONT_AND_BACK, GL_SHININESS, 30);
    for (int i = 0; i < count; i++) {
        GLenum light = GL_LIGHT0 + i;
        float share = 1.0F / count;
        const float color[4] = {share, share * (1 - i / 16.0F), share * (0.5F + i / 16.0F), 1};
        /* Even lights are directional and odd ones positional, unless all are spots. */
        glLightfv(light, GL_POSITION, (float[]){200 + 130 * i, 600 - 60 * i, 900, spots || i % 2});
        glLightfv(light, GL_DIFFUSE, color);
        glLightfv(light, GL_SPECULAR, color);
        glLightf(light, GL_LINEAR_ATTENUATION, 0.0002F);
        if (spots) {
            glLightf(light, GL_SPOT_CUTOFF, 50);
            glLightf(light, GL_SPOT_EXPONENT, 2);
        }
        glEnable(light);
    }
}
