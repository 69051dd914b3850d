/* The cost of writing a fragment shader's results: layers over textures of each format. */
#include "wide.h"

#include <stdio.h>

enum { WIDTH = DEFAULT_WIDTH, HEIGHT = DEFAULT_HEIGHT, BLENDED_LAYERS = 4, MOST_TARGETS = 8 };

struct targets {
    GLenum format;      /* 0 for GL_RGBA8 */
    int count;          /* 0 for one */
    GLenum destination; /* the blend factor beside GL_SRC_ALPHA; 0 for no blending */
    GLenum read_type;   /* not 0 if each frame is read back */
};

/* clang-format off */
static const char vertex_shader[] = GLSL(
    attribute vec2 position;
    uniform float phase;
    void main() {
        shade = vec4(0.5 + 0.3 * position + 0.2 * phase, 0.4 - 0.3 * phase, 0.3 + 0.2 * position.x * phase);
        gl_Position = vec4(position, 0.0, 1.0);
    });
/* clang-format on */

static float read_back[WIDTH * HEIGHT][4];
static GLint phase;

static void prepare_program(int count)
{
    static const char *const swizzles[MOST_TARGETS] = {"rgba", "gbra", "brga", "bgra",
                                                       "rrba", "ggra", "bbga", "rbba"};
    char text[512], *end = stpcpy(text, "void main() {");
    for (int i = 0; i < count; i++)
        end += sprintf(end, "gl_FragData[%d] = shade.%s;", i, swizzles[i]);
    stpcpy(end, "}");
    phase = glGetUniformLocation(make_program("varying vec4 shade;", vertex_shader, text), "phase");
}

static void prepare(const struct row *row)
{
    static const float corners[4][2] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
    const struct targets *targets = row->data;
    const int count = targets->count ?: 1;
    GLenum attachments[MOST_TARGETS];
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < count; i++) {
        attachments[i] = GL_COLOR_ATTACHMENT0 + i;
        glBindTexture(GL_TEXTURE_2D, 1 + i);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        define_image(0, targets->format ?: GL_RGBA8, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
        glFramebufferTexture2D(GL_FRAMEBUFFER, attachments[i], GL_TEXTURE_2D, 1 + i, 0);
    }
    COMMAND(glDrawBuffers, EXT)(count, attachments);
    if (targets->format == GL_SRGB8_ALPHA8)
        glEnable(GL_FRAMEBUFFER_SRGB);
    if (targets->destination) {
        glEnable(GL_BLEND);
        glBlendFunc(GL_SRC_ALPHA, targets->destination);
    }
    prepare_program(count);
    set_attribute(POSITION, 2, 0, corners);
}

static void draw(const struct row *row, int frame)
{
    const struct targets *targets = row->data;
    clear_frame(frame, 0);
    for (int layer = 0; layer < (targets->destination ? BLENDED_LAYERS : 1); layer++) {
        glUniform1f(phase, swing(frame + 5 * layer));
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
    if (targets->read_type)
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, targets->read_type, read_back);
}

/* The targets stand side by side. */
static void reveal(const struct row *row)
{
    const struct targets *targets = row->data;
    const int count = targets->count ?: 1;
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDisable(GL_BLEND);
    glUseProgram(0);
    if (targets->format == GL_SRGB8_ALPHA8)
        glDisable(GL_FRAMEBUFFER_SRGB);
    if (targets->read_type)
        return show_pixels(GL_RGBA, targets->read_type, read_back);
    for (int i = 0; i < count; i++) {
        glBindTexture(GL_TEXTURE_2D, 1 + i);
        show_texture((float)WIDTH * i / count, 0, (float)WIDTH / count, HEIGHT);
    }
}

#define ROW(title, where, ...)                                                                               \
    {                                                                                                        \
        .name = "target-" title, .prepare = prepare, .draw = draw, .reveal = reveal, .apis = (where),        \
        .data = &(struct targets)                                                                            \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define FORMAT(title, where, internal_format)                                                                \
    ROW(title, where, .format = (internal_format)),                                                          \
        ROW(title "-blended", where, .format = (internal_format), .destination = GL_ONE_MINUS_SRC_ALPHA)

const struct row target_rows[] = {
    FORMAT("rgba", GL_AND_ES, GL_RGBA8),
    FORMAT("srgb", GL_ALONE, GL_SRGB8_ALPHA8),
    FORMAT("rg", GL_ALONE, GL_RG8),
    FORMAT("16-bit", GL_ALONE, GL_RGBA16),
    FORMAT("half", GL_ALONE, GL_RGBA16F),
    FORMAT("float", GL_ALONE, GL_RGBA32F),
    FORMAT("red-float", GL_ALONE, GL_R32F),
    ROW("half-added", GL_ALONE, .format = GL_RGBA16F, .destination = GL_ONE),
    ROW("half-read", GL_ALONE, .format = GL_RGBA16F, .read_type = GL_FLOAT),
    ROW("float-read", GL_ALONE, .format = GL_RGBA32F, .read_type = GL_FLOAT),
    ROW("buffers-4", GL_AND_ES, .count = 4),
    ROW("buffers-8", GL_AND_ES, .count = 8),
    ROW("buffers-4-blended", GL_AND_ES, .count = 4, .destination = GL_ONE_MINUS_SRC_ALPHA),
    ROW("buffers-4-half", GL_ALONE, .count = 4, .format = GL_RGBA16F),
    {0},
};
