/* Framebuffers with samples, several draw buffers, and sRGB or float formats. */
#include "surface.h"

enum { MAX_BUFFERS = 4 };

static struct targets {
    int count, samples; /* no count for the window */
    GLenum formats[MAX_BUFFERS];
    GLuint renderbuffers[MAX_BUFFERS];
} targets;

static void bind_new_framebuffer(GLenum binding)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(binding, framebuffer);
}

static GLuint create_renderbuffer(GLenum format, int samples)
{
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    if (samples)
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, SCENE_WIDTH, SCENE_HEIGHT);
    else
        glRenderbufferStorage(GL_RENDERBUFFER, format, SCENE_WIDTH, SCENE_HEIGHT);
    return renderbuffer;
}

static void attach(GLenum attachment, GLuint renderbuffer)
{
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

static GLenum choose_format(void)
{
    if (scene_is_es() || one_in(3))
        return PICK(GL_RGBA8, GL_RGBA8, GL_RGB8, GL_RG8);
    return PICK(GL_SRGB8_ALPHA8, GL_SRGB8_ALPHA8, GL_RGBA16, GL_RGBA16F, GL_RGBA32F, GL_RG16F, GL_R32F);
}

static bool is_float(GLenum format)
{
    return format == GL_RGBA16F || format == GL_RGBA32F || format == GL_RG16F || format == GL_R32F;
}

int targets_choose(bool portable)
{
    targets = (struct targets){0};
    if (!scene_is_es() && one_in(5))
        targets.samples = portable || one_in(2) ? 4 : 2;
    bool plain = one_in(2);
    if (plain && !targets.samples)
        return 1;

    GLenum buffers[MAX_BUFFERS];
    targets.count = plain || one_in(2) ? 1 : random_int(2, MAX_BUFFERS);
    bind_new_framebuffer(GL_FRAMEBUFFER);
    for (int i = 0; i < targets.count; i++) {
        targets.formats[i] = plain ? GL_RGBA8 : choose_format();
        targets.renderbuffers[i] = create_renderbuffer(targets.formats[i], targets.samples);
        attach(buffers[i] = GL_COLOR_ATTACHMENT0 + i, targets.renderbuffers[i]);
    }
    GLuint depth_stencil = create_renderbuffer(GL_DEPTH24_STENCIL8, targets.samples);
    attach(GL_DEPTH_ATTACHMENT, depth_stencil);
    attach(GL_STENCIL_ATTACHMENT, depth_stencil);
    glDrawBuffers(targets.count, buffers);
    if (!scene_is_es())
        set_enabled(GL_FRAMEBUFFER_SRGB, !plain && !one_in(4));
    return targets.count;
}

/* OpenGL ES reads only the first attachment, and no driver reads samples. */
static void bind_for_reading(int buffer)
{
    bind_new_framebuffer(GL_FRAMEBUFFER);
    attach(GL_COLOR_ATTACHMENT0, targets.renderbuffers[buffer]);
    if (!targets.samples)
        return;
    GLuint resolved = create_renderbuffer(targets.formats[buffer], 0);
    bind_new_framebuffer(GL_DRAW_FRAMEBUFFER);
    attach(GL_COLOR_ATTACHMENT0, resolved);
    glBlitFramebuffer(0, 0, SCENE_WIDTH, SCENE_HEIGHT, 0, 0, SCENE_WIDTH, SCENE_HEIGHT, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    bind_new_framebuffer(GL_FRAMEBUFFER);
    attach(GL_COLOR_ATTACHMENT0, resolved);
}

/* A portable byte spans -0.5 to 1.5, so that a wrong clamp shows. Any other depends on every bit. */
static void read_float_row(int y, GLubyte *bytes, bool portable)
{
    union {
        float value;
        uint8_t bytes[4];
    } row[4 * SCENE_WIDTH];
    glReadPixels(0, y, SCENE_WIDTH, 1, GL_RGBA, GL_FLOAT, row);
    for (size_t i = 0; i < ARRAY_COUNT(row); i++)
        bytes[i] = portable ? (GLubyte)CLAMP(128 * row[i].value + 64, 0, 255)
                            : row[i].bytes[0] ^ row[i].bytes[1] ^ row[i].bytes[2] ^ row[i].bytes[3];
}

void targets_read(GLubyte pixels[SCENE_HEIGHT][4 * SCENE_WIDTH], bool portable)
{
    glDisable(GL_SCISSOR_TEST);
    if (!targets.count)
        glReadPixels(0, 0, SCENE_WIDTH, SCENE_HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int buffer = 0; buffer < targets.count; buffer++) {
        bind_for_reading(buffer);
        for (int y = buffer; y < SCENE_HEIGHT; y += targets.count)
            if (is_float(targets.formats[buffer]))
                read_float_row(y, pixels[y], portable);
            else
                glReadPixels(0, y, SCENE_WIDTH, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels[y]);
    }
}
