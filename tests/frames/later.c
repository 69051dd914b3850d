/* The steps that draw as later versions do: to several buffers at once, and from OpenGL ES. */
#include "frames/frames.h"
#include "winsys/context.h"

/* These names follow those of the world's framebuffers and textures. */
enum {
    SEVERAL_BUFFERS = FRAME_TARGETS,
    FIRST_EXTRA = TEXTURE_STENCIL_MAP + 1,
    EXTRA_BUFFERS = 2,
    VERTICES = 12
};

#define VERTEX_SHADER                                                                                        \
    "#version 100\nattribute vec4 position; uniform vec4 bias; varying vec4 place;"                          \
    "void main() { gl_Position = place = position; gl_Position.x += bias.w; gl_PointSize = 9.0; }"
#define FRAGMENT_SHADER                                                                                      \
    "#version 100\nprecision highp float; uniform sampler2D image; uniform vec4 bias; varying vec4 place;"   \
    "void main() { gl_FragData[0] = texture2D(image, place.xy) + bias; gl_FragData[1] = 2.0 * place;"        \
    "gl_FragData[2] = place.zyxw - bias; }"

static struct later {
    GLuint program;
    struct context *es;
} later;

void later_finish(void)
{
    ref_drop(later.es);
    later = (struct later){0};
}

/* Uses only what OpenGL ES has too. */
static void draw_with_shaders(const struct step *step)
{
    struct frame_vertex vertices[VERTICES];
    make_vertices(vertices, VERTICES, 0.9F);
    if (!later.program)
        later.program = use_program(VERTEX_SHADER, FRAGMENT_SHADER);
    glUseProgram(later.program);
    glUniform4f(glGetUniformLocation(later.program, "bias"), 0.1F * (float)step->variant, 0.2F, 0,
                0.03F * (float)step->shift);
    glBindTexture(GL_TEXTURE_2D, random_int(TEXTURE_RGBA, TEXTURE_DXT5));
    set_enabled(GL_DEPTH_TEST, !one_in(3));
    glDepthFunc(world.reversed ? GL_GREATER : GL_LESS);
    set_enabled(GL_BLEND, one_in(3));
    glBlendFunc(GL_ONE, PICK(GL_ONE, GL_ONE_MINUS_SRC_ALPHA));
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof *vertices, vertices->position);
    glEnableVertexAttribArray(0);
    glDrawArrays(random_int(GL_POINTS, GL_TRIANGLE_FAN), 0, VERTICES);
    glDisableVertexAttribArray(0);
    glUseProgram(0);
}

/* A context that shares the world's objects draws on the same target. */
void step_es(const struct step *step)
{
    struct context *desktop = ref_take(context_current());
    struct drawable *window = ref_take(desktop->draw);
    if (!later.es)
        later.es = context_create_for(API_OPENGL_ES, sizeof *later.es, &window->base.config, desktop, false);
    assert_true(later.es && context_make_current(later.es, window, window));
    glBindFramebuffer(GL_FRAMEBUFFER, world.target <= ON_FRONT ? 0 : world.target);
    glViewport(0, 0, world.sizes[world.target][0], world.sizes[world.target][1]);
    if (one_in(4))
        glClear(GL_COLOR_BUFFER_BIT);
    draw_with_shaders(step);
    assert_gl_error(GL_NO_ERROR);
    assert_true(context_make_current(desktop, window, window));
    ref_drop(window);
    ref_drop(desktop);
}

/* It has the texture target's colour and depth, and then a float and an sRGB buffer of its own. */
static void create_several_buffers(void)
{
    const int *size = world.sizes[ON_TEXTURE];
    GLint depth_stencil;
    glBindFramebuffer(GL_FRAMEBUFFER, ON_TEXTURE);
    glGetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &depth_stencil);
    glBindFramebuffer(GL_FRAMEBUFFER, SEVERAL_BUFFERS);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER, depth_stencil);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, TEXTURE_TARGET, 0);
    for (GLuint i = 0; i < EXTRA_BUFFERS; i++) {
        glBindTexture(GL_TEXTURE_2D, FIRST_EXTRA + i);
        glTexStorage2D(GL_TEXTURE_2D, 1, i ? GL_SRGB8_ALPHA8 : GL_RGBA32F, size[0], size[1]);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1 + i, GL_TEXTURE_2D, FIRST_EXTRA + i, 0);
    }
}

static void observe_extra_buffers(void)
{
    static float texels[4 * 200 * 140];
    for (GLuint i = 0; i < EXTRA_BUFFERS; i++) {
        glBindTexture(GL_TEXTURE_2D, FIRST_EXTRA + i);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, texels);
        observe("a further draw buffer", texels,
                sizeof(float[4]) * world.sizes[ON_TEXTURE][0] * world.sizes[ON_TEXTURE][1]);
    }
}

/* The variant changes which buffers are drawn to, while the draws may stay the same. */
void step_several_buffers(const struct step *step)
{
    enum frame_target before = world.target;
    if (!glIsFramebuffer(SEVERAL_BUFFERS))
        create_several_buffers();
    GLenum buffers[1 + EXTRA_BUFFERS];
    for (int i = 0, first = random_int(0, EXTRA_BUFFERS); i <= EXTRA_BUFFERS; i++)
        buffers[i] =
            one_in(5) ? GL_NONE : GL_COLOR_ATTACHMENT0 + (first + i + step->variant) % ARRAY_COUNT(buffers);
    glPushAttrib(GL_ENABLE_BIT | GL_VIEWPORT_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, SEVERAL_BUFFERS);
    glDrawBuffers(ARRAY_COUNT(buffers), buffers);
    glViewport(0, 0, world.sizes[ON_TEXTURE][0], world.sizes[ON_TEXTURE][1]);
    set_enabled(GL_FRAMEBUFFER_SRGB, one_in(2));
    world.target = ON_TEXTURE;
    const struct step same = {.seed = step->seed, .shift = step->shift};
    if (!one_in(3))
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    if (one_in(2))
        (one_in(3) ? step_object : step_draw)(&same);
    glPushAttrib(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_with_shaders(&same);
    glPopAttrib();
    glPopAttrib();
    world_bind(GL_FRAMEBUFFER, world.target = before);
    observe_extra_buffers();
}
